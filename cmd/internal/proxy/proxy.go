// Package proxy stands between an MCP client and one server, and holds the
// server to its pin and to the policy while an agent runs.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan/wire"
)

// maxMessage is the size at which a message ends its connection, in bytes. It
// lies above any cap on results, which refuses just the one result.
const maxMessage = 80 << 20

// Options describe a proxy. Only Upstream is required.
type Options struct {
	Upstream Upstream
	// Lock is the path of a lock file, and Name the server's name there.
	// Without a lock file the first listing is judged and then pinned.
	Lock, Name string
	Policy     *policies.Policy // nil for the default
	Decoys     bool

	Log     *incident.Log
	Alerts  []*alert.Sink
	Notices io.Writer // for the user, a line each
	// Observe, if set, is given every record, from any goroutine.
	Observe func(incident.Record)
}

// A Proxy guards one server, for any number of clients.
type Proxy struct {
	name     string
	policy   *policies.Policy
	settings policies.Proxy
	decoys   []decoy
	connect  func() (wire.Conn, error)
	overHTTP bool
	pins     *pinStore
	reporter *reporter

	life context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	sessions map[*session]bool
}

// New checks the options and reads the lock file. The server is started, or
// first contacted, when a client comes.
func New(o Options) (*Proxy, error) {
	p := &Proxy{policy: o.Policy, overHTTP: o.Upstream.URL != "", sessions: map[*session]bool{}}
	if p.policy == nil {
		p.policy, _ = policies.Preset("default")
	}
	p.settings = p.policy.Proxy
	var err error
	if p.connect, err = o.Upstream.connector(); err != nil {
		return nil, err
	}
	if p.pins, err = openPins(o.Lock, o.Name, o.Upstream.values()); err != nil {
		return nil, err
	}
	p.name = cmp.Or(p.pins.name, o.Upstream.name())
	if o.Decoys {
		p.decoys = decoysOf(p.settings)
	}
	p.reporter = newReporter(o, p.name)
	p.life, p.end = context.WithCancel(context.Background())
	if o.Lock != "" {
		if p.pins.locked == nil {
			p.reporter.notice("its pin has no definitions, so it is held only to its first listing; to pin them, run %s", p.pinCommand())
		}
		go p.watchLock()
	}
	go warmUp()
	return p, nil
}

// Serve speaks the stdio transport to one client, until its input ends, ctx is
// done or the server goes away. Only the last is an error.
func (p *Proxy) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	client := wire.Lines(io.NopCloser(in), keptOpen{out}, maxMessage)
	s, err := p.open(lineOutlet{client}, false)
	if err != nil {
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

// Close ends every session and its server, and gives alerts a moment to go out.
func (p *Proxy) Close() {
	p.end()
	var closing sync.WaitGroup
	for _, s := range p.openSessions() {
		closing.Go(s.close)
	}
	closing.Wait()
	p.reporter.close()
}

func (p *Proxy) openSessions() []*session {
	p.mu.Lock()
	defer p.mu.Unlock()
	var open []*session
	for s := range p.sessions {
		open = append(open, s)
	}
	return open
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// An outlet carries messages to a client.
type outlet interface {
	// send reports whether the message could be written.
	send(message []byte) bool
	// reply sends an answer, or takes nil for a request that gets none after
	// all. The status, if not 0, is for HTTP.
	reply(message []byte, status int)
}

type lineOutlet struct{ conn wire.Conn }

func (o lineOutlet) send(message []byte) bool {
	return o.conn.Send(context.Background(), wire.Message{Raw: message}) == nil
}

func (o lineOutlet) reply(message []byte, _ int) {
	if message != nil {
		o.send(message)
	}
}
