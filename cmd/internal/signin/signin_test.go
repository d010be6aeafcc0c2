package signin

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"mcplatch/internal/spareport"
)

// An authority is an MCP server's metadata, and its authorization server on another port.
type authority struct {
	server string
	mu     sync.Mutex
	asked  url.Values // of the sign-in page
	issued int
	ended  bool // it refreshes no more
}

// newAuthority declares the resource, in which @ stands for the server's origin.
func newAuthority(t *testing.T, resource, secret string) *authority {
	a, mux := &authority{}, http.NewServeMux()
	issuer := httptest.NewServer(mux)
	t.Cleanup(issuer.Close)
	answer := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, format, args...)
	}
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, `{"issuer":"%[1]s/","authorization_endpoint":"%[1]s/ask","token_endpoint":"%[1]s/give","code_challenge_methods_supported":["S256"],
			"token_endpoint_auth_methods_supported":["client_secret_post"]}`, issuer.URL)
	})
	mux.HandleFunc("/ask", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.asked = r.URL.Query()
		back := url.Values{"code": {"c"}, "state": {r.FormValue("state")}, "iss": {issuer.URL + "/"}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/give", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if r.FormValue("client_secret") != secret || a.ended {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		a.issued++
		answer(w, `{"access_token":"access%[1]d","refresh_token":"refresh%[1]d","token_type":"bearer","expires_in":3600}`, a.issued)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() != resourceMetadata+"/mcp" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		answer(w, `{"resource":%q,"authorization_servers":["%s/"]}`, strings.Replace(resource, "@", "http://"+r.Host, 1), issuer.URL)
	}))
	t.Cleanup(server.Close)
	a.server = server.URL
	return a
}

// options has a browser that reports the last page that it reads, or its error.
func (a *authority) options(client Client, pages chan<- string) Options {
	return Options{URL: a.server + "/mcp?team=1", Client: client, HTTP: http.DefaultClient, Show: func(page string) {
		go func() {
			response, err := http.Get(page)
			if err != nil {
				pages <- err.Error()
				return
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			pages <- fmt.Sprint(string(body), err)
		}()
	}}
}

func tokenOf(t *testing.T, h *Handler) string {
	t.Helper()
	source, err := h.TokenSource(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if source == nil {
		return ""
	}
	token, _ := source.Token() // it is static
	return token.AccessToken
}

func TestTheWaysInWhichServersNameThemselves(t *testing.T) {
	for resource, accepted := range map[string]bool{
		"@/mcp?team=1": true, "@/mcp": true, "@/mcp/": true, "@": true, "@/": true,
		"@/mc": false, "@/mcp/more": false, "https://other.invalid/mcp": false,
	} {
		a, pages := newAuthority(t, resource, ""), make(chan string, 1)
		h := New(a.options(Client{ID: "known"}, pages))
		if err := h.SignIn(t.Context()); (err == nil) != accepted {
			t.Errorf("%s: %v", resource, err)
		} else if accepted {
			if page := <-pages; !strings.HasSuffix(page, "go back to mcplatch.\n<nil>") {
				t.Errorf("%s: the browser shows %q", resource, page)
			}
			if got := a.asked.Get("resource"); got != strings.Replace(resource, "@", a.server, 1) || tokenOf(t, h) != "access1" {
				t.Errorf("%s: asked for %s", resource, got)
			}
		}
	}
}

func TestARegisteredClientWithAPortAndASecret(t *testing.T) {
	free, err := spareport.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	taken, err := net.ListenTCP("tcp", free)
	if err != nil {
		t.Fatal(err)
	}
	a := newAuthority(t, "@/mcp", "hush")
	client := Client{ID: "known", Secret: "hush", Redirect: RedirectAt(fmt.Sprint(free.Port)), Scopes: []string{"a", "b"}}
	for advice, client := range map[string]Client{
		"close what is using it": client, "give --oauth-client-id": {}, "is not like": {ID: "known", Redirect: "https://other.invalid/back"},
	} {
		if err := New(a.options(client, nil)).SignIn(t.Context()); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want %q", err, advice)
		}
	}
	taken.Close()
	if err := New(a.options(client, make(chan string, 1))).SignIn(t.Context()); err != nil {
		t.Fatal(err)
	}
	if a.asked.Get("redirect_uri") != client.Redirect || len(strings.Fields(a.asked.Get("scope"))) != 2 {
		t.Errorf("asked %v", a.asked)
	}
}

func TestAStoredGrantIsRefreshedUntilItEnds(t *testing.T) {
	a := newAuthority(t, "@/mcp", "hush")
	var stored []byte
	options := a.options(Client{ID: "known", Secret: "hush"}, make(chan string, 1))
	options.Keep = func(g Grant) { stored, _ = json.Marshal(g) }
	if err := New(options).SignIn(t.Context()); err != nil {
		t.Fatal(err)
	}
	restarted := func(expiry time.Time) *Handler {
		options.Stored = &Grant{}
		if err := json.Unmarshal(stored, options.Stored); err != nil {
			t.Fatal(err)
		}
		options.Stored.Token.Expiry = expiry
		return New(options)
	}
	past, future := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	if got := tokenOf(t, restarted(future)) + tokenOf(t, restarted(past)) + tokenOf(t, restarted(future)); got != "access1access2access2" {
		t.Errorf("tokens %s", got)
	}
	revoked := restarted(future)
	request := &http.Request{Header: http.Header{"Authorization": {"Bearer access2"}}}
	if err := revoked.Authorize(t.Context(), request, &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}); err != nil || tokenOf(t, revoked) != "access3" {
		t.Errorf("a revoked token was not refreshed: %v", err)
	}
	a.ended = true
	if got := tokenOf(t, restarted(past)); got != "" {
		t.Errorf("token %s after the grant ended", got)
	}
}
