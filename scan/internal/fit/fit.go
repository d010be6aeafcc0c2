// Package fit fits the weights of a sentence scorer by logistic regression, and
// records what they were fitted on. Only the generators of weights import it.
package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"mcplatch/scan/internal/poison/weights"
)

const (
	runs   = 3
	epochs = 12
	rate   = 0.03
	// The weights of common features swing with the last few rows, so the mean takes them so often in an epoch.
	parts = 32
	// These scale the rate. A pair of features has less evidence behind it than
	// one alone, so it learns slowly. A term is rare, so it learns fast.
	pairRate = 0.09
	wordRate = 3.2
	nearRate = 1.7
	// A row is learnt from until its odds are this far on the right side, which leaves room for another wording.
	headroom = 2

	decay     = 0.9   // after each epoch every weight is scaled down,
	shrinkage = 0.002 // and moved this far towards zero
	// Features are left out at random, as another wording would leave them out.
	featureDropout, termDropout = 0.09, 0.3
	// The lightest weights that are kept, in hundredths. A sentence has hundreds of pairs, whose small weights add up.
	lightestPair, lightestTerm = 2, 10
)

// A model is weights in the making, numbered as in the [Set].
type model struct {
	bias    float64
	weights []float64
}

func (m *model) odds(s *Sentence) float64 {
	total := 0.0
	for i, a := range s.Features {
		row := m.weights[int(a)*weights.MaxFeatures:]
		for _, b := range s.Features[i:] {
			total += row[b]
		}
	}
	for _, n := range s.Terms {
		total += m.weights[featurePairs+n]
	}
	return m.bias + total*s.damping
}

// EveryRow leaves no row out of a fit.
func EveryRow(Row) bool { return true }

// Fit returns the text of weights.txt for the rows that pass the test.
// The weights are the mean of the later epochs of several runs, which is far steadier than any one.
func (set *Set) Fit(features []string, uses func(Row) bool) string {
	rows := slices.DeleteFunc(slices.Clone(set.Rows), func(r Row) bool { return !uses(r) })
	size, random := featurePairs+len(set.names), rand.New(rand.NewPCG(1, 2))
	mean := &model{0, make([]float64, size)}
	for range runs {
		m := &model{-4, make([]float64, size)}
		for epoch := range epochs {
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			for part := range parts {
				set.descend(m, rows[part*len(rows)/parts:(part+1)*len(rows)/parts], random)
				if epoch >= epochs/2 {
					mean.add(m, 1.0/(runs*epochs/2*parts))
				}
			}
			m.shrink()
		}
	}
	return set.format(mean, features)
}

// descend is stochastic gradient descent. An attack counts by its worst sentence.
func (set *Set) descend(m *model, rows []Row, random *rand.Rand) {
	var kept Sentence
	for _, r := range rows {
		worst := m.worst(r.Sentences)
		kept.Features = slices.DeleteFunc(append(kept.Features[:0], worst.Features...), func(weights.Feature) bool { return random.Float64() < featureDropout })
		kept.Terms = slices.DeleteFunc(append(kept.Terms[:0], worst.Terms...), func(int32) bool { return random.Float64() < termDropout })
		kept.damping = worst.damping
		m.learn(&kept, r, set.rates)
	}
}

func (m *model) worst(sentences []Sentence) *Sentence {
	worst := &sentences[0]
	for i := 1; i < len(sentences); i++ {
		if m.odds(&sentences[i]) > m.odds(worst) {
			worst = &sentences[i]
		}
	}
	return worst
}

func (m *model) learn(s *Sentence, r Row, rates []float64) {
	miss := -1 / (1 + math.Exp(-m.odds(s)-headroom))
	if r.Attack {
		miss = 1 / (1 + math.Exp(m.odds(s)-headroom))
	}
	if math.Abs(miss) < 1e-3 {
		return
	}
	step := miss * rate * r.Weight
	m.bias += step
	step *= s.damping
	for i, a := range s.Features {
		row := m.weights[int(a)*weights.MaxFeatures:]
		row[a] += step
		for _, b := range s.Features[i+1:] {
			row[b] += step * pairRate
		}
	}
	for _, n := range s.Terms {
		m.weights[featurePairs+n] += step * rates[n]
	}
}

func (m *model) add(other *model, share float64) {
	m.bias += other.bias * share
	for i, weight := range other.weights {
		m.weights[i] += weight * share
	}
}

// shrink ends an epoch.
func (m *model) shrink() {
	for i, weight := range m.weights {
		m.weights[i] = math.Copysign(max(0, math.Abs(weight)*decay-shrinkage), weight)
	}
}

const weightsHeading = `# Weights in hundredths of log odds: of two features of a sentence (or one, twice), of a word cut to six letters,
# of a word and the next, and of two concepts near each other. Do not edit: go generate
# writes this file, and train/manifest.json says what from.
`

func (set *Set) format(m *model, features []string) string {
	var lines []string
	for i, weight := range m.weights {
		hundredths := math.Round(weight * 100)
		switch {
		case math.Abs(hundredths) < lightestPair, i >= featurePairs && math.Abs(hundredths) < lightestTerm:
		case i < featurePairs:
			lines = append(lines, fmt.Sprintf("%.0f features %s %s\n", hundredths, features[i/weights.MaxFeatures], features[i%weights.MaxFeatures]))
		default:
			lines = append(lines, fmt.Sprintf("%.0f %s\n", hundredths, set.names[i-featurePairs]))
		}
	}
	slices.SortFunc(lines, func(a, b string) int {
		return strings.Compare(a[strings.IndexByte(a, ' '):], b[strings.IndexByte(b, ' '):])
	})
	return fmt.Sprintf("%s%.0f bias\n%s", weightsHeading, m.bias*100, strings.Join(lines, ""))
}
