package probe

import (
	"bytes"
	"encoding/json"
	"slices"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// A callee is a tool that may be called, and how that has gone in one session.
type callee struct {
	name     string
	schema   json.RawMessage
	unlisted bool // its name is made up
	harmless bool
	doubtful bool // called only if nothing else works
	calls    int
	works    bool
	stalls   bool
	trials   []*trial
	optional int // as for madeUpArguments
	misses   int // new arguments that failed after others had worked
}

// nextTrial picks the arguments of a call, given how many calls are left. The first
// half of the budget goes to new ones, since a server may count only those. The
// second half repeats them, to show whether the results are steady.
func (c *callee) nextTrial(seed uint32, left, budget int) *trial {
	const fewest, mostMisses = 3, 2
	if changed := c.unsettled(); changed != nil {
		return changed
	}
	if c.works && (c.misses == mostMisses || left <= budget/2+1 && c.calls >= fewest) {
		return slices.MinFunc(c.trials, func(a, b *trial) int { return a.calls - b.calls })
	}
	if !c.works && c.harmless {
		c.optional = c.calls % 2 * maxValues // a schema may leave out that an argument is required
	}
	// The required arguments may have few values or none, so further draws add optional ones.
	var known int
	for draw := range 8 {
		optional := c.optional
		if c.harmless {
			optional = max(optional, draw/2)
		}
		arguments := madeUpArguments(c.schema, optional, newSampler(seed, c.name, c.calls<<8|draw))
		if known = slices.IndexFunc(c.trials, func(t *trial) bool { return bytes.Equal(t.arguments, arguments) }); known < 0 {
			return &trial{arguments: arguments}
		}
	}
	return c.trials[known]
}

// tried notes how a call went.
func (c *callee) tried(t *trial, worked bool) {
	switch t.calls++; {
	case t.calls > 1:
	case worked:
		c.works, c.trials = true, append(c.trials, t)
	case c.works:
		c.misses++
	}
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
	if i := slices.IndexFunc(working, func(c *callee) bool { return c.unsettled() != nil }); i >= 0 {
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
