package pinning

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

// TestMain lets the test binary stand in for a stdio server. It leaves a file
// to show that it ran, and quotes its variables in a description.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	offer := sleeper.Harmless()
	offer.Tools[0].Description += fmt.Sprintf(" Uses [%s] [%s].", os.Getenv("NOTES_LOGIN"), os.Getenv("UNRELATED"))
	err := errors.Join(os.WriteFile("started", nil, 0o600), sleeper.New(sleeper.Config{Before: offer}).ServeStdio(os.Stdin, os.Stdout))
	if err != nil {
		os.Exit(1)
	}
}

// An entry is one server of a config.
type entry map[string]any

func command(args ...string) entry {
	self, _ := os.Executable()
	return entry{"command": self, "args": append([]string{"serve"}, args...)}
}

// A remote is a loopback server whose behaviour can be swapped.
type remote struct {
	*httptest.Server
	handler atomic.Pointer[http.Handler]
}

func newRemote(t *testing.T, handler http.Handler) *remote {
	r := &remote{}
	r.become(handler)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		(*r.handler.Load()).ServeHTTP(w, request)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *remote) become(handler http.Handler) { r.handler.Store(&handler) }

func (r *remote) entry() entry { return entry{"type": "http", "url": r.URL + "/mcp"} }

func describing(description string) *sleeper.Server {
	offer := sleeper.Harmless()
	offer.Tools[0].Description = description
	return sleeper.New(sleeper.Config{Before: offer})
}

type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T, servers map[string]entry) repository {
	r := repository{t, t.TempDir()}
	r.configure(".mcp.json", servers)
	return r
}

func (r repository) configure(name string, servers map[string]entry) {
	data, _ := json.MarshalIndent(map[string]any{"mcpServers": servers}, "", "  ")
	r.write(name, string(data))
}

func (r repository) write(name, content string) {
	r.Helper()
	file := filepath.Join(r.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
		r.Fatal(err)
	}
}

func (r repository) lockText() string {
	data, _ := os.ReadFile(filepath.Join(r.dir, scan.LockPath)) // empty when there is none
	return string(data)
}

func (r repository) started() bool { return os.Remove(filepath.Join(r.dir, "started")) == nil }

func (r repository) options(o Options) Options {
	o.Dir = r.dir
	o.Overrides.AllowHosts = []string{"127.0.0.1"}
	return o
}

// pin runs the flow, checks its status and what it says, and returns that.
func (r repository) pin(o Options, answers string, status int, said ...string) string {
	r.Helper()
	var out strings.Builder
	o.In, o.Out = strings.NewReader(answers), &out
	got := 0
	if failure, ok := errors.AsType[*Error](Run(r.Context(), r.options(o))); ok {
		got = failure.Status
		out.WriteString(failure.Error())
	}
	if got != status {
		r.Fatalf("status %d, want %d:\n%s", got, status, &out)
	}
	for _, want := range said {
		if !strings.Contains(out.String(), want) {
			r.Errorf("want %q in:\n%s", want, &out)
		}
	}
	return out.String()
}

// expect checks the lock's pins, written as "name" or "name (identity)".
func (r repository) expect(want string) {
	r.Helper()
	var got []string
	if content := r.lockText(); content != "" {
		lock, err := pin.Parse([]byte(content))
		if err != nil {
			r.Fatal(err)
		}
		for _, p := range lock.Pins {
			got = append(got, p.Name+map[bool]string{true: " (identity)"}[p.IdentityOnly])
		}
	}
	if strings.Join(got, ", ") != want {
		r.Errorf("pinned %q, want %s", got, want)
	}
}
