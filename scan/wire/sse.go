package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// SSE connects over the transport of revision 2024-11-05: one event stream,
// whose first event says where to post. ctx bounds only the wait for that.
func (c *Client) SSE(ctx context.Context, endpoint Endpoint) (Conn, error) {
	return c.legacySSE(ctx, endpoint)
}

func (c *Client) legacySSE(ctx context.Context, endpoint Endpoint) (httpConn, error) {
	conn := &legacySSE{link: c.link(endpoint)}
	defer context.AfterFunc(ctx, func() { conn.end(context.Cause(ctx)) })()
	response, err := conn.openStream(conn.life, http.Header{}) //nolint:bodyclose // the goroutine below closes it
	if err != nil {
		conn.end(err)
		return nil, err
	}
	events := newEventReader(endpoint.Limit)
	events.start(response.Body)
	if conn.post, err = postAddress(events, response.Request.URL); err != nil {
		conn.end(err)
		response.Body.Close()
		return nil, err
	}
	go func() {
		defer response.Body.Close()
		conn.end(events.messages(func(d delivery) error { return conn.deliver(conn.life, d) }))
	}()
	return conn, nil
}

func postAddress(events *eventReader, stream *url.URL) (*url.URL, error) {
	for {
		name, data, err := events.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, ErrNotMCP
		case err != nil:
			return nil, err
		case name != "endpoint":
			continue
		}
		post, err := stream.Parse(strings.TrimSpace(string(data)))
		if err != nil || !sameOrigin(post, stream) {
			return nil, fmt.Errorf("%w: its event stream asks for messages at another origin", ErrStrayed)
		}
		return post, nil
	}
}

type legacySSE struct {
	link
	post *url.URL
}

func (c *legacySSE) deaf() <-chan struct{} { return c.life.Done() }

func (c *legacySSE) Send(ctx context.Context, m Message) error {
	ctx, cancel := c.bound(ctx)
	defer cancel()
	response, err := c.do(ctx, request{http.MethodPost, c.post, http.Header{"Content-Type": {"application/json"}}, m.Raw})
	if err == nil {
		discard(response)
	}
	return err
}
