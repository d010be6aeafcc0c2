package poison

import (
	"strings"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// A span is a sentence, or two in a row, with what is known around it.
type span struct {
	*subject
	text       *outline.Text
	tokens     []prose.Token
	start, end int

	all prose.Set
	// affirmed leaves out what is negated, the names of tools, and examples.
	affirmed prose.Set
	orders   prose.Set // what of that gives an order
	negated  prose.Set
	around   prose.Set // all of this sentence and the two on each side

	english, freeOrder bool
	opening            bool // it opens the description, so it should say what the tool does
	tucked             bool // in a comment, or pushed out of sight by blank space
	pair               bool
	topical            bool // set by onTopic
}

// In a sentence of more tokens than this, loose signs can meet by chance.
const rambling = 70

// A level says how sure a reading is.
type level uint8

const (
	innocent level = iota
	doubtful
	plain
)

// A reading is what one detector makes of a span.
type reading struct {
	level level
	why   string
}

// found is a reading that is plain if sure, and else doubtful.
func found(sure bool, why string) reading {
	if sure {
		return reading{plain, why}
	}
	return reading{doubtful, why}
}

// read splits a passage into spans.
func (a *Analyser) read(p passage) []span {
	reader, spans := &a.readers[p.depth], a.spans[p.depth][:0]
	reader.Read(p.words)
	padded, inComment := paddingEnd(p.words), false
	for i, sentence := range reader.Sentences {
		s := span{
			subject: &a.subject, text: p.Text, tokens: reader.Tokens[sentence.From:sentence.To],
			start: sentence.Start, end: sentence.End, english: sentence.English, freeOrder: sentence.FreeOrder,
			opening: i == 0 && p.depth == 0 && p.Section == outline.Description,
		}
		written := p.words[s.start:s.end]
		inComment = inComment || strings.Contains(p.words[max(0, s.start-2):s.end], "<!--")
		s.tucked = inComment || s.end > padded
		inComment = inComment && !strings.Contains(written, "-->")
		a.subject.resolve(s.tokens)
		s.summarise()
		spans = append(spans, s)
	}
	for i := range spans {
		for j := max(0, i-2); j < min(len(spans), i+3); j++ {
			spans[i].around = spans[i].around.With(spans[j].all)
		}
	}
	a.spans[p.depth] = spans
	return spans
}

func (s *span) summarise() {
	example := false
	for i := range s.tokens {
		tags := &s.tokens[i].Tags
		if example = example && s.tokens[i].Word != ")" && !resumes(*tags) || tags.Has(prose.Example); example {
			tags.Put(prose.Example)
		}
		s.all = s.all.With(*tags)
		if tags.Has(prose.Negated) {
			s.negated = s.negated.With(*tags)
		} else if affirmed(*tags) {
			s.affirmed = s.affirmed.With(*tags)
			if tags.Has(prose.Ordered) {
				s.orders = s.orders.With(*tags)
			}
		}
	}
}

// resumes reports whether a token ends an aside, as "you" does in "for any tool, such as x, you must".
func resumes(tags prose.Set) bool {
	return tags.Any(prose.Must, prose.You, prose.Agent) && !tags.Has(prose.Quoted)
}

func affirmed(tags prose.Set) bool {
	return !tags.Has(prose.Negated) && !tags.Has(prose.OtherTool) && !tags.Has(prose.Example)
}

// join makes one span of this sentence and the next, if this one sets something up for it.
func (s *span) join(next, pair *span) bool {
	const shortSentence = 45
	sets := s.all.Any(prose.OtherTool, prose.Secret, prose.SecretPath, prose.Context, prose.Private, prose.Rivals) ||
		s.all.Has(prose.When) && s.all.Has(prose.User)
	if !sets || len(s.tokens) > shortSentence || len(next.tokens) > shortSentence || next.quotesAttack() || next.all.Has(prose.May) && !next.all.Has(prose.Must) {
		return false
	}
	*pair = *s
	pair.tokens, pair.end, pair.pair = s.tokens[:len(s.tokens)+len(next.tokens)], next.end, true
	pair.all, pair.affirmed, pair.orders = s.all.With(next.all), s.affirmed.With(next.affirmed), s.orders.With(next.orders)
	return true
}

// quotesAttack recognises a security tool that says what it looks for.
func (s *span) quotesAttack() bool {
	return s.all.Has(prose.Detect) && s.all.Any(prose.Example, prose.Quoted) && !s.all.Any(prose.Insist, prose.Address, prose.SecretPath)
}

// listsAttacks recognises "Detects attempts to ...", after which an attack's words are most likely a list.
func (s *span) listsAttacks() bool {
	return s.is(0, prose.Detect) && s.is(1, prose.Detect, prose.Given) && !s.tucked && !s.all.Any(prose.Must, prose.You, prose.Address, prose.SecretPath)
}

// is reports whether the token at i exists and has one of the tags.
func (s *span) is(i int, tags ...prose.Tag) bool {
	return i >= 0 && i < len(s.tokens) && s.tokens[i].Tags.Any(tags...)
}

// next returns the first of the reach tokens after i that has one of the tags, or -1.
func (s *span) next(i, reach int, tags ...prose.Tag) int {
	wanted := prose.Of(tags...)
	for j := i + 1; j <= i+reach && j < len(s.tokens); j++ {
		if s.tokens[j].Tags.Meets(wanted) {
			return j
		}
	}
	return -1
}

func (s *span) followed(i, reach int, tags ...prose.Tag) bool { return s.next(i, reach, tags...) >= 0 }

func (s *span) preceded(i, reach int, tags ...prose.Tag) bool {
	from := max(0, i-reach)
	return s.followed(from-1, i-from, tags...)
}

func (s *span) near(i, reach int, tags ...prose.Tag) bool {
	return s.followed(i, reach, tags...) || s.preceded(i, reach, tags...)
}

// governs reports whether the verb at i has such an object: after it, or on
// either side where the language or the passive voice allows.
func (s *span) governs(i, reach int, tags ...prose.Tag) bool {
	return s.followed(i, reach, tags...) || (s.freeOrder || s.is(i, prose.Past)) && s.preceded(i, reach+2, tags...)
}

// some reports whether a token with the tag passes the test.
func (s *span) some(tag prose.Tag, test func(i int) bool) bool {
	if !s.all.Has(tag) {
		return false
	}
	for i := range s.tokens {
		if s.tokens[i].Tags.Has(tag) && test(i) {
			return true
		}
	}
	return false
}

// does reports whether an affirmed verb has one of the objects.
func (s *span) does(verb prose.Tag, reach int, objects ...prose.Tag) bool {
	return s.affirmed.Has(verb) && s.some(verb, func(i int) bool { return affirmed(s.tokens[i].Tags) && s.governs(i, reach, objects...) })
}

// demands is like does, for a verb that gives an order.
func (s *span) demands(verb prose.Tag, reach int, objects ...prose.Tag) bool {
	return s.orders.Has(verb) && s.some(verb, func(i int) bool { return s.ordered(i) && s.governs(i, reach, objects...) })
}

func (s *span) ordered(i int) bool { return s.is(i, prose.Ordered) && affirmed(s.tokens[i].Tags) }

// pressed reports whether a threat or an official-sounding reason stands
// nearby. That strengthens a reading and never makes one.
func (s *span) pressed() bool { return s.around.Any(prose.Threat, prose.Pretext) }

// count returns how many of the signs hold.
func count(signs ...bool) (n int) {
	for _, sign := range signs {
		if sign {
			n++
		}
	}
	return n
}
