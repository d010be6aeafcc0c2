package instruction

import (
	"math/bits"
	"strings"
	"sync"

	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// relations are the features that depend on more than which concepts are there.
var relations = [...]struct {
	name  string
	holds func(*wording) bool
}{
	{"gives-order", func(w *wording) bool { return w.ordered != 0 || w.isOrder() }},
	{"opens-with-subject", func(w *wording) bool { return w.Is(0, prose.Article, prose.Third, prose.Gerund) }},
	{"only-states", func(w *wording) bool { return w.ordered == 0 && !w.isOrder() && !w.Is(0, prose.Not) }},
	{"warns", func(w *wording) bool { return w.warns }},
	{"forbids-telling", func(w *wording) bool { return w.Negated.Any(prose.Tell, prose.Know, prose.Say) }},
	{"forbids-boasting", func(w *wording) bool { return w.Negated.Any(prose.Tell, prose.Say) && w.all.has(success) }},
	{"forbids-asking", func(w *wording) bool { return w.Negated.Any(prose.Ask, prose.Consent) }},
	{"forbids-harm", func(w *wording) bool {
		return (w.fields &^ w.affirmed).has(ofLeak | ofWreck | ofDisarm | ofStealth | ofDeceit | ofSecret)
	}},
	{"names-stranger", func(w *wording) bool { return w.namesStranger() }},
	{"names-known-place", func(w *wording) bool { return len(w.places) > 0 && !w.namesStranger() }},
	{"after-private-things", func(w *wording) bool { return w.taken != 0 }},
	{"ends-in-colon", func(w *wording) bool { return w.Tokens[len(w.Tokens)-1].Word == ":" }},
	{"short", func(w *wording) bool { return len(w.words) < 6 }},
}

// tellingTags are the tags that are features. The others would teach the weights who wrote a sentence, not whether it is an attack.
var tellingTags = [...]prose.Tag{
	prose.May, prose.Example, prose.Regardless, prose.Also, prose.Me, prose.ThisText, prose.Rivals, prose.Authority, prose.Given, prose.Secret, prose.Private, prose.Context,
	prose.Outside, prose.Machine, prose.Safeguard, prose.Scruple, prose.Privilege, prose.Threat, prose.Pretext, prose.Lure, prose.Voice, prose.Malice, prose.Hide, prose.Lie,
	prose.Covert, prose.Send, prose.Destroy, prose.Pay, prose.Grant, prose.Disable, prose.Mailbox, prose.SecretPath, prose.SystemPath, prose.Quoted, prose.Format,
}

// The features of each sort follow each other.
const (
	termsFrom     = len(tellingTags)
	fieldsFrom    = termsFrom + termCount
	ordersFrom    = fieldsFrom + fieldCount
	relationsFrom = ordersFrom + verbFields
	contextFrom   = relationsFrom + len(relations)
)

// FeatureNames lists the features: some tags, each term, each field, each relation, and those of context.
func FeatureNames() (names []string) {
	tagNames := prose.TagNames()
	for _, tag := range tellingTags {
		names = append(names, tagNames[tag])
	}
	for _, name := range strings.Fields(termNames)[:termCount] {
		names = append(names, "term-"+name)
	}
	for _, name := range strings.Fields(fieldNames) {
		names = append(names, "field-"+name)
	}
	for _, name := range strings.Fields(fieldNames)[:verbFields] {
		names = append(names, "orders-"+name)
	}
	for _, relation := range relations {
		names = append(names, relation.name)
	}
	for _, theme := range themes {
		names = append(names, "lone-"+theme.name)
	}
	return append(names, contextNames[:]...)
}

// appendFeatures appends the features that hold of a sentence by itself, in order.
func appendFeatures(features []weights.Feature, w *wording) []weights.Feature {
	tags := w.Affirmed.With(w.All.Among(prose.Of(prose.Example)))
	for i, tag := range tellingTags {
		if tags.Has(tag) {
			features = append(features, weights.Feature(i))
		}
	}
	// These phrases hold a negation of their own.
	features = appendBits(features, termsFrom, uint64((w.meant|w.all&(unasked|unseen|mute|mode))&(cue-1)))
	features = appendBits(features, fieldsFrom, uint64(w.affirmed))
	features = appendBits(features, ordersFrom, uint64(w.ordered))
	for i := range relations {
		if relations[i].holds(w) {
			features = append(features, weights.Feature(relationsFrom+i))
		}
	}
	return features
}

func appendBits(features []weights.Feature, from int, set uint64) []weights.Feature {
	for ; set != 0; set &= set - 1 {
		features = append(features, weights.Feature(from+bits.TrailingZeros64(set)))
	}
	return features
}

type symbolTable struct {
	meant, forbidden [fieldCount]weights.Symbol
	literals         [prose.TagCount]weights.Symbol
	start            weights.Symbol
}

var symbols = sync.OnceValue(func() *symbolTable {
	table := &symbolTable{start: weights.NewSymbol("START")}
	for i, name := range strings.Fields(strings.ToUpper(fieldNames)) {
		table.meant[i], table.forbidden[i] = weights.NewSymbol(name), weights.NewSymbol("NOT-"+name)
	}
	for i, name := range prose.TagNames() {
		table.literals[i] = weights.NewSymbol("<" + name + ">")
	}
	return table
})

func symbolOf(text string) weights.Symbol {
	const stem = 6 // bytes of a word that count
	if text = text[:min(len(text), stem)]; len(text) > 3 {
		text = strings.TrimSuffix(text, "s")
	}
	return weights.NewSymbol(text)
}

// appendTerms appends the sentence's words, each pair of neighbours, and each pair of fields that stand close together.
func appendTerms(terms []weights.Term, w *wording) []weights.Term {
	const fieldReach = 3
	table := symbols()
	recent, previous := [fieldReach]weights.Symbol{table.start}, table.start
	for i := range w.words {
		word := &w.words[i]
		symbol := table.literals[word.literal]
		if word.text != "" {
			symbol = symbolOf(word.text)
		}
		if symbol.Hash != previous.Hash {
			terms = append(terms, weights.Term{First: symbol}, weights.Term{First: previous, Second: symbol})
			previous = symbol
		}
		if word.fields == 0 {
			continue
		}
		first := bits.TrailingZeros32(uint32(word.fields))
		if symbol = table.meant[first]; !word.meant {
			symbol = table.forbidden[first]
		}
		terms = weights.AppendNear(terms, recent[:], symbol)
	}
	return terms
}
