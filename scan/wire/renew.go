package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// checkTime is how long a server gets to show whether it still knows a session.
const checkTime = 10 * time.Second

var (
	errNoStream = errors.New("it took the request, but has no stream on which to answer")
	errRenewal  = errors.New("its session ended, and it refused a new one")
	errExpired  = errors.New("its session ended during the request")
)

// RenewingStreamable is [Client.Streamable] for a connection that outlasts the
// server's sessions. When one has expired, it repeats the handshake and gives the
// result to renewed. It repeats a request only if that cannot have run, or only
// reads. Sending a request lasts until its reply has come, or can no longer come.
func (c *Client) RenewingStreamable(endpoint Endpoint, renewed func(opening []byte)) Conn {
	return newRenewing(renewed, func(context.Context) (httpConn, error) { return c.streamable(endpoint), nil })
}

// RenewingSSE is the same over the transport of [Client.SSE], where a session
// ends with its stream. It connects when the first message is sent.
func (c *Client) RenewingSSE(endpoint Endpoint, renewed func(opening []byte)) Conn {
	return newRenewing(renewed, func(ctx context.Context) (httpConn, error) { return c.legacySSE(ctx, endpoint) })
}

// An httpConn is one session over either HTTP transport.
type httpConn interface {
	Conn
	shared() *link
	// deaf is closed once there is no stream on which a late reply could come.
	deaf() <-chan struct{}
}

type renewing struct {
	mailbox
	connect func(context.Context) (httpConn, error)
	renewed func(opening []byte)

	connecting chan struct{} // a lock whose wait can be given up
	current    atomic.Pointer[session]
	opening    atomic.Pointer[Message] // the latest initialize request that was answered
}

type session struct {
	httpConn
	expired atomic.Bool
	users   atomic.Int32
}

func newRenewing(renewed func([]byte), connect func(context.Context) (httpConn, error)) *renewing {
	return &renewing{mailbox: newMailbox(), connect: connect, renewed: renewed, connecting: make(chan struct{}, 1)}
}

func (r *renewing) Send(ctx context.Context, m Message) error {
	ctx, cancel := r.bound(ctx)
	defer cancel()
	if s := r.current.Load(); s != nil && !m.IsRequest() {
		return s.Send(ctx, m) // it would mean nothing in a new session
	}
	repeat, err := r.attempt(ctx, m)
	if repeat && ctx.Err() == nil {
		_, err = r.attempt(ctx, m)
	}
	if held, ok := errors.AsType[*StatusError](err); ok && held.Code == http.StatusOK {
		return r.post(ctx, delivery{message: held.Reply})
	}
	return err
}

// attempt sends a message once, and says whether a second try is safe and may work.
func (r *renewing) attempt(ctx context.Context, m Message) (repeat bool, err error) {
	s, err := r.liveSession(ctx, m)
	if err != nil {
		return false, err
	}
	if !m.IsRequest() {
		return false, s.Send(ctx, m)
	}
	defer s.use()()
	_, err = s.ask(ctx, m, false)
	if err == nil {
		if m.Method == "initialize" {
			r.opening.Store(&m)
		}
		return false, nil
	}
	refusal := refusalIn(err)
	switch {
	case refusal == nil:
		return onlyReads(m.Method) && brokeOff(err), err
	case m.Method == "initialize" || r.opening.Load() == nil || !refusal.mayBeExpiry() || revisionOf(m) != "":
		return false, err
	}
	// A tool that ran and failed can give the same answer. So the session has expired
	// only if a listing is refused too, and the request has not run only if that
	// refusal is the same.
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	_, checked := s.ask(ctx, listingRequest(), true)
	again := refusalIn(checked)
	switch {
	case s.shared().life.Err() != nil:
		return onlyReads(m.Method) || refusal.Code/100 == 4, err
	case again == nil || !again.mayBeExpiry():
		return false, err
	}
	s.expired.Store(true)
	if onlyReads(m.Method) || again.sameAs(refusal) && refusal.cameBeforeWork() {
		return true, err
	}
	return false, errExpired
}

// liveSession returns the session in which to send m, and opens one if need be.
func (r *renewing) liveSession(ctx context.Context, m Message) (*session, error) {
	select {
	case r.connecting <- struct{}{}:
		defer func() { <-r.connecting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s := r.current.Load(); s != nil && !s.expired.Load() && s.shared().life.Err() == nil {
		return s, nil
	}
	conn, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{httpConn: conn}
	go r.forward(s)
	if opening := r.opening.Load(); opening != nil && m.Method != "initialize" {
		if err := r.handshake(ctx, s, *opening); err != nil {
			_ = s.Close() // never fails
			return nil, fmt.Errorf("%w: %w", errRenewal, err)
		}
	}
	r.current.Store(s)
	return s, nil
}

func (r *renewing) handshake(ctx context.Context, s *session, opening Message) error {
	reply, err := s.ask(ctx, opening, true)
	if err != nil {
		return err
	}
	if reply.Result == nil {
		return errors.New("it answered the handshake with an error")
	}
	r.renewed(reply.Result)
	// A server that will not take a notification may still answer requests.
	_ = s.Send(ctx, Message{Raw: []byte(`{"method":"notifications/initialized","jsonrpc":"2.0"}`), Method: "notifications/initialized"})
	return nil
}

// forward passes on what one session receives. Its end is not the connection's:
// the requests that wait for it report the cause.
func (r *renewing) forward(s *session) {
	defer context.AfterFunc(r.life, func() { _ = s.Close() })() // never fails
	for {
		m, err := s.Receive()
		if err != nil && !errors.Is(err, ErrMalformed) && !errors.Is(err, ErrAmbiguous) {
			return
		}
		if r.post(r.life, delivery{m, err}) != nil {
			_ = s.Close() // never fails
			return
		}
	}
}

func (r *renewing) Close() error {
	_ = r.mailbox.Close() // never fails
	if s := r.current.Load(); s != nil {
		return s.Close()
	}
	return nil
}

// use keeps an expired session open until the requests that it carries have ended.
func (s *session) use() (done func()) {
	s.users.Add(1)
	return func() {
		if s.users.Add(-1) == 0 && s.expired.Load() {
			go s.Close()
		}
	}
}

// ask sends a request and waits for its reply, which Receive gets too unless it is private.
// A reply that may be about an expired session is kept from Receive too, and is
// returned as a [StatusError] with the code 200.
func (s *session) ask(ctx context.Context, m Message, private bool) (Message, error) {
	life := s.shared().life
	replied, forget := s.shared().expect(m, private)
	defer forget()
	err := s.Send(ctx, m)
	if err == nil {
		select {
		case got := <-replied:
			return got.message, got.err
		case <-ctx.Done():
			return Message{}, context.Cause(ctx)
		case <-s.deaf():
			err = errNoStream
		}
	}
	switch _, refused := errors.AsType[*StatusError](err); {
	case len(replied) > 0:
		got := <-replied
		return got.message, got.err
	case refused || life.Err() == nil || ctx.Err() != nil:
		return Message{}, err
	}
	return Message{}, fmt.Errorf("%w: %w", ErrHungUp, context.Cause(life))
}

// listingRequest has an id that no client counts up to.
func listingRequest() Message {
	const billion = 1_000_000_000
	m, _ := Parse(fmt.Appendf(nil, `{"method":"tools/list","jsonrpc":"2.0","id":%d}`, billion+rand.IntN(billion))) // it is valid
	return m
}

func onlyReads(method string) bool {
	return strings.HasSuffix(method, "/list") || method == "server/discover" || method == "ping" || method == "prompts/get" || method == "resources/read"
}

func brokeOff(err error) bool {
	// net/http has no value for a socket that the server closed just as it was used again.
	stale := err != nil && strings.Contains(err.Error(), "server closed idle connection")
	return stale || errors.Is(err, syscall.EPIPE) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, errResume)
}
