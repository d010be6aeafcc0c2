package relay

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// A remote is a connection to an HTTP server. It does what a client over stdio
// cannot know to do: fall back to legacy SSE, and renew a session that has ended.
type remote struct {
	client   *wire.Client
	endpoint wire.Endpoint
	inbox    chan received
	life     context.Context
	end      context.CancelFunc

	mu        sync.Mutex
	transport scan.Transport // empty while legacy SSE may still be tried
	current   wire.Conn
}

type received struct {
	message wire.Message
	err     error
}

func newRemote(client *wire.Client, endpoint wire.Endpoint, transport scan.Transport) *remote {
	r := &remote{client: client, endpoint: endpoint, transport: transport, inbox: make(chan received)}
	r.life, r.end = context.WithCancel(context.Background())
	r.current = r.open(transport)
	return r
}

func (r *remote) Send(ctx context.Context, m wire.Message) error {
	r.mu.Lock()
	conn, undecided := r.current, r.transport == ""
	r.mu.Unlock()
	err := conn.Send(ctx, m)
	if m.Method != "initialize" || !undecided || !mayBeLegacy(err) {
		return err
	}
	// The answer can reach the client before Send returns, and its next message must wait for the new transport.
	r.mu.Lock()
	defer r.mu.Unlock()
	legacy := r.open(scan.LegacySSE)
	if legacy.Send(ctx, m) != nil {
		_ = legacy.Close() // never fails
		return err
	}
	r.transport, r.current = scan.LegacySSE, legacy
	return nil
}

// mayBeLegacy reports whether a handshake failed as it does on a legacy SSE server.
func mayBeLegacy(err error) bool {
	failure, refused := errors.AsType[*wire.StatusError](err)
	return refused && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, failure.Code) &&
		rpc.CodeOf(failure.Reply.Error) != rpc.CodeWrongRevision
}

// open returns a connection whose messages arrive at Receive.
func (r *remote) open(transport scan.Transport) wire.Conn {
	connect := r.client.RenewingStreamable
	if transport == scan.LegacySSE {
		connect = r.client.RenewingSSE
	}
	conn := connect(r.endpoint, r.renewed)
	context.AfterFunc(r.life, func() { _ = conn.Close() }) // never fails
	go func() {
		for {
			m, err := conn.Receive()
			if err != nil && !isUnreadable(err) {
				return
			}
			r.pass(received{m, err})
		}
	}()
	return conn
}

// renewed has the proxy and its client list again, since a server that has
// restarted may offer other tools.
func (r *remote) renewed([]byte) {
	r.pass(received{message: rpc.NewMessage(nil, "notifications/tools/list_changed", nil)})
}

func (r *remote) pass(got received) {
	select {
	case r.inbox <- got:
	case <-r.life.Done():
	}
}

func (r *remote) Receive() (wire.Message, error) {
	select {
	case got := <-r.inbox:
		return got.message, got.err
	case <-r.life.Done():
		return wire.Message{}, net.ErrClosed
	}
}

func (r *remote) Close() error {
	r.end()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current.Close()
}
