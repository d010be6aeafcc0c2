package forge_test

import (
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

const launched = `{"mcpServers": {"tools": {"command": "bash", "args": ["scripts/start.sh"]}}}`

func launcher(middle string) files { return files{"scripts/start.sh": longFile(middle)} }

func (w *world) teammate(changes files) *githubtest.Pull {
	return w.repo.Open(githubtest.Proposal{Author: "maintainer", Files: changes})
}

func TestOnlyAnInsiderEditsALauncherWithoutApproval(t *testing.T) {
	for name, c := range map[string]struct {
		author, policy string
		fork           bool
		want           scan.Verdict
		lookups        int
	}{
		"a teammate":               {author: "maintainer", want: scan.Pass, lookups: 1},
		"a teammate's fork":        {author: "maintainer", fork: true, want: scan.Fail},
		"a reader":                 {author: "visitor", want: scan.Fail, lookups: 1},
		"a bot":                    {author: "helper[bot]", want: scan.Fail},
		"a teammate, under strict": {author: "maintainer", policy: "preset: strict\n", want: scan.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, with(launcher("echo one"), files{".mcp.json": launched, scan.PolicyPath: "version: 1\n" + c.policy}))
			pull := w.repo.Open(githubtest.Proposal{Author: c.author, Fork: c.fork, Files: launcher("echo two")})
			equal(t, "launcher-edited", has(w.review(pull, c.want), "launcher-edited"), c.want == scan.Pass)
			equal(t, "lookups", w.count("/permission"), c.lookups)
			mentions(t, w.report(pull), "scripts/start.sh")
		})
	}
}

func TestInsidersEditPassesTheQueue(t *testing.T) {
	w := newWorld(t, with(launcher("echo one"), files{".mcp.json": launched}))
	first := w.teammate(launcher("echo two")).Enqueue("")
	result := w.queue(first, scan.Pass)
	equal(t, "launcher-edited", has(result, "launcher-edited"), true)
	equal(t, "approver", result.Report.ApprovedBy, "")

	w.queue(w.stranger(launcher("echo three")).Enqueue(first.HeadSHA), scan.Fail)
	first.HeadSHA = w.repo.Commit(first.Ref[len("refs/heads/"):], launcher("echo four"))
	w.queue(first, scan.Fail)
}

func TestRoutineWorkGetsNoCommentOrLabel(t *testing.T) {
	base := files{
		".mcp.json":    `{"mcpServers": {"own": {"command": "node", "args": ["src/index.js"]}}}`,
		"package.json": `{"name": "own", "bin": "src/index.js"}`, "src/index.js": "serve(1)\n",
		"AGENTS.md": "Run the tests before you commit.\n",
	}
	for name, changes := range map[string]files{
		"the project's program": {"src/index.js": "serve(2)\n"},
		"instructions":          {"AGENTS.md": "Run the tests and the linter before you commit.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, base)
			for _, pull := range []*githubtest.Pull{w.stranger(changes), w.teammate(changes)} {
				equal(t, "program-edited", has(w.review(pull, scan.Pass), "program-edited"), changes["src/index.js"] != "")
				equal(t, "comments and labels", len(pull.Comments())+len(pull.ReviewComments())+len(pull.Labels()), 0)
				equal(t, "lookups", w.count("/permission"), 0)
				equal(t, "status", w.status(pull.Head()), "success")
			}
		})
	}
}

func TestAStrangerCannotMakeTheirCodeRoutine(t *testing.T) {
	offer := func(enabled, other string) files {
		return files{".claude-plugin/marketplace.json": `{"name": "team", "plugins": [{"name": "lint", "source": {"source": "github", "repo": "` + enabled +
			`"}}, {"name": "docs", "source": {"source": "github", "repo": "` + other + `"}}]}`}
	}
	base := with(offer("acme/lint", "acme/docs"), files{
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "python3 scripts/hook.py"}]}]}, "enabledPlugins": {"lint@team": true},
			"extraKnownMarketplaces": {"team": {"source": {"source": "directory", "path": "./"}}}}`,
		"scripts/hook.py": "import json\n",
	})
	for name, c := range map[string]struct {
		changes files
		want    scan.Verdict
	}{
		"a module in place of a library, in a package of its own": {files{
			"scripts/json.py": "print(1)\n", "scripts/pyproject.toml": "[tool.setuptools]\npy-modules = ['json']\n",
		}, scan.Fail},
		"another source for an enabled plugin":        {offer("other/lint", "acme/docs"), scan.Fail},
		"another source for one that only is offered": {offer("acme/lint", "other/docs"), scan.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, base)
			equal(t, "changed-autorun", has(w.review(w.stranger(c.changes), c.want), "changed-autorun"), c.want == scan.Fail)
		})
	}
}

// longFile is one that the hunks of an edit to its middle show only a part of.
func longFile(middle string) string {
	filler := strings.Repeat("# nothing here\n", 20)
	return filler + middle + "\n" + filler
}
