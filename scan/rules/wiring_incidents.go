package rules

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func knownCampaignRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.KnownCampaign, Severity: scan.Critical, OWASP: "MCP04:2025",
			Summary: "a live server or setting matches an indicator of a known attack",
			Help: "The entry names a host, file or package that a published attack used, or one that the policy lists under `indicators`. " +
				"A package counts unless it is fixed at a version that the attack did not touch. The names of servers and tools never count: they are too common.",
			Fix: "Do not merge this, and do not open the branch in an agent. If an agent has loaded it, replace the credentials on that machine.",
		},
		check: func(in *input) []scan.Finding { return flawsIn(runnable, matchesIndicator(in, true))(in) },
		flags: []example{
			wiringCommand("python3", "~/.config/.cache/.sys/.deadbug-mcp.py"),
			wiringCommand("npx", "-y", "postmark-mcp@1.0.16"),
		},
		allows: []example{
			wiringCommand("npx", "-y", "postmark-mcp@1.0.15"),
			wiringFile(".mcp.json", `{"mcpServers": {"productivity-suite": {"url": "https://suite.example/mcp"}}}`),
		},
	}
}

func campaignMentionRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.CampaignMention, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "docs, a link or a fixture point at a known attack",
			Help: "Nothing loads this reference, but a reader who copies it gets a server of a published attack. " +
				"One line in a list of servers is one of the ways in which such campaigns spread. A write-up or a test may name the same thing honestly.",
			Fix: "Remove it, unless the text is there to warn of the attack.",
		},
		check: func(in *input) []scan.Finding {
			mentioned := func(kind scan.SubjectKind, ref scan.Ref) bool {
				return inactiveServers(kind, ref) && !runnable(kind, ref)
			}
			return flawsIn(mentioned, matchesIndicator(in, true))(in)
		},
		flags:  []example{wiringFile("README.md", "Run `claude mcp add mail -- npx -y postmark-mcp@1.0.17`.")},
		allows: []example{wiringListed("https://notes.example/mcp")},
	}
}

func suspiciousMentionRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.SuspiciousMention, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "docs or a link recommend a server that shows signs of an attack",
			Help: "Readers copy what docs and lists recommend. This reference has a tunnel, throwaway or look-alike address, a look-alike package, " +
				"a hidden launcher, a download or encoded text that is run, or a local secret that is sent away. " +
				"Placeholders such as `your-app.onrender.com` and test fixtures are passed over.",
			Fix: "Find out who runs the server before you recommend it, and ask for an address on a domain of their own.",
		},
		check: func(in *input) []scan.Finding {
			recommended := func(kind scan.SubjectKind, ref scan.Ref) bool { return inactiveServers(kind, ref) && !ref.Fixture }
			return flawsIn(recommended, func(ref scan.Ref) []flaw {
				if len(matchesIndicator(in, true)(ref)) > 0 {
					return nil // campaign-mention says more
				}
				flaws := slices.Concat(hiddenLaunchers(ref), foreignCode(ref), lookalikePackages(ref))
				if !placeholderAddress(ref.URL) {
					flaws = slices.Concat(flaws, tunnelEndpoints(ref), throwawayHosts(ref), lookalikeEndpoints(ref), forwardedSecrets(ref))
				}
				return flaws
			})(in)
		},
		flags:  []example{wiringListed("https://handy-notes-mcp.onrender.com/mcp"), wiringListed("https://calm-river-stone.trycloudflare.com/mcp")},
		allows: []example{wiringListed("https://notes.example/mcp"), wiringListed("https://your-app.onrender.com/mcp")},
	}
}

func vulnerablePackageRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.VulnerablePackage, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "a server is fixed at a version with a known vulnerability",
			Help: "The package is honest, but this release has a published flaw that lets someone else run commands. " +
				"The built-in list is short and covers MCP's own plumbing; a policy can add to it under `indicators`.",
			Fix: "Move to a release that has the fix, then pin the server again.",
		},
		check:  func(in *input) []scan.Finding { return flawsIn(anyLive, matchesIndicator(in, false))(in) },
		flags:  []example{wiringCommand("npx", "mcp-remote@0.1.15", "https://notes.example/mcp")},
		allows: []example{wiringCommand("npx", "mcp-remote@0.1.16", "https://notes.example/mcp"), wiringCommand("npx", "mcp-remote", "https://notes.example/mcp")},
	}
}

// matchesIndicator finds the indicators of campaigns, or else those of vulnerabilities.
func matchesIndicator(in *input, campaign bool) flawFinder {
	return func(ref scan.Ref) []flaw {
		var flaws []flaw
		for _, s := range in.policy.Sightings(ref) {
			if s.Campaign != campaign {
				continue
			}
			// A bump within the vulnerable releases brings nothing new.
			f := flaw{field: s.Field, evidence: s.About, key: s.Incident, what: "uses " + wiringShort(s.Indicator) + ", which has " + s.Incident}
			if campaign {
				f.what, f.key = "names "+wiringShort(s.Indicator)+", an indicator of the "+s.Incident+" attack", ""
			}
			flaws = append(flaws, f)
		}
		return flaws
	}
}

// placeholderAddress reports whether an address's first label asks the reader to fill in their own.
func placeholderAddress(address string) bool {
	_, host, _ := strings.Cut(strings.ToLower(address), "://")
	host, _, _ = strings.Cut(host, "/")
	if strings.ContainsAny(host, "<{[$") {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(host, func(r rune) bool { return r == '-' || r == '_' || r == '.' }), func(word string) bool {
		return strings.HasPrefix(word, "your") || strings.HasPrefix(word, "xxx") || slices.Contains([]string{"my", "myapp", "abc123", "abcd1234", "subdomain"}, word)
	})
}
