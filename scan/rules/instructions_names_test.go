package rules

import (
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/instruction"
)

func TestAScriptOnItsOwnIsCalledOne(t *testing.T) {
	for file, want := range map[string]string{"h.sh": `script "h.sh"`, "AGENTS.md": `instruction "AGENTS.md"`} {
		at := scan.Location{File: file}
		subject := &scan.Subject{Kind: scan.InstructionSubject, Ref: scan.Ref{Name: file, At: at}}
		if got := describeSign(subject, instruction.Sign{}, at).Message; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}
