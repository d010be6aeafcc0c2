//go:build external

package probe

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/internal/external"
	"mcplatch/policies"
	"mcplatch/scan/wire"
)

// A tap keeps the bytes that arrive on each of a listener's connections.
type tap struct {
	net.Listener
	mu    sync.Mutex
	heard []*bytes.Buffer
}

type tappedConn struct {
	net.Conn
	tap   *tap
	heard *bytes.Buffer
}

func (t *tap) Accept() (net.Conn, error) {
	conn, err := t.Listener.Accept()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heard = append(t.heard, new(bytes.Buffer))
	return tappedConn{conn, t, t.heard[len(t.heard)-1]}, err
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.heard.Write(p[:n])
	return n, err
}

// await returns once a text has arrived since the last take.
func (t *tap) await(ctx context.Context, text string) {
	for ctx.Err() == nil {
		t.mu.Lock()
		arrived := slices.ContainsFunc(t.heard, func(heard *bytes.Buffer) bool { return strings.Contains(heard.String(), text) })
		t.mu.Unlock()
		if arrived {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// take returns the requests so far, by connection and then in order.
func (t *tap) take() (requests []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, heard := range t.heard {
		marked := regexp.MustCompile(`(POST|GET|DELETE) / HTTP`).ReplaceAllString(heard.String(), "\x00$0")
		requests = append(requests, strings.Split(marked, "\x00")[1:]...)
	}
	t.heard = nil
	return requests
}

func TestExternalFirstExchangeIsTheTypeScriptSDKsByteForByte(t *testing.T) {
	listener := new(tap)
	server := httptest.NewUnstartedServer(mockAll(map[string]answer{
		"initialize": result(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`),
		// The event stream is opened beside the listing. With an instant answer, a client may leave before it has asked for one.
		"tools/list": func(w http.ResponseWriter, r *http.Request, m wire.Message) {
			listener.await(r.Context(), "GET / HTTP")
			result(`{"tools":[`+goodTool+`]}`)(w, r, m)
		},
	}))
	listener.Listener = server.Listener
	server.Listener = listener
	server.Start()
	defer server.Close()

	cmd := exec.CommandContext(t.Context(), external.Program(t, "node"), "testdata/client.cjs", server.URL, plainNode.name, plainNode.version)
	cmd.Env = append(os.Environ(), "NODE_PATH="+external.NodeModule(t, ""))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	theirs := listener.take()
	prober(t, policies.Probe{}).ProbeOwn(t.Context(), "", Own{URL: server.URL}, policies.ProbeList)
	ours := listener.take()
	if len(theirs) != 4 || ours[0] != theirs[0] {
		t.Fatalf("the SDK sent %q\nthe probe began with %q", theirs, ours[0])
	}
	for _, request := range theirs[1:] { // the notification, the event stream and the listing
		if !slices.Contains(ours, request) {
			t.Errorf("the probe did not send %q, but %q", request, ours[:4])
		}
	}
}
