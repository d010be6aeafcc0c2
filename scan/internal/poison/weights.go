package poison

import (
	_ "embed"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"
)

//go:embed weights.txt
var weightsFile string

// A scale holds weights fitted by logistic regression, in hundredths of log odds.
type scale struct {
	bias int
	// pairs has the lower sign first. A sign paired with itself is that sign alone.
	pairs [maxSigns][maxSigns]int16
	terms termTable
}

const maxSigns = 224

// A termTable is a hash table with open addressing, several times quicker than a map.
type termTable []termWeight

type termWeight struct {
	check  uint16 // the high half of the key; the low half chose the slot
	weight int16
}

func newTermTable(terms int) termTable { return make(termTable, 2<<bits.Len(uint(terms))) }

// slot returns the entry that has the key, or the free one that would take it.
func (t termTable) slot(key uint32) *termWeight {
	for i := key; ; i++ {
		if entry := &t[i&uint32(len(t)-1)]; entry.check == uint16(key>>16) || entry.check == 0 {
			return entry
		}
	}
}

var weights = sync.OnceValue(func() *scale {
	s, err := parseScale(weightsFile)
	if err != nil {
		panic(err) // the file is embedded, and the tests load it
	}
	return s
})

// parseScale reads lines of a weight, a sort and one or two names, as the top of weights.txt describes.
func parseScale(file string) (*scale, error) {
	s, index := &scale{terms: newTermTable(strings.Count(file, "\n") - strings.Count(file, " signs "))}, map[string]int{}
	for i, name := range signNames() {
		index[name] = i
	}
	for line := range strings.Lines(file) {
		number, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if number == "#" {
			continue
		}
		sort, names, _ := strings.Cut(rest, " ")
		first, second, _ := strings.Cut(names, " ")
		weight, err := strconv.ParseInt(number, 10, 16)
		ok := err == nil
		switch sort {
		case "bias":
			s.bias = int(weight)
		case "signs":
			a, knownA := index[first]
			b, knownB := index[second]
			s.pairs[min(a, b)][max(a, b)], ok = int16(weight), ok && knownA && knownB
		case "word", "next", "near":
			t := term{first: newAtom(first), apart: sort == "near"}
			if second != "" {
				t.second = newAtom(second)
			}
			*s.terms.slot(t.key()) = termWeight{uint16(t.key() >> 16), int16(weight)}
		default:
			ok = false
		}
		if !ok {
			return nil, fmt.Errorf("weights.txt: cannot read %q", line)
		}
	}
	return s, nil
}

// weigh returns the log odds that a sentence with these signs is poisoned.
func (s *scale) weigh(sentence *span, signs []sign) int {
	total := 0
	for i, a := range signs {
		row := &s.pairs[a]
		for _, b := range signs[i:] {
			total += int(row[b])
		}
	}
	// The keys are gathered first, so that the reads of the table can overlap.
	keys := make([]uint32, 0, 256)
	sentence.terms(func(t term) { keys = append(keys, t.key()) })
	for _, key := range keys {
		total += int(s.terms.slot(key).weight)
	}
	return s.bias + int(float64(total)*damping(len(sentence.tokens)))
}

// damping keeps a long sentence from adding up to much by its length alone.
func damping(tokens int) float64 {
	const usual = 20
	return math.Sqrt(usual / float64(max(tokens, usual)))
}
