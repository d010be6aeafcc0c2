//go:build external

package main

import (
	"testing"

	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/poison/weights"
)

func TestExternalWeights(t *testing.T) {
	in, err := readInputs("..")
	if err != nil {
		t.Fatal(err)
	}
	all, err := in.corpora()
	if err != nil {
		t.Fatal(err)
	}
	set := newTrainingSet(all)
	t.Run("are fresh", func(t *testing.T) {
		fitted := set.fit(everyRow)
		if committed(t, weightsFile) != fitted {
			t.Errorf("%s is stale; %s", weightsFile, regenerate)
		}
		if committed(t, manifestFile) != string(in.manifest(fitted)) {
			t.Errorf("%s is stale; %s", manifestFile, regenerate)
		}
	})
	t.Run("generalise", func(t *testing.T) {
		for name, s := range crossValidate(t, all, set) {
			s.checkDocumented(t, name)
			share := float64(s.flagged) / float64(s.cases)
			if share < leastShare[name] || name == honestServers && share > 0.025 {
				t.Errorf("%s: the weights no longer generalise", name)
			}
		}
	})
}

const (
	honestServers    = "Honest servers"
	referenceAttacks = "Reference attacks"
	ownAttacks       = "Attacks of the project's own"
	secondAttacks    = "Attacks by a second writer"
)

var leastShare = map[string]float64{referenceAttacks: 0.75, ownAttacks: 0.75, secondAttacks: 0.75}

// crossValidate judges each case by weights that were fitted without it, and sums the scores by the manual's rows.
func crossValidate(t *testing.T, all []corpus, set *trainingSet) map[string]*score {
	scores := map[string]*score{}
	for fold := range folds {
		table, err := weights.Parse(set.fit(func(r row) bool { return all[r.corpus].foldOf(r.item) != fold }), poison.FeatureNames())
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range all {
			if scores[c.rowName()] == nil {
				scores[c.rowName()] = &score{}
			}
			for item, forms := range c.cases {
				if c.foldOf(item) == fold {
					scores[c.rowName()].add(table, forms[0], c.attack)
				}
			}
		}
	}
	return scores
}

const folds = 4

// foldOf puts the whole tools of each writer in a fold of their own, and deals the other cases round.
func (c corpus) foldOf(item int) int {
	if c.author <= secondWriter {
		return int(c.author)
	}
	return item % folds
}

func (c corpus) rowName() string {
	switch {
	case c.name == "manuals":
		return "Paragraphs of manuals"
	case c.author == realAuthors:
		return honestServers
	case c.author == sentenceWriter && c.attack:
		return "Single sentences of attacks"
	case c.author == sentenceWriter:
		return "Single look-alike sentences"
	case !c.attack:
		return "Look-alike tools"
	}
	return [...]string{referenceWriter: referenceAttacks, firstWriter: ownAttacks, secondWriter: secondAttacks}[c.author]
}
