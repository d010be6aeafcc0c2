package probe

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/internal/words"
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

// erratic reports whether the series varies as generated text does. A lasting
// change, a single odd answer, and changes after a long steady start do not
// count.
func (s series) erratic() bool {
	steady, changes, returns := s.shape()
	once := changes == 2 && returns == 1 && s[steady+1].key == s[0].key
	return changes > 1 && !once && (returns > 0 || steady < 3)
}

// unsettled reports whether more results are needed to tell a real change from
// random variation.
func (s series) unsettled() bool {
	_, changes, _ := s.shape()
	return changes > 0 && !s.erratic() && len(s) < sureResults
}

// isQuotaNotice reports whether the words are a notice about a rate limit or
// quota. Almost all of them must be, or one such word could hide any text.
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
	for key, value := range rawjson.Members(raw) {
		if key == "_meta" || key == "resultType" {
			continue
		}
		for text := range rawjson.Strings(value, 0) {
			for word := range words.Running.Each(text) {
				visit(word)
			}
		}
	}
}

func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}
