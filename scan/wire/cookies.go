package wire

import (
	"net/http"
	"net/http/cookiejar"
	"sync"
)

const (
	maxCookies    = 50
	maxCookieSize = 4096
)

// cookies are those of one connection. A load balancer sets one to keep a session
// on its node.
type cookies struct {
	jar *cookiejar.Jar

	mu    sync.Mutex
	names map[[4]string]bool // the jar itself has no limit
}

func newCookies() *cookies {
	jar, _ := cookiejar.New(nil) // never fails
	return &cookies{jar: jar, names: map[[4]string]bool{}}
}

func (c *cookies) addTo(r *http.Request) {
	for _, cookie := range c.jar.Cookies(r.URL) {
		r.AddCookie(cookie)
	}
}

func (c *cookies) keep(response *http.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from := response.Request.URL
	for _, cookie := range response.Cookies() {
		name := [4]string{from.Host, cookie.Domain, cookie.Path, cookie.Name}
		if len(cookie.Raw) <= maxCookieSize && (c.names[name] || len(c.names) < maxCookies) {
			c.names[name] = true
			c.jar.SetCookies(from, []*http.Cookie{cookie})
		}
	}
}
