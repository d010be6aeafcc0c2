package wire

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// FreshLikeNode is [Client.Fresh] for a client whose requests look like those of
// Node's fetch, on which most MCP clients are built: HTTP/1.1, with the same
// headers in the same case and order. Through an egress proxy, only the headers'
// names and values are the same.
func (c *Client) FreshLikeNode() *Client {
	fresh := c.Fresh()
	if fresh.likeNode = true; c.proxy != nil {
		return fresh
	}
	for _, t := range []*http.Transport{fresh.requests, fresh.streams} {
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := fresh.dialChecked(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &nodeConn{Conn: conn}, nil
		}
		t.DialTLSContext = fresh.dialTLSLikeNode
	}
	return fresh
}

func (c *Client) dialTLSLikeNode(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.dialChecked(ctx, network, address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, _, _ := net.SplitHostPort(address) // it has just been dialled
	secure := tls.Client(conn, &tls.Config{RootCAs: c.roots, ServerName: host, NextProtos: []string{"http/1.1"}})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return &nodeConn{Conn: secure}, nil
}

func addNodeHeaders(header http.Header) {
	for _, h := range [...][2]string{
		{"Connection", "keep-alive"}, {"Accept", "*/*"}, {"Accept-Language", "*"}, {"Sec-Fetch-Mode", "cors"}, {"Accept-Encoding", "gzip, deflate"},
	} {
		if header.Get(h[0]) == "" {
			header.Set(h[0], h[1])
		}
	}
}

// A nodeConn rewrites the head of each request, because net/http fixes the case
// and order of some headers. Every request that this package sends states its length.
type nodeConn struct {
	net.Conn
	head []byte // as far as it has been written
	body int    // bytes to come before the next head
}

func (c *nodeConn) Write(p []byte) (int, error) {
	out := p
	if c.body <= 0 {
		c.head = append(c.head, p...)
		head, body, whole := bytes.Cut(c.head, []byte("\r\n\r\n"))
		if !whole {
			return len(p), nil
		}
		out, c.body = nodeHead(string(head))
		c.head, c.body, out = nil, c.body+len(out), append(out, body...)
	}
	c.body -= len(out)
	if n, err := c.Conn.Write(out); err != nil {
		return min(n, len(p)), err
	}
	return len(p), nil
}

// nodeHead returns a request's head as Node would write it, and the length of its body.
func nodeHead(head string) (rewritten []byte, length int) {
	const other = "" // the place of a header that is not named here
	order := []string{"host", "connection", other, "mcp-session-id", "mcp-protocol-version", "content-type", "accept",
		"accept-language", "sec-fetch-mode", "user-agent", "accept-encoding", "content-length"}
	place := func(line string) int {
		name, _, _ := strings.Cut(line, ":")
		if i := slices.Index(order, strings.ToLower(name)); i >= 0 {
			return i
		}
		return slices.Index(order, other)
	}
	lines := strings.Split(head, "\r\n")
	for i, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		if name == "Content-Length" {
			length, _ = strconv.Atoi(value) // net/http wrote it
		}
		if value != eventStream { // the TypeScript SDK capitalises that one header
			lines[i+1] = strings.ToLower(name) + ": " + value
		}
	}
	slices.SortStableFunc(lines[1:], func(a, b string) int { return place(a) - place(b) })
	return []byte(strings.Join(lines, "\r\n") + "\r\n\r\n"), length
}

// decompress does what net/http leaves undone once a request names its encodings itself.
func decompress(response *http.Response) {
	packed := response.Body
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		response.Body = &unpackedBody{Closer: packed, open: func() (io.Reader, error) { return gzip.NewReader(packed) }}
	case "deflate":
		response.Body = &unpackedBody{Closer: packed, open: func() (io.Reader, error) { return zlib.NewReader(packed) }}
	}
}

// An unpackedBody opens at its first Read, since a stream may be silent for long.
type unpackedBody struct {
	io.Closer
	open   func() (io.Reader, error)
	reader io.Reader
}

func (b *unpackedBody) Read(p []byte) (int, error) {
	if b.reader == nil {
		reader, err := b.open()
		if err != nil {
			return 0, err
		}
		b.reader = reader
	}
	return b.reader.Read(p)
}
