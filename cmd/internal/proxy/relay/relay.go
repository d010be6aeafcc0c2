// Package relay carries messages between MCP clients and one server. It knows
// transports, ids, ordering and sessions. What may pass is decided by each
// session's [rpc.Guard].
package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"strings"
	"sync"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan/wire"
)

// maxMessage is the size at which a message ends its connection, in bytes. It
// lies above any cap on results, which refuses just the one result.
const maxMessage = 80 << 20

// A GuardFunc makes the guard of a new session. ctx ends with the session.
type GuardFunc func(ctx context.Context, id string, s rpc.Session) rpc.Guard

// A Relay serves any number of clients, each over its own connection to the server.
type Relay struct {
	server   Connector
	newGuard GuardFunc
	notice   func(format string, args ...any)

	life context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	sessions map[*session]bool
}

// New returns a relay that tells the user of its troubles through notice.
func New(server Connector, newGuard GuardFunc, notice func(format string, args ...any)) *Relay {
	r := &Relay{server: server, newGuard: newGuard, notice: notice, sessions: map[*session]bool{}}
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// Serve speaks the stdio transport to one client, until its input ends, ctx is
// done or the server goes away. Only the last is an error.
func (r *Relay) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	client := wire.Lines(clientInput(in), keptOpen{out}, maxMessage)
	defer client.Close()
	s, err := r.open(lineOutlet{client}, false)
	if err != nil {
		TurnAway(ctx, in, out, rpc.Refuse(rpc.CodeInternal, "%v", err))
		return err
	}
	defer context.AfterFunc(ctx, func() { s.end(nil) })()
	go func() {
		err := s.readClient(client)
		s.drain()
		s.end(err)
	}()
	<-s.life.Done()
	s.close()
	if err := context.Cause(s.life); !errors.Is(err, context.Canceled) && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Close ends every session and its server.
func (r *Relay) Close() {
	r.end()
	var closing sync.WaitGroup
	for _, s := range r.openSessions() {
		closing.Go(s.close)
	}
	closing.Wait()
}

func (r *Relay) openSessions() []*session {
	r.mu.Lock()
	defer r.mu.Unlock()
	var open []*session
	for s := range r.sessions {
		open = append(open, s)
	}
	return open
}

// open connects to the server for a new client.
func (r *Relay) open(standing outlet, shared bool) (*session, error) {
	server, err := r.server.Connect()
	if err != nil {
		return nil, err
	}
	s := &session{relay: r, server: server, shared: shared, calls: callTable{byKey: map[string]*call{}}}
	s.client = router{standing: standing, calls: &s.calls}
	s.life, s.end = context.WithCancelCause(r.life)
	s.guard = r.newGuard(s.life, strings.ToLower(rand.Text()[:12]), &s.client)
	r.mu.Lock()
	r.sessions[s] = true
	r.mu.Unlock()
	go s.watchSilence()
	go func() {
		s.end(s.readServer())
		s.close()
	}()
	return s, nil
}

func (r *Relay) forget(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, s)
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
