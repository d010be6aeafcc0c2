package wire

import (
	"context"
	"net"
	"sync"

	"mcplatch/internal/protocol"
)

// A mailbox hands what arrives, from any goroutine, to the one that calls Receive.
type mailbox struct {
	inbox chan delivery
	life  context.Context
	end   context.CancelCauseFunc
}

func newMailbox() mailbox {
	life, end := context.WithCancelCause(context.Background())
	return mailbox{inbox: make(chan delivery), life: life, end: end}
}

func (b *mailbox) Receive() (Message, error) {
	select {
	case d := <-b.inbox:
		return d.message, d.err
	case <-b.life.Done():
		return Message{}, context.Cause(b.life)
	}
}

func (b *mailbox) Close() error {
	b.end(net.ErrClosed)
	return nil
}

// bound returns a context that also ends with the connection.
func (b *mailbox) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(b.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// A link holds the state that both HTTP transports need.
type link struct {
	Endpoint
	mailbox
	client  *Client
	cookies *cookies
	waiters *sync.Map // of *waiter, by the key of the request's id
}

// A waiter learns of the reply to one request, on whichever stream it comes.
type waiter struct {
	reply   chan Message
	private bool // the reply is kept from Receive
}

func (c *Client) link(endpoint Endpoint) link {
	return link{Endpoint: endpoint, mailbox: newMailbox(), client: c, cookies: newCookies(), waiters: new(sync.Map)}
}

func (l *link) shared() *link { return l }

// expect returns where the reply to a request will be reported, until forget is called.
func (l *link) expect(request Message, private bool) (reply <-chan Message, forget func()) {
	key, w := protocol.IDKey(request.ID), &waiter{make(chan Message, 1), private}
	l.waiters.Store(key, w)
	return w.reply, func() { l.waiters.CompareAndDelete(key, w) }
}

func (l *link) deliver(ctx context.Context, d delivery) error {
	if d.message.Method == "" && d.message.ID != nil {
		if found, ok := l.waiters.LoadAndDelete(protocol.IDKey(d.message.ID)); ok {
			w := found.(*waiter)
			defer func() { w.reply <- d.message }()
			if w.private {
				return nil
			}
		}
	}
	select {
	case l.inbox <- d:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
