package wire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

const (
	dialTimeout    = 10 * time.Second
	maxHeaderBytes = 64 << 10
)

// Network says how HTTP servers may be reached. Proxies named in the
// environment are never used.
type Network struct {
	AllowHosts []string // HOST or HOST:PORT that may be loopback or private
	Proxy      string   // URL of an egress proxy
	CAFile     string   // further certificate authorities, in PEM
}

// A Client opens connections to HTTP servers, over its own pool of sockets.
// Every address is checked as it is dialled, so redirects and changing DNS
// answers get no further than the first URL could.
type Client struct {
	guard guard
	proxy *url.URL
	roots *x509.CertPool

	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)

	// Long-lived streams have sockets of their own, so that a sequence of
	// requests stays on one.
	requests, streams *http.Transport
	private           atomic.Bool
	likeNode          bool
}

// NewClient checks the settings and reads the certificates.
func NewClient(network Network) (*Client, error) {
	c := &Client{lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext}
	var err error
	if c.guard, err = newGuard(network.AllowHosts); err != nil {
		return nil, err
	}
	if network.Proxy != "" {
		c.proxy, err = url.Parse(network.Proxy)
		if err != nil || c.proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, c.proxy.Scheme) {
			return nil, errors.New("the egress proxy is not a URL such as http://proxy.example:3128")
		}
	}
	if network.CAFile != "" {
		if c.roots, err = readRoots(network.CAFile); err != nil {
			return nil, err
		}
	}
	return c.Fresh(), nil
}

func readRoots(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate authorities: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return roots, nil
}

// Fresh returns a client with the same settings that shares no socket with c.
// It may also reach the hosts of the given URLs, which the user chose.
func (c *Client) Fresh(chosen ...*url.URL) *Client {
	fresh := &Client{guard: c.guard, proxy: c.proxy, roots: c.roots, lookup: c.lookup, dial: c.dial}
	for _, u := range chosen {
		fresh.guard.allowed = append(slices.Clip(fresh.guard.allowed), allowance{canonicalHost(u.Hostname()), portOf(u)})
	}
	fresh.requests, fresh.streams = fresh.transport(), fresh.transport()
	return fresh
}

// HTTP returns a plain client behind the same guard, for signing in.
func (c *Client) HTTP() *http.Client {
	return &http.Client{Transport: c.requests, Timeout: 30 * time.Second}
}

// Private reports whether the client has reached an address that is neither
// public nor this machine's loopback.
func (c *Client) Private() bool { return c.private.Load() }

// Close closes the sockets that no connection is using.
func (c *Client) Close() {
	c.requests.CloseIdleConnections()
	c.streams.CloseIdleConnections()
}

func (c *Client) transport() *http.Transport {
	t := &http.Transport{
		DialContext:            c.dialChecked,
		TLSClientConfig:        &tls.Config{RootCAs: c.roots},
		TLSHandshakeTimeout:    dialTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{MaxReceiveBufferPerStream: 256 << 10},
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        time.Minute,
	}
	if c.proxy != nil {
		t.DialContext, t.Proxy = c.dial, c.proxyChecked
	}
	return t
}

// proxyChecked refuses a name that does not resolve here: it could not be checked.
func (c *Client) proxyChecked(r *http.Request) (*url.URL, error) {
	_, refused, err := c.resolve(r.Context(), r.URL.Hostname(), portOf(r.URL))
	// The proxy may pick any of the addresses, so one refusal is enough.
	if err = errors.Join(err, refused); err != nil {
		return nil, err
	}
	return c.proxy, nil
}

// resolve returns the host's addresses that may be dialled, and why any may not.
func (c *Client) resolve(ctx context.Context, host, port string) (permitted []netip.Addr, refused, err error) {
	addresses, err := c.lookup(ctx, "ip", host)
	for _, ip := range addresses {
		ip = ip.Unmap()
		if blocked := c.guard.check(host, port, ip); blocked != nil {
			refused = blocked
			continue
		}
		permitted = append(permitted, ip)
		if !c.guard.isPublic(ip) && !ip.IsLoopback() && !ip.IsUnspecified() {
			c.private.Store(true)
		}
	}
	return permitted, refused, err
}

// dialChecked dials the very addresses that it checked.
func (c *Client) dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	permitted, refused, err := c.resolve(ctx, host, port)
	if len(permitted) == 0 {
		return nil, errors.Join(err, refused)
	}
	for i, ip := range permitted {
		attempt, stop := context.WithTimeout(ctx, dialTimeout/time.Duration(min(len(permitted)-i, 3)))
		var conn net.Conn
		conn, err = c.dial(attempt, network, net.JoinHostPort(ip.String(), port))
		stop()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && canonicalHost(a.Hostname()) == canonicalHost(b.Hostname()) && portOf(a) == portOf(b)
}
