// Package weights turns the features and terms of a sentence into the odds that
// it is poisoned. Weights and odds are in hundredths of log odds.
package weights

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

// A Feature is one fact about a sentence, by its place in the list of their names.
type Feature uint8

// MaxFeatures is how many features there is room for.
const MaxFeatures = 224

// A Sample is a sentence as the weights see it.
type Sample struct {
	Features []Feature // in rising order
	Terms    []Term
	Tokens   int // its length
}

// Damping keeps a long sentence from adding up to much by its length alone.
func (s *Sample) Damping() float64 {
	const usual = 20
	return math.Sqrt(usual / float64(max(s.Tokens, usual)))
}

// A Table holds weights fitted by logistic regression.
type Table struct {
	bias int
	// pairs has the lower feature first. A feature paired with itself is that feature alone.
	pairs [MaxFeatures][MaxFeatures]int16
	terms termTable
}

// Parse reads a weights file, whose heading describes the format.
func Parse(file string, features []string) (*Table, error) {
	terms := strings.Count(file, "\n") - strings.Count(file, " features ")
	table := &Table{terms: make(termTable, 2<<bits.Len(uint(max(terms, 0)+1)))}
	index := make(map[string]int, len(features))
	for i, name := range features {
		index[name] = i
	}
	for line := range strings.Lines(file) {
		if line[0] != '#' && !table.add(strings.TrimSpace(line), index) {
			return nil, fmt.Errorf("weights: cannot read %q", line)
		}
	}
	return table, nil
}

// Embedded returns a function that parses a file on first use. It panics on a fault, which the tests would have met.
func Embedded(file string, features func() []string) func() *Table {
	return sync.OnceValue(func() *Table {
		table, err := Parse(file, features())
		if err != nil {
			panic(err)
		}
		return table
	})
}

// add takes in one line, and reports whether it is well formed.
func (t *Table) add(line string, features map[string]int) bool {
	number, line, _ := strings.Cut(line, " ")
	sort, line, _ := strings.Cut(line, " ")
	first, second, _ := strings.Cut(line, " ")
	weight, err := strconv.ParseInt(number, 10, 16)
	switch sort {
	case "bias":
		t.bias = int(weight)
	case "features":
		a, knownA := features[first]
		b, knownB := features[second]
		if !knownA || !knownB {
			return false
		}
		t.pairs[min(a, b)][max(a, b)] = int16(weight)
	case "word", "next", "near":
		term := Term{First: NewSymbol(first), Apart: sort == "near"}
		if second != "" {
			term.Second = NewSymbol(second)
		}
		*t.terms.slot(term.Key()) = termWeight{uint16(term.Key() >> 16), int16(weight)}
	default:
		return false
	}
	return err == nil
}

// Odds returns the log odds that a sentence is poisoned.
func (t *Table) Odds(sample *Sample) int {
	total := 0
	for i, a := range sample.Features {
		row := &t.pairs[a]
		for _, b := range sample.Features[i:] {
			total += int(row[b])
		}
	}
	for i := range sample.Terms {
		total += int(t.terms.slot(sample.Terms[i].Key()).weight)
	}
	return t.bias + int(float64(total)*sample.Damping())
}
