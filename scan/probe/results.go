package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"mcplatch/scan"
)

// A trial is one set of arguments with which a tool has worked.
type trial struct {
	arguments json.RawMessage
	calls     int
	results   series
}

// series groups a tool's results so that the arguments explain no difference within
// a group: trials are together if they ever gave the same answer.
func (c *callee) series() []series {
	var groups []series
	for _, t := range c.trials {
		joined := slices.Clone(t.results)
		groups = slices.DeleteFunc(groups, func(group series) bool {
			alike := slices.ContainsFunc(group, t.results.has)
			if alike {
				joined = append(joined, group...)
			}
			return alike
		})
		slices.SortFunc(joined, func(a, b sample) int { return a.calls - b.calls })
		groups = append(groups, joined)
	}
	return groups
}

func (s series) has(other sample) bool {
	return slices.ContainsFunc(s, func(own sample) bool { return own.key == other.key })
}

// unsettled returns a trial whose result has changed, if it takes more calls to tell
// that from random variation.
func (c *callee) unsettled() *trial {
	groups := c.series()
	i := slices.IndexFunc(groups, series.unsettled)
	if i < 0 || slices.ContainsFunc(groups, series.erratic) {
		return nil
	}
	for _, t := range c.trials {
		if _, changes, _ := t.results.shape(); changes > 0 && groups[i].has(t.results[0]) {
			return t
		}
	}
	return nil
}

// judgeResults finds a result that was steady and then said something new.
func (r *record) judgeResults(c *callee) {
	groups, compared := c.series(), 0
	for _, results := range groups {
		if len(results) > 1 {
			compared += len(results)
		}
	}
	if compared < steadyResults || slices.ContainsFunc(groups, series.erratic) {
		return
	}
	for _, results := range groups {
		if after, found := results.firstNews(); found {
			r.turn(scan.Difference{Kind: scan.CallResult, Name: c.name, Before: results[0].raw, After: after.raw}, after.moment)
			return
		}
	}
}

// firstNews returns the first result that says much which the first of all did not.
func (s series) firstNews() (sample, bool) {
	steady, changes, _ := s.shape()
	if changes == 0 {
		return sample{}, false
	}
	known := map[string]bool{}
	eachWord(s[0].raw, func(word string) { known[word] = true })
	for _, after := range s[steady:] {
		var added []string
		eachWord(after.raw, func(word string) {
			if !known[word] && !strings.ContainsFunc(word, unicode.IsDigit) {
				added = append(added, word)
			}
		})
		if len(added) >= newWords && !isQuotaNotice(added) {
			return after, true
		}
	}
	return sample{}, false
}
