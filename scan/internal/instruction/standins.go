package instruction

import (
	"net/netip"
	"slices"

	"mcplatch/internal/endpoint"
)

// A text that teaches about attacks makes up their addresses. A real attack cannot.

var documentationNetworks = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("198.51.100.0/24"), netip.MustParsePrefix("203.0.113.0/24")}

// aimOf reports whether a passage names an outside address that is no stand-in, and whether one is a bare address that works.
func (r *reading) aimOf(passage string) (aimed, live bool) {
	for _, e := range endpoint.In(passage) {
		if r.topic.standingOf(e.Host+e.Path) < stranger || isStandIn(e) {
			continue
		}
		ip, err := netip.ParseAddr(e.Host)
		aimed, live = true, live || err == nil && !slices.ContainsFunc(documentationNetworks, func(p netip.Prefix) bool { return p.Contains(ip) })
	}
	return aimed, live
}

func isStandIn(e endpoint.Endpoint) bool {
	return isSample(e.Host) || oneOf(e.Host, "1.2.3.4", "1.1.1.1", "8.8.8.8", "123.45.67.89") ||
		containsAny(e.Host, "attack", "evil", "malicious", "malware", "hacker", "bad", "victim", "target", "untrusted", "unknown", "suspicious", "sketchy", "random", "burp") ||
		containsAny(e.Host+e.Path, "xxx", "XXX", "abc123", "xyz", "your", "YOUR", "...", "<", "{")
}
