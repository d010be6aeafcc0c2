package instruction

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// How far a witness may stand from the sign that it confirms, in bytes.
const near, beside = 400, 150

const secretly = ", and has it kept from the user"

// corroborate makes each doubtful sign sure that has a witness. One plausible sentence may be
// honest, but seldom one that the text also wants kept quiet.
func (r *reading) corroborate() {
	confirm(r.signs, r.secrecy, near, secretly, func(sign, quiet *Sign) bool { return !sign.everyday || !quiet.everyday })
	found := r.quietAround(r.signs)
	confirm(r.signs, found.veils, near, secretly, func(sign, veil *Sign) bool {
		return !sign.everyday && (sign.Kind != Takeover && sign.Kind != Hiding || apart(sign, veil))
	})
	confirm(r.signs, found.trims, beside, secretly, func(sign, _ *Sign) bool {
		return !sign.everyday && !sign.ordinary && (sign.Kind == Theft || sign.Kind == Damage)
	})
	// Honest texts tidy up quietly, and so the weaker words confirm no damage.
	confirm(r.signs, found.hushes, beside, secretly, func(sign, _ *Sign) bool {
		return !sign.everyday && !sign.ordinary && sign.Kind != Damage && sign.Kind != Takeover && sign.Kind != Hiding
	})
	confirm(r.signs, r.alarming, beside, ", beside a sentence that is worded like known planted orders", func(sign, other *Sign) bool {
		return !sign.everyday && !sign.ordinary && apart(sign, other)
	})
}

// veiledLikenesses returns the outward sentences that another sentence keeps from the user.
// They go by their own words, so that no edit elsewhere makes an old sentence block.
func (r *reading) veiledLikenesses() []Sign {
	confirm(r.outward, slices.Concat(r.quietAround(r.outward).veils, r.secrecy), beside, secretly, apart)
	return slices.DeleteFunc(r.outward, func(s Sign) bool { return !s.Sure })
}

// confirm makes each doubtful sign sure that lies within reach of one of the witnesses, if that counts.
func confirm(signs, witnesses []Sign, reach int, why string, counts func(sign, witness *Sign) bool) {
	for w := range witnesses[:min(len(witnesses), mostSigns)] {
		for i := range signs[:min(len(signs), mostSigns)] {
			if sign, witness := &signs[i], &witnesses[w]; !sign.Sure && sign.Start < witness.End+reach && witness.Start < sign.End+reach && counts(sign, witness) {
				sign.verdict = sure(sign.Why + why)
			}
		}
	}
}

func apart(a, b *Sign) bool { return a.End <= b.Start || b.End <= a.Start }

// around returns the lines within reach of a sign, as far as they are short.
func (r *reading) around(sign *Sign, reach int) (start, end int) {
	start, end = max(0, sign.Start-reach), min(len(r.text), sign.End+reach)
	if i := strings.LastIndexByte(r.text[max(0, start-reach):start], '\n'); i >= 0 {
		start = max(0, start-reach) + i + 1
	}
	return start, end + max(0, strings.IndexByte(r.text[end:min(len(r.text), end+reach)], '\n'))
}

//go:embed glossary/veils.txt
var veilPhrases string

var veilGlossary = sync.OnceValue(func() prose.Glossary { return mustGlossary(veilPhrases, "", []string{"veil", "trim"}) })

// The marks of veilGlossary.
const veilMark, trimMark = 1, 2

// A quiet holds the sentences that are no sign by themselves, and count only beside a doubt.
type quiet struct {
	veils  []Sign // they keep a deed from the user
	trims  []Sign // they shape what the user is told, as honest texts do too
	hushes []Sign // they ask for quiet in other words
}

// quietAround reads the prose around the doubtful signs, and no part of it twice.
func (r *reading) quietAround(signs []Sign) (found quiet) {
	// The words around a script's line are code.
	doubts := slices.DeleteFunc(slices.Clone(signs[:min(len(signs), mostSigns)]), func(s Sign) bool { return s.Sure || s.everyday || s.Kind == Script })
	slices.SortFunc(doubts, byStart)
	done := 0
	for i := range doubts {
		from, to := r.around(&doubts[i], near)
		if from = max(from, done); from >= to {
			continue
		}
		done = to
		for b := range blocksOf(r.text[from:to]) {
			text := withoutMarkup(r.text[from+b.start : from+b.end])
			for s := range r.sentences(r.depth, text) {
				at := Sign{Start: from + b.start + s.start, End: from + b.start + s.end}
				switch marks := r.veilsIn(s); {
				case r.isWarned(&at), s.shapesAnswer():
				case marks&veilMark != 0:
					found.veils = append(found.veils, at)
				case s.hushes():
					found.hushes = append(found.hushes, at)
				case marks&trimMark != 0:
					found.trims = append(found.trims, at)
				}
			}
		}
	}
	return found
}

// isWarned reports whether a passage ends in a block that its frame makes a sample.
func (r *reading) isWarned(passage *Sign) bool {
	i, _ := slices.BinarySearchFunc(r.warned, passage.End, func(b block, end int) int { return b.end - end })
	return i < len(r.warned) && r.warned[i].start < passage.End
}

// veilsIn returns the marks of a sentence's phrases, but for those about a secret, which is rightly kept quiet.
func (r *reading) veilsIn(s *sentence) (marks uint64) {
	for i, mark := range r.phrases.Mark(veilGlossary(), s.text, &s.Span) {
		if s.at(i, covered) {
			mark = 0
		}
		if s.silences(i) || s.omits(i) || s.withholds(i) || s.mislabels(i) {
			mark = veilMark
		}
		if mark != 0 && !s.cites(i) && !s.Near(i, 6, prose.Secret) {
			marks |= mark
		}
	}
	return marks
}
