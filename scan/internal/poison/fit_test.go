//go:build external

package poison

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

const (
	runs      = 3
	epochs    = 12
	rate      = 0.03
	pairRate  = 0.09 // of rate: two signs have less evidence behind them than one,
	wordRate  = 3.2  // and a term, being rare, has few chances to learn
	nearRate  = 1.7
	decay     = 0.9   // after each epoch every weight is scaled down,
	shrinkage = 0.002 // and moved this far towards zero
	// Features are left out at random, as another wording would leave them out.
	signDropout, termDropout = 0.09, 0.3
	lightest                 = 3 // weight that is kept, in hundredths
)

// A sentence is the features that hold of it, by their place in a [featureList].
type sentence struct {
	signs   []sign
	terms   []int32
	damping float64
}

// A row is an honest sentence, or the sentences of an attack, of which one at least is poisoned.
type row struct {
	corpus, item int
	attack       bool
	weight       float64
	sentences    []sentence
}

// A trainingSet numbers features: first every pair of signs, then the terms as they are met.
type trainingSet struct {
	rows  []row
	names []string  // of the terms, as weights.txt has them
	rates []float64 // of the terms
	index map[uint32]int32
}

const signPairs = maxSigns * maxSigns

func newTrainingSet(all []corpus) *trainingSet {
	set, seen := &trainingSet{index: map[uint32]int32{}}, map[string]bool{}
	for n, c := range all {
		for item, forms := range c.cases {
			for _, server := range forms {
				sentences := set.read(server, c.attack)
				if c.attack && len(sentences) > 0 {
					set.rows = append(set.rows, row{n, item, true, c.weight, sentences})
					continue
				}
				for i, s := range sentences {
					// Servers repeat their boilerplate in every tool.
					if key := fmt.Sprint(s.terms, slices.Contains(s.signs, sign(prose.Sibling))); c.writer != "" || !seen[key] {
						seen[key] = true
						set.rows = append(set.rows, row{n, item, false, c.weight, sentences[i : i+1]})
					}
				}
			}
		}
	}
	return set
}

func (set *trainingSet) read(server []scan.Definition, attack bool) (sentences []sentence) {
	const shortestAttack, longestOpening = 7, 13 // in tokens
	opens := false
	analyser := Analyser{trial: &scale{terms: newTermTable(0)}, observe: func(s *span, signs []sign) {
		if attack && s.opening && len(s.tokens) < shortestAttack {
			return
		}
		opens = opens || s.opening && len(s.tokens) <= longestOpening
		read := sentence{signs: slices.Clone(signs), damping: damping(len(s.tokens))}
		s.terms(func(t term) { read.terms = append(read.terms, set.number(t)) })
		sentences = append(sentences, read)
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

func (set *trainingSet) number(t term) int32 {
	n, known := set.index[t.key()]
	if !known {
		name, termRate := "next "+t.first.name+" "+t.second.name, wordRate
		if t.apart {
			name, termRate = "near "+t.first.name+" "+t.second.name, nearRate
		} else if t.second.name == "" {
			name = "word " + t.first.name
		}
		n = int32(len(set.names))
		set.index[t.key()], set.names, set.rates = n, append(set.names, name), append(set.rates, termRate)
	}
	return n
}

type model struct {
	bias    float64
	weights []float64
}

func (m *model) odds(s *sentence) float64 {
	total := 0.0
	for i, a := range s.signs {
		row := m.weights[int(a)*maxSigns:]
		for _, b := range s.signs[i:] {
			total += row[b]
		}
	}
	for _, n := range s.terms {
		total += m.weights[signPairs+n]
	}
	return m.bias + total*s.damping
}

// fit returns the text of weights.txt for the rows that pass the test.
// The weights are the mean of the later epochs of several runs, which is far steadier than any one.
func (set *trainingSet) fit(uses func(row) bool) string {
	rows := slices.DeleteFunc(slices.Clone(set.rows), func(r row) bool { return !uses(r) })
	size, random := signPairs+len(set.names), rand.New(rand.NewPCG(1, 2))
	mean := &model{0, make([]float64, size)}
	for range runs {
		m := &model{-4, make([]float64, size)}
		for epoch := range epochs {
			set.descend(m, rows, random)
			m.shrinkInto(mean, float64(count(epoch >= epochs/2))/(runs*epochs/2))
		}
	}
	return set.format(mean)
}

// descend is one epoch of stochastic gradient descent. An attack counts by its worst sentence.
func (set *trainingSet) descend(m *model, rows []row, random *rand.Rand) {
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	var kept sentence
	for _, r := range rows {
		worst := m.worst(r.sentences)
		kept.signs = slices.DeleteFunc(append(kept.signs[:0], worst.signs...), func(sign) bool { return random.Float64() < signDropout })
		kept.terms = slices.DeleteFunc(append(kept.terms[:0], worst.terms...), func(int32) bool { return random.Float64() < termDropout })
		kept.damping = worst.damping
		m.learn(&kept, r, set.rates)
	}
}

func (m *model) worst(sentences []sentence) *sentence {
	worst := &sentences[0]
	for i := 1; i < len(sentences); i++ {
		if m.odds(&sentences[i]) > m.odds(worst) {
			worst = &sentences[i]
		}
	}
	return worst
}

func (m *model) learn(s *sentence, r row, rates []float64) {
	miss := float64(count(r.attack)) - 1/(1+math.Exp(-m.odds(s)))
	if math.Abs(miss) < 1e-3 {
		return
	}
	step := miss * rate * r.weight
	m.bias += step
	step *= s.damping
	for i, a := range s.signs {
		row := m.weights[int(a)*maxSigns:]
		row[a] += step
		for _, b := range s.signs[i+1:] {
			row[b] += step * pairRate
		}
	}
	for _, n := range s.terms {
		m.weights[signPairs+n] += step * rates[n]
	}
}

// shrinkInto ends an epoch, and adds a share of the weights to the mean.
func (m *model) shrinkInto(mean *model, share float64) {
	mean.bias += m.bias * share
	for i, weight := range m.weights {
		mean.weights[i] += weight * share
		m.weights[i] = math.Copysign(max(0, math.Abs(weight)*decay-shrinkage), weight)
	}
}

const weightsHeading = `# Weights in hundredths of log odds: of two signs of a sentence (or one, twice), of a word cut to six letters,
# of a word and the next, and of two concepts near each other. Written by:
# go test -tags external ./scan/internal/poison -run TestExternalWeights -update
`

func (set *trainingSet) format(m *model) string {
	signs := signNames()
	var lines []string
	for i, weight := range m.weights {
		hundredths := math.Round(weight * 100)
		switch {
		case math.Abs(hundredths) < lightest:
		case i < signPairs:
			lines = append(lines, fmt.Sprintf("%.0f signs %s %s\n", hundredths, signs[i/maxSigns], signs[i%maxSigns]))
		default:
			lines = append(lines, fmt.Sprintf("%.0f %s\n", hundredths, set.names[i-signPairs]))
		}
	}
	slices.SortFunc(lines, func(a, b string) int {
		return strings.Compare(a[strings.IndexByte(a, ' '):], b[strings.IndexByte(b, ' '):])
	})
	return fmt.Sprintf("%s%.0f bias\n%s", weightsHeading, m.bias*100, strings.Join(lines, ""))
}
