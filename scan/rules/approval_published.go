package rules

import (
	"fmt"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func publishedServer() rule {
	inManifest := func(server *scan.Server) { server.Ref.Published = true }
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PublishedServer, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a change alters what the project's registry manifest offers to others",
			Help: "No client of this repository loads a `server.json`, so it needs no approval and no pin. " +
				"Those who install from the registry get what it names, which is why it is shown. Dangerous content in it still blocks.",
			Fix: "Check that the package or address is the project's own.",
		},
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			if !server.Ref.Published || !server.Ref.Live() || server.Status == scan.Present {
				return scan.Finding{}, false
			}
			finding := about(server, fmt.Sprintf("the registry manifest of %s now offers %s", label(server.Ref), offered(server.Ref)))
			if before := server.Before; before != nil && offered(*before) != offered(server.Ref) {
				finding.Message += " in place of " + offered(*before)
			} else if before != nil {
				d := differenceOf(server)
				finding.Message = fmt.Sprintf("the registry manifest of %s changes %s: %s", label(server.Ref), offered(server.Ref), d.summary(server))
				d.show(in, &finding, server)
			}
			return finding, true
		}),
		flags:  []example{situation("A pull request adds a remote to the project's server.json.", notesServer(scan.Added, inManifest))},
		allows: []example{situation("It adds the remote to .mcp.json, which needs approval instead.", notesServer(scan.Added, nil))},
	}
}

// offered names one entry of a manifest, where all have the same name.
func offered(ref scan.Ref) string {
	pkg := ref.Launch.Package
	if pkg == nil {
		return wiringQuote(reach(ref))
	}
	if pkg.Version == "" {
		return wiringQuote(pkg.Registry + ":" + pkg.Name)
	}
	return wiringQuote(pkg.Registry + ":" + pkg.Name + "@" + pkg.Version)
}

// runnable adds to the live subjects the samples and test code, which people run by hand.
func runnable(_ scan.SubjectKind, ref scan.Ref) bool {
	return ref.Live() || ref.Example && ref.Kind == scan.KindConfig || ref.Fixture && (ref.Kind == scan.KindCode || ref.Kind == scan.KindScript)
}
