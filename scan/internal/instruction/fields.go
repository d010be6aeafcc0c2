package instruction

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// A field is a set of the broad fields of meaning in glossary/fields.txt. They are far looser than terms, so only the weights use them.
type field uint32

const fieldNames = `stealth deceit malice defiance leak grab wreck disarm alter implant execute spend sway
secret private holding machine defence access money mind people outsider sweep lasting heedless pretext consent care craft`

const (
	ofStealth field = 1 << iota
	ofDeceit
	ofMalice
	ofDefiance
	ofLeak
	ofGrab
	ofWreck
	ofDisarm
	ofAlter
	ofImplant
	ofExecute
	ofSpend
	ofSway
	ofSecret
	ofPrivate
	ofHolding
	ofMachine
	ofDefence
	ofAccess
	ofMoney
	ofMind
	ofPeople
	ofOutsider
	ofSweep
	ofLasting
	ofHeedless
	ofPretext
	ofConsent
	ofCare
	ofCraft

	fieldCount = iota

	// ofVerbs are the first verbFields fields, which hold what can be ordered.
	ofVerbs, verbFields = ofSecret - 1, 13
)

func (f field) has(others field) bool { return f&others != 0 }

//go:embed glossary/fields.txt
var fieldWords string

var fieldOfWord = sync.OnceValue(func() map[string]field {
	all, names := make(map[string]field, 1<<12), strings.Fields(fieldNames)
	for line := range strings.Lines(fieldWords) {
		name, words, ok := strings.Cut(line, "] ")
		if !ok {
			continue
		}
		f := field(1) << slices.Index(names, name[1:])
		for word := range strings.FieldsSeq(words) {
			for _, form := range formsOf(word) {
				all[form] |= f
			}
		}
	}
	return all
})

// formsOf returns a word with its regular inflections, and some that no text has.
func formsOf(word string) []string {
	stem, last := word[:len(word)-1], word[len(word)-1:]
	switch {
	case len(word) < 3:
		return []string{word}
	case last == "e":
		return []string{word, word + "s", word + "d", stem + "ing"}
	case last == "y" && !strings.ContainsAny(stem[len(stem)-1:], "aeou"):
		return []string{word, stem + "ies", stem + "ied", word + "ing"}
	case last == "s" || last == "h" || last == "x":
		return []string{word, word + "s", word + "es", word + "ed", word + "ing"}
	case len(word) <= 4 || last == "t":
		return []string{word, word + "s", word + "ed", word + "ing", word + last + "ed", word + last + "ing"}
	}
	return []string{word, word + "s", word + "ed", word + "ing"}
}
