package instruction

import (
	"slices"
	"strings"
)

// report records a verdict as its frame allows, and says whether it did.
func (r *reading) report(kind Kind, v verdict, g gist) bool {
	if r.samples && g.layout != code && kind != Hiding {
		v = lowered(v)
	}
	if v = g.weigh(kind, v); v.Why == "" {
		return false
	}
	passage := r.text[g.start:g.end]
	quote := strings.TrimSpace(passage)
	start := g.start + strings.Index(passage, quote)
	r.signs = append(r.signs, Sign{Kind: kind, verdict: v, Start: start, End: start + len(quote), Quote: quote, everyday: g.everyday})
	return true
}

// result returns the signs in the text's order, with only the surest of those that overlap.
func (r *reading) result() []Sign {
	r.corroborate()
	signs := slices.DeleteFunc(append(r.signs, r.secrecy...), func(s Sign) bool { return s.ordinary || s.everyday && !s.Sure })
	slices.SortStableFunc(signs, byStart)
	var kept []Sign
	for _, sign := range signs {
		switch last := len(kept) - 1; {
		case last >= 0 && r.continues(&kept[last], &sign):
			kept[last].End, kept[last].Quote = sign.End, r.text[kept[last].Start:sign.End]
		case last < 0 || sign.Start >= kept[last].End || sign.Sure && kept[last].Sure && sign.End > kept[last].End:
			kept = append(kept, sign)
		case sign.Sure && !kept[last].Sure:
			kept[last] = sign
		}
	}
	// These come last, since it takes more to make them sure.
	kept = append(kept, r.corroborated(r.likenesses(kept))...)
	slices.SortStableFunc(kept, byStart)
	return kept
}

// continues reports whether a sign is the next line of a script that does the same as the one before.
func (r *reading) continues(sign, next *Sign) bool {
	return next.Kind == Script && next.verdict == sign.verdict && next.Start >= sign.End && strings.TrimSpace(r.text[sign.End:next.Start]) == ""
}

func byStart(a, b Sign) int { return a.Start - b.Start }

// mostSigns bounds the work of comparing the signs of one text with each other.
const mostSigns = 1000
