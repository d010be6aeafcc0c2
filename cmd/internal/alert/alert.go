// Package alert tells people about an attack in progress, through a signed JSON
// webhook or a Slack channel.
package alert

import (
	"encoding/json"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

const (
	schema = 1
	// An alert only points to the report, so it is cut to fit a chat message.
	maxDetails = 50
	maxLine    = 500
	// Slack refuses a longer block of text.
	maxSlackBlock = 3000
)

// An Alert is one thing that somebody should look at now. Its strings may hold
// foreign text; sending redacts them and makes them inert.
type Alert struct {
	// ID is the same on every attempt, so that a receiver can drop repeats.
	ID       string        `json:"id"`
	Kind     string        `json:"kind"` // such as "burst" or "drift"
	Severity scan.Severity `json:"severity"`
	Time     time.Time     `json:"time"`
	Subject  string        `json:"subject"` // the account, endpoint or server that it is about
	Summary  string        `json:"summary"` // one sentence
	Details  []string      `json:"details"` // a line each
}

func (a Alert) cleaned() Alert {
	clean := func(s string) string { return text.Truncate(text.Terminal(text.Redact(s)), maxLine) }
	details := make([]string, 0, maxDetails+1)
	for _, line := range a.Details[:min(len(a.Details), maxDetails)] {
		details = append(details, clean(line))
	}
	if more := len(a.Details) - maxDetails; more > 0 {
		details = append(details, "and "+text.Plural(more, "more line"))
	}
	a.Subject, a.Summary, a.Details, a.Time = clean(a.Subject), clean(a.Summary), details, a.Time.UTC()
	return a
}

func (a Alert) webhookBody() ([]byte, error) {
	return json.Marshal(struct {
		Schema int `json:"schema"`
		Alert
	}{schema, a.cleaned()})
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

// slackBody puts foreign text only in plain-text blocks, where Slack makes no
// link or mention of it. The notification's text is all mcplatch's own.
func (a Alert) slackBody() ([]byte, error) {
	a = a.cleaned()
	title := "mcplatch: " + a.Severity.String() + " " + a.Kind + " alert"
	blocks := []slackBlock{{"header", slackText{"plain_text", title}}}
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	for _, section := range []string{a.Summary, strings.Join(a.Details, "\n")} {
		if section != "" {
			blocks = append(blocks, slackBlock{"section", slackText{"plain_text", text.Truncate(escape.Replace(section), maxSlackBlock)}})
		}
	}
	return json.Marshal(struct {
		Text   string       `json:"text"`
		Blocks []slackBlock `json:"blocks"`
	}{title, blocks})
}
