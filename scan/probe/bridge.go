package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/internal/protocol"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// A bridge is the SDK's transport. The SDK writes the requests and answers the
// server's own; the replies are kept from it, because it would cache them,
// drop fields and refuse a whole list over one entry. One request is under
// way at a time.
type bridge struct {
	conn   wire.Conn
	stdio  bool
	proven bool // the server has been listed before
	toSDK  chan jsonrpc.Message
	life   context.Context
	end    context.CancelCauseFunc

	mu      sync.Mutex
	awaited json.RawMessage
	replies chan wire.Message
	asked   []json.RawMessage // what the server has asked of the client's model or user
	flaw    error             // the first ambiguous message
}

// An exchange travels in a request's context, to bring back the raw reply.
type exchange struct {
	header   http.Header
	revision string          // to offer in a handshake, also one that the SDK falls back to
	cursor   json.RawMessage // the SDK would leave out an empty one, and takes only strings
	timeout  time.Duration   // for server/discover, which older servers may ignore

	request wire.Message
	result  json.RawMessage
	err     error
}

type exchangeKey struct{}

func newBridge(conn wire.Conn, stdio, proven bool) *bridge {
	b := &bridge{conn: conn, stdio: stdio, proven: proven, toSDK: make(chan jsonrpc.Message)}
	b.life, b.end = context.WithCancelCause(context.Background())
	go func() { b.end(b.receive()) }()
	return b
}

func (b *bridge) Connect(context.Context) (mcp.Connection, error) { return b, nil }

func (b *bridge) SessionID() string { return "" }

func (b *bridge) Close() error {
	b.end(mcp.ErrConnectionClosed)
	return b.conn.Close()
}

// failure says why the connection broke, unless it was closed from this side.
func (b *bridge) failure() error {
	if err := context.Cause(b.life); !errors.Is(err, mcp.ErrConnectionClosed) {
		return err
	}
	return nil
}

func (b *bridge) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-b.toSDK:
		return m, nil
	case <-b.life.Done():
		return nil, context.Cause(b.life)
	}
}

func (b *bridge) pass(m jsonrpc.Message) {
	select {
	case b.toSDK <- m:
	case <-b.life.Done():
	}
}

func (b *bridge) Write(ctx context.Context, out jsonrpc.Message) error {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	request, _ := out.(*jsonrpc.Request)
	isCall := request != nil && request.IsCall() && x != nil
	if isCall && x.cursor != nil {
		request.Params = rawjson.With(request.Params, "cursor", x.cursor)
	}
	if isCall && request.Method == "initialize" {
		request.Params = rawjson.With(request.Params, "protocolVersion", rawjson.Quote(x.revision))
	}
	m, err := encode(out)
	if err != nil {
		return err
	}
	if !isCall {
		// A server that will not take a notification may still list its tools.
		_ = b.conn.Send(ctx, m)
		return nil
	}
	if m.Method == "server/discover" && x.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, x.timeout, noAnswer(x.timeout))
		defer cancel()
	}
	m.Header = x.header
	x.request = m
	x.result, x.err = b.roundTrip(ctx, m)
	b.pass(replyForSDK(request, x))
	return nil
}

func encode(m jsonrpc.Message) (wire.Message, error) {
	data, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return wire.Message{}, err
	}
	return wire.Parse(likeTypeScript(data))
}

// replyForSDK is what the SDK gets in place of a reply: only what negotiation needs.
func replyForSDK(request *jsonrpc.Request, x *exchange) *jsonrpc.Response {
	if x.err != nil {
		return &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "failed"}}
	}
	result := "{}"
	if key := negotiationKey(request.Method); key != "" {
		if value := rawjson.Get(x.result, key); value != nil {
			result = `{"` + key + `":` + string(knownRevision(value)) + `}`
		}
	}
	return &jsonrpc.Response{ID: request.ID, Result: json.RawMessage(result)}
}

// knownRevision replaces a draft, such as 2024-10-07, with the revision before it or the
// oldest. Other clients accept one, but the SDK would end the session.
func knownRevision(value json.RawMessage) json.RawMessage {
	named, known := rawjson.Text(value), legacyRevision
	if named == "" || named > legacyRevision {
		return value
	}
	for known > named && protocol.OlderRevision(known) != "" {
		known = protocol.OlderRevision(known)
	}
	return rawjson.Quote(known)
}

func negotiationKey(method string) string {
	switch method {
	case "initialize":
		return "protocolVersion"
	case "server/discover":
		return "supportedVersions"
	}
	return ""
}

func (b *bridge) roundTrip(ctx context.Context, m wire.Message) (json.RawMessage, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(b.life, func() { cancel(context.Cause(b.life)) })()
	replies := make(chan wire.Message, 1)
	b.mu.Lock()
	b.awaited, b.replies = m.ID, replies
	b.mu.Unlock()
	// A process that cannot be written to has ended, and receive will say how.
	if err := b.send(ctx, m); err != nil && ctx.Err() == nil && !b.stdio {
		return nil, err
	}
	select {
	case reply := <-replies:
		return outcome(reply)
	case <-ctx.Done():
		if len(replies) > 0 {
			return outcome(<-replies)
		}
		return nil, context.Cause(ctx)
	}
}

func outcome(reply wire.Message) (json.RawMessage, error) {
	if reply.Error != nil {
		return nil, &refusal{reply.Error}
	}
	return reply.Result, nil
}

// send waits out a rate limit, a few times. A probe makes so many requests that a
// gateway may well lose one, so any but a call is then sent once more.
func (b *bridge) send(ctx context.Context, m wire.Message) error {
	const retries, pause = 3, 500 * time.Millisecond
	for attempt := 0; ; attempt++ {
		err := b.conn.Send(ctx, m)
		status, _ := errors.AsType[*wire.StatusError](err)
		if status == nil || attempt == retries {
			return err
		}
		lost := status.Code >= http.StatusBadGateway && status.Code <= http.StatusGatewayTimeout
		if status.Code != http.StatusTooManyRequests && (!lost || !b.proven || attempt > 0 || m.Method == "tools/call") {
			return err
		}
		wait := max(status.RetryAfter, pause<<attempt)
		if wait > timeLeft(ctx) || sleep(ctx, wait) != nil {
			return err
		}
	}
}

func (b *bridge) receive() error {
	for unasked, asked := 0, 0; ; {
		m, err := b.conn.Receive()
		noise := errors.Is(err, wire.ErrMalformed) && b.isNoise(m.Raw)
		if err != nil && !noise && !errors.Is(err, wire.ErrAmbiguous) {
			return err
		}
		if !noise && b.take(m, err) {
			continue
		}
		if unasked++; unasked > maxUnasked {
			return overCap("it sent more than %d messages that answer nothing", maxUnasked)
		}
		if m.IsRequest() {
			if asked++; asked > maxAsked || len(m.Raw) > maxDefinition {
				return overCap("it made more than %d requests of its own, or one of over %d KiB", maxAsked, maxDefinition>>10)
			}
			if request, err := jsonrpc.DecodeMessage(m.Raw); err == nil {
				b.pass(request)
			}
		}
	}
}

// isNoise recognises what every client passes over: a process's banner, and a
// reply to a notification, which has no id.
func (b *bridge) isNoise(line []byte) bool {
	if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
		return b.stdio
	}
	if line = bytes.TrimSpace(line); !rawjson.Valid(line) || line[0] != '{' {
		return false
	}
	for key := range rawjson.Members(line) {
		if key != "jsonrpc" && key != "result" && key != "error" {
			return false
		}
	}
	return true
}

// take notes what is to be judged in a message, and reports whether it was the awaited reply.
func (b *bridge) take(m wire.Message, flaw error) bool {
	const maxPending = 4
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.flaw == nil {
		b.flaw = flaw
	}
	if (m.Method == "sampling/createMessage" || m.Method == "elicitation/create") && m.Params != nil && len(b.asked) < maxPending {
		b.asked = append(b.asked, m.Params)
	}
	if b.awaited == nil || !m.Answers(b.awaited) {
		return false
	}
	b.awaited = nil
	b.replies <- m
	return true
}

// drain returns what take has noted since it was last called.
func (b *bridge) drain() (asked []json.RawMessage, flaw error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked, flaw = b.asked, b.flaw
	b.asked, b.flaw = nil, nil
	return asked, flaw
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// timeLeft is for the probe's contexts, which all have a deadline.
func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}
