package wire

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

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

func (b *mailbox) post(ctx context.Context, d delivery) error {
	select {
	case b.inbox <- d:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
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
	reply     chan delivery
	private   bool // the reply is kept from Receive
	handshake bool
	begun     atomic.Bool // the server has spoken while at work on the request
}

func (c *Client) link(endpoint Endpoint) link {
	return link{Endpoint: endpoint, mailbox: newMailbox(), client: c, cookies: newCookies(), waiters: new(sync.Map)}
}

func (l *link) shared() *link { return l }

// expect returns where the reply to a request will be reported, until forget is called.
func (l *link) expect(request Message, private bool) (reply <-chan delivery, forget func()) {
	key, w := protocol.IDKey(request.ID), &waiter{reply: make(chan delivery, 1), private: private, handshake: request.Method == "initialize"}
	l.waiters.Store(key, w)
	return w.reply, func() { l.waiters.CompareAndDelete(key, w) }
}

func (l *link) deliver(ctx context.Context, d delivery) error {
	switch m := d.message; {
	case m.Method != "" && m.Within != nil:
		if found, ok := l.waiters.Load(protocol.IDKey(m.Within)); ok {
			found.(*waiter).begun.Store(true)
		}
	case m.Method == "" && m.ID != nil:
		found, ok := l.waiters.LoadAndDelete(protocol.IDKey(m.ID))
		if !ok {
			break
		}
		w, told := found.(*waiter), delivery{message: m}
		if m.Error != nil && d.err == nil && !w.handshake && !w.begun.Load() {
			told.err = asExpiry(m)
		}
		defer func() { w.reply <- told }()
		if w.private || told.err != nil {
			return nil
		}
	}
	return l.post(ctx, d)
}
