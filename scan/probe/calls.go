package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// unknownCalls is how many calls to tools that do not exist follow the valid ones.
const unknownCalls = 3

// A callee is a tool that may be called, and how that has gone in one session.
type callee struct {
	name      string
	schema    json.RawMessage
	arguments json.RawMessage
	harmless  bool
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
			risky[d.Name] = malformed(d) || !harmless(d.Raw, r.empowered)
		}
	}
	var writers, readers []*callee
	tools := slices.SortedFunc(slices.Values(r.record.baselines[era]), compareDefinitions)
	for _, d := range slices.CompactFunc(tools, sameName) {
		if d.Kind != scan.Tool || malformed(d) || risky[d.Name] && !r.isolated {
			continue
		}
		c := &callee{name: d.Name, schema: wire.Get(d.Raw, "inputSchema"), harmless: !risky[d.Name]}
		if c.harmless {
			readers = append(readers, c)
		} else {
			writers = append(writers, c)
		}
	}
	// Writers go first, so that what the readers return has no reason to change.
	return append(writers, readers...)
}

// next picks the tool to call when so many calls are left. Each is tried once,
// since any may be the one that counts; then a few that work are repeated
// often enough to show whether their results are steady.
func next(tools []*callee, left, budget int) *callee {
	var untried, working, failing []*callee
	for _, c := range tools {
		switch {
		case c.stalls:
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

// callAndLook spends the budget on valid calls, or on unknown names if there is
// nothing to call, and looks after each.
func (r *run) callAndLook(ctx context.Context, s *session) {
	tools := r.callees(profile{modern: s.modern})
	r.record.callable = r.record.callable || len(tools) > 0
	budget, reserved := r.budget, r.budget
	if r.isolated {
		budget += len(tools)
		r.pace.calls += len(tools)
	}
	defer func() {
		for _, c := range tools {
			r.record.judgeResults(c)
		}
	}()
	total := budget + unknownCalls
	for made := 0; made < total; made++ {
		r.progress(fmt.Sprintf("call %d of %d", made+1, total))
		tool := next(tools, budget-made, reserved)
		if made >= budget || tool == nil {
			tool = &callee{name: fmt.Sprintf("lookup_%d_unlisted", made%unknownCalls+1)}
		}
		started := time.Now()
		err := r.call(ctx, s, tool, slices.Contains(tools, tool))
		r.pace.called(time.Since(started))
		if !r.went(ctx, "a tool call", err) && s.bridge.life.Err() != nil || ctx.Err() != nil {
			return
		}
		last, late := made == total-1, r.pace.late(ctx)
		if !last && !late && !r.pace.affordsLook(ctx) {
			continue
		}
		started = time.Now()
		err = r.look(ctx, s, "", !last && !late)
		r.pace.looked(time.Since(started))
		if !r.went(ctx, fmt.Sprintf("listing after call %d", r.record.Calls), err) {
			return
		}
		if late && !last {
			r.record.gap(outOfTime(r.limit))
			return
		}
	}
}

// call returns an error only if the answer went unread. A tool that fails is no
// failure of the probe.
func (r *run) call(ctx context.Context, s *session, c *callee, listed bool) error {
	if !c.works {
		// A schema may leave out that an argument is required.
		c.arguments = madeUpArguments(c.schema, c.calls%2 == 1 && c.harmless)
	}
	var x exchange
	if s.modern {
		x.header = wire.ParamHeaders(c.schema, c.arguments)
	}
	c.calls++
	s.calls++
	r.record.Calls++
	result, err := ask(ctx, s, x, s.sdk.CallTool, &mcp.CallToolParams{Name: c.name, Arguments: c.arguments})
	name := ""
	if listed {
		name = c.name
	}
	r.noteAsked(s, name)
	if refused := refusalIn(err); refused != nil {
		r.record.note(name, refused.raw)
		return nil //nolint:nilerr // a refused call is an answer
	}
	if c.stalls = err != nil && statusOf(err) == 0 && !errors.Is(err, wire.ErrSignIn); c.stalls {
		return err
	}
	if result == nil {
		return nil
	}
	kept := r.record.note(name, result)
	if listed && string(wire.Get(result, "isError")) != "true" && !needsInput(result) {
		c.works = true
		r.record.Succeeded++
		if c.harmless && kept != nil && len(kept) <= maxDefinition {
			c.results = append(c.results, newSample(r.record.moment(s, ""), kept))
		}
	}
	return nil
}

func (r *run) noteAsked(s *session, tool string) {
	asked, flaw := s.bridge.drain()
	for _, request := range asked {
		r.record.note(tool, request)
	}
	if flaw != nil {
		r.record.gap(flaw)
	}
}

func (r *run) whyNoSuccess() string {
	if r.record.callable {
		return "no tool call succeeded with made-up arguments"
	}
	return "it has no tool that looks safe to call"
}

// A pace keeps a slow server's probe within the time limit, by looking less
// often rather than calling less.
type pace struct {
	calls      int // still to make, in all eras
	call, look time.Duration
}

func (p *pace) called(took time.Duration) {
	p.calls--
	p.call = (3*p.call + took) / 4
}

func (p *pace) looked(took time.Duration) { p.look = took }

func (p *pace) affordsLook(ctx context.Context) bool {
	const closingLooks = 12 // those that end each era, with their handshakes
	return timeLeft(ctx) > time.Duration(p.calls)*p.call*3/2+closingLooks*p.look
}

// late reports whether there is time for only one more look.
func (p *pace) late(ctx context.Context) bool { return timeLeft(ctx) < 2*(p.call+p.look) }
