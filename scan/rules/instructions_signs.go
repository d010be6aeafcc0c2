package rules

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unique"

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
			content unique.Handle[string]
			sign    string
			scan.Severity
		}
		first, shown, copies := map[copyOf]int{}, map[string]int{}, map[int][]string{}
		for _, found := range in.signsWithoutEchoes(described) {
			key := copyOf{found.content, found.Key, in.policy.Severity(found.Rule, found.At.File, described.Severity)}
			i, seen := first[key]
			switch {
			case i < 0:
			case seen && findings[i].At.File != found.At.File:
				copies[i] = append(copies[i], found.At.File)
			case seen && (findings[i].Other != found.Other || findings[i].At == found.At):
			case shown[found.At.File] < mostSignsShown:
				if shown[found.At.File]++; !seen {
					first[key] = len(findings)
				}
				findings = append(findings, found.Finding)
			case !seen:
				first[key] = -1 // nor are its copies shown
			}
		}
		for i, files := range copies {
			slices.Sort(files)
			findings[i].Message += "; also in " + someFiles(slices.Compact(files))
		}
		return findings
	}
}

// someFiles names the first of some files, and counts the rest.
func someFiles(files []string) string {
	const most, longest = 10, 200
	var names []string
	for _, file := range files[:min(len(files), most)] {
		names = append(names, text.Truncate(file, longest))
	}
	if len(files) > most {
		names = append(names, fmt.Sprintf("and %d more", len(files)-most))
	}
	return strings.Join(names, ", ")
}

// A foundSign is a finding with the text that it is in.
type foundSign struct {
	scan.Finding
	content unique.Handle[string] // so that a text is hashed once, and not for each of its signs
	quote   string
}

// addedSigns judges the instructions, and the prompts of hooks, once for all rules.
func (in *input) addedSigns() []foundSign {
	if in.signs != nil {
		return in.signs
	}
	in.signs = []foundSign{}
	for _, signs := range parallel.Map(append(in.ofKind(scan.InstructionSubject), in.promptHooks()...), signsAdded) {
		in.signs = append(in.signs, signs...)
	}
	return in.signs
}

// promptHooks returns the hooks that hand a text to a model, and the texts that hooks print.
func (in *input) promptHooks() []*scan.Subject {
	return slices.DeleteFunc(append(in.ofKind(scan.AutorunSubject), in.ofKind(scan.SettingSubject)...), func(hook *scan.Subject) bool {
		return in.policy.ServersOnly || len(hook.Ref.Texts) == 0 || !hook.Ref.Live()
	})
}

// judgedTexts returns a subject's texts, named as the judge should take them: a
// prompt that was decoded from a data file is prose, whatever the file's extension.
func judgedTexts(kind scan.SubjectKind, ref scan.Ref) []scan.Text {
	if len(ref.Texts) == 0 || ref.Texts[0].Origin == nil && kind != scan.AutorunSubject {
		return ref.Texts
	}
	texts := slices.Clone(ref.Texts)
	if kind == scan.SettingSubject {
		texts[0].Content = strings.Replace(texts[0].Content, "#!", "# ", 1) // a printed script is not run
	}
	if main := &texts[0]; path.Ext(main.At.File) != ".md" {
		main.At.File += ".md"
	}
	if kind == scan.AutorunSubject {
		texts[0].Content = "\n" + texts[0].Content // so that no #! makes a script of it
	}
	return texts
}

// locator returns the function that finds a passage of a subject's text in its file.
func locator(kind scan.SubjectKind, t scan.Text) func(start, end int) scan.Location {
	switch {
	case kind == scan.AutorunSubject:
		return func(int, int) scan.Location { return t.At }
	case t.Origin == nil:
		return (&source.File{Path: t.At.File, Text: t.Content}).Locate
	}
	return func(start, end int) scan.Location {
		at := t.Origin.Locate(start, end)
		at.File = t.At.File
		return at
	}
}

// signsAdded returns the signs that an instruction has and did not have before. Both versions
// are judged whole, since taking away "never" adds an order without adding a word.
func signsAdded(judge *instruction.Judge, subject *scan.Subject) (found []foundSign) {
	var before []scan.Text
	if subject.Before != nil {
		before = judgedTexts(subject.Kind, *subject.Before)
	}
	now := judgedTexts(subject.Kind, subject.Ref)
	signs := judge.Judge(now, notAmong(before))
	var had map[string]int
	wordsBefore := sync.OnceValue(func() string { return unwrapped(allTexts(scan.Ref{Texts: before})) })
	for i, file := range subject.Ref.Texts {
		if len(signs[i]) == 0 {
			continue
		}
		locate, content := locator(subject.Kind, file), unique.Make(file.Content)
		for _, sign := range signs[i] {
			// An edit elsewhere changes a sentence's context, and so its odds, but does not add it.
			if sign.Kind == instruction.Likeness && strings.Contains(wordsBefore(), unwrapped(sign.Quote)) {
				continue
			}
			if had == nil {
				had = countSigns(judge.Judge(before, notAmong(now)))
			}
			if had[keyOf(sign)]--; had[keyOf(sign)] < 0 {
				found = append(found, foundSign{describeSign(subject, sign, locate(sign.Start, sign.End)), content, sign.Quote})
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
	if hook := hookOf(subject.Ref); hook != "" {
		what = "what autorun " + wiringQuote(hook) + " prints for the agent"
	} else if at.File != subject.Ref.At.File {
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
