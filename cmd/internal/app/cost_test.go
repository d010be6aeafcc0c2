package app_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/cmd/internal/action"
	"mcplatch/forge/githubtest"
	"mcplatch/scan"
)

// project has source, docs, scripts and workflows, and no agent.
func project() files {
	all := files{"package.json": `{"name": "app", "scripts": {"test": "node test.js"}}`, "docs/guide.md": longFile("Read this.")}
	for i := range 8 {
		all[fmt.Sprintf("scripts/s%d.sh", i)] = fmt.Sprintf("make part%d\n", i)
		all[fmt.Sprintf(".github/workflows/w%d.yml", i)] = fmt.Sprintf("name: w%d\n", i)
	}
	maps.Copy(all, sources(30, "x"))
	return all
}

func sources(count int, variable string) files {
	all := files{}
	for i := range count {
		all[fmt.Sprintf("src/f%d.py", i)] = longFile(fmt.Sprint(variable, " = ", i))
	}
	return all
}

// longFile is one that the hunks of an edit to its middle show only a part of.
func longFile(middle string) string {
	filler := strings.Repeat("# nothing here\n", 20)
	return filler + middle + "\n" + filler
}

// The budgets are what the first release spent in a repository with no policy and no config.
// It spent one more for each of those, and up to 18 more on a moved file.
func TestRequestsOfOrdinaryPullRequests(t *testing.T) {
	const theApp = "the App"
	budgets := []struct {
		way                   string
		uncommented, comments int
	}{
		// Somebody's comment costs these two one more than the release: it could be an earlier report.
		{"pull_request", 5, 6}, {"pull_request_target", 6, 7},
		{"workflow_run", 7, 7}, {theApp, 8, 8},
	}
	w := newWorld(t)
	guarded := project()
	maps.Copy(guarded, files{scan.PolicyPath: "version: 1\n", ".mcp.json": config(notesURL), ".cursor/mcp.json": config("https://wiki.example/mcp")})
	repos := []*githubtest.Repo{w.repo("acme/bare", project()), w.repo("acme/guarded", guarded)}
	w.start()
	w.settle()
	const commented = "a source file, with a comment"
	for _, repo := range repos {
		for name, change := range map[string]files{
			"an image":        {"logo.png": "\x89PNG\x00"},
			"a page of docs":  {"docs/guide.md": longFile("Read that.")},
			"a source file":   sources(1, "y"),
			commented:         sources(1, "z"),
			"30 source files": sources(30, "y"),
			"a moved file":    {"src/f0.py": githubtest.Deleted, "lib/f0.py": longFile("x = 0")},
		} {
			pull := propose(repo, "new-account", change)
			if name == commented {
				pull.Comment("maintainer", "Thanks.")
			}
			for _, budget := range budgets {
				before, most := len(w.Requests()), budget.uncommented
				if name == commented {
					most = budget.comments
				}
				if budget.way == theApp {
					w.tell(pull, "opened")
					w.expect(pull, "success", "No change")
				} else {
					w.passAction(budget.way, pull)
				}
				var asked []string
				for _, request := range w.Requests()[before:] {
					asked = append(asked, request.Method+" "+request.Path)
				}
				if t.Logf("%s, %s, %s: %d requests", repo.Name, name, budget.way, len(asked)); len(asked) > most {
					t.Errorf("want at most %d: %q", most, asked)
				}
			}
		}
	}
}

func (w *world) passAction(event string, pull target) {
	w.t.Helper()
	dir := w.t.TempDir()
	env := map[string]string{
		"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_API_URL": w.URL,
		"INPUT_GITHUB_TOKEN": w.Token(githubtest.Access{}), "RUNNER_TEMP": dir,
	}
	w.must(os.WriteFile(env["GITHUB_EVENT_PATH"], pull.Event(event, "opened"), 0o600))
	var log strings.Builder
	if status := action.Run(w.t.Context(), func(name string) string { return env[name] }, &log); status != 0 {
		w.t.Fatalf("exit status %d:\n%s", status, log.String())
	}
}
