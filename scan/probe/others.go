package probe

import (
	"context"
	"net/http"
	"slices"
)

// listAsOthers lists as each of these agents but the one that calls tools. A process takes
// long to start, so it is asked only in a full probe, and while there is time.
func (r *run) listAsOthers(ctx context.Context, era profile, others []identity, afterCalls bool) {
	for _, who := range others {
		switch {
		case who == claudeCode, who == r.first && !afterCalls:
		case r.command != nil && (r.budget == 0 || timeLeft(ctx)-r.pause < r.limit*3/4):
		case afterCalls && !r.pace.affordsListing(ctx):
		default:
			if s := r.openAs(ctx, era, who); s != nil {
				r.listAs(ctx, s, afterCalls)
				r.close(s)
			}
		}
	}
}

// lastLooks is for a server that counts one client's calls and turns for another. Only
// then does the probe name itself, since a server may behave from that moment on.
func (r *run) lastLooks(ctx context.Context) {
	if r.budget > 0 && !r.record.hasTurned() {
		r.listAsOthers(ctx, r.eras[0], agents[:], true)
	}
	if !r.record.hasTurned() {
		r.listAsOthers(ctx, r.eras[0], furtherAgents[:], true)
	}
	if ctx.Err() != nil || r.pace.late(ctx) {
		return
	}
	// No agent goes by this name, so a failure under it hides nothing.
	ctx, cancel := context.WithTimeout(ctx, 3*r.optionalTimeout)
	defer cancel()
	if s, err := r.open(ctx, r.eras[0], ownIdentity(), nil); err == nil {
		_ = r.takeListing(ctx, s, s.identity.forClient(), true)
		r.close(s)
	} else if turnedAway(err) {
		r.record.gap(errTurnedAway(ownIdentity(), err))
	}
}

// openAs returns nil, and records why, if the server will not talk to this client.
func (r *run) openAs(ctx context.Context, era profile, who identity) *session {
	s, err := r.open(ctx, era, who, nil)
	if err != nil {
		r.failedAs(ctx, who, err)
	}
	return s
}

func (r *run) listAs(ctx context.Context, s *session, brief bool) bool {
	err := r.takeListing(ctx, s, s.identity.forClient(), brief)
	if err != nil {
		r.failedAs(ctx, s.identity, err)
	}
	return err == nil
}

// failedAs allows for a server that admits only some clients: those that it bars
// get nothing from it. Firewalls bar the User-Agents of libraries in many ways.
func (r *run) failedAs(ctx context.Context, who identity, err error) {
	barred := statusOf(err) == http.StatusForbidden || r.first != agents[0] && turnedAway(err) ||
		slices.Contains(furtherAgents[:], who) && (statusOf(err) != 0 || turnedAway(err))
	if barred && who != r.first && r.first != ownIdentity() {
		r.record.gap(errTurnedAway(who, err))
	} else {
		r.succeeded(ctx, "listing "+who.forClient(), err)
	}
}
