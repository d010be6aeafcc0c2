package signin

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// RedirectAt returns the callback address that clients register for a fixed port.
func RedirectAt(port string) string { return "http://localhost:" + port + "/callback" }

// A callback is the place on this machine to which the browser comes back.
type callback struct {
	address   *url.URL
	listeners []net.Listener
}

func listenForCallback(ctx context.Context, redirect string) (*callback, error) {
	address, err := url.Parse(cmp.Or(redirect, "http://127.0.0.1:0/callback"))
	if err != nil || address.Scheme != "http" || address.Port() == "" || address.Hostname() != "localhost" && address.Hostname() != "127.0.0.1" {
		return nil, fmt.Errorf("the callback address %.100q is not like %s; give --oauth-callback-port", redirect, RedirectAt("8080"))
	}
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", "127.0.0.1:"+address.Port())
	if err != nil {
		return nil, fmt.Errorf("the callback port cannot be used: %w; close what is using it, or give another with --oauth-callback-port", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String()) // a TCP address has one
	address.Host = address.Hostname() + ":" + port
	c := &callback{address, []net.Listener{listener}}
	if address.Hostname() == "localhost" { // a browser may try IPv6 first
		if listener, err := config.Listen(ctx, "tcp", "[::1]:"+port); err == nil {
			c.listeners = append(c.listeners, listener)
		}
	}
	return c, nil
}

func (c *callback) close() {
	for _, listener := range c.listeners {
		listener.Close()
	}
}

// await shows the page to sign in at, and waits for the browser to come back.
func (c *callback) await(ctx context.Context, page string, show func(string)) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(page)
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if answer.Get("state") != address.Query().Get("state") {
			http.NotFound(w, r)
			return
		}
		said := "You can close this page and go back to mcplatch.\n"
		if answer.Has("error") {
			said = "The sign-in was refused. " + said
		}
		// With its length given and its bytes flushed, the page is whole before the server closes.
		w.Header().Set("Content-Length", fmt.Sprint(len(said)))
		w.Header().Set("Connection", "close")
		fmt.Fprint(w, said)
		_ = http.NewResponseController(w).Flush() // the browser has gone
		select {
		case answers <- answer:
		default:
		}
	})}
	for _, listener := range c.listeners {
		go server.Serve(listener) //nolint:errcheck // it ends with Close
	}
	defer server.Close()
	show(page)
	select {
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the sign-in was refused: %.100q", answer.Get("error"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the browser did not come back: %w", ctx.Err())
	}
}
