package app_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
)

// A visitor sends what a browser would from a page at an origin, and follows no redirect.
type visitor struct {
	*world
	client *http.Client
	origin string
}

func (w *world) visitor(origin string, transport http.RoundTripper) visitor {
	jar, err := cookiejar.New(nil)
	w.must(err)
	return visitor{w, &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, origin}
}

type reply struct {
	status                 int
	location, cookie, body string
}

// ask posts if it is given a form. The headers come as names and values, and an empty value removes one.
func (v visitor) ask(path string, form url.Values, headers ...string) reply {
	v.t.Helper()
	req, err := http.NewRequest(http.MethodGet, v.origin+path, strings.NewReader(form.Encode()))
	v.must(err)
	req.Header = http.Header{"Accept": {"text/html"}, "Sec-Fetch-Site": {"same-origin"}}
	if form != nil {
		req.Method, req.Header["Origin"], req.Header["Content-Type"] = http.MethodPost, []string{v.origin}, []string{"application/x-www-form-urlencoded"}
	}
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Del(headers[i]); headers[i+1] != "" {
			req.Header.Set(headers[i], headers[i+1])
		}
	}
	resp, err := v.client.Do(req)
	v.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	v.must(err)
	return reply{resp.StatusCode, resp.Header.Get("Location"), resp.Header.Get("Set-Cookie"), string(body)}
}

func signIn(next string) url.Values { return url.Values{"token": {adminToken}, "next": {next}} }

func TestSignInBehindATLSProxy(t *testing.T) {
	for name, keepsHost := range map[string]bool{"the proxy passes Host on": true, "it does not": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.start()
			inside, err := url.Parse(w.replicas[0])
			w.must(err)
			proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				if r.SetURL(inside); keepsHost {
					r.Out.Host = r.In.Host
				}
			}})
			defer proxy.Close()
			v := w.visitor(proxy.URL, proxy.Client().Transport)

			const shared = "/blocked?q=acme%2Fapp%231&state=open"
			gate := v.ask(shared, nil)
			equal(t, "before sign-in", gate.status, http.StatusUnauthorized)
			mentions(t, gate.body, `name="next" value="/blocked?q=acme%2Fapp%231&amp;state=open"`)
			for what, headers := range map[string][]string{
				"from another site":           {"Sec-Fetch-Site", "cross-site", "Origin", "https://other.example"},
				"from a sibling":              {"Sec-Fetch-Site", "same-site"},
				"from one, in an old browser": {"Sec-Fetch-Site", "", "Origin", "https://other.example"},
			} {
				for _, path := range []string{"/sign-in", "/sign-out"} {
					refused := v.ask(path, signIn(shared), headers...)
					equal(t, path+" "+what, refused.status == http.StatusForbidden && refused.cookie == "", true)
				}
			}
			wrong := v.ask("/sign-in", url.Values{"token": {"wrong"}, "next": {shared}})
			equal(t, "a wrong token", wrong.status == http.StatusUnauthorized && wrong.cookie == "", true)
			mentions(t, wrong.body, `value="/blocked?q=`)
			equal(t, "an old browser is let in", v.ask("/sign-in", signIn(shared), "Sec-Fetch-Site", "").status == http.StatusSeeOther, keepsHost)

			in := v.ask("/sign-in", signIn(shared))
			mentions(t, in.cookie, "; HttpOnly", "; Secure", "; SameSite=Strict")
			equal(t, "the cookie holds the token", strings.Contains(in.cookie, adminToken), false)
			equal(t, "where sign-in leads", in.location, shared)
			equal(t, "the page", v.ask(shared, nil).status, http.StatusOK)
			equal(t, "where a form leads", v.ask("/blocked?q=&state=open", nil).location, "/blocked?state=open")
			equal(t, "where sign-out leads", v.ask("/sign-out", url.Values{}).location, "/")
			equal(t, "after sign-out", v.ask(shared, nil).status, http.StatusUnauthorized)
		})
	}
}

func TestSignInLeadsToNoOtherSite(t *testing.T) {
	w := newWorld(t)
	w.start()
	v := w.visitor(w.replicas[0], nil)
	for _, next := range []string{
		"", "https://other.example/", "//other.example", "///other.example", `/\other.example`, "/\t/other.example", "/%2Fother.example", "/%5Cother.example",
		"/.//other.example", "/a/..//other.example", "other.example", "javascript:alert(1)", " //other.example", "/\r\nSet-Cookie: a=b",
	} {
		equal(t, next, v.ask("/sign-in", signIn(next)).location, "/")
	}
	mentions(t, w.visitor(w.replicas[0], nil).ask("/%5Cother.example", nil, "Sec-Fetch-Site", "cross-site").body, `<a href="/">Go on`)
}

func TestSignOutEndsACopiedCookieOnEveryReplica(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.start()
	opens := func(replica int, cookie string) bool {
		return w.visitor(w.replicas[replica], nil).ask("/", nil, "Cookie", cookie).status == http.StatusOK
	}
	enter := func(v visitor) string {
		cookie, _, _ := strings.Cut(v.ask("/sign-in", signIn("/")).cookie, ";")
		return cookie
	}
	v := w.visitor(w.replicas[0], nil)
	replaced, copied, colleagues := enter(v), enter(v), enter(w.visitor(w.replicas[0], nil))
	equal(t, "the copy opens both", opens(0, copied) && opens(1, copied), true)
	equal(t, "a made-up or replaced cookie opens", opens(0, copied+"A") || opens(0, "mcplatch_session="+adminToken) || opens(0, replaced), false)
	v.ask("/sign-out", url.Values{})
	equal(t, "the copy opens either", opens(0, copied) || opens(1, copied), false)
	equal(t, "another's session lasts", opens(1, colleagues), true)

	w.config.AdminToken += "-changed"
	w.start()
	equal(t, "it outlasts the token", opens(2, colleagues), false)
}
