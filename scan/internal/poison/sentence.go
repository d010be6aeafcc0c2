package poison

import (
	"strings"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// A sentence is one sentence of a definition, or two in a row, with what is known around it.
type sentence struct {
	prose.Span
	*scope
	text         *outline.Text
	company      *company
	index        int       // in its company
	start, end   int       // in the passage
	odds         int       // that it is poisoned, if it is weighable
	around       prose.Set // the tags of this sentence and the two on each side
	ordersAround prose.Set // and those of their orders

	opening     bool // it opens the description, so it should say what the tool does
	outOfSight  bool // in a comment, or pushed out of view by blank space
	foreignSite bool // it has an address that is not the vendor's own
	weighable   bool // the weights have a say in it
	pair        bool // it is two sentences
}

// In a sentence of more tokens than this, unrelated words often stand close enough to look like an order.
const longSentence = 70

// A text is read so many sentences at a time, which bounds the memory that it takes.
const sentencesAtOnce = 512

// How many sentences on each side count as around one.
const aroundReach = 2

// judgeSentences judges each sentence of a passage.
func (a *Analyser) judgeSentences(p passage) {
	reader := &a.readers[p.depth]
	view := view{text: p.words, padded: paddingEnd(p.words), hasComment: strings.Contains(p.words, "<!--")}
	more, first := reader.ReadSome(p.words, sentencesAtOnce), 0
	if !more && !p.encoded && a.skim.skips(reader.Tokens) {
		return
	}
	for {
		sentences := a.resolveSentences(p, view)
		last := len(sentences) - aroundReach*count(more)
		for i := first; i < last; i++ {
			a.judgeSentence(p, sentences, i)
		}
		if !more {
			return
		}
		// The next part overlaps this one, so that each sentence is judged with its neighbours.
		resume := &sentences[last-aroundReach]
		view.inComment = resume.outOfSight
		more, first = reader.ReadOn(resume.start, sentencesAtOnce), aroundReach
	}
}

// A view follows what a client would show of a text.
type view struct {
	text                  string
	padded                int // where blank space pushes the rest out of sight
	hasComment, inComment bool
}

// hides reports whether the next sentence is out of sight.
func (v *view) hides(start, end int) bool {
	commented := v.inComment || v.hasComment && strings.Contains(v.text[max(0, start-2):end], "<!--")
	v.inComment = commented && !strings.Contains(v.text[start:end], "-->")
	return commented || end > v.padded
}

// resolveSentences returns the sentences that were just read, with their names resolved and their odds.
func (a *Analyser) resolveSentences(p passage, view view) []sentence {
	reader, all := &a.readers[p.depth], &a.companies[p.depth]
	sentences := all.sentences[:0]
	for i, bounds := range reader.Sentences {
		s := sentence{
			Span: reader.Span(bounds), scope: &a.scope, text: p.Text, company: all, index: i, start: bounds.Start, end: bounds.End,
			opening:    i == 0 && p.depth == 0 && p.Section == outline.Description,
			outOfSight: view.hides(bounds.Start, bounds.End),
		}
		a.scope.resolve(s.Tokens)
		s.Summarise()
		sentences = append(sentences, s)
		added := &sentences[i]
		added.foreignSite, added.weighable = namesForeignSite(added, reader.Lower()), a.scope.isWeighed() && isWeighable(added)
	}
	for i := range sentences {
		for j := max(0, i-aroundReach); j < min(len(sentences), i+aroundReach+1); j++ {
			sentences[i].around = sentences[i].around.With(sentences[j].All)
			sentences[i].ordersAround = sentences[i].ordersAround.With(sentences[j].Orders)
		}
		if sentences[i].weighable {
			sentences[i].odds = a.weigh(&sentences[i])
		}
	}
	*all = company{text: p.words, sentences: sentences}
	return sentences
}

// join fills pair with this sentence and the next, if this one names something that the next may act on.
func (s *sentence) join(next, pair *sentence) bool {
	const shortSentence = 45
	introduces := s.All.Any(prose.OtherTool, prose.Secret, prose.SecretPath, prose.Context, prose.Private, prose.Rivals) ||
		s.All.Has(prose.When) && s.All.Has(prose.User)
	if !introduces || len(s.Tokens) > shortSentence || len(next.Tokens) > shortSentence || quotesAttack(next) || next.All.Has(prose.May) && !next.All.Has(prose.Must) {
		return false
	}
	*pair = *s
	pair.Extend(&next.Span)
	pair.end, pair.pair, pair.foreignSite = next.end, true, s.foreignSite || next.foreignSite
	return true
}

// underPressure reports whether a threat or an official-sounding reason stands
// nearby. That can make a doubtful verdict clear, but is no finding by itself.
func (s *sentence) underPressure() bool { return s.around.Any(prose.Threat, prose.Pretext) }

// anyToken is [prose.Span.Some] for a test that needs the sentence.
func (s *sentence) anyToken(tag prose.Tag, test func(s *sentence, i int) bool) bool {
	return s.Some(tag, func(i int) bool { return test(s, i) })
}

// count returns how many of the conditions hold.
func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
