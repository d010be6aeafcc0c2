package forge_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// project has source, docs, scripts and workflows, and no agent.
func project() files {
	all := files{"package.json": `{"name": "app", "scripts": {"test": "node test.js"}}`}
	for i := range 30 {
		all[fmt.Sprintf("src/f%d.py", i)] = longFile(fmt.Sprint("x = ", i))
	}
	for i := range 8 {
		all[fmt.Sprintf("scripts/s%d.sh", i)] = fmt.Sprintf("make part%d\n", i)
		all[fmt.Sprintf(".github/workflows/w%d.yml", i)] = fmt.Sprintf("name: w%d\n", i)
	}
	return with(all, files{"docs/guide.md": longFile("Read this.")})
}

// longFile is one that the hunks of an edit to its middle show only a part of.
func longFile(middle string) string {
	filler := strings.Repeat("# nothing here\n", 20)
	return filler + middle + "\n" + filler
}

func TestRequestsOfOrdinaryPullRequests(t *testing.T) {
	sweeping := files{}
	for i := range 30 {
		sweeping[fmt.Sprintf("src/f%d.py", i)] = longFile(fmt.Sprint("y = ", i))
	}
	guarded := files{scan.PolicyPath: "version: 1\n", ".mcp.json": config(notesURL), ".cursor/mcp.json": config(wikiURL)}
	for place, more := range map[string]files{"no agent": nil, "a policy and two configs": guarded} {
		for name, changes := range map[string]files{
			"an image":        {"logo.png": "\x89PNG\x00"},
			"a page of docs":  {"docs/guide.md": longFile("Read that.")},
			"a source file":   {"src/f0.py": longFile("y = 0")},
			"30 source files": sweeping,
			"a moved file":    {"src/f0.py": githubtest.Deleted, "lib/f0.py": longFile("x = 0")},
		} {
			t.Run(place+"/"+name, func(t *testing.T) {
				w := newWorld(t, with(project(), more))
				equal(t, "quiet", w.review(w.stranger(changes), scan.Pass).Quiet, true)
				t.Log(len(w.asked), "requests")
				w.withinBudget(8)
			})
		}
	}
}
