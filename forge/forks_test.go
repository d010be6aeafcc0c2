package forge_test

import (
	"testing"

	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

func TestAForksPackageCanBeKeptOutOfTheSandbox(t *testing.T) {
	added := files{".mcp.json": `{"mcpServers": {"local": {"command": "npx", "args": ["notes-mcp@1.0.0"]}, "remote": {"url": "` + notesURL + `"}}}`}
	for name, c := range map[string]struct {
		fork, keptOut bool
		probes        int
	}{"a fork": {true, true, 1}, "a branch": {false, true, 2}, "a fork that is let in": {true, false, 2}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{scan.PolicyPath: "version: 1\nprobe:\n  sandbox: true\n"})
			w.adjust = func(r *forge.Reviewer) { r.NoSandboxForForks = c.keptOut }
			pull := w.repo.Open(githubtest.Proposal{Author: "maintainer", Fork: c.fork, Files: added})
			w.review(pull, scan.Fail)
			equal(t, "probes", w.probes, c.probes)
			if c.probes == 1 {
				mentions(t, w.report(pull), "comes from a fork")
			}
		})
	}
}
