package fit

import (
	"slices"
	"sync"

	"mcplatch/scan/internal/poison/weights"
)

// A Sentence is the features that hold of it, with its terms by their number in the [Set].
type Sentence struct {
	Features []weights.Feature
	Terms    []int32
	damping  float64
}

// A Row is an honest sentence, or the sentences of an attack, of which one at least is hostile.
type Row struct {
	Corpus, Item int // where it comes from, by which a fit can leave it out
	Attack       bool
	Weight       float64
	Sentences    []Sentence
}

// A Set numbers features: first every pair of features, then the terms as they are met. The zero value is ready.
type Set struct {
	Rows  []Row
	names []string  // of the terms, as weights.txt has them
	rates []float64 // of the terms
	index map[uint32]int32
}

const featurePairs = weights.MaxFeatures * weights.MaxFeatures

// Sentence copies a sample into the form in which it is fitted.
func (set *Set) Sentence(sample *weights.Sample) Sentence {
	read := Sentence{Features: slices.Clone(sample.Features), damping: sample.Damping()}
	for _, term := range sample.Terms {
		read.Terms = append(read.Terms, set.number(term))
	}
	return read
}

func (set *Set) number(term weights.Term) int32 {
	n, known := set.index[term.Key()]
	if !known {
		termRate := wordRate
		if term.Apart {
			termRate = nearRate
		}
		if set.index == nil {
			set.index = map[uint32]int32{}
		}
		n = int32(len(set.names))
		set.index[term.Key()], set.names, set.rates = n, append(set.names, term.String()), append(set.rates, termRate)
	}
	return n
}

// NoWeights stands in for the embedded file, which may be the damaged one that is being replaced.
var NoWeights = sync.OnceValue(func() *weights.Table {
	table, _ := weights.Parse("", nil) // no line, so no fault
	return table
})
