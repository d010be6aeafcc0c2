package probe

import (
	"context"
	"time"
)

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
