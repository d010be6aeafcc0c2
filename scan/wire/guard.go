package wire

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"code.dny.dev/ssrf"
)

// A BlockedError says that an address is not public and was not allowed.
type BlockedError struct {
	Host string // HOST:PORT, as an entry of AllowHosts would name it
}

func (e *BlockedError) Error() string { return e.Host + " is a local or private address" }

// A guard decides which addresses may be dialled.
type guard struct {
	allowed []allowance
	public  *ssrf.Guardian
}

// An allowance is a host that may be dialled. Without a port, it allows every
// port.
type allowance struct{ host, port string }

func newGuard(allowHosts []string) (guard, error) {
	g := guard{public: ssrf.New()}
	for _, entry := range allowHosts {
		host, port, err := net.SplitHostPort(strings.TrimSpace(entry))
		if err != nil {
			host, port = strings.Trim(entry, "[] "), ""
		}
		_, badPort := strconv.ParseUint(port, 10, 16)
		if host == "" || strings.ContainsAny(host, "/@*") || port != "" && badPort != nil {
			return guard{}, fmt.Errorf("cannot allow the host %q: write HOST or HOST:PORT", entry)
		}
		g.allowed = append(g.allowed, allowance{canonicalHost(host), port})
	}
	return g, nil
}

func canonicalHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func (g guard) allows(host, port string) bool {
	host = canonicalHost(host)
	return slices.Contains(g.allowed, allowance{host, port}) || slices.Contains(g.allowed, allowance{host, ""})
}

func (g guard) isPublic(ip netip.Addr) bool {
	// Azure's host agent answers on an address from the public range.
	return g.public.SafeAddr(ip) == nil && ip != netip.AddrFrom4([4]byte{168, 63, 129, 16})
}

// check decides about one address that host resolved to. Allowing a name does
// not open link-local addresses, where cloud metadata lives; and allowing an
// address opens it to no other name, since anyone can point a name at it.
func (g guard) check(host, port string, ip netip.Addr) error {
	ip = ip.Unmap()
	literal := canonicalHost(host) == ip.String()
	switch {
	case g.isPublic(ip):
		return nil
	case g.allows(host, port) && (literal || !ip.IsLinkLocalUnicast()):
		return nil
	case canonicalHost(host) == "localhost" && ip.IsLoopback() && g.allows(ip.String(), port):
		return nil
	}
	return &BlockedError{Host: net.JoinHostPort(host, port)}
}
