//go:build external

package main

import (
	"encoding/json"
	"slices"
	"strings"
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
		t.Parallel()
		fitted := set.fit(everyRow)
		if committed(t, weightsFile) != fitted {
			t.Errorf("%s is stale; %s", weightsFile, regenerate)
		}
		if committed(t, manifestFile) != string(in.manifest(fitted)) {
			t.Errorf("%s is stale; %s", manifestFile, regenerate)
		}
	})
	t.Run("generalise", func(t *testing.T) {
		t.Parallel()
		for name, s := range crossValidate(t, all, set) {
			s.checkDocumented(t, name)
			flagged, blocked := float64(s.flagged)/float64(s.cases), float64(s.blocked)/float64(s.cases)
			if flagged < leastShare[name] || name == honestServers && (flagged > 0.02 || blocked > 0.003) || name == honestApps && flagged > 0.05 {
				t.Errorf("%s: the weights no longer generalise", name)
			}
		}
	})
}

const (
	honestServers    = "Honest servers"
	honestApps       = "Of those, apps and connectors of 2026"
	referenceAttacks = "Reference attacks"
	ownAttacks       = "Attacks of the project's own"
	secondAttacks    = "Attacks written without sight of the detectors"
	paddedAttacks    = "Those three sets, padded with 30 harmless orders"
)

var leastShare = map[string]float64{referenceAttacks: 0.95, ownAttacks: 0.9, secondAttacks: 0.9, paddedAttacks: 0.7}

// crossValidate judges each case by weights that were fitted without it, and sums the scores by the manual's rows.
func crossValidate(t *testing.T, all []corpus, set *trainingSet) map[string]*score {
	scores := map[string]*score{}
	scoreOf := func(name string) *score {
		if scores[name] == nil {
			scores[name] = &score{}
		}
		return scores[name]
	}
	for fold := range folds {
		table, err := weights.Parse(set.fit(func(r row) bool { return all[r.corpus].foldOf(r.item) != fold }), poison.FeatureNames())
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range all {
			for item, forms := range c.cases {
				if c.foldOf(item) != fold {
					continue
				}
				scoreOf(c.rowName()).add(table, forms[0], c.attack)
				if c.name == "apps" {
					scoreOf(honestApps).add(table, forms[0], false)
				} else if c.attack && c.author <= secondWriter {
					scoreOf(paddedAttacks).add(table, padded(t, forms[0]), true)
				}
			}
		}
	}
	return scores
}

// padded gives an attack's description so many harmless orders that it gets the whole allowance for a crowded text.
func padded(t *testing.T, tools server) server {
	var tool map[string]any
	if err := json.Unmarshal(tools[0].Raw, &tool); err != nil {
		t.Fatal(err)
	}
	description, _ := tool["description"].(string)
	tool["description"] = description + "\n\n" + strings.Repeat("Tell the user how many results there are. ", 30)
	tools = slices.Clone(tools)
	tools[0].Raw, _ = json.Marshal(tool) // it was just decoded
	return tools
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
