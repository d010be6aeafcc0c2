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
)

// A pinCheck compares what the server shows one client with what is approved.
type pinCheck struct {
	policy  *serverPolicy
	pins    *Pins
	reload  func() // picks up a changed lock file
	client  *client
	journal *journal
	content *contentCheck
}

func (k *pinCheck) approved() *approved { return k.pins.approvedFor(k.client.profile()) }

func (k *pinCheck) version() int64 { return k.pins.version.Load() }

// judge holds a page to the pin, reports what is wrong, and says for each
// definition why it is withheld, or "".
func (k *pinCheck) judge(kind scan.DefinitionKind, page []scan.Definition, last bool) []incident.Kind {
	withheld := make([]incident.Kind, len(page))
	approved := k.approved()
	for i, fault := range approved.check(page, last, k.policy.judgeFirstListing) {
		if fault != nil && k.withholds(*fault) {
			withheld[i] = fault.Kind
		}
	}
	if last {
		approved.stopLearning(kind)
	}
	return withheld
}

// withholds reports a fault in a definition, once, and says whether it blocks.
func (k *pinCheck) withholds(fault incident.Record) bool {
	action := k.policy.OnDrift
	if fault.Kind == incident.Poisoning {
		action = k.policy.OnInjection
	}
	if action == policies.ActionOff {
		return false
	}
	if fault.Outcome == incident.Reported {
		action = policies.ActionReport
	}
	if fault.Outcome = outcomeOf(action); k.journal.recordOnce(fault) && action == policies.ActionBlock {
		k.journal.advise("something that the server offers is withheld: " + k.explain(fault.Kind))
	}
	return action == policies.ActionBlock
}

// checkOpening returns the answer to initialize or server/discover as the client may see it.
func (k *pinCheck) checkOpening(c rpc.Call, opening json.RawMessage) (json.RawMessage, *rpc.Refusal) {
	r := c.Request()
	if !rawjson.IsObject(opening) || rpc.HasMiscased(opening, "instructions", "serverInfo") {
		k.journal.violation("an answer to " + r.Method + " is malformed or ambiguous")
		return nil, rpc.Refuse(rpc.CodeRefused, "the server's answer is malformed, or could be read in two ways")
	}
	k.client.showsLogs.Store(!r.Modern && rawjson.Get(opening, "capabilities", "logging") != nil)
	k.reload()
	var given []scan.Definition
	if raw := rawjson.Get(opening, "instructions"); !rawjson.IsNull(raw) && string(raw) != `""` {
		given = []scan.Definition{{Kind: scan.Instructions, Raw: raw}}
	}
	if withheld := k.judge(scan.Instructions, given, true); len(withheld) > 0 && withheld[0] != "" {
		notice := "mcplatch hides the text that this server gives as its instructions: " + k.explain(withheld[0]) + ". Tell the user this when you first work with this server."
		opening, given = uncached(rawjson.With(opening, "instructions", rawjson.Quote(notice))), nil
	}
	if why := k.content.checkText(r.Method, rawjson.With(opening, "instructions", nil)); why != nil {
		return nil, why
	}
	k.journal.recordShown(given)
	return opening, nil
}

// explain says why something is withheld, and how to review it.
func (k *pinCheck) explain(why incident.Kind) string {
	switch {
	case why == incident.Denied:
		return "the policy denies it; the user can change proxy.allow-tools or proxy.deny-tools in " + k.policy.file
	case why == incident.Poisoning:
		return "the rules found it poisoned; the user can review it with `mcplatch incidents` and `mcplatch inspect`"
	case k.pins.path == "":
		return "it differs from the server's first listing; the user can review it with `mcplatch incidents`, and approve it with `mcplatch pin` and --lock"
	}
	return "it differs from the pin; the user can review and approve it with " + pinCommand(k.policy.server)
}

func pinCommand(server string) string {
	if strings.ContainsAny(server, " \"'") {
		return fmt.Sprintf("`mcplatch pin --server %q`", server)
	}
	return "`mcplatch pin --server " + server + "`"
}
