package relay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/protocol"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// silenceTime is how long a request may go unanswered before the user is told.
// It is not refused: a tool may rightly take an hour.
const silenceTime = 30 * time.Second

// failed answers a call that could not be sent, or whose answer did not arrive.
func (c *call) failed(ctx context.Context, err error) {
	failure, answered := errors.AsType[*wire.StatusError](err)
	switch account := c.session.relay.server.account; {
	case errors.Is(err, ErrSignInPending):
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server wants a sign-in, and the one in the browser is not finished yet; %s", account.Advice()))
	case errors.Is(err, wire.ErrSignIn) && ctx.Err() == nil:
		c.session.relay.notice("%v", err) // it may quote the server, so only the user gets it
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server wants a credential, and signing in with OAuth failed; give the proxy one with --header, or %s", account.Advice()))
	case answered && failure.Code == http.StatusUnauthorized:
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server wants a credential (%v); give the proxy one with --header", failure))
	case answered && failure.Code == http.StatusForbidden && failure.Reply.Error == nil:
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server denies access (%v); if it wants a credential, or another one, give it with --header", failure))
	case answered && failure.Code == http.StatusBadRequest && c.offerOlderRevision():
	case answered && failure.Reply.Error != nil:
		c.takeReply(wire.Message{Error: failure.Reply.Error})
	case answered:
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server answered %v", failure))
	case ctx.Err() != nil && c.session.life.Err() != nil:
		c.Refuse(c.session.disconnected())
	case ctx.Err() != nil: // or the call is cancelled, and takes no answer
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server did not answer within %v", postTime))
	default:
		c.session.relay.notice("a request failed: %v", err) // it may quote the server, so only the user gets it
		c.Refuse(rpc.Refuse(rpc.CodeInternal, "the server gave no answer: %s; a call that may have run is never repeated", wire.Explain(err)))
	}
}

// offerOlderRevision repeats a handshake that the server has refused, if there is
// an older revision. The server should have named its own instead of refusing.
func (c *call) offerOlderRevision() bool {
	if c.request.Method != "initialize" {
		return false
	}
	offered := rawjson.Text(c.request.Params, "protocolVersion")
	for range c.refusals.Add(1) {
		offered = protocol.OlderRevision(offered)
	}
	if offered == "" {
		return false
	}
	go func() {
		ctx, cancel := context.WithTimeout(c.session.life, postTime)
		defer cancel()
		c.transmit(ctx, rpc.NewMessage([]byte(c.key), "initialize", rawjson.With(c.request.Params, "protocolVersion", rawjson.Quote(offered))))
	}()
	return true
}

// dropUnreadable drops a message of the server, and answers whoever waits for it.
func (s *session) dropUnreadable(m wire.Message, cause error) {
	if rawjson.IsObject(m.Raw) {
		s.guard.Violation("a message from the server was dropped: " + cause.Error())
	} else {
		s.relay.notice("the server wrote something other than a message: %.200s", m.Raw)
	}
	if m.IsRequest() {
		s.tellLater(wire.Message{Raw: unreadable(m, cause), ID: m.ID})
	}
	if m.Method != "" {
		return
	}
	id := rawjson.Get(m.Raw, "id")
	c := s.calls.forwarded(id)
	if id == nil && resemblesReply(m.Raw) {
		c = s.calls.onlyRunning()
	}
	if c != nil {
		refuseAll([]*call{c}, rpc.Refuse(rpc.CodeRefused, "the server's answer was dropped: %s", wire.Explain(cause)))
	}
}

// resemblesReply recognises a reply that breaks before its id.
func resemblesReply(raw []byte) bool {
	has := func(key string) bool { return bytes.Contains(raw, []byte(key)) }
	return has(`"jsonrpc"`) && has(`"id"`) && !has(`"method"`) && (has(`"result"`) || has(`"error"`))
}

// dropUnclaimed drops a reply that nobody waits for. A client could take it for
// the answer to some other request, unchecked.
func (s *session) dropUnclaimed(m wire.Message) {
	if m.Error == nil || !rawjson.IsNull(m.ID) {
		return
	}
	// The server could not read some message. Hand-written ones say so of notifications too.
	if c := s.calls.onlyRunning(); c != nil && !s.toldLast.Load() {
		c.takeReply(m)
	} else {
		s.relay.notice("the server reported an error that names no request: %.200s", m.Error)
	}
}

// watchSilence tells the user, once each, of requests that go long unanswered.
func (s *session) watchSilence() {
	ticks := time.NewTicker(silenceTime)
	defer ticks.Stop()
	for waited := map[*call]int{}; ; {
		select {
		case <-s.life.Done():
			return
		case <-ticks.C:
		}
		still := map[*call]int{}
		for _, c := range s.calls.where(isRunning) {
			if still[c] = waited[c] + 1; still[c] == 2 {
				s.relay.notice("the server has not answered %.80q for over %v; the request stays open", c.request.Method, silenceTime)
			}
		}
		waited = still
	}
}

// disconnected says why the session has ended.
func (s *session) disconnected() *rpc.Refusal {
	cause := context.Cause(s.life)
	if errors.Is(cause, errDeafServer) {
		return rpc.Refuse(rpc.CodeInternal, "%v", cause)
	}
	if lost, ok := errors.AsType[*lostServer](cause); ok {
		return rpc.Refuse(rpc.CodeInternal, "the connection to the server has ended: %s", wire.Explain(lost.cause))
	}
	return rpc.Refuse(rpc.CodeInternal, "the connection to the server has ended")
}

// A lostServer is the end of a session that the server caused.
type lostServer struct{ cause error }

func (e *lostServer) Unwrap() error { return e.cause }

func (e *lostServer) Error() string {
	if errors.Is(e.cause, io.EOF) {
		return "the server closed the connection"
	}
	return "the connection to the server ended: " + e.cause.Error()
}
