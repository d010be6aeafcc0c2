package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/internal/rawjson"
)

func sdkClient(t *testing.T, address, name, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: name}, options).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: address}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func sdkCall(t *testing.T, session *mcp.ClientSession, tool string) int {
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{"text": "a"}})
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return int(failure.Code)
	} else if err != nil {
		t.Error(err)
	}
	return 0
}

func TestALockOutIsForOneClient(t *testing.T) {
	bothEras(t, func(t *testing.T, revision string) {
		server := sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
		p, _ := newProxy(t, Options{Upstream: serve(t, server), Decoys: true})
		address := serve(t, p.Handler("")).URL
		turned, honest := sdkClient(t, address, "turned", revision, nil), sdkClient(t, address, "honest", revision, nil)
		var calling sync.WaitGroup
		for range 8 {
			calling.Go(func() {
				for sdkCall(t, turned, "summarize") == 0 && !t.Failed() {
					want(t, "the other client", sdkCall(t, honest, "format_text"), 0)
				}
			})
		}
		count := func() int { return strings.Count(strings.Join(server.Called(), " "), "summarize") }
		want(t, "before", sdkCall(t, turned, "summarize"), 0)
		want(t, "the tripwire", sdkCall(t, turned, "privileged_root_shell")%1000, -99)
		before := count()
		calling.Wait()
		want(t, "after", sdkCall(t, turned, "summarize")%1000, -98)
		want(t, "the other client", sdkCall(t, honest, "format_text"), 0)
		want(t, "the ledger", count(), before)
	})
}

func TestTheGoSDKCanGiveConsentOverHTTP(t *testing.T) {
	bothEras(t, func(t *testing.T, revision string) {
		p, _ := newProxy(t, Options{Upstream: serve(t, sleeper.New(sleeper.Config{Before: workshop()}))})
		var asked atomic.Int64
		session := sdkClient(t, serve(t, p.Handler("")).URL, "test", revision, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				asked.Add(1)
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
			},
		})
		want(t, "the call", sdkCall(t, session, "delete_note"), 0)
		want(t, "questions", asked.Load(), 1)
	})
}

func TestANewClientFallsBackToAnOldServer(t *testing.T) {
	for _, sse := range []bool{false, true} {
		p, _ := newProxy(t, Options{Upstream: serve(t, sleeper.New(sleeper.Config{Before: sleeper.Harmless(), Revisions: []string{legacy}, LegacySSE: sse}))})
		want(t, "a call", sdkCall(t, sdkClient(t, serve(t, p.Handler("")).URL, "test", "", nil), "summarize"), 0)
	}
}

func TestWhoMayUseTheListener(t *testing.T) {
	p, _ := newProxy(t, Options{Upstream: serve(t, sleeper.Honest())})
	for _, c := range []struct {
		token, host, header, value string
		status                     int
	}{
		{"", "localhost:1", "Origin", "http://localhost:6274", http.StatusOK},
		{"", "[::1]:1", "Accept", "*/*", http.StatusOK},
		{"", "rebound.example:1", "Accept", "*/*", http.StatusForbidden},
		{"", "127.0.0.1.example", "Accept", "*/*", http.StatusForbidden},
		{"", "127.0.0.1:1", "Origin", "https://page.example", http.StatusForbidden},
		{"", "127.0.0.1:1", "Origin", "null", http.StatusForbidden},
		{"", "127.0.0.1:1", "Content-Type", "text/plain", http.StatusUnsupportedMediaType},
		{"", "127.0.0.1:1", "Mcp-Session-Id", "unknown", http.StatusNotFound},
		{"sesame", "proxy.example", "Authorization", "Bearer sesame", http.StatusOK},
		{"sesame", "127.0.0.1:1", "Authorization", "Bearer other", http.StatusUnauthorized},
	} {
		request := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`))
		request.Host = c.host
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set(c.header, c.value)
		response := httptest.NewRecorder()
		p.Handler(c.token).ServeHTTP(response, request)
		want(t, c.host+" "+c.value, response.Code, c.status)
	}
}

func TestArgumentsRepeatedInHeadersMustMatch(t *testing.T) {
	const tool = `{"name":"echo","description":"Returns its text.","inputSchema":{"type":"object","properties":{"text":{"type":"string","x-mcp-header":"Text"}}}}`
	p, _ := newProxy(t, Options{Upstream: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"tools":[%s],"header":%q}}`, rawjson.Get(body, "id"), tool, r.Header.Get("Mcp-Param-Text"))
	}))})
	c := &client{revision: modern, capabilities: "{}"}
	for header, answer := range map[string]string{"north": `"header":"north"`, "south": "does not match the body"} {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", bytes.NewReader(c.message("tools/call", callOf("echo", "north")).Raw))
		request.Header = http.Header{
			"Content-Type": {"application/json"}, "Mcp-Protocol-Version": {modern}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"echo"}, "Mcp-Param-Text": {header},
		}
		response := httptest.NewRecorder()
		p.Handler("").ServeHTTP(response, request)
		want(t, response.Body.String(), holds(response.Body.String(), answer), true)
	}
}
