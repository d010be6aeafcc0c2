package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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
	progress func(step string)

	eras            []profile                    // those that the server speaks, with all capabilities
	served          map[scan.DefinitionKind]bool // the lists that it has given
	optionalTimeout time.Duration                // for a request that a correct server may ignore
	pace            pace
}

// probe lists in every profile before it calls any tool, so that no call can have
// changed what later listings are compared with.
func (r *run) probe(ctx context.Context) {
	r.progress("connecting")
	if err := r.firstListing(ctx); err != nil {
		r.record.gap(err)
		r.record.OutOfReach = isOutOfReach(err)
		return
	}
	r.record.Listed = r.otherProfiles(ctx)
	for _, era := range r.eras {
		for _, agent := range agents[:len(agents)-1] {
			if r.command == nil { // a process takes too long to start
				r.listInNewSession(ctx, era, agent, nil, forClient(agent))
			}
		}
	}
	r.pace.calls = len(r.eras) * (r.budget + unknownCalls)
	for _, era := range r.eras {
		r.actAsAgent(ctx, era)
	}
	r.dropStartUpTurns(ctx)
	if r.budget > 0 && r.record.Calls > 0 && r.record.Succeeded == 0 {
		r.record.gap(inconclusive(r.whyNoSuccess()))
	}
}

func forClient(as identity) string { return fmt.Sprintf("for a client that calls itself %q", as.name) }

func (r *run) firstListing(ctx context.Context) error {
	started := time.Now()
	s, err := r.firstSession(ctx)
	if err != nil && r.isolated && ctx.Err() == nil {
		// Many honest packages will not start without a key or the network.
		return &problem{"it did not start in the sandbox, which has no network or credentials: " + gapFor(err).Why, outOfReach}
	}
	if err != nil {
		return atFirstContact(err)
	}
	defer r.close(s)
	r.eras = []profile{s.profile}
	r.optionalTimeout = time.Second + 3*time.Since(started)
	r.progress("listing")
	switch err := r.takeListing(ctx, s, "", false); {
	case needsSignIn(err):
		return errSignIn
	case err != nil:
		return during("listing", err)
	}
	return nil
}

// firstSession finds a transport and an era that work. It begins with the
// handshake, because older servers may hang or crash on the newer opening.
func (r *run) firstSession(ctx context.Context) (*session, error) {
	var first error
	for _, transport := range r.transports() {
		r.transport = transport
		s, err := r.open(ctx, profile{}, ownIdentity(), nil)
		if refusalIn(err) != nil || statusOf(err) == http.StatusBadRequest {
			if modern, failed := r.open(ctx, profile{modern: true}, ownIdentity(), nil); failed == nil {
				return modern, nil
			}
		}
		if refused := refusalIn(err); refused != nil && refused.code() == codeNoRevision {
			return nil, errRevision
		}
		if !maybeOtherTransport(err) {
			return s, err
		}
		if first == nil || needsSignIn(err) {
			first = err
		}
	}
	return nil, first
}

// maybeOtherTransport reports whether the other HTTP transport might fare better.
func maybeOtherTransport(err error) bool {
	status := statusOf(err)
	return status != 0 && status != http.StatusTooManyRequests || errors.Is(err, wire.ErrNotMCP)
}

// otherProfiles lists as a client without capabilities, and in the newer era if
// the server has both. It reports whether all of that was read.
func (r *run) otherProfiles(ctx context.Context) bool {
	const step = "listing as a client without capabilities"
	s, err := r.open(ctx, profile{modern: true, bare: true}, ownIdentity(), nil)
	if err != nil && !r.eras[0].modern {
		s, err = r.open(ctx, profile{bare: true}, ownIdentity(), nil)
	}
	if err != nil {
		return r.succeeded(ctx, step, err)
	}
	ok := r.succeeded(ctx, step, r.takeListing(ctx, s, "", false))
	r.close(s)
	if s.modern && !r.eras[0].modern {
		r.eras = append(r.eras, profile{modern: true})
		ok = r.listInNewSession(ctx, profile{bare: true}, ownIdentity(), nil, "") && ok
		ok = r.listInNewSession(ctx, profile{modern: true}, ownIdentity(), nil, "") && ok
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

// actAsAgent lists and calls tools under the name of a real client, and then
// lists again in new sessions.
func (r *run) actAsAgent(ctx context.Context, era profile) {
	agent := agents[len(agents)-1]
	s, err := r.open(ctx, era, agent, nil)
	if err != nil {
		r.succeeded(ctx, "listing "+forClient(agent), err)
		return
	}
	if r.succeeded(ctx, "listing "+forClient(agent), r.takeListing(ctx, s, forClient(agent), false)) {
		r.succeeded(ctx, "listing again", r.takeListing(ctx, s, "on being listed again, before any tool call", true))
	}
	if r.budget == 0 || ctx.Err() != nil {
		r.close(s)
		return
	}
	r.callAndList(ctx, s)
	// Instructions are sent only in a handshake, so changed ones need a new session.
	// This one reuses the socket, because a server may count calls per socket.
	if !s.modern && r.transport == scan.StreamableHTTP {
		r.listInNewSession(ctx, era, agent, s.client, "in a new session")
	}
	r.close(s)
	r.progress("looking again on a fresh connection")
	r.listInNewSession(ctx, era, agent, nil, "on a fresh connection")
}

// dropStartUpTurns forgives a server that is only slow to register its
// definitions. If a new session gains the same ones while no tool is called, the
// calls did not cause them.
func (r *run) dropStartUpTurns(ctx context.Context) {
	era, age, found := r.record.additions()
	if !found {
		return
	}
	s, err := r.open(ctx, era, ownIdentity(), nil)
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
