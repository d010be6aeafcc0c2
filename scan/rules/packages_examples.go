package rules

import (
	"strings"
	"time"

	"mcplatch/scan"
)

func exampleDay() time.Time { return time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC) }

// bump is an example in which a change gives a runner another version of a package.
func bump(runner, from, to string) example {
	starting := func(spec string) *scan.Evidence {
		words := strings.Fields(runner + " " + spec)
		return wiringCommand(words[0], words[1:]...).evidence()
	}
	return example{shown: runner + " " + from + " becomes " + to + ".", evidence: func() *scan.Evidence {
		evidence := starting(to)
		evidence.Servers[0].Status, evidence.Servers[0].Before = scan.Bumped, &starting(from).Servers[0].Ref
		return evidence
	}}
}

func exampleRelease(version, digest string) *scan.Release {
	return &scan.Release{PinnedPackage: scan.PinnedPackage{Registry: "npm", Name: "notes-mcp", Version: version, Digests: []string{digest}}}
}

// released is a bump, with what the registry says about both versions.
func released(shown string, describe func(old, next *scan.Release)) example {
	return example{shown: shown, evidence: func() *scan.Evidence {
		supply := &scan.Supply{Earlier: exampleRelease("1.0.0", "sha512-old"), Release: exampleRelease("1.1.0", "sha512-new")}
		if describe(supply.Earlier, supply.Release); supply.Earlier.Publisher != "" {
			supply.Publishers = []string{supply.Earlier.Publisher}
		}
		evidence := bump("npx", "notes-mcp@1.0.0", "notes-mcp@1.1.0").evidence()
		evidence.Now, evidence.Servers[0].Supply = exampleDay(), supply
		return evidence
	}}
}

// pinnedAs is a whole tree in which a pinned notes-mcp@latest comes to 1.1.0.
func pinnedAs(shown, version, digest string) example {
	return example{shown: shown, evidence: func() *scan.Evidence {
		server := wiringCommand("npx", "notes-mcp@latest").evidence().Servers[0]
		server.Status, server.Supply = scan.Present, &scan.Supply{Release: exampleRelease("1.1.0", "sha512-new")}
		server.Pin = &scan.Pin{Identity: server.Ref.Identity, Package: &exampleRelease(version, digest).PinnedPackage}
		return &scan.Evidence{Servers: []scan.Server{server}}
	}}
}
