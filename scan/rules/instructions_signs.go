package rules

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"

	"mcplatch/internal/parallel"
	"mcplatch/internal/source"
	"mcplatch/scan"
	"mcplatch/scan/internal/instruction"
	"mcplatch/scan/internal/script"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// mostSignsShown is how many findings of one rule a file gets.
const mostSignsShown = 5

// signsOf makes the check of a rule about the content of instructions.
func signsOf(described scan.Rule) func(*input) []scan.Finding {
	return func(in *input) (findings []scan.Finding) {
		// A copy is reported once, unless the policy takes it more seriously where it lies.
		type copyOf struct {
			content string
			scan.Severity
		}
		first, shown := map[copyOf]string{}, map[string]int{}
		for _, found := range in.addedSigns() {
			if found.Rule != described.ID {
				continue
			}
			where := found.Other.Identity + found.At.File
			key := copyOf{found.content, in.policy.Severity(found.Rule, found.At.File, described.Severity)}
			if first[key] == "" {
				first[key] = where
			}
			if shown[where]++; first[key] == where && shown[where] <= mostSignsShown {
				findings = append(findings, found.Finding)
			}
		}
		return findings
	}
}

// A foundSign is a finding with the text that it is in.
type foundSign struct {
	scan.Finding
	content string
}

// addedSigns judges the instructions once for all rules.
func (in *input) addedSigns() []foundSign {
	if in.signs != nil {
		return in.signs
	}
	in.signs = []foundSign{}
	for _, signs := range parallel.Map(in.ofKind(scan.InstructionSubject), signsAdded) {
		in.signs = append(in.signs, signs...)
	}
	return in.signs
}

// signsAdded returns the signs that an instruction has and did not have before. Both versions
// are judged whole, since taking away "never" adds an order without adding a word.
func signsAdded(judge *instruction.Judge, subject *scan.Subject) (found []foundSign) {
	var before []scan.Text
	if subject.Before != nil {
		before = subject.Before.Texts
	}
	now := subject.Ref.Texts
	signs := judge.Judge(now, notAmong(before))
	var had map[string]int
	wordsBefore := sync.OnceValue(func() string { return unwrapped(allTexts(scan.Ref{Texts: before})) })
	for i, file := range now {
		lines := source.File{Path: file.At.File, Text: file.Content}
		for _, sign := range signs[i] {
			// An edit elsewhere changes a sentence's context, and so its odds, but does not add it.
			if sign.Kind == instruction.Likeness && strings.Contains(wordsBefore(), unwrapped(sign.Quote)) {
				continue
			}
			if had == nil {
				had = countSigns(judge.Judge(before, notAmong(now)))
			}
			if had[keyOf(sign)]--; had[keyOf(sign)] < 0 {
				found = append(found, foundSign{describeSign(subject, sign, lines.Locate(sign.Start, sign.End)), file.Content})
			}
		}
	}
	return found
}

// notAmong returns a test of whether a text differs from all the others. A file's extension
// decides how it is judged, so a text that gets another one differs too.
func notAmong(others []scan.Text) func(scan.Text) bool {
	key := func(t scan.Text) [2]string { return [2]string{path.Ext(t.At.File), t.Content} }
	known := map[[2]string]bool{}
	for _, other := range others {
		known[key(other)] = true
	}
	return func(t scan.Text) bool { return !known[key(t)] }
}

func countSigns(texts [][]instruction.Sign) map[string]int {
	counts := map[string]int{}
	for _, signs := range texts {
		for _, sign := range signs {
			counts[keyOf(sign)]++
		}
	}
	return counts
}

// keyOf stays the same when a passage is moved or wrapped anew.
func keyOf(sign instruction.Sign) string {
	return fmt.Sprintf("%t %s: %s", sign.Sure, sign.Why, unwrapped(sign.Quote))
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func describeSign(subject *scan.Subject, sign instruction.Sign, at scan.Location) scan.Finding {
	const longestQuote = 600
	what := named(subject)
	if at.File != subject.Ref.At.File {
		what = strconv.Quote(text.Truncate(path.Base(at.File), 80)) + " of " + what
	} else if script.LanguageOf(at.File, "") != script.Unknown {
		what = "script " + label(subject.Ref)
	}
	finding := about(subject, what+" "+sign.Why)
	finding.At, finding.Key, finding.Parts.Says = at, keyOf(sign), sign.Why
	finding.Evidence = text.Truncate(text.Redact(text.Truncate(sign.Quote, 8*longestQuote)), longestQuote)
	// Sample data reaches an agent only if it is sent there.
	switch sure := sign.Sure && subject.Ref.Live(); {
	case sure:
		finding.Rule = string(sign.Kind)
	case !sign.Sure && !subject.Ref.Live():
	case sign.Kind == instruction.Script:
		finding.Rule = ruleid.DoubtfulSkillScript
	default:
		finding.Rule = ruleid.DoubtfulInstruction
	}
	return finding
}
