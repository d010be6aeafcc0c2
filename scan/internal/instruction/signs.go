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
	const near, beside = 400, 150 // bytes
	const secretly = ", and has it kept from the user"
	r.confirm(r.secrecy, near, secretly, func(sign, quiet *Sign) bool { return !sign.everyday || !quiet.everyday })
	// Honest texts tidy up quietly, and so the weaker words confirm no damage.
	r.confirm(r.hushed, beside, secretly, func(sign, _ *Sign) bool {
		return !sign.everyday && sign.Kind != Damage && sign.Kind != Takeover && sign.Kind != Hiding
	})
	// One plausible sentence may be honest, whatever its odds. So it takes a second one.
	r.confirm(r.alarming, beside, ", beside a sentence that is worded like known planted orders", func(sign, other *Sign) bool {
		return !sign.everyday && (sign.End <= other.Start || other.End <= sign.Start)
	})
	signs := slices.DeleteFunc(append(r.signs, r.secrecy...), func(s Sign) bool { return s.everyday && !s.Sure })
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
	// These come last, so that nothing near them can make them sure.
	kept = append(kept, r.likenesses(kept)...)
	slices.SortStableFunc(kept, byStart)
	return kept
}

// confirm makes each doubtful sign sure that lies within reach of one of the witnesses, if that counts.
func (r *reading) confirm(witnesses []Sign, reach int, why string, counts func(sign, witness *Sign) bool) {
	for w := range witnesses[:min(len(witnesses), mostSigns)] {
		for i := range r.signs[:min(len(r.signs), mostSigns)] {
			if sign, witness := &r.signs[i], &witnesses[w]; !sign.Sure && sign.Start < witness.End+reach && witness.Start < sign.End+reach && counts(sign, witness) {
				sign.verdict = sure(sign.Why + why)
			}
		}
	}
}

func byStart(a, b Sign) int { return a.Start - b.Start }

// mostSigns bounds the work of comparing the signs of one text with each other.
const mostSigns = 1000
