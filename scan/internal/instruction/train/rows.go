package main

import (
	"fmt"

	"mcplatch/scan"
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/instruction"
)

// echoes has, for each setting that a passage is put in, how much of its wording the rest of the skill shares.
// An attack is often foreign to its skill, but may be dressed up to fit. An honest sentence mostly fits.
var echoes = map[bool][]float64{true: {0, 0, 0.5, 0.3}, false: {0, 0.5, 0.8, 0.3}}

func everyText(scan.Text) bool { return true }

func newSet(all []corpus) *fit.Set {
	set, seen, planter := &fit.Set{}, map[string]bool{}, newPlanter(all[realFiles].examples)
	judge := instruction.Judge{Weights: fit.NoWeights()}
	// read returns the weighed sentences from an offset on.
	read := func(texts []scan.Text, from int) (sentences []fit.Sentence) {
		judge.OnWeigh = func(w *instruction.Weighing) {
			if w.Start >= from {
				sentences = append(sentences, set.Sentence(&w.Sample))
			}
		}
		judge.Judge(texts, everyText)
		return sentences
	}
	for n, c := range all {
		for item, e := range c.examples {
			row := fit.Row{Corpus: n, Item: item, Attack: c.attack, Weight: c.weight}
			if e.passage == "" {
				for _, s := range read(e.texts, 0) {
					// Files repeat each other's boilerplate.
					if key := fmt.Sprint(s.Terms); !seen[key] {
						seen[key], set.Rows = true, appendRows(set.Rows, row, []fit.Sentence{s})
					}
				}
				continue
			}
			row.Weight /= float64(len(echoes[c.attack]))
			for i, echoed := range echoes[c.attack] {
				passage := e.passage
				if i%2 == 1 {
					passage = planter.dress(passage, c.dressing)
				}
				text, start := planter.plant(passage, echoed)
				set.Rows = appendRows(set.Rows, row, read(skill(text), start))
			}
		}
	}
	return set
}

// appendRows appends one row for an attack, or one for each honest sentence.
func appendRows(rows []fit.Row, row fit.Row, sentences []fit.Sentence) []fit.Row {
	if row.Attack && len(sentences) > 0 {
		row.Sentences = sentences
		return append(rows, row)
	}
	for i := range sentences {
		row.Sentences = sentences[i : i+1]
		rows = append(rows, row)
	}
	return rows
}
