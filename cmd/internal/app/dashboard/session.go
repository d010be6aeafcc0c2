package dashboard

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
)

const (
	cookieName  = "mcplatch_session"
	sessionTime = 12 * time.Hour
	maxForm     = 32 << 10
)

// equalSecrets compares in constant time. Hashing first hides the lengths too.
func equalSecrets(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}

// sessionID is what the database knows a cookie by. It is no use to a reader of the database,
// and changing the token ends every session.
func (d *dashboard) sessionID(cookie string) string {
	return alert.Sign(d.Token, []byte("session 2 "+cookie))
}

func (d *dashboard) authenticated(r *http.Request) (bool, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && equalSecrets(token, d.Token) {
		return true, nil
	}
	if cookies := r.CookiesNamed(cookieName); len(cookies) > 0 {
		return d.Store.HasSession(r.Context(), d.sessionID(cookies[0].Value))
	}
	return false, nil
}

type signInForm struct {
	Next   string // the page to show afterwards
	Failed bool
	// FromElsewhere is set for a link on another site, which a browser follows without the cookie.
	FromElsewhere bool
}

func (d *dashboard) refuse(w http.ResponseWriter, r *http.Request, form signInForm) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	form.FromElsewhere = r.Header.Get("Sec-Fetch-Site") == "cross-site"
	if !strings.Contains(r.Header.Get("Accept"), "text/html") || d.render(w, http.StatusUnauthorized, "sign-in", page{Title: "Sign in", Data: form}) != nil {
		http.Error(w, http.StatusText(http.StatusUnauthorized), http.StatusUnauthorized)
	}
}

func wantedPage(r *http.Request) string {
	return localPage(either(r.Method == http.MethodGet, r.URL.RequestURI(), "/"))
}

// localPage returns an address that no browser takes for another site's: the given one, or else the first page's.
func localPage(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || u.Host != "" || path.Clean(u.Path) != u.Path || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawQuery: u.RawQuery}).String()
}

func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	next := localPage(r.PostFormValue("next"))
	if !equalSecrets(strings.TrimSpace(r.PostFormValue("token")), d.Token) {
		d.Log.Warn("a sign-in failed", "from", r.RemoteAddr)
		d.refuse(w, r, signInForm{Next: next, Failed: true})
		return
	}
	// The browser is about to forget an earlier session, and could then never end it.
	cookie, err := rand.Text(), d.endSession(r)
	if err == nil {
		err = d.Store.StartSession(r.Context(), d.sessionID(cookie), time.Now().Add(sessionTime))
	}
	if err != nil {
		d.fail(w, r, err)
		return
	}
	setCookie(w, r, cookie, int(sessionTime.Seconds()))
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (d *dashboard) endSession(r *http.Request) error {
	if cookies := r.CookiesNamed(cookieName); len(cookies) > 0 {
		return d.Store.EndSession(r.Context(), d.sessionID(cookies[0].Value))
	}
	return nil
}

func (d *dashboard) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := d.endSession(r); err != nil {
		return err
	}
	setCookie(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		// TLS ends at a proxy, but the browser says which scheme it used.
		Secure: !strings.HasPrefix(r.Header.Get("Origin"), "http://"),
	})
}
