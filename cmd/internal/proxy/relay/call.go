package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"mcplatch/cmd/internal/proxy/poll"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/protocol"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const (
	// askTime is how long the proxy waits for the answer to a request of its own.
	// The server may be busy with a long call, and a user may be away.
	askTime = 5 * time.Minute
	// lockOutGrace is how long running calls may take to finish after a lock-out.
	lockOutGrace = 500 * time.Millisecond
)

// A call is a request that has not been answered yet. It implements [rpc.Call].
type call struct {
	request rpc.Request
	session *session
	out     outlet
	header  http.Header       // of its HTTP request, if it came in one
	own     chan wire.Message // takes the reply, if the request is the proxy's own

	refusals atomic.Int32 // of the revisions offered in a handshake

	// The call table sets these, under its lock.
	key       string // the id that the server sees
	serial    int
	renamed   bool // key is not the client's id
	forwarded bool
	check     rpc.ResultCheck
	abort     context.CancelFunc // ends its HTTP request to the server
}

func (c *call) Request() *rpc.Request { return &c.request }

func (c *call) Open() bool { return c.session.calls.has(c) }

// isSubscription reports whether the call stays open for notifications, with no answer due.
func (c *call) isSubscription() bool { return c.request.Method == "subscriptions/listen" }

func (c *call) SetTool(definition json.RawMessage) *rpc.Refusal {
	if !c.request.Modern || !bytes.Contains(definition, []byte("x-mcp-header")) {
		return nil
	}
	c.request.Header = wire.ParamHeaders(rawjson.Get(definition, "inputSchema"), c.request.Arguments)
	return checkMirrored(c.header, c.request.Header)
}

func (c *call) Forward(m wire.Message, check rpc.ResultCheck) {
	s := c.session
	m.Header = c.request.Header
	if c.renamed {
		m.ID = json.RawMessage(c.key)
		m.Raw = rawjson.With(m.Raw, "id", m.ID)
	}
	if !s.relay.server.OverHTTP {
		if c.start(check, nil) {
			c.transmit(s.life, m)
		}
		return
	}
	ctx, abort := context.WithCancel(s.life)
	switch {
	case !c.start(check, abort):
		abort()
	case m.Method == "initialize": // later messages need the session id from its answer
		defer abort()
		defer time.AfterFunc(postTime, abort).Stop()
		c.transmit(ctx, m)
	default:
		go func(m wire.Message) {
			defer abort()
			c.transmit(ctx, m)
		}(m)
	}
}

// start reports whether the call may still be sent, and refuses it after a lock-out.
func (c *call) start(check rpc.ResultCheck, abort context.CancelFunc) bool {
	calls := &c.session.calls
	if calls.markForwarded(c, check, abort) {
		return true
	}
	if why := calls.lockedOut(); why != nil {
		c.Refuse(why)
	}
	return false
}

func (c *call) transmit(ctx context.Context, m wire.Message) {
	if err := c.session.server.Send(ctx, m); err != nil {
		c.failed(ctx, err)
	}
}

// takeReply has the server's reply checked, and passes it on.
func (c *call) takeReply(m wire.Message) {
	switch {
	case c.own != nil:
		if c.session.calls.release(c) {
			c.own <- m
		}
	case m.Error != nil && protocol.RefusesRevision(m.Error) && c.offerOlderRevision():
	case m.Error != nil:
		if why := c.session.guard.CheckError(&c.request, m.Error); why != nil {
			c.Refuse(why)
		} else {
			c.Answer(m)
		}
	case c.check.MayWait:
		go c.relayResult(m)
	default:
		c.relayResult(m)
	}
}

// relayResult answers with the checked result. The server's own bytes are used
// only if they hold nothing else, since nothing else was checked.
func (c *call) relayResult(m wire.Message) {
	const envelope = len(`{"jsonrpc":"2.0","id":,"result":}`)
	switch result, why := c.check.Check(c, m.Result); {
	case why != nil:
		c.Refuse(why)
	case bytes.Equal(m.ID, c.request.ID) && bytes.Equal(result, m.Result) && len(m.Raw) == envelope+len(m.ID)+len(result):
		c.finish(m.Raw, 0)
	default:
		c.Answer(wire.Message{Result: result})
	}
}

func (c *call) Answer(reply wire.Message) {
	if reply.Error != nil {
		c.finish(rpc.NewReply(c.request.ID, "error", reply.Error), rpc.CodeOf(reply.Error))
	} else {
		c.finish(rpc.NewReply(c.request.ID, "result", reply.Result), 0)
	}
}

func (c *call) Refuse(why *rpc.Refusal) {
	if c.own != nil {
		c.takeReply(errorReply(why, c.request.Modern))
		return
	}
	c.finish(why.Encode(c.request.ID, c.request.Modern), why.Code)
}

func (c *call) finish(reply []byte, code int) {
	switch {
	case !c.session.calls.release(c):
	case c.request.Modern:
		c.out.reply(reply, modernStatus(code))
	default:
		c.out.reply(reply, 0)
	}
}

func (c *call) RefuseLast(why *rpc.Refusal) {
	calls := &c.session.calls
	idle := func() bool { return len(calls.where(isRunning)) == 0 }
	finish := func() {
		c.Refuse(why)
		refuseAll(calls.where(anyCall), calls.lockedOut())
	}
	if idle() {
		finish()
		return
	}
	go func() {
		poll.Until(c.session.life, lockOutGrace, idle)
		refuseAll(calls.where(func(c *call) bool { return c.forwarded }), calls.lockedOut())
		finish()
	}()
}

func refuseAll(calls []*call, why *rpc.Refusal) {
	for _, c := range calls {
		c.Refuse(why)
		c.withdraw(nil)
	}
}

// withdraw tells the server that a released call needs no answer. The params are
// those of the client's cancellation, if it sent one.
func (c *call) withdraw(params json.RawMessage) {
	s := c.session
	forwarded, abort := s.calls.progress(c)
	// In revision 2026-07-28 over HTTP, closing the stream is the cancellation.
	if forwarded && (!c.request.Modern || !s.relay.server.OverHTTP) && s.calls.lockedOut() == nil && s.life.Err() == nil {
		s.tell(rpc.NewMessage(nil, "notifications/cancelled", rawjson.With(params, "requestId", json.RawMessage(c.key))))
	}
	if abort != nil {
		abort()
	}
}

func (c *call) AskServer(method string, params json.RawMessage) wire.Message {
	s, modern := c.session, c.request.Modern
	if modern {
		var meta json.RawMessage
		for _, key := range []string{rpc.MetaRevision, rpc.MetaCapabilities, rpc.MetaClient} {
			meta = rawjson.With(meta, key, rawjson.Get(c.request.Meta, key))
		}
		params = rawjson.With(params, "_meta", meta)
	}
	asked := &call{request: rpc.Request{Modern: modern}, session: s, out: c.out, own: make(chan wire.Message, 1)}
	s.calls.addOwn(asked, method, params)
	defer time.AfterFunc(askTime, func() {
		asked.Refuse(rpc.Refuse(rpc.CodeInternal, "the server did not answer %s within %v", method, askTime))
		asked.withdraw(nil)
	}).Stop()
	asked.Forward(asked.request.Message, rpc.ResultCheck{})
	select {
	case reply := <-asked.own:
		return reply
	case <-s.life.Done():
		return errorReply(s.disconnected(), modern)
	}
}

// errorReply stands in for the server's answer to a request of the proxy's own.
func errorReply(why *rpc.Refusal, modern bool) wire.Message {
	return wire.Message{Error: rawjson.Get(why.Encode(nil, modern), "error")}
}

func (c *call) AskClient(method string, params json.RawMessage, answered func(json.RawMessage)) bool {
	open := &c.session.questions
	id, ok := open.add(question{about: c, answered: answered})
	if !ok {
		return false
	}
	time.AfterFunc(askTime, func() { open.answer(id, nil) })
	if !c.out.send(rpc.NewMessage(rawjson.Quote(id), method, params).Raw) {
		open.answer(id, nil)
	}
	return true
}
