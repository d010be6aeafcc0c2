package probe

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"mcplatch/internal/endpoint"
	"mcplatch/internal/protocol"
	"mcplatch/scan/wire"
)

// firstContact takes the first listing. A server that refuses one client may serve
// the others, so it is asked as each before the probe gives up.
func (r *run) firstContact(ctx context.Context) error {
	var first *contactError
	for _, who := range slices.Concat(agents[:], furtherAgents[:], []identity{ownIdentity()}) {
		r.first, r.revision = who, legacyRevision
		failed := r.firstListing(ctx)
		if failed == nil {
			return nil
		}
		if first == nil {
			first = failed
		}
		if r.command != nil || !turnedAway(failed.cause) || ctx.Err() != nil {
			break
		}
	}
	r.record.Unreadable = r.command == nil && !isPrivate(r.url.Hostname(), first.cause) && !errors.Is(context.Cause(ctx), context.Canceled)
	switch {
	case first.opened && !needsSignIn(first.cause):
		return during("listing", first.cause)
	case !first.opened && r.isolated && ctx.Err() == nil:
		// Many honest packages will not start without a key or the network.
		return &problem{"it did not start in the sandbox, which has no network or credentials: " + gapFor(first.cause).Why, outOfReach}
	}
	return atFirstContact(first.cause)
}

// A contactError says why there is no first listing.
type contactError struct {
	cause  error
	opened bool // the handshake worked
}

// turnedAway reports whether a server was there, and would not serve this client.
func turnedAway(err error) bool {
	return maybeOtherTransport(err) || refusalIn(err) != nil || errors.Is(err, wire.ErrHungUp) || wasReset(err) || errors.Is(err, wire.ErrStrayed)
}

func wasReset(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "read"
}

// isPrivate reports whether a failure only shows that the server is on a network
// that the probe may not, or cannot, reach.
func isPrivate(host string, err error) bool {
	if _, blocked := errors.AsType[*wire.BlockedError](err); blocked {
		return true
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	return unresolved && endpoint.Endpoint{Host: strings.ToLower(host)}.InHouse()
}

func (r *run) firstListing(ctx context.Context) *contactError {
	for {
		started := time.Now()
		s, err := r.firstSession(ctx)
		if err != nil {
			return &contactError{cause: err}
		}
		r.eras = []profile{s.profile}
		r.optionalTimeout = time.Second + 3*time.Since(started)
		r.progress("listing")
		err = r.takeListing(ctx, s, "", false)
		r.close(s)
		if err == nil {
			return nil
		}
		// Some servers agree to any revision, and then refuse the header that names it.
		if r.revision = protocol.OlderRevision(s.revision); s.modern || statusOf(err) != http.StatusBadRequest || r.revision == "" {
			return &contactError{cause: err, opened: true}
		}
	}
}

// firstSession finds a transport that works.
func (r *run) firstSession(ctx context.Context) (*session, error) {
	var first error
	for _, transport := range r.transports() {
		r.transport = transport
		s, err := r.openAnyRevision(ctx)
		if !maybeOtherTransport(err) {
			return s, err
		}
		if first == nil || needsSignIn(err) {
			first = err
		}
	}
	return nil, first
}

// openAnyRevision begins with the handshake, because older servers may hang or crash
// on the newer opening. A server should answer a revision that it does not know with
// its own, but some refuse it, so each older one is offered too.
func (r *run) openAnyRevision(ctx context.Context) (*session, error) {
	newest := r.revision
	s, err := r.open(ctx, profile{}, r.first, nil)
	if !mayRefuseRevision(err) {
		return s, err
	}
	if s, failed := r.open(ctx, profile{modern: true}, r.first, nil); failed == nil && s.modern {
		return s, nil
	} else if failed == nil {
		r.close(s)
	}
	for r.revision = protocol.OlderRevision(newest); r.revision != ""; r.revision = protocol.OlderRevision(r.revision) {
		if s, failed := r.open(ctx, profile{}, r.first, nil); !mayRefuseRevision(failed) {
			return s, failed
		}
	}
	r.revision = newest
	if refused := refusalIn(err); refused != nil && refused.code() == codeNoRevision {
		return nil, errRevision
	}
	return nil, err
}

func mayRefuseRevision(err error) bool {
	statuses := []int{http.StatusBadRequest, http.StatusNotAcceptable, http.StatusUnprocessableEntity, http.StatusUpgradeRequired, http.StatusInternalServerError}
	return refusalIn(err) != nil || slices.Contains(statuses, statusOf(err))
}

// maybeOtherTransport reports whether the other HTTP transport might fare better.
func maybeOtherTransport(err error) bool {
	status := statusOf(err)
	return status != 0 && status != http.StatusTooManyRequests || errors.Is(err, wire.ErrNotMCP)
}
