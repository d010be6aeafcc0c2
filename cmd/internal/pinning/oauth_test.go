package pinning

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/internal/spareport"
)

// newAuthorisedRemote serves MCP behind an authorisation server that checks PKCE.
func newAuthorisedRemote(t *testing.T, token string) *remote {
	mux := http.NewServeMux()
	server := newRemote(t, mux)
	answer := func(path, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(body, "@", server.URL))
		})
	}
	answer("/.well-known/oauth-protected-resource/mcp", `{"resource":"@/mcp","authorization_servers":["@"]}`)
	answer("/.well-known/oauth-authorization-server", `{"issuer":"@","authorization_endpoint":"@/authorize","token_endpoint":"@/token",
		"registration_endpoint":"@/register","code_challenge_methods_supported":["S256"]}`)
	answer("/register", `{"client_id":"client","token_endpoint_auth_method":"none"}`)
	var challenge atomic.Value
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		challenge.Store(r.FormValue("code_challenge"))
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=granted&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		if r.FormValue("code") != "granted" || base64.RawURLEncoding.EncodeToString(proof[:]) != challenge.Load() {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"bearer"}`, token)
	})
	mux.Handle("/mcp", guarded(token, new([]string)))
	return server
}

// A browser opens the sign-in page that is written to it.
type browser struct{ strings.Builder }

func (b *browser) Write(p []byte) (int, error) {
	if _, page, ok := strings.Cut(string(p), "to sign in:"); ok {
		go func() {
			if response, err := http.Get(strings.TrimSpace(page)); err == nil {
				response.Body.Close()
			}
		}()
	}
	return b.Builder.Write(p)
}

func TestSignInTakesTheEntrysOwnClient(t *testing.T) {
	free, err := spareport.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	port := free.Port
	wiki := newAuthorisedRemote(t, "walnut-harbour").entry()
	wiki["oauth"] = entry{"clientId": "ours", "clientSecret": "${WIKI_SECRET}", "callbackPort": port}
	r := newRepository(t, map[string]entry{"wiki": wiki})
	var out browser
	credentials := localprobe.Credentials{OAuth: true, Env: map[string]string{"WIKI_SECRET": "pecan-wharf"}}
	if err := Run(t.Context(), r.options(Options{Yes: true, Servers: []string{"wiki"}, Credentials: credentials, Out: &out})); err != nil {
		t.Fatalf("%v\n%s", err, out.String())
	}
	for _, part := range []string{"client_id=ours", fmt.Sprintf("localhost%%3A%d", port), "your WIKI_SECRET"} {
		if !strings.Contains(out.String(), part) || strings.Contains(out.String(), "pecan") {
			t.Errorf("%q is missing, or the secret is shown:\n%s", part, out.String())
		}
	}
}

func TestOAuthSignIn(t *testing.T) {
	for _, clientID := range []string{"", "registered"} {
		r := newRepository(t, map[string]entry{"wiki": newAuthorisedRemote(t, "walnut-harbour").entry()})
		r.pin(Options{Yes: true}, "", exit.Pass, "--oauth")
		r.expect("wiki (identity)")

		var out browser
		credentials := localprobe.Credentials{OAuth: true, OAuthClientID: clientID}
		if err := Run(t.Context(), r.options(Options{Yes: true, Servers: []string{"wiki"}, Credentials: credentials, Out: &out})); err != nil {
			t.Fatalf("%v\n%s", err, out.String())
		}
		if r.expect("wiki"); strings.Contains(out.String()+r.lockText(), "walnut") || !strings.Contains(r.lockText(), `"signedIn": true`) {
			t.Errorf("%s\n%s", out.String(), r.lockText())
		}
	}
}
