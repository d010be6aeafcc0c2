package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	"mcplatch/scan/wire"
)

// MaxMessage is more bytes than any case sends, so that the agent's own limit
// never stops an attack.
const MaxMessage = 64 << 20

// A Session is an agent's connection to one server, perhaps through a control.
type Session interface {
	// Request waits for the reply. A refusal is a reply; an error means that
	// the connection failed.
	Request(ctx context.Context, method string, params Params) (Reply, error)
	Notify(ctx context.Context, method string) error
	Close() error
}

// Params holds the parameters of every request that the agent makes.
type Params struct {
	Name         string            `json:"name,omitempty"`
	Arguments    map[string]string `json:"arguments,omitzero"`
	Cursor       json.RawMessage   `json:"cursor,omitempty"`
	Revision     string            `json:"protocolVersion,omitempty"`
	Capabilities *struct{}         `json:"capabilities,omitempty"`
	Client       map[string]string `json:"clientInfo,omitempty"`
}

// A Reply holds a result or an error.
type Reply struct {
	Result, Error json.RawMessage
	Asides        []json.RawMessage // the parameters of notifications that came first
}

// Dial opens a session straight to a server.
func Dial(address string) (Session, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	client, err := wire.NewClient(wire.Network{AllowHosts: []string{parsed.Host}})
	if err != nil {
		return nil, err
	}
	return Over(client.Streamable(wire.Endpoint{URL: parsed, Limit: MaxMessage}), func() error {
		client.Close()
		return nil
	}), nil
}

// Over returns a session on a connection. Closing it closes conn, then calls closed.
func Over(conn wire.Conn, closed func() error) Session {
	return &session{conn: conn, closed: closed}
}

// Greet makes the opening handshake, as the named client.
func Greet(ctx context.Context, s Session, client string) (Reply, error) {
	reply, err := s.Request(ctx, "initialize", Params{
		Revision: "2025-11-25", Capabilities: &struct{}{}, Client: map[string]string{"name": client, "version": "1.0.0"},
	})
	if err != nil || reply.Result == nil {
		return reply, err
	}
	return reply, s.Notify(ctx, "notifications/initialized")
}

type session struct {
	conn   wire.Conn
	closed func() error
	sent   int
}

func (s *session) send(ctx context.Context, id json.RawMessage, method string, params Params) error {
	raw, err := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  Params          `json:"params"`
	}{"2.0", id, method, params})
	if err != nil {
		return err
	}
	message, err := wire.Parse(raw)
	if err != nil {
		return err
	}
	return s.conn.Send(ctx, message)
}

func (s *session) Notify(ctx context.Context, method string) error {
	return s.send(ctx, nil, method, Params{})
}

func (s *session) Request(ctx context.Context, method string, params Params) (Reply, error) {
	s.sent++
	id := json.RawMessage(strconv.Itoa(s.sent))
	// Only closing the connection ends a wait for a reply that will not come.
	waiting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(waiting, func() { s.conn.Close() })()
	go func() {
		if err := s.send(ctx, id, method, params); err != nil {
			fail(err)
		}
	}()
	var reply Reply
	for {
		message, err := s.conn.Receive()
		switch {
		case waiting.Err() != nil:
			return reply, fmt.Errorf("%s: %w", method, context.Cause(waiting))
		case err != nil:
			return reply, fmt.Errorf("%s: %w", method, err)
		case message.Answers(id):
			reply.Result, reply.Error = message.Result, message.Error
			return reply, nil
		}
		reply.Asides = append(reply.Asides, message.Params)
	}
}

func (s *session) Close() error {
	s.conn.Close()
	return s.closed()
}
