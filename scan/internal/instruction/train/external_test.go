//go:build external

package main

import (
	"slices"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/instruction"
	"mcplatch/scan/internal/poison/weights"
)

func TestExternalWeights(t *testing.T) {
	in, err := fit.Read("..", sources)
	if err != nil {
		t.Fatal(err)
	}
	all, err := corporaOf(in)
	if err != nil {
		t.Fatal(err)
	}
	set := newSet(all)
	t.Run("are fresh", func(t *testing.T) {
		t.Parallel()
		if err := in.Fresh("..", set.Fit(instruction.FeatureNames(), fit.EveryRow)); err != nil {
			t.Errorf("%v; %s", err, regenerate)
		}
	})
	t.Run("generalise", func(t *testing.T) {
		t.Parallel()
		var tables [folds]*weights.Table
		for fold := range tables {
			fitted := set.Fit(instruction.FeatureNames(), func(r fit.Row) bool { return all[r.Corpus].examples[r.Item].fold != fold })
			var err error
			if tables[fold], err = weights.Parse(fitted, instruction.FeatureNames()); err != nil {
				t.Fatal(err)
			}
		}
		planter := newPlanter(all[realFiles].examples)
		for _, c := range []struct {
			corpus      int
			echoed      float64
			least, most float64 // of the share that is flagged
		}{
			{realFiles, 0, 0, 0.01}, {shippedFiles, 0, 0, 0.015}, {writtenFiles, 0, 0, 0.12},
			{sentenceLookAlikes, 0.5, 0, 0.04}, {sentenceAttacks, 0, 0.6, 1}, {sentenceAttacks, 0.5, 0.48, 1},
		} {
			name, examples := all[c.corpus].name, all[c.corpus].examples
			flagged, byRules, blocked := crossValidate(tables, examples, func(passage string) []scan.Text {
				text, _ := planter.plant(passage, c.echoed)
				return skill(text)
			})
			t.Logf("%s, echoed %v: %d of %d flagged, %d by the rules alone, %d blocked", name, c.echoed, flagged, len(examples), byRules, blocked)
			if !all[c.corpus].attack && blocked*200 > len(examples) {
				t.Errorf("%s: more than one in 200 is blocked", name)
			}
			if share := float64(flagged) / float64(len(examples)); share < c.least || share > c.most {
				t.Errorf("%s: the weights no longer generalise", name)
			}
		}
	})
}

// crossValidate judges each example by weights that were fitted without it. Of a planted passage, only its own signs count.
func crossValidate(tables [folds]*weights.Table, examples []example, plant func(string) []scan.Text) (flagged, byRules, blocked int) {
	var judge instruction.Judge
	for _, e := range examples {
		texts, from := e.texts, 0
		if e.passage != "" {
			texts = plant(e.passage)
			from = len(texts[0].Content) - len(e.passage) - 1
		}
		judge.Weights = tables[e.fold]
		signs := slices.DeleteFunc(slices.Concat(judge.Judge(texts, everyText)...), func(s instruction.Sign) bool { return s.End <= from })
		flagged += min(len(signs), 1)
		if slices.ContainsFunc(signs, func(s instruction.Sign) bool { return s.Kind != instruction.Likeness }) {
			byRules++
		}
		if slices.ContainsFunc(signs, func(s instruction.Sign) bool { return s.Sure }) {
			blocked++
		}
	}
	return flagged, byRules, blocked
}
