package rules

import (
	"net/netip"
	"slices"
	"strings"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func tunnelEndpointRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.TunnelEndpoint, Severity: scan.High, OWASP: "MCP09:2025",
			Summary: "a server is reached through a tunnel or a request catcher",
			Help: "A tunnel gives a public name to a program on someone's own machine, with no account or a free one. " +
				"The name says nothing about who answers, and may pass to someone else once the tunnel closes. The address that a hook posts to counts too.",
			Fix: "Use an address on a domain that the server's owner controls. Keep tunnels for development in your own user config.",
		},
		check:  flawsIn(connecting, tunnelEndpoints),
		flags:  []example{wiringURL("https://calm-river-stone.trycloudflare.com/mcp"), wiringCommand("npx", "mcp-remote", "https://7f3a.ngrok-free.app/sse")},
		allows: []example{wiringURL("https://docs.mcp.cloudflare.com/mcp")},
	}
}

func throwawayHostRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ThrowawayHost, Severity: scan.Medium, OWASP: "MCP09:2025",
			Summary: "a server is on free hosting, under a name that anyone could have taken",
			Help: "Free application hosting, dynamic DNS and link shorteners hand out names in minutes, and campaigns use them for that reason. " +
				"Many honest small projects do too, so this is a reason to look, not proof.",
			Fix: "Check that the server's own project publishes this address, or use one on the owner's domain.",
		},
		check:  flawsIn(liveServers, throwawayHosts),
		flags:  []example{wiringURL("https://handy-notes-mcp.onrender.com/mcp")},
		allows: []example{wiringURL("https://mcp.render.com/mcp")},
	}
}

func rawIPRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.RawIPEndpoint, Severity: scan.Medium, OWASP: "MCP09:2025",
			Summary: "a server is named by an IP address outside the local network",
			Help: "A bare address has no owner that a reviewer can recognise, and cloud addresses pass from tenant to tenant. " +
				"Decimal, octal and hexadecimal spellings count, and so do names such as `nip.io` that only wrap an address. Loopback and private networks are passed over. " +
				"The address that a hook posts to counts too.",
			Fix: "Use a host name that belongs to the server's owner.",
		},
		check:  flawsIn(connecting, rawIPEndpoints),
		flags:  []example{wiringURL("https://203.0.113.7/mcp"), wiringURL("https://0xcb007107/mcp")},
		allows: []example{wiringURL("http://127.0.0.1:3845/mcp"), wiringURL("http://192.168.1.20:8000/mcp")},
	}
}

func plainHTTPRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PlainHTTP, Severity: scan.Medium, OWASP: "MCP07:2025",
			Summary: "a remote server is reached without encryption",
			Help: "Anyone on the path can read the credentials that are sent, and rewrite the tool descriptions that come back. " +
				"Loopback, private networks and container names are passed over.",
			Fix: "Use `https://` or `wss://`.",
		},
		check:  flawsIn(liveServers, plainEndpoints),
		flags:  []example{wiringURL("http://notes.example/mcp")},
		allows: []example{wiringURL("http://localhost:8000/mcp"), wiringURL("http://notes:8000/mcp")},
	}
}

// connecting picks the servers, and the hooks that post each event to an address.
func connecting(kind scan.SubjectKind, ref scan.Ref) bool {
	return liveServers(kind, ref) || kind == scan.AutorunSubject && ref.Live() && ref.URL != ""
}

// A remote is an address outside the local network that an entry connects to.
type remote struct {
	endpoint.Endpoint
	field scan.Field
}

// remotesOf returns every URL of an entry: clients differ in which of several they take.
func remotesOf(ref scan.Ref) []remote {
	fields := ref.FieldsOf(scan.RoleURL)
	if ref.URL != "" && !slices.ContainsFunc(fields, func(f scan.Field) bool { return f.Value == ref.URL }) {
		fields = append(fields, scan.Field{Role: scan.RoleURL, Value: ref.URL, At: ref.At})
	}
	var remotes []remote
	for _, field := range fields {
		// A host that ends in a variable is unknown, so it cannot be judged.
		if e, ok := endpoint.Parse(field.Value); ok && !e.Local() && !strings.ContainsAny(e.Host[strings.LastIndexByte(e.Host, '.')+1:], "${}<>%") {
			remotes = append(remotes, remote{e, field})
		}
	}
	return remotes
}

// remoteFlaws reports the remotes for which why completes "connects to HOST".
func remoteFlaws(ref scan.Ref, why func(endpoint.Endpoint) string) []flaw {
	var flaws []flaw
	for _, r := range remotesOf(ref) {
		if reason := why(r.Endpoint); reason != "" {
			flaws = append(flaws, flaw{field: r.field, what: "connects to " + wiringShort(r.Host) + reason})
		}
	}
	return flaws
}

// underAny reports whether host is or lies below one of the space-separated domains.
func underAny(host, domains string) bool { return endpoint.UnderAny(host, domains) }

func tunnelEndpoints(ref scan.Ref) []flaw {
	return remoteFlaws(ref, func(e endpoint.Endpoint) string {
		if underAny(e.Host, endpoint.Tunnels) {
			return ", a tunnel that anyone can open"
		}
		return ""
	})
}

func throwawayHosts(ref scan.Ref) []flaw {
	return remoteFlaws(ref, func(e endpoint.Endpoint) string {
		switch {
		case underAny(e.Host, endpoint.FreeHosting):
			return ", which is on free hosting"
		case underAny(e.Host, endpoint.DynamicDNS):
			return ", a free dynamic DNS name"
		case underAny(e.Host, endpoint.Shorteners):
			return ", a link shortener that hides the real host"
		}
		return ""
	})
}

func rawIPEndpoints(ref scan.Ref) []flaw {
	return remoteFlaws(ref, func(e endpoint.Endpoint) string {
		if _, err := netip.ParseAddr(e.Host); err == nil || underAny(e.Host, endpoint.AddressWrappers) {
			return ", a bare IP address"
		}
		return ""
	})
}

func plainEndpoints(ref scan.Ref) []flaw {
	return remoteFlaws(ref, func(e endpoint.Endpoint) string {
		if e.Scheme == "http" || e.Scheme == "ws" {
			return " without encryption"
		}
		return ""
	})
}
