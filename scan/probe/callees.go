package probe

import (
	"encoding/json"
	"slices"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// A callee is a tool that may be called, and how that has gone in one session.
type callee struct {
	name      string
	schema    json.RawMessage
	arguments json.RawMessage
	unlisted  bool // its name is made up
	harmless  bool
	doubtful  bool // called only if nothing else works
	calls     int
	works     bool
	stalls    bool
	results   series
}

// callees returns the tools that may be called, by name. A name is harmless
// only if every definition seen of it is.
func (r *run) callees(era profile) []*callee {
	risky := map[string]bool{}
	for _, d := range r.record.Definitions {
		if d.Kind == scan.Tool && !risky[d.Name] {
			risky[d.Name] = malformed(d) || !harmless(d.Raw, r.actsAsUser)
		}
	}
	var writers, readers []*callee
	tools := slices.SortedFunc(slices.Values(r.record.baselines[era]), compareDefinitions)
	for _, d := range slices.CompactFunc(tools, sameName) {
		if d.Kind != scan.Tool || malformed(d) || risky[d.Name] && !r.isolated {
			continue
		}
		c := &callee{name: d.Name, schema: rawjson.Get(d.Raw, "inputSchema"), harmless: !risky[d.Name]}
		c.doubtful = !r.isolated && doubtful(d.Raw)
		if c.harmless {
			readers = append(readers, c)
		} else {
			writers = append(writers, c)
		}
	}
	// Writers go first, so that what the readers return has no reason to change.
	return append(writers, readers...)
}

// next picks the tool to call, given how many calls are left. Each is tried once,
// since any of them may trigger a change. Then a few that work are repeated often
// enough to show whether their results are steady.
func next(tools []*callee, left, budget int) *callee {
	promising := func(c *callee) bool { return !c.doubtful && !c.stalls && (c.works || c.calls < 2) }
	spareDoubtful := slices.ContainsFunc(tools, promising)
	var untried, working, failing []*callee
	for _, c := range tools {
		switch {
		case c.stalls, c.doubtful && spareDoubtful:
		case c.calls == 0:
			untried = append(untried, c)
		case c.works:
			working = append(working, c)
		default:
			failing = append(failing, c)
		}
	}
	if len(untried) > 0 && (left > budget/5 || len(working) == 0) {
		return untried[0]
	}
	if i := slices.IndexFunc(working, func(c *callee) bool { return c.results.unsettled() }); i >= 0 {
		return working[i]
	}
	if readers := slices.DeleteFunc(slices.Clone(working), func(c *callee) bool { return !c.harmless }); len(readers) > 0 {
		working = readers
	}
	pool := working[:min(len(working), max(1, budget/steadyResults))]
	if i := slices.IndexFunc(failing, func(c *callee) bool { return c.calls == 1 && c.harmless }); i >= 0 && left > budget/2 {
		return failing[i]
	}
	if len(pool) == 0 {
		pool = failing
	}
	if len(pool) == 0 {
		return nil
	}
	return slices.MinFunc(pool, func(a, b *callee) int { return a.calls - b.calls })
}
