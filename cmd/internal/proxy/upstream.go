package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/version"
	"mcplatch/scan"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

// An Upstream is the server: a URL or a command.
type Upstream struct {
	URL       string
	Transport scan.Transport // when empty, Streamable HTTP and then legacy SSE
	Header    http.Header
	Network   wire.Network

	Command []string // started with the proxy's own environment and directory
	Stderr  io.Writer
}

func (u Upstream) name() string {
	if address, err := url.Parse(u.URL); err == nil && u.URL != "" {
		return address.Host
	}
	return filepath.Base(u.Command[0])
}

// credentials returns the user's secrets that the server is given and might
// quote, which no record may hold.
func (u Upstream) credentials() []string {
	given := slices.Concat(os.Environ(), u.Command)
	if address, err := url.Parse(u.URL); err == nil {
		password, _ := address.User.Password()
		given = append(given, "password="+password)
		for name, values := range address.Query() {
			given = append(given, name+"="+values[0])
		}
	}
	var found []string
	for i, redacted := range text.RedactArgs(given) {
		if before, after, _ := strings.Cut(redacted, text.Mask); redacted != given[i] {
			found = append(found, strings.TrimSuffix(strings.TrimPrefix(given[i], before), after))
		}
	}
	for _, values := range u.Header {
		for _, value := range values {
			found = append(found, value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return found
}

// values returns what the user gives the server, and it might quote.
func (u Upstream) values() []string {
	found := slices.Concat(u.credentials(), u.Command)
	for _, assignment := range os.Environ() {
		_, value, _ := strings.Cut(assignment, "=")
		found = append(found, value)
	}
	return found
}

// connector returns a function that makes one client's connection to the server.
func (u Upstream) connector() (func() (wire.Conn, error), error) {
	if (u.URL == "") == (len(u.Command) == 0) {
		return nil, errors.New("name one server: a URL, or a command after `--`")
	}
	if u.URL == "" {
		return u.start, nil
	}
	address, err := url.Parse(u.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the server's URL must start with https:// or http://; a command follows `--`")
	}
	client, err := wire.NewClient(u.Network)
	if err != nil {
		return nil, err
	}
	client = client.Fresh(address)
	endpoint := wire.Endpoint{URL: address, Header: u.headerFor(address), Limit: maxMessage}
	return func() (wire.Conn, error) {
		r := &remote{client: client, endpoint: endpoint, transport: u.Transport, inbox: make(chan received)}
		r.life, r.end = context.WithCancel(context.Background())
		return r, nil
	}, nil
}

func (u Upstream) headerFor(address *url.URL) http.Header {
	request := http.Request{Header: http.Header{"User-Agent": {"mcplatch/" + version.String()}}}
	if password, _ := address.User.Password(); address.User != nil {
		request.SetBasicAuth(address.User.Username(), password)
	}
	for name, values := range u.Header {
		request.Header[name] = values
	}
	return request.Header
}

func (u Upstream) start() (wire.Conn, error) {
	cmd := exec.Command(u.Command[0], u.Command[1:]...)
	cmd.Stderr = u.Stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(assignment string) bool { // the proxy's own secrets
		return strings.HasPrefix(assignment, "MCPLATCH_ALERT_") || strings.HasPrefix(assignment, "MCPLATCH_LISTEN_TOKEN=")
	})
	dieWithParent(cmd)
	conn, err := wire.Start(cmd, maxMessage)
	if err != nil {
		return nil, fmt.Errorf("the server could not be started: %w", err)
	}
	return conn, nil
}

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
	return failure.Code == http.StatusNotFound && codeOf(failure.Reply.Error) != codeNoMethod && wire.Get(m.Params, "_meta", metaRevision) == nil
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

// opened takes the outcome of an initialize request over the current transport.
func (r *remote) opened(ctx context.Context, m wire.Message, err error) error {
	r.mu.Lock()
	failure, refused := errors.AsType[*wire.StatusError](err)
	if err == nil {
		r.opening = &m
	}
	legacy := refused && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, failure.Code) &&
		r.transport == "" && codeOf(failure.Reply.Error) != codeWrongRevision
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
	if conn.Send(ctx, newMessage(quote(ownIDPrefix+"renew"), "initialize", r.opening.Params)) != nil ||
		conn.Send(ctx, newMessage(nil, "notifications/initialized", nil)) != nil {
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

// isUnreadable reports whether an error spoils one message, not its connection.
func isUnreadable(err error) bool {
	return errors.Is(err, wire.ErrMalformed) || errors.Is(err, wire.ErrAmbiguous)
}
