package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcplatch/cmd/internal/proxy/poll"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const (
	// postTime is how long the server gets for a POST that holds up the client's next message.
	postTime = time.Minute
	// Once a client's input has ended, the server gets drainTime for each further
	// answer. The opening answer gets startTime, since the server may be downloading.
	drainTime = 4 * time.Second
	startTime = 20 * time.Second
	// maxUntold is how many bytes of refusals may wait for a server that does not read.
	maxUntold = 4 << 20
)

var errDeafServer = errors.New("the server was closed, since it goes on sending requests and does not read the answers")

// A session is one client and its own connection to the server. It reads from
// both, and hands each message to the guard or to the call that it belongs to.
type session struct {
	relay  *Relay
	server wire.Conn
	client router
	guard  rpc.Guard
	// shared is set where requests come without a session id. Several programs
	// may then be behind it, and their request ids may coincide.
	shared bool

	calls     callTable
	queue     queue
	questions questions
	telling   queue
	untold    atomic.Int64 // bytes that wait in telling
	toldLast  atomic.Bool  // no request has been answered since the server was told something

	life   context.Context
	end    context.CancelCauseFunc
	closed sync.Once
}

func (s *session) readClient(client wire.Conn) error {
	for s.life.Err() == nil {
		m, err := client.Receive()
		switch {
		case err == nil:
			s.fromClient(m, s.client.standing, nil)
		case isUnreadable(err):
			s.client.standing.reply(unreadable(m, err), 0)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return fmt.Errorf("reading from the client: %w", err)
		}
	}
	return nil
}

// fromClient handles one message. For a request that is not refused at once, it
// returns the call.
func (s *session) fromClient(m wire.Message, out outlet, header http.Header) *call {
	switch {
	case m.IsRequest():
		return s.request(m, out, header)
	case s.calls.lockedOut() != nil:
	case m.Method == "":
		s.clientReply(m)
	case m.Method == "notifications/cancelled":
		s.cancel(m.Params)
	case strings.HasPrefix(m.Method, "notifications/"):
		s.tell(m)
	default: // a lax server would carry out a call that has no id
		s.guard.Violation("the client sent a request without an id")
	}
	return nil
}

func (s *session) request(m wire.Message, out outlet, header http.Header) *call {
	c := &call{request: rpc.Request{Message: m}, session: s, out: out, header: header}
	why := c.request.Read()
	if why = cmp.Or(s.calls.lockedOut(), why); why == nil {
		why = s.calls.add(c)
	}
	if why != nil {
		out.reply(why.Encode(m.ID, c.request.Modern), 0)
		return nil
	}
	if m.Method == "initialize" {
		s.client.initialized.Store(rawjson.Get(m.Params, "capabilities") != nil)
	}
	if inTurn := s.guard.Admit(c, s.queue.busy.Load()); inTurn != nil {
		s.queue.add(func() {
			if c.Open() {
				inTurn()
			}
		})
	}
	return c
}

// clientReply takes the client's answer to a request of the proxy or the server.
func (s *session) clientReply(m wire.Message) {
	if id := rawjson.Text(m.ID); strings.HasPrefix(id, rpc.OwnPrefix) {
		s.questions.answer(id, m.Result)
		return
	}
	if why := s.guard.CheckClientReply(m); why != nil {
		m = wire.Message{Raw: why.Encode(m.ID, false), ID: m.ID}
	}
	s.tell(m)
}

func (s *session) cancel(params json.RawMessage) {
	c := s.calls.byClientID(rawjson.Get(params, "requestId"))
	if c == nil || s.shared || !s.calls.release(c) {
		return
	}
	c.out.reply(nil, 0)
	c.withdraw(params)
	if id := s.questions.drop(c); id != "" {
		s.client.Notify("notifications/cancelled", rpc.Object("requestId", rawjson.Quote(id)))
	}
}

func (s *session) readServer() error {
	for {
		m, err := s.server.Receive()
		switch {
		case isUnreadable(err):
			s.dropUnreadable(m, err)
		case err != nil:
			return &lostServer{err}
		case m.Method != "":
			s.fromServer(m)
		default:
			if c := s.calls.forwarded(m.ID); c != nil {
				s.toldLast.Store(false)
				c.takeReply(m)
			} else {
				s.dropUnclaimed(m)
			}
		}
	}
}

// fromServer relays a request or notification of the server.
func (s *session) fromServer(m wire.Message) {
	var why *rpc.Refusal
	switch {
	case s.calls.lockedOut() != nil:
		return
	case strings.HasPrefix(rawjson.Text(m.ID), rpc.OwnPrefix):
		why = rpc.Refuse(rpc.CodeInvalidRequest, "ids that start with %q are the proxy's own", rpc.OwnPrefix)
	default:
		why = s.guard.CheckServerMessage(m)
	}
	if why == nil && !s.client.route(m) {
		why = rpc.Refuse(rpc.CodeInternal, "the client has no stream open")
	}
	if why != nil && m.IsRequest() {
		s.tellLater(wire.Message{Raw: why.Encode(m.ID, false), ID: m.ID})
	}
}

// tell sends the server something that has no answer.
func (s *session) tell(m wire.Message) {
	ctx, cancel := context.WithTimeout(s.life, postTime)
	defer cancel()
	s.toldLast.Store(true)
	_ = s.server.Send(ctx, m) // nobody waits for it, and the next request shows any fault
}

// tellLater is tell for the refusal of a server's request. A server that
// is busy writing may not read, and then each would wait for the other for ever.
func (s *session) tellLater(m wire.Message) {
	size := int64(len(m.Raw))
	if s.untold.Add(size) > maxUntold {
		s.end(errDeafServer)
		return
	}
	s.telling.add(func() {
		s.tell(m)
		s.untold.Add(-size)
	})
}

// drain waits for the client's open calls, as long as answers keep coming.
func (s *session) drain() {
	awaited := func(c *call) bool { return c.own == nil && !c.isSubscription() }
	for open := s.calls.where(awaited); len(open) > 0; open = s.calls.where(awaited) {
		limit := drainTime
		if slices.ContainsFunc(open, func(c *call) bool { return c.request.IsOpening() }) {
			limit = startTime
		}
		if !poll.Until(s.life, limit, func() bool { return len(s.calls.where(awaited)) < len(open) }) {
			if s.life.Err() == nil {
				s.relay.notice("the client's input has ended and the server has not answered for %v, so it is closed", limit)
			}
			return
		}
	}
}

func (s *session) close() {
	s.closed.Do(func() {
		s.end(nil)
		_ = s.server.Close() // nothing more can be done for it
		// A client that has stopped reading must not keep the proxy alive.
		answered := make(chan struct{})
		go func() {
			refuseAll(s.calls.where(anyCall), s.disconnected())
			close(answered)
		}()
		select {
		case <-answered:
		case <-time.After(time.Second):
		}
		s.relay.forget(s)
	})
}

// isUnreadable reports whether an error spoils one message, not its connection.
func isUnreadable(err error) bool {
	return errors.Is(err, wire.ErrMalformed) || errors.Is(err, wire.ErrAmbiguous)
}

// unreadable returns the answer to a message that cannot be relayed.
func unreadable(m wire.Message, cause error) []byte {
	code, id := rpc.CodeParse, json.RawMessage(nil)
	if rawjson.Valid(m.Raw) {
		code = rpc.CodeInvalidRequest
	}
	if m.IsRequest() {
		id = m.ID
	}
	return rpc.Refuse(code, "%v", cause).Encode(id, false)
}
