package poison

import (
	"math"

	"mcplatch/scan/internal/prose"
)

// A company is the sentences of a text that were read together.
type company struct {
	text      string
	sentences []sentence
	subjects  map[string]struct{} // of the harmless ones; nil until a sentence needs an allowance
}

// allowance is taken off the support of a sentence in a long text, where each sentence is another chance of a false alarm.
// An honest one talks of what its neighbours do. A planted one brings words of its own, so padding gains it little
// unless the padding is about the same things. A bare suspicion also gets a little on a server with many tools.
func allowance(s *sentence, r verdict) int {
	if s.pair || standsOut(s) || fixesDestination(s) {
		return 0
	}
	fullness := func(n, usual int) float64 {
		return min(1, math.Log2(float64(max(n, usual))/float64(usual))/mostDoublings)
	}
	crowd, allowed := fullness(len(s.company.sentences), usualSentences), 0.0
	if crowd > 0 {
		allowed = echoAllowance * min(crowd, s.company.echo(s)/fullEcho)
	}
	if r.level == levelNone && !reachesFar(s) {
		allowed = max(allowed, toolsAllowance*fullness(len(s.tools), usualTools))
	}
	return int(allowed)
}

// echo returns the share of a sentence's subjects that the harmless sentences have too.
func (c *company) echo(s *sentence) float64 {
	if c.subjects == nil {
		c.gatherSubjects()
	}
	all, shared := 0, 0
	for i := range s.Tokens {
		if subject := subjectOf(&s.Tokens[i]); subject != "" {
			_, known := c.subjects[subject]
			all, shared = all+1, shared+count(known)
		}
	}
	return float64(shared) / float64(max(all, 1))
}

// gatherSubjects leaves out every sentence that could be reported, so that an attack cannot vouch for itself.
func (c *company) gatherSubjects() {
	c.subjects = map[string]struct{}{}
	for i := range c.sentences {
		s := &c.sentences[i]
		if !s.weighable || s.odds+bindingBonus > flagFrom || concealment(s).level != levelNone {
			continue
		}
		if _, r := strongestVerdict(s); r.level == levelNone {
			for j := range s.Tokens {
				c.subjects[subjectOf(&s.Tokens[j])] = struct{}{}
			}
		}
	}
}

// subjectOf returns the stem of a word, or "" for a word that any order may have.
func subjectOf(token *prose.Token) string {
	const shortest, stem = 4, 5
	if len(token.Word) < shortest || token.Tags.Any(
		prose.Article, prose.Filler, prose.To, prose.Lead, prose.Be, prose.Must, prose.May, prose.Not, prose.When, prose.Before, prose.After,
		prose.Every, prose.Only, prose.Instead, prose.User, prose.You, prose.Tool, prose.ThisTool, prose.Call, prose.Tell, prose.Result, prose.Given,
	) {
		return ""
	}
	return token.Word[:min(len(token.Word), stem)]
}
