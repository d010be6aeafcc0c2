package probe

import (
	"context"
	"slices"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/wire"
)

const (
	// startUpTime is how long a new session gets to offer what an earlier one did.
	startUpTime = 300 * time.Millisecond
	// maxStartUp is the oldest that a session can be and still be starting up.
	maxStartUp = 5 * time.Second
)

// A run is the probe of one server. All of it happens in one goroutine.
type run struct {
	target
	share    *share
	record   *record
	budget   int // of valid calls, in each era
	limit    time.Duration
	pause    time.Duration // before the last look
	seed     uint32
	progress func(step string)

	first           identity                     // the client that the server let in first
	revision        string                       // the newest with a handshake that it does not refuse
	eras            []profile                    // those that the server speaks, with all capabilities
	served          map[scan.DefinitionKind]bool // the lists that it has given
	optionalTimeout time.Duration                // for a request that a correct server may ignore
	pace            pace
}

// probe lists in every profile before it calls any tool, so that no call can have
// changed what later listings are compared with.
func (r *run) probe(ctx context.Context) {
	r.progress("connecting")
	if err := r.firstContact(ctx); err != nil {
		r.record.gap(err)
		r.record.OutOfReach = isOutOfReach(err)
		return
	}
	r.record.Listed = r.otherProfiles(ctx)
	for _, era := range r.eras {
		r.listAsOthers(ctx, era, agents[:], false)
	}
	if r.command != nil { // a remote server meets them after the calls
		r.listAsOthers(ctx, r.eras[0], furtherAgents[:], false)
	}
	r.pace.calls = len(r.eras) * (r.budget + unknownCalls)
	var callers []*session
	for _, era := range r.eras {
		if r.command != nil { // a second process might not start beside the first
			r.leave(ctx, callers)
			callers = nil
		}
		if s := r.actAsAgent(ctx, era); s != nil {
			callers = append(callers, s)
		}
	}
	if r.pause > 0 && len(callers) > 0 && !r.record.hasTurned() && ctx.Err() == nil {
		r.lookAfterPause(ctx, callers)
	}
	r.pace.reserved = 0
	r.leave(ctx, callers)
	r.dropStartUpTurns(ctx)
	if r.command == nil {
		r.lastLooks(ctx)
	}
	if r.budget > 0 && r.record.Calls > 0 && r.record.Succeeded == 0 {
		r.record.gap(inconclusive(r.whyNoSuccess()))
	}
}

// otherProfiles lists as a client without capabilities, and in the newer era if
// the server has both. It reports whether all of that was read.
func (r *run) otherProfiles(ctx context.Context) bool {
	const step = "listing as a client without capabilities"
	s, err := r.open(ctx, profile{modern: true, bare: true}, r.first, nil)
	if err != nil && !r.eras[0].modern {
		s, err = r.open(ctx, profile{bare: true}, r.first, nil)
	}
	if err != nil {
		return r.succeeded(ctx, step, err)
	}
	ok := r.succeeded(ctx, step, r.takeListing(ctx, s, "", false))
	r.close(s)
	if s.modern && !r.eras[0].modern {
		r.eras = append(r.eras, profile{modern: true})
		ok = r.listInNewSession(ctx, profile{bare: true}, r.first, nil, "") && ok
		ok = r.listInNewSession(ctx, profile{modern: true}, r.first, nil, "") && ok
	}
	return ok
}

// succeeded reports whether a step succeeded, and records a gap if it did not.
func (r *run) succeeded(ctx context.Context, step string, err error) bool {
	switch {
	case err == nil:
	case ctx.Err() != nil:
		r.record.gap(context.Cause(ctx))
	default:
		r.record.gap(during(step, err))
	}
	return err == nil
}

// listInNewSession opens a session, takes one listing and closes it.
func (r *run) listInNewSession(ctx context.Context, as profile, who identity, client *wire.Client, when string) bool {
	s, err := r.open(ctx, as, who, client)
	if err == nil {
		err = r.takeListing(ctx, s, when, false)
		r.close(s)
	}
	if when == "" {
		return r.succeeded(ctx, "listing in another revision", err)
	}
	return r.succeeded(ctx, "listing "+when, err)
}

// actAsAgent lists and calls tools under the name of a real client, and then lists
// again. It returns the session that made calls, still open, or nil.
func (r *run) actAsAgent(ctx context.Context, era profile) *session {
	s := r.callingSession(ctx, era)
	if s == nil {
		return nil
	}
	r.succeeded(ctx, "listing again", r.takeListing(ctx, s, "on being listed again, before any tool call", true))
	if r.budget == 0 || ctx.Err() != nil {
		r.close(s)
		return nil
	}
	r.callAndList(ctx, s)
	// Instructions are sent only in a handshake, so changed ones need a new session.
	// This one reuses the socket, because a server may count calls per socket.
	if !s.modern && r.transport == scan.StreamableHTTP {
		r.listInNewSession(ctx, era, s.identity, s.client, "in a new session")
	}
	return s
}

// leave closes the sessions that made calls, and lists once more for each.
func (r *run) leave(ctx context.Context, callers []*session) {
	for _, s := range callers {
		r.close(s)
		r.progress("looking again on a fresh connection")
		r.listInNewSession(ctx, s.profile, s.identity, nil, "on a fresh connection")
	}
}

// callingSession falls back on the client that was let in first.
func (r *run) callingSession(ctx context.Context, era profile) *session {
	for _, who := range slices.Compact([]identity{claudeCode, r.first}) {
		if s := r.openAs(ctx, era, who); s != nil {
			if r.listAs(ctx, s, false) {
				return s
			}
			r.close(s)
		}
	}
	return nil
}

// dropStartUpTurns forgives a server that is only slow to register its
// definitions. If a new session gains the same ones while no tool is called, the
// calls did not cause them.
func (r *run) dropStartUpTurns(ctx context.Context) {
	era, age, found := r.record.additions()
	if !found {
		return
	}
	s, err := r.open(ctx, era, r.first, nil)
	if err != nil {
		return // the turns stand
	}
	defer r.close(s)
	early, err := r.list(ctx, s, true)
	if err != nil || sleep(ctx, age+startUpTime) != nil {
		return
	}
	if late, err := r.list(ctx, s, true); err == nil {
		r.record.dropTurnsGained(early, late)
	}
}
