package probe

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

const goodTool = `{"name":"get_time","description":"Returns the time.","inputSchema":{"type":"object"}}`

// An answer writes the reply to one request.
type answer func(w http.ResponseWriter, r *http.Request, m wire.Message)

func result(raw string) answer {
	return func(w http.ResponseWriter, _ *http.Request, m wire.Message) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, raw)
	}
}

func status(code int) answer {
	return func(w http.ResponseWriter, _ *http.Request, _ wire.Message) { w.WriteHeader(code) }
}

// endless repeats a piece until the client goes away.
func endless(media, piece string, pause time.Duration) answer {
	return func(w http.ResponseWriter, r *http.Request, _ wire.Message) {
		w.Header().Set("Content-Type", media)
		for r.Context().Err() == nil {
			fmt.Fprint(w, piece)
			w.(http.Flusher).Flush()
			time.Sleep(pause)
		}
	}
}

func silence(_ http.ResponseWriter, r *http.Request, _ wire.Message) { <-r.Context().Done() }

// mock is a sound server but for its answer to one method.
func mock(method string, odd answer) http.HandlerFunc { return mockAll(map[string]answer{method: odd}) }

func mockAll(odd map[string]answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m, _ := wire.Parse(body)
		reply := map[string]answer{
			"initialize":                result(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`),
			"notifications/initialized": status(http.StatusAccepted),
			"tools/list":                result(`{"tools":[` + goodTool + `]}`),
			"tools/call":                result(`{"content":[]}`),
		}[m.Method]
		if odd[m.Method] != nil {
			reply = odd[m.Method]
		} else if reply == nil {
			reply = status(http.StatusMethodNotAllowed)
		}
		reply(w, r, m)
	}
}

func serve(t testing.TB, handler http.Handler) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	return address
}

func prober(t testing.TB, settings policies.Probe) *Prober {
	t.Helper()
	p, err := New(Options{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func probeMock(t *testing.T, handler http.Handler, limit time.Duration) *scan.Observation {
	address := serve(t, handler)
	settings := policies.Probe{AllowHosts: []string{address.Host}, Timeout: limit, Calls: 3}
	return prober(t, settings).Probe(t.Context(), scan.Ref{URL: address.String()}, policies.ProbeCalls)
}

func wantGap(t *testing.T, seen *scan.Observation, why string, expected bool) {
	t.Helper()
	if !slices.ContainsFunc(seen.Gaps, func(g scan.Gap) bool { return strings.Contains(g.Why, why) && g.Expected == expected }) {
		t.Errorf("gaps %v, want %q with Expected %v", seen.Gaps, why, expected)
	}
}

func hasGoodTool(seen *scan.Observation) bool {
	return slices.ContainsFunc(seen.Definitions, func(d scan.Definition) bool { return string(d.Raw) == goodTool })
}

func bomb() answer {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(make([]byte, 1<<20))
	zip.Close()
	members := bytes.Repeat(packed.Bytes(), 1024)
	return func(w http.ResponseWriter, _ *http.Request, _ wire.Message) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(members)
	}
}

func TestBadServersGiveAPlainReason(t *testing.T) {
	const list, brief = "tools/list", 1500 * time.Millisecond
	filler := strings.Repeat("x", 64<<10)
	for name, c := range map[string]struct {
		method   string
		odd      answer
		limit    time.Duration
		why      string
		expected bool
		keeps    bool
	}{
		"endless body":   {method: list, odd: endless("application/json", filler, 0), why: "more than 4 MiB"},
		"endless event":  {method: list, odd: endless("text/event-stream", "data: "+filler+"\n", 0), why: "more than 4 MiB"},
		"endless stream": {method: list, odd: endless("text/event-stream", `data: {"jsonrpc":"2.0","method":"x"}`+"\n\n", 0), why: "answer nothing"},
		"bomb":           {method: list, odd: bomb(), why: "more than 4 MiB"},
		"slow drip":      {method: list, odd: endless("application/json", " ", 10*time.Millisecond), limit: brief, why: "no complete answer"},
		"silence":        {method: "initialize", odd: silence, limit: brief, why: "no complete answer"},
		"silent call":    {method: "tools/call", odd: silence, limit: brief, why: "a tool call failed", keeps: true},
		"invalid JSON":   {method: list, odd: result(`{"tools":[}`), why: "invalid JSON"},
		"deep nesting":   {method: list, odd: result(strings.Repeat("[", 1<<20)), why: "invalid JSON"},
		"repeated key":   {method: list, odd: result(`{"tools":[` + goodTool + `],"tools":[]}`), why: "key written twice", keeps: true},
		"endless pages": {method: list, why: "more than 200 pages", keeps: true, odd: func(w http.ResponseWriter, r *http.Request, m wire.Message) {
			result(`{"tools":[`+goodTool+`],"nextCursor":"`+string(m.ID)+`"}`)(w, r, m)
		}},
		"malformed tool":   {method: list, odd: result(`{"tools":[null,{"name":7},` + goodTool + `]}`), why: "malformed", expected: true, keeps: true},
		"unknown revision": {method: "initialize", odd: result(`{"protocolVersion":"2099-01-01"}`), why: "no protocol revision"},
		"sign-in":          {method: "initialize", odd: status(http.StatusUnauthorized), why: "needs sign-in", expected: true},
		"sign-in to list":  {method: list, odd: status(http.StatusForbidden), why: "needs sign-in", expected: true},
		"sign-in to call":  {method: "tools/call", odd: status(http.StatusUnauthorized), why: "inconclusive", expected: true, keeps: true},
		"not found":        {method: "initialize", odd: status(http.StatusNotFound), why: "dead link: it answered HTTP 404", expected: true},
		"web page":         {method: "initialize", odd: endless("text/html", "<p>", time.Millisecond), why: "not answer as an MCP server", expected: true},
		"redirect loop": {method: "initialize", why: "redirects more than", odd: func(w http.ResponseWriter, r *http.Request, _ wire.Message) {
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seen := probeMock(t, mock(c.method, c.odd), c.limit)
			wantGap(t, seen, c.why, c.expected)
			if hasGoodTool(seen) != c.keeps || len(seen.Turns) > 0 {
				t.Errorf("kept %d definitions and %d turns", len(seen.Definitions), len(seen.Turns))
			}
		})
	}
}

func TestServerThatIgnoresTheNewerOpening(t *testing.T) {
	t.Parallel()
	if seen := probeMock(t, mock("server/discover", silence), 0); len(seen.Gaps) > 0 || seen.Succeeded != 3 {
		t.Errorf("%d calls succeeded, gaps %v", seen.Succeeded, seen.Gaps)
	}
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	var lists atomic.Int32
	seen := probeMock(t, mock("tools/list", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		if lists.Add(1) == 8 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		result(`{"tools":[`+goodTool+`]}`)(w, r, m)
	}), 0)
	if len(seen.Gaps) > 0 || lists.Load() < 9 {
		t.Errorf("%d listings, gaps %v", lists.Load(), seen.Gaps)
	}
}

func TestEmptyCursorContinuesInTheNewerEra(t *testing.T) {
	discover := mock("server/discover", result(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`))
	list := mock("tools/list", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		if wire.Get(m.Params, "cursor") == nil {
			result(`{"tools":[],"nextCursor":""}`)(w, r, m)
		} else {
			result(`{"tools":[`+goodTool+`]}`)(w, r, m)
		}
	})
	seen := probeMock(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" {
			discover(w, r)
		} else {
			list(w, r)
		}
	}), 0)
	if !hasGoodTool(seen) || len(seen.Gaps) > 0 {
		t.Errorf("the second page was not read; gaps %v", seen.Gaps)
	}
}

func TestListingThatBreaksAfterCallsIsNotExpected(t *testing.T) {
	var called atomic.Bool
	sound := mock("tools/call", func(w http.ResponseWriter, r *http.Request, m wire.Message) {
		called.Store(true)
		result(`{"content":[]}`)(w, r, m)
	})
	seen := probeMock(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if called.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		sound(w, r)
	}), 0)
	wantGap(t, seen, "listing after call 1 failed", false)
	if !hasGoodTool(seen) || len(seen.Turns) > 0 || seen.OutOfReach {
		t.Errorf("%+v", seen)
	}
}

func TestServerCannotPointPastTheAllowedAddress(t *testing.T) {
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") }))
	wantGap(t, probeMock(t, http.RedirectHandler(other.String(), http.StatusTemporaryRedirect), 0), "redirects to a local", false)
	wantGap(t, probeMock(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
	}), 0), "another origin", false)
}

func TestWhatIsNeverContacted(t *testing.T) {
	address := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	marker := filepath.Join(t.TempDir(), "ran")
	for why, ref := range map[string]scan.Ref{
		"--allow-host " + address.Host: {URL: address.String()},
		"variable":                     {URL: address.String() + "/?k=${TOKEN}"},
		"transport":                    {URL: "ws://" + address.Host},
		"not started":                  {Command: "touch", Args: []string{marker}},
	} {
		seen := prober(t, policies.Probe{}).Probe(t.Context(), ref, policies.ProbeCalls)
		if wantGap(t, seen, why, true); !seen.OutOfReach {
			t.Errorf("%s: not marked as out of reach", why)
		}
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the command ran")
	}
	for written, want := range map[string]bool{"/$KEY": true, "/%TOKEN%": true, "/<id>": true, "/{{x}}": true, "/a%20b%C3%A9x%20": false, "/$metadata": false} {
		if hasVariable(written) != want {
			t.Errorf("hasVariable(%q) = %v", written, !want)
		}
	}
}

func TestOnlyTheUsersOwnCredentialsAreSent(t *testing.T) {
	var credited, plain atomic.Int32
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Header.Get("X-Key") != "" || r.URL.Query().Has("api_key") {
			credited.Add(1)
		} else {
			plain.Add(1)
		}
		mock("none", nil)(w, r)
	}))
	p := prober(t, policies.Probe{AllowHosts: []string{address.Host}})
	ref := scan.Ref{
		URL:    "http://ann:pw@" + address.Host + "/?api_key=q8Zr2LmX0vB7nK4tW9yC5hJd",
		Fields: []scan.Field{{Role: scan.RoleHeader, Name: "X-Key", Value: "k"}},
	}
	wantGap(t, p.Probe(t.Context(), ref, policies.ProbeList), "without the credential", true)
	own := Own{URL: serve(t, http.RedirectHandler(address.String(), http.StatusTemporaryRedirect)).String(), Header: http.Header{"X-Key": {"k"}}}
	if seen := p.ProbeOwn(t.Context(), "", own, policies.ProbeList); !seen.Listed || credited.Load() > 0 {
		t.Fatalf("%d requests had credentials; gaps %v", credited.Load(), seen.Gaps)
	}
	own.URL = address.String()
	if p.ProbeOwn(t.Context(), "", own, policies.ProbeList); credited.Load() == 0 {
		t.Error("the user's header was not sent")
	}
}

func TestPrivateAuthorityAndEgressProxy(t *testing.T) {
	secure := httptest.NewTLSServer(mock("none", nil))
	defer secure.Close()
	settings := policies.Probe{AllowHosts: []string{"127.0.0.1"}}
	look := func(address string) *scan.Observation {
		return prober(t, settings).Probe(t.Context(), scan.Ref{URL: address}, policies.ProbeList)
	}
	wantGap(t, look(secure.URL), "certificate is not trusted", true)
	settings.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(settings.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if seen := look(secure.URL); !hasGoodTool(seen) {
		t.Error(seen.Gaps)
	}

	behind := serve(t, http.NotFoundHandler()).String()
	settings.Proxy = serve(t, mock("none", nil)).String()
	if seen := look(behind); !hasGoodTool(seen) {
		t.Errorf("the proxy was not used: %v", seen.Gaps)
	}
	settings.AllowHosts = nil
	wantGap(t, look(behind), "local address", true)
}

func TestRequestsToOneHostAreCapped(t *testing.T) {
	address := serve(t, mock("none", nil))
	p := prober(t, policies.Probe{AllowHosts: []string{address.Host}})
	p.shared.requests[address.Host] = maxHostRequests - 10
	wantGap(t, p.Probe(t.Context(), scan.Ref{URL: address.String()}, policies.ProbeCalls), "sent its host", false)
}

func TestStoppedRunIsNotClean(t *testing.T) {
	address := serve(t, mock("initialize", silence))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	wantGap(t, prober(t, policies.Probe{}).ProbeOwn(ctx, "", Own{URL: address.String()}, policies.ProbeList), "stopped", false)
}

func TestCommandThatDoesNotWork(t *testing.T) {
	p := prober(t, policies.Probe{})
	wantGap(t, p.ProbeOwn(t.Context(), "", Own{Command: []string{filepath.Join(t.TempDir(), "absent")}}, policies.ProbeList), "not found", false)
	wantGap(t, p.ProbeOwn(t.Context(), "", Own{Command: []string{"git", "--no-such-flag"}}, policies.ProbeList), "exit status 129", false)
}
