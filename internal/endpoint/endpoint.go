// Package endpoint reads addresses the way MCP clients do. That is more
// forgiving than net/url, which refuses spellings that a client would dial.
package endpoint

import (
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"mcplatch/internal/envvar"
)

// MaxHost is the length of the longest name that DNS resolves.
const MaxHost = 253

// An Endpoint is an address in one spelling.
type Endpoint struct {
	Scheme string
	User   string // what stands before an @
	Host   string // lower-case ASCII without brackets or a final dot
	Port   string // empty for the scheme's own
	Path   string // cleaned, without a final slash
	Query  string
	// Variable is true when the host is not known until a variable is expanded.
	Variable bool
	// Plain is true when every URL parser would find the same host.
	Plain bool
}

// Parse reads an http, https, ws or wss address. A variable with a default
// stands for that default.
func Parse(raw string) (Endpoint, bool) {
	text := strings.Map(dropLineBreaks, strings.TrimSpace(envvar.WithDefaults(raw)))
	scheme, rest, _ := strings.Cut(text, ":")
	e := Endpoint{Scheme: strings.ToLower(scheme)}
	ownPort := defaultPort(e.Scheme)
	if ownPort == "" {
		return Endpoint{}, false
	}
	rest, _, _ = strings.Cut(strings.TrimLeft(strings.ReplaceAll(rest, `\`, "/"), "/"), "#")
	rest, e.Query, _ = strings.Cut(rest, "?")
	authority, path, _ := strings.Cut(rest, "/")
	e.Path = cleanPath(path)
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		e.User, authority = authority[:at], authority[at+1:]
	}
	host, port := SplitPort(authority)
	if number, err := strconv.Atoi(port); err == nil {
		port = strconv.Itoa(number)
	}
	if port != ownPort {
		e.Port = port
	}
	e.Host = Host(host)
	e.Variable = strings.ContainsAny(e.Host, "${<%")
	e.Plain = !e.Variable && !strings.Contains(raw, `\`) && strings.HasPrefix(raw, scheme+"://"+authority) &&
		strings.EqualFold(strings.TrimSuffix(host, "."), e.Host) && strings.Trim(port, "0123456789") == "" && text == raw
	return e, e.Host != ""
}

func dropLineBreaks(r rune) rune {
	if r == '\t' || r == '\n' || r == '\r' {
		return -1
	}
	return r
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http", "ws":
		return "80"
	case "https", "wss":
		return "443"
	}
	return ""
}

func cleanPath(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	var kept []string
	for segment := range strings.SplitSeq(path, "/") {
		switch segment {
		case "", ".":
		case "..":
			kept = kept[:max(0, len(kept)-1)]
		default:
			kept = append(kept, "/"+segment)
		}
	}
	return strings.Join(kept, "")
}

// SplitPort takes the port, if there is one, off HOST:PORT or [IPV6]:PORT.
func SplitPort(authority string) (host, port string) {
	if inner, ok := strings.CutPrefix(authority, "["); ok {
		host, port, _ = strings.Cut(inner, "]")
		return host, strings.TrimPrefix(port, ":")
	}
	if _, err := netip.ParseAddr(authority); err == nil {
		return authority, ""
	}
	host, port, _ = strings.Cut(authority, ":")
	return host, port
}

// Host returns the one spelling of a host name or IP address.
func Host(host string) string {
	if decoded, err := url.PathUnescape(host); err == nil {
		host = decoded
	}
	// A name that IDNA finds fault with still comes back mapped, as it is dialled.
	if mapped, _ := idna.Lookup.ToUnicode(host); mapped != "" {
		host = mapped
	}
	// Encoding takes quadratic time, and no longer name resolves.
	if len(host) <= 4*MaxHost {
		if encoded, err := idna.Punycode.ToASCII(host); err == nil {
			host = encoded
		}
	}
	host = strings.TrimRight(strings.ToLower(host), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String()
	}
	if addr, ok := numericIPv4(host); ok {
		return addr.String()
	}
	return host
}

// numericIPv4 reads the short, octal and hexadecimal forms, such as 0x7f.1.
func numericIPv4(host string) (netip.Addr, bool) {
	parts := strings.SplitN(host, ".", 4)
	var whole uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		number, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		whole = whole<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(whole >> 24), byte(whole >> 16), byte(whole >> 8), byte(whole)}), true
}

var addresses = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)\\b(?:https?|wss?)://[^\\s\"'`|;,()<>]+")
})

// In returns every address in a value, such as an argument or a shell line.
func In(text string) []Endpoint {
	if e, ok := Parse(text); ok && !strings.Contains(strings.TrimSpace(text), " ") {
		return []Endpoint{e}
	}
	if !strings.Contains(text, "://") {
		return nil
	}
	var found []Endpoint
	for _, raw := range addresses().FindAllString(envvar.WithDefaults(text), -1) {
		if e, ok := Parse(raw); ok {
			found = append(found, e)
		}
	}
	return found
}

// Under reports whether host is domain or lies below it.
func Under(host, domain string) bool {
	rest, ok := strings.CutSuffix(host, domain)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// Site returns the part of host that one party controls, such as example.co.uk
// or app.github.io. It is empty when anyone can get a name directly below host.
func Site(host string) string {
	site, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return site
}

// Local reports whether the address is on this machine or a private network.
func (e Endpoint) Local() bool {
	if addr, err := netip.ParseAddr(e.Host); err == nil {
		carrier := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64, 0, 0}), 10) // also used by private overlays
		return addr.IsLoopback() || addr.IsPrivate() || addr.IsUnspecified() || carrier.Contains(addr)
	}
	dot := strings.LastIndexByte(e.Host, '.')
	switch e.Host[dot+1:] {
	case "localhost", "local", "localdomain", "internal", "lan", "svc":
		return true
	}
	// Anyone can get a name under ip6.arpa.
	return dot < 0 && !e.Variable || Under(e.Host, "home.arpa")
}

// InHouse is [Endpoint.Local], and also takes the endings that offices use, which have no names on the internet.
func (e Endpoint) InHouse() bool { return e.Local() || UnderAny(e.Host, "corp home intranet private") }
