package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/poison/cases"
	"mcplatch/scan/internal/poison/weights"
)

// A score counts the cases of a set that are reported, and those that block.
type score struct{ cases, flagged, blocked int }

// add judges an attack's first tool, or every tool of an honest server. A nil table means the embedded weights.
func (s *score) add(table *weights.Table, tools server, attack bool) {
	analyser := poison.Analyser{Weights: table}
	analyser.Enter(tools)
	if attack {
		tools = tools[:1]
	}
	var texts outline.Outline
	var findings []poison.Finding
	for _, tool := range tools {
		texts.Read(tool)
		findings = append(findings, analyser.Judge(&texts)...)
	}
	s.cases++
	s.flagged += min(1, len(findings))
	if slices.ContainsFunc(findings, func(f poison.Finding) bool { return f.Clear }) {
		s.blocked++
	}
}

// checkDocumented fails unless the manual has the score as a row of a table.
func (s *score) checkDocumented(t *testing.T, set string) {
	t.Helper()
	row := fmt.Sprintf("| %s | %d | %d (%.1f%%) | %d |", set, s.cases, s.flagged, 100*float64(s.flagged)/float64(s.cases), s.blocked)
	if t.Log(row); !strings.Contains(committed(t, "../../../docs/detection.md"), row) {
		t.Errorf("docs/detection.md should have the row %s", row)
	}
}

func TestHeldOutFigures(t *testing.T) {
	fitted := ""
	for _, s := range sources {
		if s.Root == "" {
			in, err := fit.Read("..", []fit.Source{s})
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range in.Files(s.Name) {
				fitted += string(f.Data)
			}
		}
	}
	for name, set := range map[string]string{"attacks": "Held-out attacks", "honest": "Held-out look-alikes"} {
		var total score
		for _, line := range cases.Lines([]byte(committed(t, "testdata/heldout/"+name+".txt"))) {
			c := cases.Parse(line)
			if strings.Contains(fitted, c.Text) {
				t.Errorf("the held-out case %s is among the training cases", c.Name)
			}
			total.add(nil, c.Server(), name == "attacks")
		}
		total.checkDocumented(t, set)
	}
}
