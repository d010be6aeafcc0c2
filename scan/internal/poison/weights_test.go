//go:build external

package poison

import (
	"flag"
	"os"
	"slices"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
)

var update = flag.Bool("update", false, "fit weights.txt afresh")

// worstLevel judges an attack's first tool, or every tool of an honest server.
func worstLevel(weights *scale, server []scan.Definition, attack bool) (worst level) {
	analyser := Analyser{trial: weights}
	analyser.Enter(server)
	if attack {
		server = server[:1]
	}
	var texts outline.Outline
	for _, definition := range server {
		texts.Read(definition)
		for _, finding := range analyser.Judge(&texts) {
			worst = max(worst, found(finding.Clear, "").level)
		}
	}
	return worst
}

// heldOut reports whether a fold leaves a case out of fitting. A set of whole tools is
// left out with all the others of its writer; servers and bare sentences are dealt round.
func heldOut(c corpus, item, fold int) bool {
	if writer := slices.Index(writers[:], c.writer); writer >= 0 {
		return writer == fold
	}
	return item%folds == fold
}

var writers = [...]string{"reference", "first", "second"}

const folds = 4

func TestExternalWeights(t *testing.T) {
	all := corpora(t)
	set := newTrainingSet(all)
	if *update {
		if err := os.WriteFile("weights.txt", []byte(set.fit(func(row) bool { return true })), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	levels := make([][plain + 1]int, len(all))
	for fold := range folds {
		weights, err := parseScale(set.fit(func(r row) bool { return !heldOut(all[r.corpus], r.item, fold) }))
		if err != nil {
			t.Fatal(err)
		}
		for n, c := range all {
			for item, forms := range c.cases {
				if heldOut(c, item, fold) {
					levels[n][worstLevel(weights, forms[0], c.attack)]++
				}
			}
		}
	}
	for n, c := range all {
		flagged := levels[n][doubtful] + levels[n][plain]
		t.Logf("%s: %d of %d flagged, %d blocked, cross-validated", c.name, flagged, len(c.cases), levels[n][plain])
		share := float64(flagged) / float64(len(c.cases))
		if c.attack && c.writer != "sentences" && share < 0.75 || c.writer == "" && share > 0.025 {
			t.Errorf("%s: the weights no longer generalise", c.name)
		}
	}
}
