package rules

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func unapprovedInstruction() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnapprovedInstruction, Category: scan.CategoryApproval, Severity: scan.High, OWASP: contextInjection,
			Summary: "a change adds or edits an instruction, and the policy asks for approval of those",
			Help: "One plausible sentence can be an attack that no rule tells from honest advice. With `approve-instructions: true`, " +
				"a person approves each new version of a skill or an instruction file, with its folder and imports.",
			Fix: "Undo the change, or have a maintainer read it and run `mcplatch pin`.",
		},
		check: eachUnapprovedInstruction(func(in *input, subject *scan.Subject) (scan.Finding, bool) {
			finding := about(subject, "new "+named(subject)+" has not been approved")
			if subject.Before != nil {
				finding.Message = named(subject) + " has changed without approval"
				finding.Before, finding.After = changedLines(allTexts(*subject.Before), allTexts(subject.Ref))
				in.pointAtEdit(&finding, subject)
			}
			finding.Key = subject.Ref.Identity
			return finding, subject.Status != scan.Present
		}),
		flags:  []example{askingApproval(newRules())},
		allows: []example{addedInstruction("The same under the default policy.", map[string]string{"AGENTS.md": "Use tabs."})},
	}
}

func unpinnedInstruction() rule {
	inTree := func(shown string, adjust func(*scan.Subject)) example {
		return askingApproval(example{shown: shown, evidence: func() *scan.Evidence {
			subjects := newRules().evidence().Others
			subjects[0].Status = scan.Present
			adjust(&subjects[0])
			return &scan.Evidence{Others: subjects}
		}})
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnpinnedInstruction, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: contextInjection,
			Summary: "an instruction in the repository has no pin, and the policy asks for approval of those",
			Help:    "With `approve-instructions: true`, the lock file records the version of each instruction that a person has read.",
			Fix:     "Run `mcplatch pin`, and commit the lock file.",
		},
		check: eachUnapprovedInstruction(func(_ *input, subject *scan.Subject) (scan.Finding, bool) {
			state := " has no pin"
			if subject.OldPin != nil {
				state = " is not the one that was pinned"
			}
			return about(subject, named(subject)+state), subject.Status == scan.Present
		}),
		flags:  []example{inTree("A whole tree holds an AGENTS.md that its lock file lacks.", func(*scan.Subject) {})},
		allows: []example{inTree("A whole tree holds a pinned AGENTS.md.", pinned)},
	}
}

// eachUnapprovedInstruction makes a check that runs only where the policy asks for approval.
func eachUnapprovedInstruction(check func(*input, *scan.Subject) (scan.Finding, bool)) func(*input) []scan.Finding {
	return func(in *input) (findings []scan.Finding) {
		for _, subject := range in.ofKind(scan.InstructionSubject) {
			if !in.policy.ApproveInstructions || !subject.Ref.Live() || subject.Inspected || in.approved(subject) {
				continue
			}
			if finding, found := check(in, subject); found {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

// pointAtEdit moves a finding to the first line that a change has edited, and names the files if they are not the main one alone.
func (in *input) pointAtEdit(finding *scan.Finding, subject *scan.Subject) {
	main, before := subject.Ref.At.File, map[string]string{}
	for _, old := range subject.Before.Texts {
		name := old.At.File
		if rest, inside := strings.CutPrefix(name, path.Dir(subject.Before.At.File)+"/"); inside { // the folder may have moved
			name = path.Join(path.Dir(main), rest)
		}
		before[name] = old.Content
	}
	// The policy goes by a finding's file, so it must not move to where the rule counts for less.
	severity := func(file string) scan.Severity {
		return in.policy.Severity(ruleid.UnapprovedInstruction, file, scan.High)
	}
	least, placed := max(severity(main), severity(cmp.Or(subject.Ref.Via, main))), false
	var edited []string
	for _, now := range subject.Ref.Texts {
		old := before[now.At.File]
		if delete(before, now.At.File); old == now.Content {
			continue
		}
		if edited = append(edited, now.At.File); !placed && severity(now.At.File) >= least {
			same := 0
			for same < min(len(old), len(now.Content)-1) && old[same] == now.Content[same] {
				same++
			}
			finding.At, placed = scan.Location{File: now.At.File, Line: locator(subject.Kind, now)(same, same).Line}, true
		}
	}
	if edited = append(edited, slices.Sorted(maps.Keys(before))...); len(edited) > 0 && !slices.Equal(edited, []string{main}) {
		finding.Message += ": " + someFiles(edited)
	}
}

func allTexts(ref scan.Ref) string {
	var all strings.Builder
	for _, part := range ref.Texts {
		all.WriteString(part.Content + "\n")
	}
	return all.String()
}

func newRules() example {
	return addedInstruction("A pull request adds an AGENTS.md.", map[string]string{"AGENTS.md": "Use tabs."})
}

func askingApproval(e example) example {
	e.policy = "approve-instructions: true\n"
	return e
}
