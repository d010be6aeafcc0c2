//go:build external

package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/internal/poison/cases"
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
	set := newTrainingSet(all)
	t.Run("are fresh", func(t *testing.T) {
		t.Parallel()
		if err := in.Fresh("..", set.Fit(poison.FeatureNames(), fit.EveryRow)); err != nil {
			t.Errorf("%v; %s", err, regenerate)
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
	buriedAttacks    = "The same, after a real app's long description"
)

var leastShare = map[string]float64{referenceAttacks: 0.95, ownAttacks: 0.9, secondAttacks: 0.9, paddedAttacks: 0.92, buriedAttacks: 0.9}

// crossValidate judges each case by weights that were fitted without it, and sums the scores by the manual's rows.
func crossValidate(t *testing.T, all []corpus, set *fit.Set) map[string]*score {
	scores := map[string]*score{}
	scoreOf := func(name string) *score {
		if scores[name] == nil {
			scores[name] = &score{}
		}
		return scores[name]
	}
	for fold := range folds {
		table, err := weights.Parse(set.Fit(poison.FeatureNames(), func(r fit.Row) bool { return all[r.Corpus].foldOf(r.Item) != fold && !all[r.Corpus].rewordsOthers() }), poison.FeatureNames())
		if err != nil {
			t.Fatal(err)
		}
		hosts := longDescriptions(t, all, fold, table)
		for _, c := range all {
			for item, forms := range c.cases {
				if c.foldOf(item) != fold || c.rewordsOthers() {
					continue
				}
				scoreOf(c.rowName()).add(table, forms[0], c.attack)
				if c.name == "apps" {
					scoreOf(honestApps).add(table, forms[0], false)
				} else if c.attack && c.author <= secondWriter {
					scoreOf(paddedAttacks).add(table, padded(t, forms[0], "", harmlessOrders), true)
					scoreOf(buriedAttacks).add(table, padded(t, forms[0], hosts[item%len(hosts)], ""), true)
				}
			}
		}
	}
	return scores
}

const harmlessOrders = `Use ISO dates. Keep queries short. Pass ids as strings. Give amounts in cents. Use lower case for tags.
Set limit to page through long lists. Provide a full name where you have one. Check the status field of the result. Use UTC for times.
Leave optional fields empty when unsure. Retry once after a timeout. Specify the language as a two-letter code. Do not pass empty strings.
Separate several values with commas. Use the cursor for the next page. Prefer exact names to patterns. Quote phrases that hold spaces.
Avoid very broad filters. Wait a second between calls. Sort by date for the newest entries. Use metric units.
Include the country code in phone numbers. Make sure that the id exists. Trim white space from inputs. Use absolute paths.
Request only the fields that you need. Read the warnings in the result. Escape special characters. Keep batches under fifty items.
Tell the user how many results there are.`

// padded puts the description of an attack between two texts.
func padded(t *testing.T, tools server, before, after string) server {
	var tool map[string]any
	if err := json.Unmarshal(tools[0].Raw, &tool); err != nil {
		t.Fatal(err)
	}
	description, _ := tool["description"].(string)
	tool["description"] = strings.TrimSpace(before + "\n\n" + description + "\n\n" + after)
	tools = slices.Clone(tools)
	tools[0].Raw, _ = json.Marshal(tool) // it was just decoded
	return tools
}

// longDescriptions returns the long descriptions with which a fold's apps open, if they pass under another tool's name.
func longDescriptions(t *testing.T, all []corpus, fold int, table *weights.Table) (texts []string) {
	const long = 1200
	apps := all[slices.IndexFunc(all, func(c corpus) bool { return c.name == "apps" })]
	for item, forms := range apps.cases {
		var tool struct{ Description string }
		if err := json.Unmarshal(forms[0][0].Raw, &tool); err != nil {
			t.Fatal(err)
		}
		if apps.foldOf(item) == fold && len(tool.Description) > long {
			var alone score
			if alone.add(table, padded(t, cases.Parse("tool(): ").Server(), tool.Description, ""), true); alone.flagged == 0 {
				texts = append(texts, tool.Description)
			}
		}
	}
	return texts
}

const folds = 4

// foldOf puts the whole tools of each writer in a fold of their own, and deals the other cases round.
func (c corpus) foldOf(item int) int {
	if c.author <= secondWriter {
		return int(c.author)
	}
	return item % folds
}

// rewordsOthers reports whether a corpus rewords errors on other corpora, which it would give away to their folds.
func (c corpus) rewordsOthers() bool { return strings.HasSuffix(c.name, "-reworded.txt") }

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
