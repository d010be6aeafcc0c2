package wire

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

func endpointFor(t *testing.T, handler http.Handler) (*Client, Endpoint) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	client, err := NewClient(Network{AllowHosts: []string{address.Host}})
	if err != nil {
		t.Fatal(err)
	}
	return client, Endpoint{URL: address, Limit: 1 << 20}
}

// exchange sends a message, and returns the next to arrive if it was a request.
func exchange(t *testing.T, conn Conn, raw string) (got Message) {
	t.Helper()
	m, err := Parse([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	sent := make(chan error)
	go func() {
		err := conn.Send(t.Context(), m)
		if err != nil {
			conn.Close()
		}
		sent <- err
	}()
	if m.IsRequest() {
		got, err = conn.Receive()
	}
	if failed := <-sent; failed != nil || err != nil {
		t.Fatal(failed, err)
	}
	return got
}

func TestTalksToTheSDKsServers(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "hello"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{}, nil, nil
	})
	get := func(*http.Request) *mcp.Server { return server }
	client, endpoint := endpointFor(t, mcp.NewSSEHandler(get, nil))
	overSSE, err := client.SSE(t.Context(), endpoint)
	if err != nil {
		t.Fatal(err)
	}
	client, endpoint = endpointFor(t, mcp.NewStreamableHTTPHandler(get, nil))
	for _, conn := range []Conn{overSSE, client.Streamable(endpoint)} {
		exchange(t, conn, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
		exchange(t, conn, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		if got := exchange(t, conn, `{"jsonrpc":"2.0","id":"two","method":"tools/call","params":{"name":"hello"}}`); got.Result == nil {
			t.Errorf("got %s", got.Raw)
		}
		conn.Close()
	}

	client, endpoint = endpointFor(t, mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}))
	conn := client.Streamable(endpoint)
	defer conn.Close()
	if got := exchange(t, conn, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hello","_meta":`+
		`{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`); got.Result == nil {
		t.Errorf("got %s", got.Raw)
	}
}

type signIn struct{ source oauth2.TokenSource }

var _ auth.OAuthHandler = (*signIn)(nil)

func (s *signIn) TokenSource(context.Context) (oauth2.TokenSource, error) { return s.source, nil }

func (s *signIn) Authorize(_ context.Context, _ *http.Request, r *http.Response) error {
	s.source = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "t"})
	return r.Body.Close()
}

func TestSignsInAndResumesABrokenStream(t *testing.T) {
	client, endpoint := endpointFor(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", eventStream)
		switch {
		case r.Header.Get("Authorization") != "Bearer t":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Last-Event-Id") == "7":
			fmt.Fprintf(w, "data: %s\n\n", reply("true"))
		default:
			fmt.Fprint(w, "id: 7\nretry: 1\ndata:\n\n")
		}
	}))
	endpoint.OAuth = &signIn{}
	conn := client.Streamable(endpoint)
	defer conn.Close()
	if got := exchange(t, conn, `{"jsonrpc":"2.0","id":1,"method":"ping"}`); string(got.Result) != "true" {
		t.Errorf("got %s", got.Raw)
	}
}
