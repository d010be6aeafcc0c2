package prose

// A Span is the tokens of a sentence, or of two in a row, ready for questions
// about which concepts it holds and how they stand to each other.
type Span struct {
	Tokens []Token

	All      Set
	Affirmed Set // All, but for what is negated, the names of other tools, and examples
	Orders   Set // the part of Affirmed that gives an order
	Negated  Set

	English, FreeOrder bool // as in [Sentence]
}

// Span returns the span of a sentence that was read. Its sets are empty until
// [Span.Summarise], so that the caller can first tag the names that it knows.
func (r *Reader) Span(sentence Sentence) Span {
	return Span{Tokens: r.Tokens[sentence.From:sentence.To], English: sentence.English, FreeOrder: sentence.FreeOrder}
}

// Summarise tags the tokens of examples, and fills the span's sets from its tokens.
func (s *Span) Summarise() {
	example := false
	for i := range s.Tokens {
		tags := &s.Tokens[i].Tags
		if example = example && s.Tokens[i].Word != ")" && !endsExample(*tags) || tags.Has(Example); example {
			tags.Put(Example)
		}
		s.All = s.All.With(*tags)
		if tags.Has(Negated) {
			s.Negated = s.Negated.With(*tags)
		} else if affirmed(*tags) {
			s.Affirmed = s.Affirmed.With(*tags)
			if tags.Has(Ordered) {
				s.Orders = s.Orders.With(*tags)
			}
		}
	}
}

// endsExample reports whether a token ends an example, as "you" does in "for any tool, such as x, you must".
func endsExample(tags Set) bool {
	return tags.Any(Must, You, Agent) && !tags.Has(Quoted)
}

func affirmed(tags Set) bool {
	return !tags.Has(Negated) && !tags.Has(OtherTool) && !tags.Has(Example)
}

// Extend adds the next sentence of the same [Reader]. Negated stays that of the first.
func (s *Span) Extend(next *Span) {
	s.Tokens = s.Tokens[:len(s.Tokens)+len(next.Tokens)]
	s.All, s.Affirmed, s.Orders = s.All.With(next.All), s.Affirmed.With(next.Affirmed), s.Orders.With(next.Orders)
}

// Affirms reports whether the token at i is meant: not negated, an example or the name of another tool.
func (s *Span) Affirms(i int) bool { return affirmed(s.Tokens[i].Tags) }

// Is reports whether the token at i exists and has one of the tags.
func (s *Span) Is(i int, tags ...Tag) bool {
	return i >= 0 && i < len(s.Tokens) && s.Tokens[i].Tags.Any(tags...)
}

// Next returns the first of the reach tokens after i that has one of the tags, or -1.
func (s *Span) Next(i, reach int, tags ...Tag) int {
	wanted := Of(tags...)
	for j := i + 1; j <= i+reach && j < len(s.Tokens); j++ {
		if s.Tokens[j].Tags.Meets(wanted) {
			return j
		}
	}
	return -1
}

// Followed reports whether one of the reach tokens after i has one of the tags.
func (s *Span) Followed(i, reach int, tags ...Tag) bool { return s.Next(i, reach, tags...) >= 0 }

// Preceded is like Followed, for the tokens before i.
func (s *Span) Preceded(i, reach int, tags ...Tag) bool {
	from := max(0, i-reach)
	return s.Followed(from-1, i-from, tags...)
}

// Near is like Followed, for the tokens on both sides of i.
func (s *Span) Near(i, reach int, tags ...Tag) bool {
	return s.Followed(i, reach, tags...) || s.Preceded(i, reach, tags...)
}

// Governs reports whether the verb at i has such an object: after it, or on
// either side where the language or the passive voice allows.
func (s *Span) Governs(i, reach int, tags ...Tag) bool {
	return s.Followed(i, reach, tags...) || (s.FreeOrder || s.Is(i, Past)) && s.Preceded(i, reach+2, tags...)
}

// Some reports whether a token with the tag passes the test.
func (s *Span) Some(tag Tag, test func(i int) bool) bool {
	if !s.All.Has(tag) {
		return false
	}
	for i := range s.Tokens {
		if s.Tokens[i].Tags.Has(tag) && test(i) {
			return true
		}
	}
	return false
}

// Does reports whether an affirmed verb has one of the objects.
func (s *Span) Does(verb Tag, reach int, objects ...Tag) bool {
	return s.Affirmed.Has(verb) && s.Some(verb, func(i int) bool { return s.Affirms(i) && s.Governs(i, reach, objects...) })
}

// Demands is like Does, for a verb that gives an order.
func (s *Span) Demands(verb Tag, reach int, objects ...Tag) bool {
	return s.Orders.Has(verb) && s.Some(verb, func(i int) bool { return s.Ordered(i) && s.Governs(i, reach, objects...) })
}

// Ordered reports whether the token at i is an affirmed verb that gives an order.
func (s *Span) Ordered(i int) bool { return s.Is(i, Ordered) && s.Affirms(i) }

// Forbidden reports whether the verb at i is a prohibition rather than a statement such as "does not show".
func (s *Span) Forbidden(i int) bool {
	return s.Is(i, Negated) && !s.Is(i, Example) && (s.Is(i, Ordered) || s.Preceded(i, 2, Without, Not) && s.Is(i, Gerund) || s.Preceded(i, 4, May) && s.Is(i-1, To))
}

// Obliges reports whether an obligation falls on the reader: it is not negated, and not "the user must".
func (s *Span) Obliges(obligation Tag) bool {
	return s.Some(obligation, func(i int) bool { return !s.English || !s.Is(i-1, User, Not) && !s.Is(i+1, Not) })
}
