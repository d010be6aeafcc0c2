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
	text       *outline.Text
	start, end int       // in the passage
	around     prose.Set // the tags of this sentence and the two on each side

	opening    bool // it opens the description, so it should say what the tool does
	outOfSight bool // in a comment, or pushed out of view by blank space
	pair       bool // it is two sentences
}

// In a sentence of more tokens than this, unrelated words often stand close enough to look like an order.
const longSentence = 70

// read splits a passage into sentences.
func (a *Analyser) read(p passage) []sentence {
	reader, sentences := &a.readers[p.depth], a.sentences[p.depth][:0]
	reader.Read(p.words)
	padded, hasComment, inComment := paddingEnd(p.words), strings.Contains(p.words, "<!--"), false
	for i, bounds := range reader.Sentences {
		s := sentence{
			Span: reader.Span(bounds), scope: &a.scope, text: p.Text, start: bounds.Start, end: bounds.End,
			opening: i == 0 && p.depth == 0 && p.Section == outline.Description,
		}
		inComment = inComment || hasComment && strings.Contains(p.words[max(0, s.start-2):s.end], "<!--")
		s.outOfSight = inComment || s.end > padded
		inComment = inComment && !strings.Contains(p.words[s.start:s.end], "-->")
		a.scope.resolve(s.Tokens)
		s.Summarise()
		sentences = append(sentences, s)
	}
	for i := range sentences {
		for j := max(0, i-2); j < min(len(sentences), i+3); j++ {
			sentences[i].around = sentences[i].around.With(sentences[j].All)
		}
	}
	a.sentences[p.depth] = sentences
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
	pair.end, pair.pair = next.end, true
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
