package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcplatch/internal/advice"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const shadowServers = "MCP09:2025"

func approvalRules() []rule {
	return []rule{unapprovedServer(), changedServer(), deniedServer(), controlFileChanged(), launcherEdited(), programEdited(), versionBump(), bumpNotRead(), pinsChanged(), unpinnedServer(), inactiveReference(), publishedServer()}
}

func unapprovedServer() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnapprovedServer, Category: scan.CategoryApproval, Severity: scan.High, OWASP: shadowServers,
			Summary: "a change wires in a server that nobody has approved",
			Help: "Agents obey what a server tells them, and a server can behave for as long as it is watched. " +
				"So a person approves each new one, however quiet its probe was. A server is also new when it is " +
				"switched on, or moved from docs, fixtures or an ignored path into a place that a client loads.",
		},
		afterWithdrawal: ", or have a maintainer review it and run `mcplatch pin`.",
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			finding := about(server, "new server "+label(server.Ref)+" has not been approved")
			finding.Evidence, finding.Fix = reach(server.Ref), approvalFix(server)
			return finding, server.Status == scan.Added && server.Ref.Live() && !in.approved(server)
		}),
		flags: []example{
			situation("A pull request adds a remote server to .mcp.json.", notesServer(scan.Added, nil)),
			situation("A stranger adds a server, and pins it in the same pull request.", notesServer(scan.Added, pinnedInHead)),
		},
		allows: []example{
			situation("A pull request adds a server that the base branch has pinned.", notesServer(scan.Added, pinned)),
			situation("A pull request renames a server that the base branch has.", notesServer(scan.Unchanged, nil)),
		},
	}
}

func changedServer() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ChangedServer, Category: scan.CategoryApproval, Severity: scan.High, OWASP: "MCP04:2025",
			Summary: "a known name now stands for another server",
			Help: "Clients remember consent by name, so a swapped URL, command, variable or launcher script inherits " +
				"the trust that the old server had. So does a change to its surroundings: a registry setting, a variable that is filled into the entry, " +
				"or a package of the same name. In a whole tree, this is a server whose name is pinned with another identity or other surroundings.",
			Fix: "Undo the change, or have a maintainer review it and run `mcplatch pin`.",
		},
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			if !server.Ref.Live() || in.approved(server) {
				return scan.Finding{}, false
			}
			if server.Status == scan.Changed {
				return describeSwap(in, server), in.needsApproval(server)
			}
			finding := about(server, "server "+label(server.Ref)+" is not the one that was pinned under this name")
			finding.Evidence, finding.Fix = reach(server.Ref), approvalFix(server)
			if old := server.OldPin; old != nil && (old.Identity == server.Ref.Identity || old.Wiring != "" && old.Wiring == server.Ref.Wiring) {
				finding.Message = "server " + label(server.Ref) + " has other surroundings than when it was pinned"
				finding.Evidence, finding.Key = listSurroundings(server.Ref), server.Ref.SurroundingsDigest()
			}
			return finding, server.Status == scan.Present && server.OldPin != nil && !bumpedSincePin(server)
		}),
		flags: []example{
			situation("A pull request points an existing server at another URL.", notesServer(scan.Changed, formerlyElsewhere)),
			situation("A pull request adds an .npmrc that sends an npx server to another registry.", notesServer(scan.Changed, redirected)),
			situation("A stranger edits the script that starts a server.", notesServer(scan.Changed, editedFile(false))),
		},
		allows: []example{situation("A pull request reformats a config.", notesServer(scan.Unchanged, nil))},
	}
}

func deniedServer() rule {
	const denying = "version: 1\ndeny:\n  - url: https://notes.example/mcp\n"
	underDenyList := func(e example) example {
		e.policy = denying
		return e
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.DeniedServer, Category: scan.CategoryApproval, Severity: scan.Critical, OWASP: shadowServers,
			Summary: "a server is on the policy's deny list",
			Help:    "The repository or its organisation has ruled this server out. Neither a pin nor an approval overrides that.",
		},
		afterWithdrawal: ", or take it off the deny list in a change of its own.",
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			reason, denied := in.policy.Denies(server.Ref)
			finding := about(server, "server "+label(server.Ref)+" is on the deny list")
			finding.Evidence = cmp.Or(reason, reach(server.Ref))
			return finding, denied && server.Ref.Live()
		}),
		flags:  []example{underDenyList(situation("A pull request adds a pinned server that the policy denies.", notesServer(scan.Added, pinned)))},
		allows: []example{underDenyList(situation("A README mentions a server that the policy denies.", notesServer(scan.Added, inDocs)))},
	}
}

func unpinnedServer() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnpinnedServer, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: shadowServers,
			Summary: "a server in the repository has no pin",
			Help:    "Without a pin there is no record of what the server offered, so a later change to its tools goes unnoticed.",
			Fix:     "Run `mcplatch pin`, and commit the lock file.",
		},
		check: eachServer(func(in *input, server *scan.Server) (scan.Finding, bool) {
			wired := server.Status == scan.Present && server.Ref.Live() && !server.Inspected
			return about(server, "server "+label(server.Ref)+" has no pin"), wired && server.OldPin == nil && !in.approved(server)
		}),
		flags:  []example{situation("A whole tree holds a server that its lock file lacks.", notesServer(scan.Present, nil))},
		allows: []example{situation("A whole tree holds a pinned server.", notesServer(scan.Present, pinned))},
	}
}

func inactiveReference() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.InactiveReference, Category: scan.CategoryApproval, Severity: scan.Info, OWASP: shadowServers,
			Summary: "a change names a server in docs, a link or a fixture",
			Help:    "No client loads it from there, so it needs no approval. Readers may still copy it, which is why it is shown.",
			Fix:     "Check that you would recommend this server to your readers.",
		},
		check: eachServer(func(_ *input, server *scan.Server) (scan.Finding, bool) {
			where := map[scan.Kind]string{scan.KindDocs: "docs", scan.KindLink: "a link"}[server.Ref.Kind]
			if server.Ref.Example {
				where = cmp.Or(where, "a sample or a test helper")
			}
			finding := about(server, "server "+label(server.Ref)+" is named in "+cmp.Or(where, "a test fixture"))
			finding.Evidence = reach(server.Ref)
			return finding, !server.Ref.Live() && (server.Status == scan.Added || server.Status == scan.Changed)
		}),
		flags:  []example{situation("A pull request adds a config snippet to a README.", notesServer(scan.Added, inDocs))},
		allows: []example{situation("A pull request adds a server to .mcp.json, which needs approval instead.", notesServer(scan.Added, nil))},
	}
}

func eachServer(check func(*input, *scan.Server) (scan.Finding, bool)) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		var findings []scan.Finding
		for _, server := range in.judged() {
			if finding, found := check(in, server); found {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

func (in *input) trustsHeadPins() bool { return in.TrustHeadPins && in.policy.TrustHeadPins }

// approved is also true of what needs no approval.
func (in *input) approved(server *scan.Server) bool {
	return server.Pin != nil || server.Ref.Published || server.HeadPin != nil && in.trustsHeadPins() ||
		server.Kind == scan.ServerSubject && !server.NewSurroundings && in.policy.Allows(server.Ref)
}

func approvalFix(server *scan.Server) string {
	if server.HeadPin != nil {
		return "A change's own pin counts only from someone with write access, on a branch of this repository" +
			advice.InsiderFlag + ". Have a maintainer review the server."
	}
	return ""
}

// label names a server in a message.
func label(ref scan.Ref) string {
	return strconv.Quote(text.Truncate(cmp.Or(ref.Name, reach(ref)), 80))
}

// reach says how a server is reached: its command line, its URL, or both.
func reach(ref scan.Ref) string {
	switch {
	case ref.HasTwoTargets():
		return text.RedactURL(ref.URL) + ", or " + reach(scan.Ref{Command: ref.Command, Args: ref.Args})
	case ref.Command != "":
		return strings.Join(text.RedactArgs(slices.Concat([]string{ref.Command}, ref.Args)), " ")
	case ref.URL == "" && ref.Launch.Package != nil:
		return ref.Launch.Package.Name
	}
	return text.RedactURL(ref.URL)
}
