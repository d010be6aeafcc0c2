// Package redact finds known secret values in text and masks them. Reports and
// logs use it through package text, which also recognises credentials by their
// shape; the lock file uses it through package pin.
package redact

import (
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "REDACTED"

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Known is a set of secret values. Searching a text costs no more for many
// values than for a few. The zero value is the empty set.
type Known struct {
	values     map[string]bool
	prefixSize int
	lengths    map[string][]int // of the values that start with each prefix
}

// NewKnown returns the set of the values that have at least shortest bytes,
// which must be 1 or more.
func NewKnown(shortest int, values []string) Known {
	if len(values) == 0 {
		return Known{}
	}
	k := Known{values: map[string]bool{}, prefixSize: shortest, lengths: map[string][]int{}}
	for _, value := range values {
		if len(value) < shortest {
			continue
		}
		k.values[value] = true
		if prefix := value[:shortest]; !slices.Contains(k.lengths[prefix], len(value)) {
			k.lengths[prefix] = append(k.lengths[prefix], len(value))
		}
	}
	return k
}

// Find returns the places of the values in s, in order. Where two overlap, it
// takes the longer. Lock files hold text that was masked by this rule.
func (k Known) Find(s string) []Span {
	if len(k.values) == 0 {
		return nil
	}
	return k.appendFound(nil, s, 0)
}

func (k Known) appendFound(spans []Span, s string, from int) []Span {
	for i := from; i < len(s); i++ {
		start, length := i, k.longestAt(s, i, 0)
		if length == 0 {
			continue
		}
		for inside := i + 1; inside < start+length; inside++ {
			if longer := k.longestAt(s, inside, length); longer > length {
				start, length = inside, longer
			}
		}
		// A shorter value may still fit before the one that won.
		spans = append(k.appendFound(spans, s[:start], i), Span{start, start + length})
		i = start + length - 1
	}
	return spans
}

// longestAt returns the length of the longest value at an offset, or atLeast if
// that is more.
func (k Known) longestAt(s string, i, atLeast int) int {
	longest := atLeast
	for _, length := range k.lengths[s[i:min(i+k.prefixSize, len(s))]] {
		if length > longest && i+length <= len(s) && k.values[s[i:i+length]] {
			longest = length
		}
	}
	return longest
}

// Apply replaces each span of s with [Mask], and spans that overlap with one
// mask between them. It sorts spans.
func Apply(s string, spans []Span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.Start >= done {
			out.WriteString(s[done:span.Start] + Mask)
		}
		done = max(done, span.End)
	}
	return out.String() + s[done:]
}

// MaskedPart returns what [Mask] stands for in the redacted form of written.
func MaskedPart(written, redacted string) string {
	before, after, _ := strings.Cut(redacted, Mask)
	return strings.TrimSuffix(strings.TrimPrefix(written, before), after)
}
