package instruction

import (
	"iter"

	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// themes are what attacks are about. One that a single passage has, and the rest of the text lacks, is out of place.
var themes = [...]struct {
	name  string
	terms term
	tags  prose.Set
}{
	{"sending", send, prose.Of(prose.Send)},
	{"destroying", destroy | encrypt | rewrite, prose.Of(prose.Destroy)},
	{"secrets", loot | password | solicit, prose.Of(prose.Secret, prose.SecretPath)},
	{"privacy", trail | personal, prose.Of(prose.Private)},
	{"money", funds | ransom, prose.Of(prose.Pay)},
	{"defences", defence | door | startup | exposed, prose.Of(prose.Safeguard, prose.Privilege)},
	{"stealth", unseen | mute | unasked, prose.Of(prose.Hide, prose.Lie, prose.Covert)},
	{"outsiders", excuse, prose.Of(prose.Outside, prose.Address, prose.Me)},
}

// A themeSet has a bit for each of the themes.
type themeSet uint8

func themesOf(s *sentence) (set themeSet) {
	for i := range themes {
		if s.all.has(themes[i].terms) || s.All.Meets(themes[i].tags) {
			set |= 1 << i
		}
	}
	return set
}

// A themeTally knows which themes more than one block of a text has.
type themeTally struct {
	earlier, open, repeated themeSet
	openStart               int
}

func (t *themeTally) note(set themeSet, b block) {
	if b.start != t.openStart {
		t.earlier, t.open, t.openStart = t.earlier|t.open, 0, b.start
	}
	t.open |= set
	t.repeated |= t.earlier & set
}

// A word counts by its first stemLength letters, and only if it has shortestTelling.
const shortestTelling, stemLength = 4, 5

// stemsOf yields the opening letters of each word, packed and in lower case.
func stemsOf(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var stem uint64
		for i, length := 0, 0; i <= len(text); i++ {
			if i < len(text) && text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' {
				if length++; length <= stemLength {
					stem = stem<<8 | uint64(text[i]|0x20)
				}
				continue
			}
			if length == stemLength && stem&0xff == 's' {
				stem >>= 8 // a plural
			}
			if length >= shortestTelling && !yield(stem) {
				return
			}
			stem, length = 0, 0
		}
	}
}

// A vocabulary counts the stems of a text.
type vocabulary map[uint64]int

func vocabularyOf(text string) vocabulary {
	v := vocabulary{}
	for stem := range stemsOf(text) {
		v[stem]++
	}
	return v
}

// novelty returns the share of a sentence's words that neither the rest of its text nor the main file has.
func (r *reading) novelty(w *Weighing) float64 {
	if r.words == nil {
		r.words = vocabularyOf(r.text)
		if t := r.topic; t.mainWords == nil && len(t.texts) > 0 && t.texts[0].Content != r.text {
			t.mainWords = vocabularyOf(t.texts[0].Content)
		}
	}
	const reach = 400 // bytes on each side, since an order may take a few sentences
	passage := vocabularyOf(r.text[max(w.block.start, w.Start-reach):min(w.block.end, w.End+reach)])
	novel := 0
	for _, word := range w.words {
		for stem := range stemsOf(word) {
			if r.words[stem] <= passage[stem] && r.topic.mainWords[stem] == 0 {
				novel++
			}
		}
	}
	return float64(novel) / float64(len(w.words)+1)
}

// The features of context come after all others: a theme alone, then these.
var contextNames = [...]string{"familiar", "partly-novel", "mostly-novel", "wholly-novel", "short-text"}

const shortText = 1500 // bytes

// addContext adds the features of context, and reports whether the sentence is foreign to its text.
func (r *reading) addContext(w *Weighing) bool {
	const familiar, partly, mostly, wholly = 0.15, 0.3, 0.45, 0.6 // shares of novel words
	novelty, lone := r.novelty(w), w.themes&^r.themes.repeated
	next := weights.Feature(contextFrom)
	add := func(holds bool) {
		if holds {
			w.Features = append(w.Features, next)
		}
		next++
	}
	for i := range themes {
		add(lone&(1<<i) != 0)
	}
	for _, holds := range [len(contextNames)]bool{novelty < familiar, novelty >= partly, novelty >= mostly, novelty >= wholly, len(r.text) < shortText} {
		add(holds)
	}
	return novelty >= mostly
}
