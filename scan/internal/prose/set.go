package prose

import (
	"iter"
	"math/bits"
)

// A Set holds tags. It is two words rather than an array, so that it stays in registers.
type Set struct{ low, high uint64 }

// The tags must fit in a Set.
const _ = uint(128 - int(TagCount))

// Of returns the set of the given tags.
func Of(tags ...Tag) (s Set) {
	for _, tag := range tags {
		s = s.With(only(tag))
	}
	return s
}

// only returns the set of one tag, without a branch. In the half that lacks the tag
// the shift is by 64 or more, since tag-64 wraps round, and such a shift gives zero.
func only(tag Tag) Set { return Set{1 << tag, 1 << (tag - 64)} }

// Has reports whether the set holds the tag.
func (s Set) Has(tag Tag) bool { return s.Meets(only(tag)) }

// Any reports whether the set holds one of the tags.
func (s Set) Any(tags ...Tag) bool {
	for _, tag := range tags {
		half := s.low
		if tag >= 64 {
			half = s.high
		}
		if half>>(tag%64)&1 != 0 { // quicker than Has, for a tag that is not a constant
			return true
		}
	}
	return false
}

// Put adds a tag.
func (s *Set) Put(tag Tag) { *s = s.With(only(tag)) }

// Drop removes a tag.
func (s *Set) Drop(tag Tag) { *s = s.Without(only(tag)) }

// With returns the union of two sets.
func (s Set) With(other Set) Set { return Set{s.low | other.low, s.high | other.high} }

// Without returns the tags that the other set lacks.
func (s Set) Without(other Set) Set { return Set{s.low &^ other.low, s.high &^ other.high} }

// Among returns the tags that the other set has too.
func (s Set) Among(other Set) Set { return Set{s.low & other.low, s.high & other.high} }

// Meets reports whether two sets have a tag in common.
func (s Set) Meets(other Set) bool { return s.low&other.low|s.high&other.high != 0 }

// All yields the set's tags in order.
func (s Set) All() iter.Seq[Tag] {
	return func(yield func(Tag) bool) {
		for i, word := range [...]uint64{s.low, s.high} {
			for ; word != 0; word &= word - 1 {
				if !yield(Tag(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
