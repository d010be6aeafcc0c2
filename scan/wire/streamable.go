package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"mcplatch/internal/rawjson"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// maxResumes bounds the reconnections in a row that bring no new event.
	maxResumes = 3
	// streamGrace is how long a stream may stay open after its reply before
	// its socket is given up. After one such stream, none is waited for.
	streamGrace  = 750 * time.Millisecond
	closeTimeout = time.Second
)

// Streamable returns a connection over Streamable HTTP, in whichever revision
// the messages sent through it speak. It keeps the session, sets the protocol's
// headers, resumes broken streams and, once a handshake is done, listens for
// what the server sends unasked.
func (c *Client) Streamable(endpoint Endpoint) Conn { return c.streamable(endpoint) }

func (c *Client) streamable(endpoint Endpoint) *streamable {
	conn := &streamable{link: c.link(endpoint), listener: make(chan struct{})}
	close(conn.listener)
	return conn
}

type streamable struct {
	link
	lingered          atomic.Bool // the server has left a stream open after replying
	listening, closed sync.Once

	mu                sync.Mutex
	session, revision string
	listener          chan struct{} // closed unless the GET stream is open, or being opened
}

func (c *streamable) deaf() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listener
}

func (c *streamable) sessionHeaders() http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{}
	if c.session != "" {
		header.Set(sessionHeader, c.session)
	}
	if c.revision != "" {
		header.Set(versionHeader, c.revision)
	}
	return header
}

func (c *streamable) Send(ctx context.Context, m Message) error {
	ctx, cancel := c.bound(ctx)
	defer cancel()
	header := http.Header{}
	if m.Method != "initialize" {
		header = c.sessionHeaders()
	}
	maps.Copy(header, m.Header)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, "+eventStream)
	if handshaken := m.Method == "initialize" || header.Get(versionHeader) != ""; !handshaken || revisionOf(m) != "" {
		describe(header, m)
	}
	response, err := c.do(ctx, request{http.MethodPost, c.URL, header, m.Raw})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if m.Method == "initialize" {
		c.mu.Lock()
		c.session = response.Header.Get(sessionHeader)
		c.mu.Unlock()
	}
	switch media := mediaType(response); {
	case !m.IsRequest():
		discard(response)
		if m.Method == "notifications/initialized" {
			c.listening.Do(c.startListening)
		}
		return nil
	case media == eventStream:
		return c.readStream(ctx, cancel, m, response)
	case media == "application/json":
		return c.readBody(ctx, m, response.Body)
	case response.StatusCode == http.StatusAccepted:
		return nil // some servers reply on the GET stream
	}
	return c.readMislabelled(ctx, m, response.Body)
}

// readMislabelled reads a reply that is not marked as JSON, as some clients do.
func (c *streamable) readMislabelled(ctx context.Context, sent Message, body io.Reader) error {
	buffered := bufio.NewReader(body)
	if first, err := buffered.Peek(1); err != nil || first[0] != '{' {
		return ErrNotMCP
	}
	err := c.readBody(ctx, sent, buffered)
	if errors.Is(err, ErrMalformed) {
		return ErrNotMCP
	}
	return err
}

// take delivers one message, and reports whether it is the reply to sent.
func (c *streamable) take(ctx context.Context, sent Message, d delivery) (bool, error) {
	if errors.Is(d.err, ErrMalformed) {
		return false, d.err
	}
	d.message.Within = sent.ID
	replied := d.message.Answers(sent.ID)
	if !replied && d.message.Error != nil && (d.message.ID == nil || string(d.message.ID) == "null") {
		return false, &StatusError{Code: http.StatusBadRequest, Reply: d.message}
	}
	if replied && sent.Method == "initialize" {
		c.mu.Lock()
		c.revision = rawjson.Text(d.message.Result, "protocolVersion")
		c.mu.Unlock()
	}
	return replied, c.deliver(ctx, d)
}

func (c *streamable) readBody(ctx context.Context, sent Message, body io.Reader) error {
	data, err := readAll(body, c.Limit)
	if err != nil {
		return err
	}
	for _, d := range unbatch(nil, data) {
		if errors.Is(d.err, ErrMalformed) && isOtherJSON(data) {
			return ErrNotMCP
		}
		if replied, err := c.take(ctx, sent, d); replied || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: it does not answer the request", ErrMalformed)
}

// isOtherJSON recognises the answer of some other web API.
func isOtherJSON(data []byte) bool {
	_, err := rawjson.ScanObject(data, func(_, _ []byte) {})
	return err == nil && rawjson.Get(data, "jsonrpc") == nil && rawjson.Get(data, "result") == nil
}

var (
	errReplied = errors.New("replied")
	errResume  = errors.New("its event stream broke off, and could not be resumed")
)

func (c *streamable) readStream(ctx context.Context, abandon func(), sent Message, response *http.Response) error {
	events := newEventReader(c.Limit)
	for fruitless := 0; ; fruitless++ {
		var refused error
		lastID := events.id
		events.start(response.Body)
		err := events.messages(func(d delivery) error {
			var replied bool
			if replied, refused = c.take(ctx, sent, d); replied && refused == nil {
				return errReplied
			}
			return refused
		})
		if errors.Is(err, errReplied) {
			c.finish(response.Body, abandon)
			return response.Body.Close()
		}
		response.Body.Close()
		if events.id != lastID {
			fruitless = 0
		}
		if refused != nil || errors.Is(err, ErrTooLarge) || events.id == "" || fruitless >= maxResumes {
			return fmt.Errorf("the event stream ended without a reply: %w", err)
		}
		if response, err = c.resume(ctx, events); err != nil {
			// The cause is not wrapped: a status would read as a refusal of the request, which may have run.
			return fmt.Errorf("%w: %s", errResume, err.Error())
		}
	}
}

// finish waits briefly for the end of a stream, so that the socket is used again.
func (c *streamable) finish(stream io.Reader, abandon func()) {
	if c.lingered.Load() {
		return
	}
	timer := time.AfterFunc(streamGrace, abandon)
	_, _ = io.CopyN(io.Discard, stream, maxErrorBody) // at worst the socket is closed
	if !timer.Stop() {
		c.lingered.Store(true)
	}
}

func (c *streamable) resume(ctx context.Context, events *eventReader) (*http.Response, error) {
	select {
	case <-time.After(max(events.retry, 10*time.Millisecond)):
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	header := c.sessionHeaders()
	if events.id != "" {
		header.Set("Last-Event-Id", events.id)
	}
	return c.openStream(ctx, header)
}

func (c *streamable) startListening() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listener = make(chan struct{})
	go func(ended chan<- struct{}) {
		defer close(ended)
		c.listen()
	}(c.listener)
}

// listen keeps open the GET stream on which a server sends messages unasked. A
// server need not offer one.
func (c *streamable) listen() {
	events := newEventReader(c.Limit)
	response, err := c.openStream(c.life, c.sessionHeaders())
	for ; err == nil; response, err = c.resume(c.life, events) {
		events.start(response.Body)
		err = events.messages(func(d delivery) error { return c.deliver(c.life, d) })
		response.Body.Close()
		if errors.Is(err, ErrTooLarge) {
			c.end(err)
		}
	}
}

func (c *streamable) Close() error {
	c.closed.Do(func() {
		_ = c.link.Close() // never fails
		header := c.sessionHeaders()
		if header.Get(sessionHeader) == "" {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		// A server need not let clients end sessions, so its answer does not matter.
		if _, response, err := c.roundTrip(ctx, request{method: http.MethodDelete, url: c.URL, header: header}); err == nil {
			discard(response)
		}
	})
	return nil
}
