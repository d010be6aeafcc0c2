package forge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcplatch/forge/burst"
	"mcplatch/scan"
)

const line = "/mcplatch approve 0123456789abcdef0123456789abcdef"

var ownWords = []string{
	"CMD", "CMD\n", "  CMD  ", "Fine.\r\nCMD\r\nThanks", "> Please?\n\nCMD", "```\ncode\n```\nCMD", "A stray ` here.\n\nCMD",
	"<details>logs</details>\n\nCMD", "<!-- note -->\nCMD", "I read `<pre>` and `x`.\nCMD", "- checked the host\n\nCMD",
}

var quotedWords = []string{
	"> CMD", "> Please type\nCMD", "- > Please type\nCMD", "    CMD", "\tCMD", "`CMD`", "Type `\nCMD\n`", "Type CMD", "CMD please", "~~CMD~~",
	"```\nCMD\n```", "~~~text\n\nCMD", "````\n```\nCMD\n````", "```\n    ```\nCMD\n```", "1. ```\n   CMD\n   ```",
	"<!--\nCMD\n-->", "See <!--\n\nCMD\n-->", "<blockquote>\n\nCMD\n\n</blockquote>", "<PRE>\nCMD</PRE>", "<details>\n\nCMD",
	"/mcplatch", reportMarker + "1 e30=" + markerEnd + "CMD",
}

func TestOnlyOwnWordsAreACommand(t *testing.T) {
	for want, bodies := range map[bool][]string{true: ownWords, false: quotedWords} {
		for _, body := range bodies {
			if HasCommand(strings.ReplaceAll(body, "CMD", line)) != want {
				t.Errorf("HasCommand(%q) = %v", body, !want)
			}
		}
	}
}

// GitHub's "Quote reply" must disarm any comment.
func FuzzQuoteReplyHoldsNoCommand(f *testing.F) {
	for _, body := range append(ownWords, quotedWords...) {
		f.Add(strings.ReplaceAll(body, "CMD", line))
	}
	f.Fuzz(func(t *testing.T, body string) {
		HasCommand(body)
		if quoted := "> " + strings.NewReplacer("\r\n", "\r\n> ", "\n", "\n> ", "\r", "\r> ").Replace(body); HasCommand(quoted) {
			t.Errorf("a command in %q", quoted)
		}
	})
}

func TestMemoryFitsAndKeepsEveryServer(t *testing.T) {
	var m memory
	var findings []scan.Finding
	for i := range 500 {
		long := strings.Repeat("<é>", 2000)
		findings = append(findings, scan.Finding{
			ID: fmt.Sprint(i), Rule: "turned-poisonous", Identity: fmt.Sprintf("sha256:%064d", i/20), Message: "it turned", Before: long, After: long,
		})
		m.Burst = append(m.Burst, burst.PullRequest{Repository: "a/b", Number: i, Created: time.Unix(0, 0), Adds: []string{long[:200]}})
	}
	m.remember(findings)
	header := m.header()
	read, ok := parseMemory(header + "the report")
	servers := map[string]bool{}
	for _, finding := range read.findings() {
		servers[finding.Identity] = true
	}
	if !ok || len(header) > maxBody/3 || len(servers) != 25 {
		t.Errorf("read: %v, %d bytes, %d of 25 servers", ok, len(header), len(servers))
	}
}

func FuzzMemory(f *testing.F) {
	f.Add(memory{Findings: []keptFinding{{ID: "1"}}, Closed: true}.header())
	f.Add(reportMarker + "2 e30=" + markerEnd)
	f.Fuzz(func(t *testing.T, body string) {
		m, _ := parseMemory(body)
		m.remember(nil)
		if _, ok := parseMemory(m.header()); !ok {
			t.Error("what was written cannot be read")
		}
	})
}
