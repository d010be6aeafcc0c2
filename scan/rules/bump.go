package rules

import (
	"fmt"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func versionBump() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.VersionBump, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a server moves to another version of the same package",
			Help:    "Nothing but the version of a registry package has changed. That is routine, though a release can bring new tools or code.",
			Fix:     "Read the release's notes, then run `mcplatch pin` to pin its definitions.",
		},
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			if server.Status != scan.Bumped && !bumpedSincePin(server) || !server.Ref.Live() || in.approved(server) {
				return scan.Finding{}, false
			}
			from := "its pinned version"
			if server.Before != nil {
				from = versionOf(*server.Before)
			}
			finding := about(server, fmt.Sprintf("server %s moves from %s to %s", label(server.Ref), from, versionOf(server.Ref)))
			if server.Before != nil {
				finding.At = describeSwap(server).At
			}
			return finding, true
		}),
		flags:  []example{situation("notes-mcp@1.0.0 becomes notes-mcp@1.1.0.", notesServer(scan.Bumped, formerlyOlder))},
		allows: []example{situation("A server stays as it is.", notesServer(scan.Unchanged, nil))},
	}
}

func bumpedSincePin(server *scan.Server) bool {
	old := server.OldPin
	return old != nil && old.Lineage != "" && old.Lineage == server.Ref.Lineage && old.Identity != server.Ref.Identity &&
		(len(old.Surroundings) == 0 || slices.Contains(old.Surroundings, server.Ref.SurroundingsDigest()))
}

func versionOf(ref scan.Ref) string {
	if ref.Launch.Package == nil || ref.Launch.Package.Version == "" {
		return "an unstated version"
	}
	return ref.Launch.Package.Version
}
