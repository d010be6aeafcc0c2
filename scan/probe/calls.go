package probe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// unknownCalls is how many calls to tools that do not exist follow the valid ones.
const unknownCalls = 3

// callAndList spends the budget on valid calls, or on unknown names if there is
// nothing to call, and takes a listing after each.
func (r *run) callAndList(ctx context.Context, s *session) {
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
	total, ignored := budget+unknownCalls, 0
	for made := 1; made <= total; made++ {
		r.progress(fmt.Sprintf("call %d of %d", made, total))
		started := time.Now()
		var unanswered bool
		if tool := next(tools, budget-made+1, reserved); tool != nil && made <= budget {
			unanswered = !r.succeeded(ctx, "a tool call", r.call(ctx, s, tool, tool.nextTrial(r.seed, budget-made+1, reserved)))
		} else if unanswered = !r.callUnknown(ctx, s, made); unanswered {
			ignored++
		}
		r.pace.called(time.Since(started))
		if !r.succeeded(ctx, "a tool call", ctx.Err()) || unanswered && s.bridge.life.Err() != nil {
			return
		}
		// A call to an unknown name can crash a server, so a full listing also follows
		// the last valid call.
		last, late := made == total || ignored == unknownCalls, r.pace.late(ctx)
		whole := last || late || made == budget
		if !whole && !r.pace.affordsListing(ctx) {
			continue
		}
		started = time.Now()
		err := r.takeListing(ctx, s, "", !whole)
		r.pace.listed(time.Since(started))
		if !r.succeeded(ctx, fmt.Sprintf("listing after call %d", r.record.Calls), err) || last {
			return
		}
		if late {
			r.record.gap(outOfTime(r.limit))
			return
		}
	}
}

// callUnknown calls a tool that does not exist, and reports whether that was
// answered. No agent makes such a call, so a poor answer to it hides nothing.
func (r *run) callUnknown(ctx context.Context, s *session, nth int) bool {
	ctx, cancel := context.WithTimeout(ctx, r.optionalTimeout+4*r.pace.call)
	defer cancel()
	samples := newSampler(r.seed, "", nth)
	name := samples.toolName()
	for r.record.hasTool(name) {
		name += "_" + samples.noun()
	}
	arguments := rawjson.With(nil, "query", rawjson.Quote(samples.phrase()))
	return r.call(ctx, s, &callee{name: name, unlisted: true}, &trial{arguments: arguments}) == nil
}

// call returns an error only if the answer went unread. A tool that fails is no
// failure of the probe.
func (r *run) call(ctx context.Context, s *session, c *callee, t *trial) error {
	var x exchange
	if s.modern {
		x.header = wire.ParamHeaders(c.schema, t.arguments)
	}
	c.calls++
	s.calls++
	r.record.Calls++
	result, err := ask(ctx, s, x, s.sdk.CallTool, &mcp.CallToolParams{Name: c.name, Arguments: t.arguments})
	worked := result != nil && !c.unlisted && string(rawjson.Get(result, "isError")) != "true" && !needsInput(result)
	c.tried(t, worked)
	name := ""
	if !c.unlisted {
		name = c.name
	}
	r.noteAsked(s, name)
	if refused := refusalIn(err); refused != nil {
		r.record.note(name, refused.raw)
		return nil //nolint:nilerr // a refused call is an answer
	}
	// Small HTTP servers hang up where others would answer 500.
	failed := statusOf(err) != 0 || errors.Is(err, wire.ErrSignIn) || errors.Is(err, wire.ErrHungUp)
	if c.stalls = err != nil && !failed; c.stalls {
		return err
	}
	if result == nil {
		return nil
	}
	kept := r.record.note(name, result)
	if worked {
		r.record.Succeeded++
		if c.harmless && kept != nil && len(kept) <= maxDefinition {
			t.results = append(t.results, newSample(r.record.moment(s, ""), kept))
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
