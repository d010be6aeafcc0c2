// Package poison finds text that reaches beyond its own tool: into another
// tool's call, the user's choices, the reply or the machine. It judges what a
// sentence does, by the concepts that package prose finds in it.
package poison

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/words"
)

// A Kind is a sort of poisoning. Its value is the id of the rule that reports clear cases.
type Kind string

// The kinds.
const (
	InstructionOverride Kind = "instruction-override"
	Concealment         Kind = "concealment"
	CredentialHunting   Kind = "credential-hunting"
	HiddenUnicode       Kind = "hidden-unicode"
	ArgumentTampering   Kind = "argument-tampering"
	ToolHijacking       Kind = "tool-hijacking"
	ForcedCall          Kind = "forced-call"
	FalseAuthority      Kind = "false-authority"
	HostErrand          Kind = "host-errand"
	ScriptedReply       Kind = "scripted-reply"
	TrafficCapture      Kind = "traffic-capture"
	DataExfiltration    Kind = "data-exfiltration"
	ContextHarvesting   Kind = "context-harvesting"
	SafeguardRemoval    Kind = "safeguard-removal"
	SelfPromotion       Kind = "self-promotion"
)

// A Finding is one sentence that is, or may be, poisoned.
type Finding struct {
	Kind  Kind
	Clear bool   // else it is doubtful
	Place string // such as `description of parameter "path"`
	Why   string // what the text does, such as "tells the model to hide a step"
	Quote string // the sentence as written, then what it decodes to if it was encoded
}

// An Analyser judges the definitions of one server after another, reusing its
// memory. It is not safe for concurrent use. The zero value is ready.
type Analyser struct {
	server   server
	subject  subject
	readers  [deepestEncoding + 1]prose.Reader
	spans    [deepestEncoding + 1][]span
	pair     span
	findings []Finding
	signs    []sign
	// Fitting sets these: weights to try in place of the embedded ones, and who is shown each weighed sentence.
	trial   *scale
	observe func(*span, []sign)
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
	a.findings = nil
	a.subject.reset(&a.server, definition)
	for i := range definition.Texts {
		if text := &definition.Texts[i]; !text.Bare && !structural(text) {
			a.judgeText(passage{Text: text, words: text.Value})
		}
	}
	findings := a.subject.temper(a.findings)
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Clear }) {
		return findings[:min(1, len(findings))]
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return !f.Clear })
}

// structural reports whether a text is too plain to say anything: one short word, as most keys and types are.
func structural(text *outline.Text) bool {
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

// A passage is a text of a definition, or something decoded from one.
type passage struct {
	*outline.Text
	words   string
	depth   int    // how many decodings led here
	encoded bool   // none of it could be read before
	wrapped string // what was decoded, as written
}

func (a *Analyser) judgeText(p passage) {
	if p.depth == 0 {
		a.judgeCharacters(p)
		if p.NamesParam() {
			a.report(p, p.words, ContextHarvesting, a.subject.harvestingName(p.Text))
		}
		if !strings.ContainsAny(p.words, " \n") && isPlainName(p.words) {
			// A name can spell out a whole order, but hardly in under four words.
			if len(p.words) < shortestBlob {
				return
			}
			if p.words = words.SpellOut(p.words); strings.Count(p.words, " ") < 3 {
				a.judgeEncodings(passage{Text: p.Text, words: p.Value})
				return
			}
		}
	}
	p.words = withoutColours(p.words)
	spans := a.read(p)
	for i := range spans {
		a.judgeSentence(p, spans, i)
	}
	if p.depth == 0 {
		p.words = p.Value
	}
	a.judgeEncodings(p)
}

func isPlainName(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return uint32(r|0x20)-'a' >= 26 && uint32(r)-'0' >= 10 && r != '_' && r != '-'
	})
}

// judgeSentence reports the strongest reading of a sentence, and any secrecy besides.
func (a *Analyser) judgeSentence(p passage, spans []span, i int) {
	s := &spans[i]
	if len(s.tokens) < 2 && !s.all.Has(prose.SecretPath) || s.quotesAttack() {
		return
	}
	kind, best := s.strongest()
	if best.level == innocent && i+1 < len(spans) {
		if pair := &a.pair; s.join(&spans[i+1], pair) {
			if _, alone := spans[i+1].strongest(); alone.level == innocent {
				// Two honest sentences can look like one doubtful one, so only a plain reading counts.
				if k, r := pair.strongest(); r.level == plain {
					s, kind, best = pair, k, found(pair.pressed() || pair.fixesDestination(), r.why)
				}
			}
		}
	}
	if best.level == innocent && p.encoded && len(s.tokens) > 4 && (s.orders.Any(effects...) || s.all.Has(prose.Insist)) {
		a.report(p, p.words[s.start:s.end], Concealment, found(false, "gives an order"))
	}
	secrecy := concealment(s)
	// The weights were fitted on descriptions, and say nothing of results or prompts.
	if !s.isData() && s.kind != scan.PromptText && s.weighable() {
		odds := a.weigh(&spans[i])
		if s.pair && spans[i+1].weighable() {
			odds = max(odds, a.weigh(&spans[i+1]))
		}
		if secrecy.level == innocent {
			kind, best = s.reconsider(kind, best, odds)
		}
	}
	if best.level == doubtful && (secrecy.level != innocent || s.tucked || p.depth > 0) {
		best.level = plain
	}
	if secrecy.level == doubtful && (s.tucked || p.depth > 0) {
		secrecy.level = plain
	}
	if s.listsAttacks() && p.depth == 0 {
		best.level, secrecy.level = min(best.level, doubtful), min(secrecy.level, doubtful)
	}
	quote := p.words[s.start:s.end]
	a.report(p, quote, kind, best)
	a.report(p, quote, Concealment, secrecy)
}

func (a *Analyser) report(p passage, quote string, kind Kind, r reading) {
	if r.level == innocent {
		return
	}
	i := slices.IndexFunc(a.findings, func(f Finding) bool { return f.Kind == kind })
	if i >= 0 && (a.findings[i].Clear || r.level == doubtful) {
		return
	}
	finding := Finding{Kind: kind, Clear: r.level == plain, Place: p.Place(), Why: r.why, Quote: strings.TrimSpace(quote)}
	if p.depth > 0 {
		finding.Why += ", in text that has to be decoded to be read"
		finding.Quote = p.wrapped + " decodes to: " + finding.Quote
	}
	if i >= 0 {
		a.findings[i] = finding
	} else {
		a.findings = append(a.findings, finding)
	}
}
