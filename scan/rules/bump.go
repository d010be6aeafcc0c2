package rules

import (
	"fmt"
	"slices"

	"mcplatch/internal/advice"
	"mcplatch/internal/artifact"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

func versionBump() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.VersionBump, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a server moves to another version of the same package",
			Help: "Nothing but the version of a registry package has changed. That is routine, though a release can bring new tools or code. " +
				"A pin follows its package, so the new version is held to the pinned definitions. " +
				"If they differ, `pin-drift` shows how; if they could not be read, `bump-not-read` says so.",
			Fix: "Read the release's notes, then run `mcplatch pin` to pin its definitions.",
		},
		check:  eachServer(checkBump),
		flags:  []example{situation("notes-mcp@1.0.0 becomes notes-mcp@1.1.0.", notesServer(scan.Bumped, formerlyOlder))},
		allows: []example{situation("A server stays as it is.", notesServer(scan.Unchanged, nil))},
	}
}

func checkBump(in *input, server *scan.Server) (scan.Finding, bool) {
	if server.Status != scan.Bumped && !bumpedSincePin(server) || !server.Ref.Live() || in.approved(server) {
		return scan.Finding{}, false
	}
	finding := aboutBump(server, fmt.Sprintf("server %s moves from %s to %s", label(server.Ref), formerVersion(server), versionOf(server.Ref)))
	switch outcomeOfBump(server) {
	case definitionsUnchanged:
		finding.Message += ", and its definitions are unchanged"
		finding.Fix = "Nothing is needed: the pin covers this version too. The next `mcplatch pin` records it."
	case definitionsChanged:
		finding.Message += ", and " + text.Plural(len(server.Drift), "definition") + " changed"
	case nothingPinned:
		finding.Message += ", and has no pinned definitions to compare"
	case definitionsUnread: // a rule of its own, so that a policy can block on it
	}
	return finding, true
}

func bumpNotRead() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.BumpNotRead, Category: scan.CategoryApproval, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "a pinned server has a new version whose definitions were not read",
			Help: "The new version may offer other tools than those that were pinned. Nobody has seen them, and the proxy will hide each one that differs. " +
				"Where updates are merged without a person, raise this rule to `high`.",
			Fix: "Run `mcplatch pin`, which reads them and shows what changed, and commit the lock file.",
		},
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			repinned := server.HeadPin != nil && in.trustsHeadPins()
			if repinned || !server.Ref.Live() || server.Ref.Disabled || outcomeOfBump(server) != definitionsUnread {
				return scan.Finding{}, false
			}
			finding := aboutBump(server, fmt.Sprintf("the definitions of %s at %s were not read, so they may differ from its pin", label(server.Ref), versionOf(server.Ref)))
			if artifact.FitsSandbox(server.Ref) && !in.policy.Probe.Sandbox {
				finding.Fix = "Read them " + advice.WithSandbox + ", or run `mcplatch pin` and commit the lock file."
			}
			return finding, true
		}),
		flags:  []example{situation("A pinned stdio server is bumped, and the sandbox is off.", bumpedFromPin(nil))},
		allows: []example{situation("The sandbox reads the new version.", bumpedFromPin(summarizer(plainWording)))},
	}
}

func pinsChanged() rule {
	editing := func(shown string, trusted bool) example {
		return example{shown: shown, evidence: func() *scan.Evidence {
			lock := scan.ControlEdit{Control: scan.LockControl, At: scan.Location{File: scan.LockPath}, Digest: "edited", Summary: `pins "notes": 2 tools`}
			return &scan.Evidence{Change: true, TrustHeadPins: trusted, Controls: []scan.ControlEdit{lock}}
		}}
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PinsChanged, Category: scan.CategoryConfig, Severity: scan.Low, OWASP: "MCP02:2025",
			Summary: "a change edits pins, and needs no approval to do so",
			Help:    "Merging the lock file approves what it holds. This lists the pins that change, with their versions and the tools that come, change and go.",
			Fix:     "Check that you expect these changes. The lock file's diff has the full text.",
		},
		check: func(in *input) []scan.Finding {
			i := slices.IndexFunc(in.Controls, func(edit scan.ControlEdit) bool { return edit.Summary != "" && in.acceptsLock(edit) })
			if i < 0 {
				return nil
			}
			edit := in.Controls[i]
			return []scan.Finding{{At: scan.Location{File: edit.At.File}, Message: "this change edits the pins", Evidence: edit.Summary}}
		},
		flags:  []example{editing("A teammate pins a server.", true)},
		allows: []example{editing("A stranger does, which needs approval instead.", false)},
	}
}

// acceptsLock reports whether an edit is one to the lock file that needs no
// approval. If it only follows bumps, it does not matter who made it.
func (in *input) acceptsLock(edit scan.ControlEdit) bool {
	if edit.Control != scan.LockControl || edit.Digest == "" || edit.Problem != "" {
		return false
	}
	unproven := func(s *scan.Subject) bool { return s.HeadPin != nil && !in.provenHarmless(s) }
	return in.trustsHeadPins() || edit.FollowsBumps && !slices.ContainsFunc(in.subjects, unproven)
}

// provenHarmless reports whether this run has itself seen all that a bump's proposed pin claims.
func (in *input) provenHarmless(server *scan.Server) bool {
	if outcomeOfBump(server) != definitionsUnchanged {
		return false
	}
	if !in.policy.Packages.Enabled {
		return true
	}
	return in.cleanPackage(server) && slices.Equal(slices.Sorted(slices.Values(server.Supply.Release.Digests)), server.HeadPin.Package.Digests)
}

// A bumpOutcome says how a new version's definitions compare with the pin of an earlier one.
type bumpOutcome uint8

const (
	nothingPinned bumpOutcome = iota
	definitionsUnread
	definitionsChanged
	definitionsUnchanged
)

func outcomeOfBump(server *scan.Server) bumpOutcome {
	earlier, seen := server.EarlierPin(), server.Observation
	switch {
	case earlier == nil || earlier.IdentityOnly:
		return nothingPinned
	case len(server.Drift) > 0:
		return definitionsChanged
	case seen == nil || !seen.Listed:
		return definitionsUnread
	case earlier.SignedIn && len(pin.Drift(&scan.Pin{Definitions: earlier.Definitions}, seen)) > 0:
		return definitionsUnread // the rest is offered only to those who sign in
	}
	return definitionsUnchanged
}

// aboutBump starts a finding at the line that holds the new version.
func aboutBump(server *scan.Server, message string) scan.Finding {
	finding := about(server, message)
	if server.Before != nil {
		finding.At = differenceOf(server).place(finding.At)
	}
	return finding
}

// bumpedSincePin reports whether the version is all that differs from the pin.
func bumpedSincePin(server *scan.Server) bool {
	old := server.EarlierPin()
	return old != nil && (len(old.Surroundings) == 0 || slices.Contains(old.Surroundings, server.Ref.SurroundingsDigest()))
}

func formerVersion(server *scan.Server) string {
	switch old := server.EarlierPin(); {
	case server.Before != nil:
		return versionOf(*server.Before)
	case old != nil && old.Package != nil && old.Package.Version != "":
		return old.Package.Version
	}
	return "its pinned version"
}

func versionOf(ref scan.Ref) string {
	if ref.Launch.Package == nil || ref.Launch.Package.Version == "" {
		return "an unstated version"
	}
	return ref.Launch.Package.Version
}

// bumpedFromPin is an example whose new version was seen to offer these definitions, if any.
func bumpedFromPin(seen []scan.Definition) scan.Server {
	server := notesServer(scan.Bumped, formerlyOlder)
	server.Ref.Lineage = "sha256:notes-mcp"
	server.OldPin = &scan.Pin{Identity: "sha256:older", Lineage: server.Ref.Lineage, Definitions: summarizer(plainWording)}
	server.Observation = &scan.Observation{Definitions: seen, Listed: seen != nil}
	return server
}
