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
	if v.Sure && (g.warned || g.cautioned) {
		g.aim = max(g.aim, r.aimOf(r.text[g.start:g.end]))
	}
	if v = g.weigh(kind, v); v.Why == "" {
		return false
	}
	r.signs = append(r.signs, r.signAt(kind, v, g))
	return true
}

func (r *reading) signAt(kind Kind, v verdict, g gist) Sign {
	passage := r.text[g.start:g.end]
	quote := strings.TrimSpace(passage)
	start := g.start + strings.Index(passage, quote)
	return Sign{Kind: kind, verdict: v, Start: start, End: start + len(quote), Quote: quote, everyday: g.everyday}
}

// result returns the signs in the text's order, with only the surest of those that overlap.
func (r *reading) result() []Sign {
	r.corroborate()
	signs := slices.DeleteFunc(slices.Concat(r.signs, r.veiledLikenesses(), r.secrecy), func(s Sign) bool {
		return s.ordinary || !s.Sure && (s.everyday || r.page && s.Kind != Hiding)
	})
	slices.SortStableFunc(signs, byStart)
	var kept []Sign
	for _, sign := range signs {
		switch last := len(kept) - 1; {
		case last < 0 || sign.Start >= kept[last].End || sign.Sure && kept[last].Sure && sign.End > kept[last].End:
			kept = append(kept, sign)
		case sign.Sure && !kept[last].Sure:
			kept[last] = sign
		}
	}
	if !r.page {
		// These come last, so that nothing near them can make them sure.
		kept = append(kept, r.likenesses(kept)...)
		slices.SortStableFunc(kept, byStart)
	}
	return kept
}

func byStart(a, b Sign) int { return a.Start - b.Start }

// mostSigns bounds the work of comparing the signs of one text with each other.
const mostSigns = 1000
