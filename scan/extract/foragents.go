package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
)

// ForAgents reports, by path alone, whether a client loads or obeys such a file, or whether it
// exists only to steer what clients start. It is false for manifests, which change all the time.
func ForAgents(name string) bool {
	f, base := classify(name), fold(path.Base(name))
	manifest := oneOf(base, "package.json", "pyproject.toml") && !strings.Contains(fold(name), "node_modules")
	// A server can be named in almost any file, so its extractor's claim says nothing.
	own := func(e extractor) bool { return e.kind != scan.ServerSubject && e.claims != nil && e.claims(name, f) }
	return f.client != nil || slices.ContainsFunc(extractors(), own) || maySurround(name) && !manifest || mayInstruct(name)
}

// mayInstruct takes any directory for a plugin's, as that cannot be seen from one path.
func mayInstruct(name string) bool {
	return slices.ContainsFunc([][]string{strings.Split(fold(name), "/"), asInstalled(fold(name))}, func(segments []string) bool {
		last := len(segments) - 1
		return last >= 0 && slices.ContainsFunc(instructionPatterns(), func(p pattern) bool { return p.matchesName(segments[last]) && p.rootIn(segments[:last]) >= 0 })
	})
}
