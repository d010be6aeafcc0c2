package probe

import (
	"context"
	"time"
)

// A pace keeps the probe of a slow server within the time limit. It skips
// listings rather than calls.
type pace struct {
	calls         int // still to make, in all eras
	call, listing time.Duration
	reserved      time.Duration // for the pause
}

func (p *pace) called(took time.Duration) {
	p.calls--
	p.call = (3*p.call + took) / 4
}

func (p *pace) listed(took time.Duration) { p.listing = took }

func (p *pace) affordsListing(ctx context.Context) bool {
	const closingListings = 12 // those that end each era, with their handshakes
	return timeLeft(ctx)-p.reserved > time.Duration(p.calls)*p.call*3/2+closingListings*p.listing
}

// late reports whether there is time for only one more listing.
func (p *pace) late(ctx context.Context) bool { return timeLeft(ctx)-p.reserved < 2*(p.call+p.listing) }
