package rules

import (
	"cmp"
	"fmt"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func pinUnreadableRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PinUnreadable, Category: scan.CategoryDrift, Severity: scan.High, OWASP: "MCP03:2025",
			Summary: "a server that could be read when it was pinned cannot be read now",
			Help: "The server gave its definitions to anyone when it was pinned, and now gives them to none of the clients that the " +
				"probe poses as. It may be down, or it may be shutting the probe out while it serves agents something else. " +
				"A server that was pinned with credentials or from a file, and one on a private network, are not reported.",
			Fix: "Try again. If it now needs sign-in, pin it again with --oauth or --header. If it is gone, remove it.",
		},
		check:  checkUnreadable,
		flags:  []example{unreadableExample("Pinned without credentials; now it answers HTTP 404.", false)},
		allows: []example{unreadableExample("Pinned after signing in; without credentials it answers HTTP 401.", true)},
	}
}

func checkUnreadable(in *input) []scan.Finding {
	var findings []scan.Finding
	for _, server := range in.judged() {
		pinned, seen := server.TrustedPin(), server.Observation
		if in.TrustHeadPins && in.policy.TrustHeadPins {
			pinned = cmp.Or(server.HeadPin, pinned)
		}
		if pinned == nil || pinned.IdentityOnly || pinned.SignedIn || pinned.FromFile ||
			seen == nil || !seen.Unreadable || !server.Ref.Live() || server.Ref.Disabled {
			continue
		}
		finding := about(server, fmt.Sprintf("%s could be read when it was pinned, and cannot be read now", label(server.Ref)))
		if len(seen.Gaps) > 0 {
			last := seen.Gaps[len(seen.Gaps)-1]
			finding.Evidence = cmp.Or(last.WhyPinned, last.Why)
		}
		finding.Key = "unreadable" // the same finding, however the server fails
		findings = append(findings, finding)
	}
	return findings
}

func unreadableExample(shown string, signedIn bool) example {
	return observedExample(shown, func(server *scan.Server) {
		server.Pin = &scan.Pin{Name: server.Ref.Name, Identity: server.Ref.Identity, SignedIn: signedIn, Definitions: summarizer(plainWording)}
		server.Observation = &scan.Observation{Unreadable: true}
	})
}
