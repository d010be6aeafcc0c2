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

	eras             []profile                    // those that the server speaks, with all capabilities
	served           map[scan.DefinitionKind]bool // the lists that it has given
	discoverPatience time.Duration                // with a request that a sound server may ignore
	pace             pace
}

// probe takes every first look before any call, so that no call can have
// changed what the later looks are compared with.
func (r *run) probe(ctx context.Context) {
	r.progress("connecting")
	if err := r.firstLook(ctx); err != nil {
		r.record.gap(err)
		r.record.OutOfReach = isOutOfReach(err)
		return
	}
	r.record.Listed = r.otherProfiles(ctx)
	for _, era := range r.eras {
		for _, agent := range agents[:len(agents)-1] {
			if r.command == nil { // a process takes too long to start
				r.visit(ctx, era, agent, nil, forClient(agent))
			}
		}
	}
	r.pace.calls = len(r.eras) * (r.budget + unknownCalls)
	for _, era := range r.eras {
		r.use(ctx, era)
	}
	r.excuseStartUp(ctx)
	if r.budget > 0 && r.record.Calls > 0 && r.record.Succeeded == 0 {
		r.record.gap(inconclusive(r.whyNoSuccess()))
	}
}

func forClient(as identity) string { return fmt.Sprintf("for a client that calls itself %q", as.name) }

func (r *run) firstLook(ctx context.Context) error {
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
	r.discoverPatience = time.Second + 3*time.Since(started)
	r.progress("listing")
	switch err := r.look(ctx, s, "", false); {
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
		if !wrongDoor(err) {
			return s, err
		}
		if first == nil || needsSignIn(err) {
			first = err
		}
	}
	return nil, first
}

// wrongDoor reports whether the other HTTP transport might fare better.
func wrongDoor(err error) bool {
	status := statusOf(err)
	return status != 0 && status != http.StatusTooManyRequests || errors.Is(err, wire.ErrNotMCP)
}

// otherProfiles looks as a client without capabilities, and in the newer era if
// the server has both. It reports whether all of that was read.
func (r *run) otherProfiles(ctx context.Context) bool {
	const step = "listing as a client without capabilities"
	s, err := r.open(ctx, profile{modern: true, bare: true}, ownIdentity(), nil)
	if err != nil && !r.eras[0].modern {
		s, err = r.open(ctx, profile{bare: true}, ownIdentity(), nil)
	}
	if err != nil {
		return r.went(ctx, step, err)
	}
	ok := r.went(ctx, step, r.look(ctx, s, "", false))
	r.close(s)
	if s.modern && !r.eras[0].modern {
		r.eras = append(r.eras, profile{modern: true})
		ok = r.visit(ctx, profile{bare: true}, ownIdentity(), nil, "") && ok
		ok = r.visit(ctx, profile{modern: true}, ownIdentity(), nil, "") && ok
	}
	return ok
}

// went records a step's failure, and reports whether there was none.
func (r *run) went(ctx context.Context, step string, err error) bool {
	switch {
	case err == nil:
	case ctx.Err() != nil:
		r.record.gap(context.Cause(ctx))
	default:
		r.record.gap(during(step, err))
	}
	return err == nil
}

// visit takes one look in a session of its own.
func (r *run) visit(ctx context.Context, as profile, who identity, client *wire.Client, when string) bool {
	s, err := r.open(ctx, as, who, client)
	if err == nil {
		err = r.look(ctx, s, when, false)
		r.close(s)
	}
	if when == "" {
		return r.went(ctx, "listing in another revision", err)
	}
	return r.went(ctx, "listing "+when, err)
}

// use acts as an agent would in one era, and then comes back as a new one.
func (r *run) use(ctx context.Context, era profile) {
	agent := agents[len(agents)-1]
	s, err := r.open(ctx, era, agent, nil)
	if err != nil {
		r.went(ctx, "listing "+forClient(agent), err)
		return
	}
	if r.went(ctx, "listing "+forClient(agent), r.look(ctx, s, forClient(agent), false)) {
		r.went(ctx, "listing again", r.look(ctx, s, "on being listed again, before any tool call", true))
	}
	if r.budget == 0 || ctx.Err() != nil {
		r.close(s)
		return
	}
	r.callAndLook(ctx, s)
	// Instructions come only with a handshake, and a count may belong to the socket.
	if !s.modern && r.transport == scan.StreamableHTTP {
		r.visit(ctx, era, agent, s.client, "in a new session")
	}
	r.close(s)
	r.progress("looking again on a fresh connection")
	r.visit(ctx, era, agent, nil, "on a fresh connection")
}

// excuseStartUp tells late start-up from a turn, by a control: a new session
// that lacks the same definitions at first and gains them with no call made.
func (r *run) excuseStartUp(ctx context.Context) {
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
		r.record.excuse(early, late)
	}
}
