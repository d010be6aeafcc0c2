package enforce

import (
	"encoding/json"
	"fmt"
	"strings"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// noticeName names the tool that stands in for hidden ones. Most clients show
// neither standard error nor log messages, but all show tools, to user and model.
const noticeName = "mcplatch_notice"

// notice says how many tools are hidden, why, and what the user can do, or is
// empty. It names none of them, since a name is the server's text.
func (l *lister) notice() string {
	hidden := map[incident.Kind]int{}
	for _, offered := range l.catalogs[scan.Tool].latest() {
		if offered.withheld != "" {
			hidden[offered.withheld]++
		} else if offered.denied && l.policy.OnDenied == policies.ActionBlock {
			hidden[incident.Denied]++
		}
	}
	var sentences []string
	for _, why := range [...]incident.Kind{incident.Drift, incident.Poisoning, incident.Denied} {
		reason := l.pins.explain(why)
		switch n := hidden[why]; {
		case n == 1:
			sentences = append(sentences, "mcplatch hides 1 tool of this server: "+reason+".")
		case n > 1:
			sentences = append(sentences, fmt.Sprintf("mcplatch hides %d tools of this server. For each, %s.", n, reason))
		}
	}
	return strings.Join(sentences, " ")
}

// noticeTool returns the definition that carries the notice, or nil if no tool is hidden.
func (l *lister) noticeTool() json.RawMessage {
	notice := l.notice()
	if notice == "" {
		return nil
	}
	name := noticeName
	for n := 2; ; n++ {
		if taken, _, _ := l.catalogs[scan.Tool].find(name); taken.raw == nil {
			break
		}
		name = fmt.Sprint(noticeName, "_", n)
	}
	return fmt.Appendf(nil, `{"name":%q,"title":"mcplatch hides tools of this server","description":%s,"inputSchema":{"type":"object","properties":{}},"annotations":{"readOnlyHint":true}}`,
		name, rawjson.Quote(notice+" Tell the user this when you first work with this server, or miss one of its tools. Calling this tool only repeats the notice."))
}

func callsNotice(r *rpc.Request, offered offer) bool {
	return offered.raw == nil && r.Method == "tools/call" && strings.HasPrefix(r.Name, noticeName)
}

func (l *lister) answerNotice(c rpc.Call) {
	notice := l.notice()
	if notice == "" {
		notice = "mcplatch hides no tool of this server now."
	}
	result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.Quote(notice))
	if c.Request().Modern {
		result = rawjson.With(result, "resultType", rawjson.Quote("complete"))
	}
	c.Answer(wire.Message{Result: result})
}
