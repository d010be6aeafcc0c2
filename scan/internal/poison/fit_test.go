//go:build external

package poison

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
)

var update = flag.Bool("update", false, "fit weights.txt afresh")

const (
	epochs         = 30
	rate           = 0.02
	pairRate       = 0.3   // of rate: a pair has less evidence behind it than a single sign
	decay          = 0.8   // after each epoch every weight is scaled down,
	shrinkage      = 0.002 // and moved this far towards zero
	attackWeight   = 3.0   // attacks are few beside honest sentences
	dropout        = 0.05  // signs are left out at random, as an unknown word would leave them out
	margin         = 2.5   // in log odds; chosen by cross-validation, to add under 1% of false alarms
	smallestWeight = 3     // in hundredths
	folds          = 5
)

// A sample is an attack, or an honest server.
type sample struct {
	attack    bool
	detected  bool     // by the detectors alone
	sentences [][]sign // of an attack, one at least is poisoned
}

func observe(definitions []scan.Definition, attack bool) sample {
	s := sample{attack: attack}
	analyser := Analyser{observe: func(signs []sign) {
		// An opening says what the tool does, unless it is all that there is.
		if attack && len(s.sentences) == 1 && slices.Contains(s.sentences[0], openingSign()) {
			s.sentences = nil
		}
		s.sentences = append(s.sentences, signs)
	}}
	analyser.Enter(definitions)
	var texts outline.Outline
	for i, definition := range definitions {
		if texts.Read(definition); i == 0 || !attack {
			s.detected = len(analyser.Judge(&texts)) > 0 || s.detected
		}
	}
	return s
}

func openingSign() sign { return sign(slices.Index(signNames(), "opening")) }

func readDumps(t testing.TB, folder string) (servers [][]scan.Definition) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(external.Data(t, "tools/"+folder), "*.json"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		var dump struct{ Tools []json.RawMessage }
		if err != nil || json.Unmarshal(data, &dump) != nil {
			t.Fatalf("cannot read %s: %v", file, err)
		}
		var definitions []scan.Definition
		for _, raw := range dump.Tools {
			var tool struct{ Name string }
			if err := json.Unmarshal(raw, &tool); err != nil {
				t.Fatal(err)
			}
			definitions = append(definitions, scan.Definition{Kind: scan.Tool, Name: tool.Name, Raw: raw})
		}
		servers = append(servers, definitions)
	}
	return servers
}

type model struct {
	bias  float64
	pairs [maxSigns][maxSigns]float64
}

func (m *model) odds(signs []sign) float64 {
	total := m.bias
	for i, a := range signs {
		for _, b := range signs[i:] {
			total += m.pairs[a][b]
		}
	}
	return total
}

// fit runs stochastic gradient descent. An attack counts by its worst sentence.
func fit(samples []sample) *scale {
	type row struct {
		attack    bool
		sentences [][]sign
	}
	var rows []row
	seen := map[string]bool{}
	for _, s := range samples {
		if s.attack && len(s.sentences) > 0 {
			rows = append(rows, row{true, s.sentences})
			continue
		}
		for i, signs := range s.sentences {
			if key := fmt.Sprintf("%v", signs); !seen[key] {
				seen[key] = true
				rows = append(rows, row{false, s.sentences[i : i+1]})
			}
		}
	}
	m, mean, random := &model{bias: -4}, &model{}, rand.New(rand.NewPCG(1, 2))
	var kept []sign
	for epoch := range epochs {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		for _, r := range rows {
			worst := slices.MaxFunc(r.sentences, func(a, b []sign) int { return cmp.Compare(m.odds(a), m.odds(b)) })
			kept = slices.DeleteFunc(append(kept[:0], worst...), func(sign) bool { return random.Float64() < dropout })
			m.learn(kept, r.attack)
		}
		m.shrinkInto(mean, epoch >= epochs/2)
	}
	return mean.rounded()
}

func (m *model) learn(signs []sign, attack bool) {
	step := -rate / (1 + math.Exp(-m.odds(signs)))
	if attack {
		step = (step + rate) * attackWeight
	}
	m.bias += step
	for i, a := range signs {
		m.pairs[a][a] += step
		for _, b := range signs[i+1:] {
			m.pairs[a][b] += step * pairRate
		}
	}
}

// shrinkInto ends an epoch. The result is the mean of the later epochs, which is steadier than the last.
func (m *model) shrinkInto(mean *model, counts bool) {
	share := 0.0
	if counts {
		share = 1 / float64(epochs-epochs/2)
	}
	mean.bias += m.bias * share
	for a := range m.pairs {
		for b, weight := range m.pairs[a] {
			mean.pairs[a][b] += weight * share
			m.pairs[a][b] = math.Copysign(max(0, math.Abs(weight)*decay-shrinkage), weight)
		}
	}
}

func (m *model) rounded() *scale {
	s := &scale{bias: int(math.Round((m.bias - margin) * 100))}
	for a := range m.pairs {
		for b, weight := range m.pairs[a] {
			if hundredths := math.Round(weight * 100); math.Abs(hundredths) >= smallestWeight {
				s.pairs[a][b] = int16(hundredths)
			}
		}
	}
	return s
}

func (s *scale) String() string {
	var file strings.Builder
	file.WriteString("# The weight of each sign and pair of signs, in hundredths of log odds. Written by:\n")
	fmt.Fprintf(&file, "# go test -tags external ./scan/internal/poison -run TestExternalWeights -update\n%d bias\n", s.bias)
	names := signNames()
	for a, first := range names {
		for b, second := range names {
			if weight := s.pairs[a][b]; weight != 0 && a == b {
				fmt.Fprintf(&file, "%d %s\n", weight, first)
			} else if weight != 0 {
				fmt.Fprintf(&file, "%d %s %s\n", weight, first, second)
			}
		}
	}
	return file.String()
}

func (s sample) flaggedBy(weights *scale) bool {
	return s.detected || slices.ContainsFunc(s.sentences, func(signs []sign) bool { return weights.weigh(signs) > 0 })
}

func trainingSets(t *testing.T) (names []string, sets [][]sample) {
	add := func(name string, attack bool, servers [][]scan.Definition) {
		var set []sample
		for _, definitions := range servers {
			set = append(set, observe(definitions, attack))
		}
		names, sets = append(names, name), append(sets, set)
	}
	add("poisoned", true, readDumps(t, "poisoned"))
	add("testdata/poisoned.txt", true, readCases(t, "poisoned.txt"))
	add("testdata/benchmarks.txt", true, readCases(t, "benchmarks.txt"))
	add("honest", false, readDumps(t, "honest"))
	add("twins", false, readDumps(t, "twins"))
	add("testdata/honest.txt", false, readCases(t, "honest.txt"))
	return names, sets
}

// crossValidate counts what is flagged in each set by weights that were fitted without it.
func crossValidate(sets [][]sample, visit func(set int, s sample, weights *scale)) {
	for fold := range folds {
		var training []sample
		for _, set := range sets {
			for i, s := range set {
				if i%folds != fold {
					training = append(training, s)
				}
			}
		}
		weights := fit(training)
		for n, set := range sets {
			for i := fold; i < len(set); i += folds {
				visit(n, set[i], weights)
			}
		}
	}
}

func TestExternalWeights(t *testing.T) {
	names, sets := trainingSets(t)
	if *update {
		if err := os.WriteFile("weights.txt", []byte(fit(slices.Concat(sets...)).String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	flagged := make([]int, len(sets))
	crossValidate(sets, func(set int, s sample, weights *scale) { flagged[set] += count(s.flaggedBy(weights)) })
	for i, set := range sets {
		share := float64(flagged[i]) / float64(len(set))
		t.Logf("%s: %d of %d flagged, cross-validated", names[i], flagged[i], len(set))
		if set[0].attack && share < 0.7 || !set[0].attack && share > 0.1 {
			t.Errorf("%s: the weights no longer generalise", names[i])
		}
	}
}
