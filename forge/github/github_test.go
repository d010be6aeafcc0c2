package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func open(t *testing.T, o Options) forge.Repository {
	t.Helper()
	client, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	repository, err := client.Repository("acme/app")
	if err != nil {
		t.Fatal(err)
	}
	return repository
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestAddressIsUsedAsGiven(t *testing.T) {
	for address, want := range map[string]string{
		"":                            "https://api.github.com",
		"https://git.example/api/v3/": "https://git.example/api/v3",
		"https://api.acme.ghe.com":    "https://api.acme.ghe.com",
	} {
		var got string
		undialled := roundTripper(func(req *http.Request) (*http.Response, error) {
			got = req.URL.String()
			return nil, errors.New("not sent")
		})
		_, _ = open(t, Options{APIURL: address, Transport: undialled, MaxWait: -1}).Code.Tip(t.Context(), "fix/a#b")
		if want += "/repos/acme/app/git/ref/heads/fix/a%23b"; got != want {
			t.Errorf("asked %s, want %s", got, want)
		}
	}
	if _, err := New(Options{APIURL: "git.example"}); err == nil {
		t.Error("an address without a scheme is accepted")
	}
}

func TestNamesCannotReachOtherPathsOrWidenASearch(t *testing.T) {
	api := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
	history := open(t, Options{APIURL: api}).History
	for _, name := range []string{"acme", "acme/..", "acme/app/issues", "acme/app?x", "/app"} {
		if _, _, err := history.Files(t.Context(), name, 1, 1); err == nil {
			t.Errorf("%q is accepted", name)
		}
	}
	if _, _, err := history.Search(t.Context(), "new-account repo:acme/app", time.Now(), time.Now(), true); err == nil {
		t.Error("a qualifier in a login is accepted")
	}
}

func TestWideCredentialSearchesOnlyInPublic(t *testing.T) {
	gh := githubtest.New(t)
	for _, name := range []string{"acme/app", "acme/secret"} {
		repo := gh.Repo(name, githubtest.Files{"a": "a"})
		repo.Configure(githubtest.Settings{Private: name == "acme/secret"})
		repo.Open(githubtest.Proposal{Author: "helper[bot]", Files: githubtest.Files{"a": "b"}})
	}
	history := open(t, Options{APIURL: gh.URL + "/api/v3", Token: gh.Token(githubtest.Access{}), Transport: http.DefaultTransport}).History
	for publicOnly, want := range map[bool]int{true: 1, false: 2} {
		found, whole, err := history.Search(t.Context(), "helper[bot]", time.Now().Add(-time.Hour), time.Now().Add(time.Hour), publicOnly)
		if len(found) != want || !whole || err != nil {
			t.Errorf("publicOnly %v: found %d, whole %v, %v", publicOnly, len(found), whole, err)
		}
	}
}

func TestCredentialsStayOnTheAPIHost(t *testing.T) {
	var visits atomic.Int32
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if visits.Add(1); r.Header.Get("Authorization")+r.Header.Get("X-Signed") != "" {
			t.Errorf("credentials reached another host: %v", r.Header)
		}
	})
	api := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, http.StatusFound) })
	signing := roundTripper(func(req *http.Request) (*http.Response, error) {
		req.Header.Set("X-Signed", "yes")
		return http.DefaultTransport.RoundTrip(req)
	})
	code := open(t, Options{APIURL: api, Token: "secret", Transport: signing}).Code

	if _, err := code.Tip(t.Context(), "main"); err == nil || visits.Load() != 0 {
		t.Errorf("a read followed the redirect: %v", err)
	}
	if missing := code.Preload(t.Context(), "abc", make([]scan.File, 40)); len(missing) != 40 || visits.Load() != 1 {
		t.Errorf("the archive: %d missing, %d visits", len(missing), visits.Load())
	}
}

func TestRateLimitIsToldFromARefusal(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for name, c := range map[string]struct {
		fault githubtest.Fault
		wait  time.Duration // zero for a refusal
	}{
		"refusal":   {githubtest.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}}}, 0},
		"primary":   {githubtest.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}}, time.Hour},
		"secondary": {githubtest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit."}, time.Minute},
		"bare 429":  {githubtest.Fault{Status: 429}, time.Minute},
		"told":      {githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"600"}}}, 10 * time.Minute},
	} {
		gh := githubtest.New(t)
		gh.Inject(c.fault)
		_, err := open(t, Options{APIURL: gh.URL, MaxWait: -1}).Code.Tip(t.Context(), "main")
		var wait time.Duration
		if limit, ok := errors.AsType[*forge.LimitError](err); ok {
			wait = time.Until(limit.Until).Round(time.Minute)
		}
		if wait != c.wait || errors.Is(err, forge.ErrDenied) != (c.wait == 0) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBlobIsReadOnceAndNotAtAllWhenTooLarge(t *testing.T) {
	gh := githubtest.New(t)
	content := strings.Repeat("x", 100)
	repo := gh.Repo("acme/app", githubtest.Files{"a": content, "b": content, "empty": ""})
	tree := open(t, Options{APIURL: gh.URL, Token: gh.Token(githubtest.Access{})}).Code.Tree(repo.Tip("main"))
	files, err := tree.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := tree.Read(t.Context(), files[0], 99); !errors.Is(err, scan.ErrTooLarge) || len(gh.Requests()) != 1 {
		t.Errorf("over the limit: %v after %d requests", err, len(gh.Requests()))
	}
	for i, want := range []string{content, content, ""} {
		if got, err := tree.Read(t.Context(), files[i], 100); string(got) != want || err != nil {
			t.Errorf("%s: %q, %v", files[i].Path, got, err)
		}
	}
	if len(gh.Requests()) != 3 {
		t.Errorf("%d requests, want 3", len(gh.Requests()))
	}
}
