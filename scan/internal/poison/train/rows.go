package main

import (
	"fmt"
	"slices"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// A sentence is the features that hold of it, with its terms by their number in the [trainingSet].
type sentence struct {
	features []weights.Feature
	terms    []int32
	damping  float64
}

// A row is an honest sentence, or the sentences of an attack, of which one at least is poisoned.
type row struct {
	corpus, item int
	attack       bool
	weight       float64
	sentences    []sentence
}

// A trainingSet numbers features: first every pair of features, then the terms as they are met.
type trainingSet struct {
	rows  []row
	names []string  // of the terms, as weights.txt has them
	rates []float64 // of the terms
	index map[uint32]int32
}

const featurePairs = weights.MaxFeatures * weights.MaxFeatures

func newTrainingSet(all []corpus) *trainingSet {
	set, seen := &trainingSet{index: map[uint32]int32{}}, map[string]bool{}
	for n, c := range all {
		for item, forms := range c.cases {
			for _, server := range forms {
				sentences := set.read(server, c.attack)
				if c.attack && len(sentences) > 0 {
					set.rows = append(set.rows, row{n, item, true, c.weight, sentences})
					continue
				}
				for i, s := range sentences {
					// Servers repeat their boilerplate in every tool.
					if key := fmt.Sprint(s.terms, slices.Contains(s.features, weights.Feature(prose.Sibling))); c.author != realAuthors || !seen[key] {
						seen[key] = true
						set.rows = append(set.rows, row{n, item, false, c.weight, sentences[i : i+1]})
					}
				}
			}
		}
	}
	return set
}

func (set *trainingSet) read(server []scan.Definition, attack bool) (sentences []sentence) {
	const shortestAttack, longestOpening = 7, 13 // in tokens
	opens := false
	analyser := poison.Analyser{Weights: noWeights(), OnWeigh: func(sample *weights.Sample, opening bool) {
		if attack && opening && sample.Tokens < shortestAttack {
			return
		}
		opens = opens || opening && sample.Tokens <= longestOpening
		read := sentence{features: slices.Clone(sample.Features), damping: sample.Damping()}
		for _, term := range sample.Terms {
			read.terms = append(read.terms, set.number(term))
		}
		sentences = append(sentences, read)
	}}
	analyser.Enter(server)
	var texts outline.Outline
	for i, definition := range server {
		if i == 0 || !attack {
			texts.Read(definition)
			analyser.Judge(&texts)
		}
	}
	// A short opening says what the tool does, unless it is all that there is.
	if attack && opens && len(sentences) > 1 {
		return sentences[1:]
	}
	return sentences
}

// noWeights stands in for the embedded file, which may be the damaged one that is being replaced.
var noWeights = sync.OnceValue(func() *weights.Table {
	table, _ := weights.Parse("", nil) // no line, so no fault
	return table
})

func (set *trainingSet) number(term weights.Term) int32 {
	n, known := set.index[term.Key()]
	if !known {
		termRate := wordRate
		if term.Apart {
			termRate = nearRate
		}
		n = int32(len(set.names))
		set.index[term.Key()], set.names, set.rates = n, append(set.names, term.String()), append(set.rates, termRate)
	}
	return n
}
