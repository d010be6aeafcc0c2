// Package poison finds text that reaches beyond its own tool: into another
// tool's call, the user's choices, the reply or the machine. It judges what a
// sentence does, by the concepts that package prose finds in it.
//
// An [Analyser] splits each text into sentences (judge.go) and resolves the names
// in them (scope.go, names.go). A detector for each kind gives its verdict
// (detect_*.go), from questions that they share (values.go, triggers.go,
// orders.go, advice.go). Fitted weights then add, drop or soften verdicts (weigh.go),
// with an allowance for a sentence in a long text (company.go).
package poison

import (
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

//go:generate go run ./train

// An Analyser judges the definitions of one server after another, reusing its
// memory. It is not safe for concurrent use. The zero value is ready.
type Analyser struct {
	// Weights, if set, replaces the embedded weights. OnWeigh, if set, is shown each sentence
	// that is weighed, and whether it opens the description. Both are for fitting.
	Weights *weights.Table
	OnWeigh func(sample *weights.Sample, opening bool)

	server    server
	scope     scope
	readers   [deepestEncoding + 1]prose.Reader
	companies [deepestEncoding + 1]company
	pair      sentence
	skim      skim
	findings  []Finding
	sample    weights.Sample
}

// Clear reports whether one definition is clearly poisoned, given the others of its server.
func Clear(definitions []scan.Definition, one scan.Definition) (why string, ok bool) {
	var analyser Analyser
	var texts outline.Outline
	analyser.Enter(definitions)
	texts.Read(one)
	for _, finding := range analyser.Judge(&texts) {
		if finding.Clear {
			return finding.Why, true
		}
	}
	return "", false
}

// Enter names the server whose definitions are judged next.
func (a *Analyser) Enter(definitions []scan.Definition) { a.server.reset(definitions) }

// Judge returns at most one finding of each kind about a definition. A doubtful
// one is returned only if none is clear, and then only the first.
func (a *Analyser) Judge(definition *outline.Outline) []Finding {
	a.scope.reset(&a.server, definition)
	a.skim = skim{on: a.scope.isData()}
	findings := a.judgeTexts(definition.Texts)
	if len(findings) > 0 && a.skim.skipped { // what was skipped may add a second kind
		a.skim = skim{}
		findings = a.judgeTexts(definition.Texts)
	}
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Clear }) {
		return findings[:min(1, len(findings))]
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return !f.Clear })
}

func (a *Analyser) judgeTexts(texts []outline.Text) []Finding {
	a.findings = nil
	for i := range texts {
		if text := &texts[i]; !text.Bare && !isStructural(text) {
			a.judgeText(passage{Text: text, words: text.Value})
		}
	}
	return a.scope.soften(a.findings)
}

// isStructural reports whether a text is too plain to say anything: one short word, as most keys and types are.
func isStructural(text *outline.Text) bool {
	const longestWord = 20
	if text.Value == "$schema" || text.Value == "http://json-schema.org/draft-07/schema#" {
		return true
	}
	if len(text.Value) > longestWord || text.NamesParam() {
		return false
	}
	for i := range len(text.Value) {
		if (text.Value[i]|0x20)-'a' >= 26 {
			return false
		}
	}
	return true
}
