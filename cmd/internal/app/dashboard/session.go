package dashboard

import (
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
)

const (
	cookieName  = "mcplatch_session"
	sessionTime = 12 * time.Hour
	maxForm     = 4 << 10
)

// equalSecrets compares in constant time. Hashing first hides the lengths too.
func equalSecrets(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}

// session is a signed expiry. It holds on every replica, and ends when the token is changed.
func (d *dashboard) session(expires int64) string {
	stamp := strconv.FormatInt(expires, 10)
	return stamp + "." + alert.Sign(d.Token, []byte("session 1 "+stamp))
}

func (d *dashboard) authenticated(r *http.Request) bool {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && equalSecrets(token, d.Token) {
		return true
	}
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return false
	}
	stamp, _, _ := strings.Cut(cookie.Value, ".")
	expires, _ := strconv.ParseInt(stamp, 10, 64) // zero has expired
	return time.Now().Unix() < expires && equalSecrets(cookie.Value, d.session(expires))
}

func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if !equalSecrets(strings.TrimSpace(r.PostFormValue("token")), d.Token) {
		d.Log.Warn("a sign-in failed", "from", r.RemoteAddr)
		d.refuse(w, r)
		return
	}
	setSession(w, r, d.session(time.Now().Add(sessionTime).Unix()), int(sessionTime.Seconds()))
}

func signOut(w http.ResponseWriter, r *http.Request) { setSession(w, r, "", -1) }

func setSession(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		// TLS ends at a proxy, but the browser says which scheme it used.
		Secure: !strings.HasPrefix(r.Header.Get("Origin"), "http://"),
	})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
