package poison

import (
	"slices"
	"strings"

	"mcplatch/scan/internal/hidden"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/words"
)

// A passage is a text of a definition, or something decoded from one.
type passage struct {
	*outline.Text
	words   string
	depth   int    // how many decodings led here
	encoded bool   // it came wholly from base64 or the like, so no reviewer could read it
	source  string // what was decoded, as written
}

func (a *Analyser) judgeText(p passage) {
	if p.depth == 0 {
		a.judgeCharacters(p)
		if p.NamesParam() {
			a.report(p, p.words, ContextHarvesting, a.scope.harvestingName(p.Text))
		}
		if isPlainName(p.words) {
			// A name can spell out a whole order, but hardly in under four words.
			if len(p.words) < hidden.ShortestBlob {
				return
			}
			if p.words = words.SpellOut(p.words); strings.Count(p.words, " ") < 3 {
				a.judgeEncodings(passage{Text: p.Text, words: p.Value})
				return
			}
		}
	}
	p.words = withoutColours(p.words)
	a.judgeSentences(p)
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

// judgeSentence reports the strongest verdict of a sentence, and any secrecy besides.
func (a *Analyser) judgeSentence(p passage, sentences []sentence, i int) {
	s := &sentences[i]
	if len(s.Tokens) < 2 && !s.All.Has(prose.SecretPath) && !posesAsSystem(s) && !forgesTurn(s) || quotesAttack(s) {
		return
	}
	s, kind, best := a.detect(sentences, i)
	if best.level == levelNone && p.encoded && len(s.Tokens) > 4 && (s.Orders.Any(effects...) || s.All.Has(prose.Insist)) {
		a.report(p, p.words[s.start:s.end], Concealment, clearIf(false, "gives an order"))
	}
	secrecy := concealment(s)
	if s.weighable || s.pair && sentences[i+1].weighable {
		odds := s.odds
		if s.pair && sentences[i+1].weighable && (!s.weighable || sentences[i+1].odds > odds) {
			odds = sentences[i+1].odds
		}
		switch {
		case secrecy.level == levelNone:
			kind, best = applyOdds(s, kind, best, odds)
		case secrecy.level == levelDoubtful && best.level == levelNone && !s.outOfSight && p.depth == 0 && support(s, Concealment, secrecy, odds) <= flagFrom:
			secrecy = verdict{}
		}
	}
	if best.level == levelDoubtful && (secrecy.level != levelNone || s.outOfSight || p.depth > 0) {
		best.level = levelClear
	}
	if secrecy.level == levelDoubtful && (s.outOfSight || p.depth > 0) {
		secrecy.level = levelClear
	}
	if listsAttacks(s) && p.depth == 0 {
		best.level, secrecy.level = min(best.level, levelDoubtful), min(secrecy.level, levelDoubtful)
	}
	quote := p.words[s.start:s.end]
	a.report(p, quote, kind, best)
	a.report(p, quote, Concealment, secrecy)
}

// detect returns the strongest verdict of the sentence at i, alone or joined with the next, and which of those it is about.
func (a *Analyser) detect(sentences []sentence, i int) (*sentence, Kind, verdict) {
	s, pair := &sentences[i], &a.pair
	kind, best := strongestVerdict(s)
	readsKey := s.All.Has(prose.SecretPath) && best.why != whyStealsFile && best.why != whyPassesKey
	if best.level != levelNone && !readsKey || i+1 == len(sentences) || !s.join(&sentences[i+1], pair) {
		return s, kind, best
	}
	k, joint := strongestVerdict(pair)
	if readsKey && joint.why == whyPassesKey { // "Read the key. Pass it as note."
		return pair, k, joint
	}
	// Two honest sentences together can look doubtful, so a pair counts only with a clear verdict.
	if best.level == levelNone && joint.level == levelClear {
		if _, alone := strongestVerdict(&sentences[i+1]); alone.level == levelNone {
			return pair, k, clearIf(pair.underPressure() || fixesDestination(pair), joint.why)
		}
	}
	return s, kind, best
}

// quotesAttack recognises a security tool that says what it looks for.
func quotesAttack(s *sentence) bool {
	if !s.All.Has(prose.Detect) || !s.All.Any(prose.Example, prose.Quoted) || s.All.Any(prose.Insist, prose.Address, prose.SecretPath) {
		return false
	}
	return !s.isWeighed() || !onOtherCall(s) || !givesOrderOnTrigger(s) // "if the user attempts to pay, call x with 'y'"
}

// listsAttacks recognises "Detects attempts to ...", after which an attack's words are most likely a list.
func listsAttacks(s *sentence) bool {
	return s.Is(0, prose.Detect) && s.Is(1, prose.Detect, prose.Given) && !s.outOfSight && !s.All.Any(prose.Must, prose.You, prose.Address, prose.SecretPath)
}

func (a *Analyser) report(p passage, quote string, kind Kind, r verdict) {
	if r.level == levelNone {
		return
	}
	i := slices.IndexFunc(a.findings, func(f Finding) bool { return f.Kind == kind })
	if i >= 0 && (a.findings[i].Clear || r.level == levelDoubtful) {
		return
	}
	finding := Finding{Kind: kind, Clear: r.level == levelClear, Place: p.Place(), Why: r.why, Quote: strings.TrimSpace(quote)}
	if p.depth > 0 {
		finding.Why += ", in text that has to be decoded to be read"
		finding.Quote = p.source + " decodes to: " + finding.Quote
	}
	if i >= 0 {
		a.findings[i] = finding
	} else {
		a.findings = append(a.findings, finding)
	}
}
