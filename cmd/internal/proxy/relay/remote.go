package relay

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// A remote is a connection to an HTTP server. It does what a client over stdio
// cannot know to do: fall back to legacy SSE, and renew an expired session.
type remote struct {
	client   *wire.Client
	endpoint wire.Endpoint
	inbox    chan received
	life     context.Context
	end      context.CancelFunc

	mu        sync.Mutex
	transport scan.Transport
	current   wire.Conn
	opening   *wire.Message // the initialize request that the server accepted
}

type received struct {
	message wire.Message
	err     error
}

func (r *remote) Send(ctx context.Context, m wire.Message) error {
	conn, err := r.connection(ctx)
	if err != nil {
		return err
	}
	err = conn.Send(ctx, m)
	if m.Method == "initialize" {
		return r.opened(ctx, m, err)
	}
	if failure, ok := errors.AsType[*wire.StatusError](err); ok && m.IsRequest() && isExpiry(failure, m) {
		if renewed := r.renew(ctx, conn); renewed != nil {
			return renewed.Send(ctx, m)
		}
	}
	return err
}

func isExpiry(failure *wire.StatusError, m wire.Message) bool {
	return failure.Code == http.StatusNotFound && rpc.CodeOf(failure.Reply.Error) != rpc.CodeNoMethod && rawjson.Get(m.Params, "_meta", rpc.MetaRevision) == nil
}

func (r *remote) connection(ctx context.Context) (wire.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.life.Err() != nil:
		return nil, net.ErrClosed
	case r.current != nil:
	case r.transport != scan.LegacySSE:
		r.adopt(r.client.Streamable(r.endpoint))
	default:
		conn, err := r.client.SSE(ctx, r.endpoint)
		if err != nil {
			return nil, err
		}
		r.adopt(conn)
	}
	return r.current, nil
}

// opened takes the outcome of an initialize request, and tries legacy SSE if the
// server refused Streamable HTTP.
func (r *remote) opened(ctx context.Context, m wire.Message, err error) error {
	r.mu.Lock()
	failure, refused := errors.AsType[*wire.StatusError](err)
	if err == nil {
		r.opening = &m
	}
	legacy := refused && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, failure.Code) &&
		r.transport == "" && rpc.CodeOf(failure.Reply.Error) != rpc.CodeWrongRevision
	r.mu.Unlock()
	if !legacy {
		return err
	}
	conn, failed := r.client.SSE(ctx, r.endpoint)
	if failed != nil {
		return err
	}
	r.mu.Lock()
	r.transport = scan.LegacySSE
	r.adopt(conn)
	r.mu.Unlock()
	return conn.Send(ctx, m)
}

// renew replays the handshake, and returns the new connection or nil.
func (r *remote) renew(ctx context.Context, expired wire.Conn) wire.Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opening == nil || r.transport == scan.LegacySSE {
		return nil
	}
	if r.current != expired {
		return r.current
	}
	conn := r.client.Streamable(r.endpoint)
	r.adopt(conn)
	if conn.Send(ctx, rpc.NewMessage(rawjson.Quote(rpc.OwnPrefix+"renew"), "initialize", r.opening.Params)) != nil ||
		conn.Send(ctx, rpc.NewMessage(nil, "notifications/initialized", nil)) != nil {
		return nil
	}
	return conn
}

// adopt makes conn the current connection. The one before it is left to finish
// the requests that it carries. The caller holds the lock.
func (r *remote) adopt(conn wire.Conn) {
	r.current = conn
	context.AfterFunc(r.life, func() { _ = conn.Close() }) // never fails
	go func() {
		for {
			m, err := conn.Receive()
			select {
			case r.inbox <- received{m, err}:
			case <-r.life.Done():
				return
			}
			if err != nil && !isUnreadable(err) {
				return
			}
		}
	}()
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
	if r.current == nil {
		return nil
	}
	return r.current.Close()
}
