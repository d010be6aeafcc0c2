package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

func burstRules() []rule {
	return []rule{{
		Rule: scan.Rule{
			ID: ruleid.PRBurst, Category: scan.CategoryBurst, Severity: scan.High, OWASP: "MCP04:2025",
			Summary: "the author is wiring MCP servers or autoruns into many repositories at once",
			Help: "One account opened several pull requests within a short time, each adding an MCP server or an autorun to another " +
				"project, and at least one of those is loaded by a client or a program. That is how a campaign " +
				"spreads a server before anyone has seen it turn. Each pull request is confirmed from its files, so " +
				"typo sweeps and version bumps do not count.",
			Fix: "Close the pull request unless you know the author, and what it adds.",
		},
		check: burstCheck(true),
		flags: []example{
			burstExample("three pull requests in 20 minutes each add a server to `.mcp.json`", true, true, true),
			burstExample("a line in a list of servers, from an account that is also editing `.mcp.json` elsewhere", true, true, false),
		},
		allows: []example{
			burstExample("one listing sent to three lists of servers", false, false, false),
			burstExample("a single pull request that adds a server"),
		},
	}, {
		Rule: scan.Rule{
			ID: ruleid.ListingBurst, Category: scan.CategoryBurst, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "the author is sending MCP server listings to many repositories at once",
			Help: "One account opened several pull requests within a short time that each add a server to documentation " +
				"or a list. Nothing loads those servers, and authors do promote their work this way, but readers " +
				"trust what a list recommends.",
			Fix: "Check who runs the server before you recommend it.",
		},
		check: burstCheck(false),
		flags: []example{burstExample("one listing sent to three lists of servers", false, false, false)},
		allows: []example{
			burstExample("a single pull request that adds a listing"),
			burstExample("a burst with a live server in it, which `pr-burst` reports", true, false, false),
		},
	}}
}

func burstCheck(live bool) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		if in.Burst == nil || len(in.Burst.PullRequests) == 0 || burstIsLive(in.Burst) != live {
			return nil
		}
		finding := scan.Finding{Message: burstMessage(in.Burst)}
		if server := burstServer(in); server != nil {
			finding = about(server, finding.Message)
		}
		if len(in.Burst.Shared) > 0 {
			finding.Evidence = "several of them add " + strings.Join(in.Burst.Shared, ", ")
		}
		return []scan.Finding{finding}
	}
}

// burstIsLive passes over the author's own repositories: using a server at home
// while listing it elsewhere wires it into nobody else's agent.
func burstIsLive(burst *scan.Burst) bool {
	return slices.ContainsFunc(burst.PullRequests, func(p scan.BurstPullRequest) bool {
		owner, _, _ := strings.Cut(p.Repository, "/")
		return p.Live && !strings.EqualFold(owner, burst.Author)
	})
}

// burstServer picks the server or autorun that the finding points at: a live one, if any.
func burstServer(in *input) *scan.Server {
	var first *scan.Server
	for _, server := range slices.Concat(in.judged(), in.ofKind(scan.AutorunSubject)) {
		if server.Ref.Live() && server.Status != scan.Bumped {
			return server
		}
		if first == nil {
			first = server
		}
	}
	return first
}

func burstMessage(burst *scan.Burst) string {
	pulls := burst.PullRequests
	repositories := map[string]bool{}
	for _, p := range pulls {
		repositories[strings.ToLower(p.Repository)] = true
	}
	minutes := max(1, int(math.Ceil(pulls[len(pulls)-1].Created.Sub(pulls[0].Created).Minutes())))
	return fmt.Sprintf("the author opened %s that add %s to %s within %s",
		text.Plural(len(pulls), "pull request"), burst.Adds(), text.Plural(len(repositories), "repository"), text.Plural(minutes, "minute"))
}

// burstExample is a change whose author's pull requests, this one last, add a
// live server or not. With none given, there is no burst.
func burstExample(shown string, live ...bool) example {
	return example{shown: shown, evidence: func() *scan.Evidence {
		ref := scan.Ref{Name: "notes", Kind: scan.KindLink, URL: "https://notes.example/mcp", At: scan.Location{File: "README.md", Line: 4}}
		evidence := &scan.Evidence{Change: true, Servers: []scan.Server{{Ref: ref, Status: scan.Added}}}
		if len(live) > 0 {
			evidence.Burst = &scan.Burst{Author: "newcomer", Shared: []string{ref.URL}}
		}
		for i, isLive := range live {
			evidence.Burst.PullRequests = append(evidence.Burst.PullRequests, scan.BurstPullRequest{
				Repository: fmt.Sprintf("owner%d/project", i), Number: 1, Live: isLive, Current: i == len(live)-1,
				Created: time.Date(2026, time.August, 3, 9, 10*i, 0, 0, time.UTC),
			})
		}
		return evidence
	}}
}
