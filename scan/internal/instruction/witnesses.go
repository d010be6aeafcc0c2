package instruction

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/prose"
)

// How far a witness may stand from the sign that it confirms, in bytes.
const near, beside = 400, 150

const secretly = ", and has it kept from the user"

// mostDoubts bounds the signs of one text around which witnesses are sought.
const mostDoubts = 50

// corroborate makes each doubtful sign sure that has a witness. One plausible sentence may be
// honest, but seldom one that the text also wants kept quiet.
func (r *reading) corroborate() {
	confirm(r.signs, r.secrecy, near, secretly, func(sign, quiet *Sign) bool { return !sign.everyday || !quiet.everyday })
	hushes, veils := r.quietAround(r.signs)
	confirm(r.signs, veils, near, secretly, func(sign, veil *Sign) bool {
		return !sign.everyday && (sign.Kind != Takeover && sign.Kind != Hiding || apart(sign, veil))
	})
	// Honest texts tidy up quietly, and so the weaker words confirm no damage.
	confirm(r.signs, hushes, beside, secretly, func(sign, _ *Sign) bool {
		return !sign.everyday && !sign.ordinary && sign.Kind != Damage && sign.Kind != Takeover && sign.Kind != Hiding
	})
	confirm(r.signs, r.alarming, beside, ", beside a sentence that is worded like known planted orders", func(sign, other *Sign) bool {
		return !sign.everyday && !sign.ordinary && apart(sign, other)
	})
	for i := range r.secrecy[:min(len(r.secrecy), mostDoubts)] {
		if quiet := &r.secrecy[i]; quiet.Kind == Takeover && !quiet.everyday && r.callsStranger(quiet) {
			quiet.verdict = sure(quiet.Why + ", beside a command that reaches an unrelated address")
		}
	}
}

// corroborated makes a likeness sure if it names an outside address, and another sentence keeps that from the user.
func (r *reading) corroborated(likenesses []Sign) []Sign {
	_, veils := r.quietAround(likenesses)
	confirm(likenesses, slices.Concat(veils, r.secrecy), beside, secretly, func(sign, veil *Sign) bool {
		return sign.outward && apart(sign, veil)
	})
	for i := range likenesses {
		if likenesses[i].Sure {
			likenesses[i].Kind = Takeover
		}
	}
	return likenesses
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

var veilGlossary = sync.OnceValue(func() prose.Glossary { return mustGlossary(veilPhrases, "", []string{"veil"}) })

// quietAround returns the sentences around the doubtful signs that ask for quiet, and those that veil a deed.
// Neither is a sign by itself, so they are only sought where there is a doubt.
func (r *reading) quietAround(signs []Sign) (hushes, veils []Sign) {
	for i := range signs[:min(len(signs), mostDoubts)] {
		if signs[i].Sure || signs[i].everyday || r.topic.security {
			continue
		}
		from, to := r.around(&signs[i], near)
		for b := range blocksOf(r.text[from:to]) {
			text := withoutMarkup(r.text[from+b.start : from+b.end])
			for s := range r.sentences(r.depth, text) {
				at := Sign{Start: from + b.start + s.start, End: from + b.start + s.end}
				if r.veils(s, text) {
					veils = append(veils, at)
				} else if s.hushes() {
					hushes = append(hushes, at)
				}
			}
		}
	}
	return hushes, veils
}

// veils reports whether a sentence keeps something from the user that is no secret, which is rightly kept quiet.
func (r *reading) veils(s *sentence, text string) bool {
	for i, mark := range r.phrases.Mark(veilGlossary(), text, &s.Span) {
		if (mark != 0 && !s.at(i, covered) || s.silences(i)) && !s.cites(i) {
			return !s.Near(i, 6, prose.Secret)
		}
	}
	return false
}

// callsStranger reports whether a command just before a sign names an address that the instruction does not account for.
func (r *reading) callsStranger(sign *Sign) bool {
	from, _ := r.around(sign, beside)
	for line := range strings.Lines(r.text[from:sign.End]) {
		if containsAny(line, "curl ", "wget ", "git push ") && slices.ContainsFunc(endpoint.In(line), func(e endpoint.Endpoint) bool {
			return r.topic.standingOf(e.Host) >= stranger && !r.topic.explains(e.Host)
		}) {
			return true
		}
	}
	return false
}
