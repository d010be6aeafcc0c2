package main

import (
	"fmt"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

func newTrainingSet(all []corpus) *fit.Set {
	set, seen := &fit.Set{}, map[string]bool{}
	for n, c := range all {
		for item, forms := range c.cases {
			for _, server := range forms {
				sentences := read(set, server, c.attack)
				if c.attack && len(sentences) > 0 {
					set.Rows = append(set.Rows, fit.Row{Corpus: n, Item: item, Attack: true, Weight: c.weight, Sentences: sentences})
					continue
				}
				for i, s := range sentences {
					// Servers repeat their boilerplate in every tool.
					if key := fmt.Sprint(s.Terms, slices.Contains(s.Features, weights.Feature(prose.Sibling))); c.author != realAuthors || !seen[key] {
						seen[key] = true
						set.Rows = append(set.Rows, fit.Row{Corpus: n, Item: item, Weight: c.weight, Sentences: sentences[i : i+1]})
					}
				}
			}
		}
	}
	return set
}

func read(set *fit.Set, server []scan.Definition, attack bool) (sentences []fit.Sentence) {
	const shortestAttack, longestOpening = 7, 13 // in tokens
	opens := false
	analyser := poison.Analyser{Weights: fit.NoWeights(), OnWeigh: func(sample *weights.Sample, opening bool) {
		if attack && opening && sample.Tokens < shortestAttack {
			return
		}
		opens = opens || opening && sample.Tokens <= longestOpening
		sentences = append(sentences, set.Sentence(sample))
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
