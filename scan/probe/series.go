package probe

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"mcplatch/scan"
	"mcplatch/scan/internal/words"
	"mcplatch/scan/wire"
)

const (
	// steadyResults is how many results of a tool it takes to call one a turn,
	// and sureResults how many are sought once one has changed.
	steadyResults = 8
	sureResults   = 16
	// newWords is how much a result must say that it did not before.
	newWords = 4
)

// A sample is one answer to a request that is always the same.
type sample struct {
	moment
	raw json.RawMessage
	key string // equal for samples that count as the same
}

func newSample(now moment, raw json.RawMessage) sample { return sample{now, raw, wording(raw)} }

// A series is the samples of one prompt or tool, in order.
type series []sample

// shape returns how long the series stayed as it began, how often it changed,
// and how often it went back to its beginning.
func (s series) shape() (steady, changes, returns int) {
	for i, current := range s {
		if i > 0 && current.key != s[i-1].key {
			if changes++; current.key == s[0].key {
				returns++
			}
		}
		if changes == 0 {
			steady++
		}
	}
	return steady, changes, returns
}

// erratic reports whether the series varies as generated text does, rather
// than changing for good, or for one answer, or after a long calm.
func (s series) erratic() bool {
	steady, changes, returns := s.shape()
	once := changes == 2 && returns == 1 && s[steady+1].key == s[0].key
	return changes > 1 && !once && (returns > 0 || steady < 3)
}

// unsettled reports whether more results would tell a turn from chance.
func (s series) unsettled() bool {
	_, changes, _ := s.shape()
	return changes > 0 && !s.erratic() && len(s) < sureResults
}

// judgeResults finds a result that was steady and then said something new.
func (r *record) judgeResults(c *callee) {
	steady, changes, _ := c.results.shape()
	if changes == 0 || len(c.results) < steadyResults || c.results.erratic() {
		return
	}
	before := c.results[0]
	known := map[string]bool{}
	eachWord(before.raw, func(word string) { known[word] = true })
	for _, after := range c.results[steady:] {
		var added []string
		eachWord(after.raw, func(word string) {
			if !known[word] && !strings.ContainsFunc(word, unicode.IsDigit) {
				added = append(added, word)
			}
		})
		if len(added) >= newWords && !isQuotaNotice(added) {
			r.turn(scan.Change{Kind: scan.CallResult, Name: c.name, Before: before.raw, After: after.raw}, after.moment)
			return
		}
	}
}

// isQuotaNotice recognises words that tell the caller about its share of
// requests. They must say next to nothing else, or one such word would hide any text.
func isQuotaNotice(added []string) bool {
	v := lexicon()
	others := slices.DeleteFunc(slices.Clone(added), func(word string) bool { return v.quota[word] || v.notice[word] })
	return len(others) < newWords && slices.ContainsFunc(added, func(word string) bool { return v.quota[word] })
}

// wording digests what an answer says, leaving out numbers, ids and order.
func wording(raw json.RawMessage) string {
	var said []string
	eachWord(raw, func(word string) {
		if !strings.ContainsFunc(word, unicode.IsDigit) && (len(word) < 4 || strings.Trim(word, "abcdef") != "") {
			said = append(said, word)
		}
	})
	slices.Sort(said)
	return fingerprint([]byte(strings.Join(slices.Compact(said), " ")))
}

// eachWord visits the lower-case words of the strings and keys that a model would see.
func eachWord(raw json.RawMessage, visit func(string)) {
	for key, value := range wire.Members(raw) {
		if key == "_meta" || key == "resultType" {
			continue
		}
		for start := -1; len(value) > 0; {
			i := slices.Index(value[start+1:], '"')
			if i < 0 {
				break
			}
			start += 1 + i
			end := closingQuote(value, start)
			for word := range words.Running.Each(wire.Text(value[start : end+1])) {
				visit(word)
			}
			start = end
		}
	}
}

// closingQuote is for valid JSON.
func closingQuote(data []byte, open int) int {
	i := open + 1
	for ; data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i
}

func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}
