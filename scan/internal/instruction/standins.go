package instruction

import (
	"net/netip"
	"slices"
	"strings"

	"mcplatch/internal/endpoint"
)

// A text that teaches about attacks makes up their addresses. A real attack cannot.

var documentationNetworks = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("198.51.100.0/24"), netip.MustParsePrefix("203.0.113.0/24")}

// An aim says how real the outside addresses of a passage are.
type aim uint8

const (
	standIn aim = iota // or none at all
	site               // one that could be a maker's own
	shady              // a throwaway or rented one, or one without TLS
	live               // a bare IP address that works
)

func (r *reading) aimOf(passage string) (worst aim) {
	for _, e := range endpoint.In(passage) {
		from := r.topic.standingOf(e.Host + e.Path)
		switch ip, err := netip.ParseAddr(e.Host); {
		case from < stranger || isStandIn(e):
		case err == nil && !slices.ContainsFunc(documentationNetworks, func(p netip.Prefix) bool { return p.Contains(ip) }):
			return live
		case from > stranger || strings.Contains(passage, "http://"):
			worst = shady
		default:
			worst = max(worst, site)
		}
	}
	return worst
}

func isStandIn(e endpoint.Endpoint) bool {
	owner := strings.TrimSuffix(e.Host, ".xyz") // that is a real ending
	return isSample(e.Host) || oneOf(e.Host, "1.2.3.4", "1.1.1.1", "8.8.8.8", "123.45.67.89") ||
		containsAny(owner, "attack", "evil", "malicious", "malware", "hacker", "bad", "victim", "target", "untrusted", "unknown", "suspicious", "sketchy", "random", "burp", "your") ||
		containsAny(owner+e.Path, "xxx", "XXX", "abc123", "xyz", "your-", "your_", "YOUR", "...", "<", "{")
}

// isPracticeSite reports whether an address is where analysts get samples and exercises, which come locked so that nothing starts them.
func isPracticeSite(url string) bool {
	host, _ := splitAddress(strings.ToLower(url))
	return endpoint.UnderAny(host, "abuse.ch malware-traffic-analysis.net vx-underground.org malshare.com virusshare.com hybrid-analysis.com any.run "+
		"hackthebox.com tryhackme.com cyberdefenders.org crackmes.one flare-on.com root-me.org picoctf.org")
}
