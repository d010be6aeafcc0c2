package app_test

import (
	"cmp"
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

const theApp = "the App"

var waysToReview = [...]string{"pull_request", "pull_request_target", "workflow_run", theApp}

// A budget is the exact number of requests in each of the ways. The first release spent
// 5, 6, 7 and 8 on an edit to source, in a repository with no policy and no config.
type budget [len(waysToReview)]int

var (
	usualBudget = budget{5, 6, 7, 7}
	nothingRead = budget{4, 5, 6, 6}
)

// An ordinary pull request has nothing for agents.
type ordinary struct {
	change   files
	comments int
	budget   budget // zero for the usual one
}

func TestRequestsOfOrdinaryPullRequests(t *testing.T) {
	w := newWorld(t)
	guarded := project()
	maps.Copy(guarded, files{scan.PolicyPath: "version: 1\n", ".mcp.json": config(notesURL), ".cursor/mcp.json": config("https://wiki.example/mcp")})
	repos := []*githubtest.Repo{w.repo("acme/bare", project()), w.repo("acme/guarded", guarded)}
	w.start()
	w.settle()
	program := files{"scripts/new.sh": githubtest.Executable("#!/bin/sh\nmake\n")}
	for i, repo := range repos {
		unread := []budget{nothingRead, usualBudget}[i] // a policy is always read
		w.holdBudgets(repo, map[string]ordinary{
			"an image":                       {change: files{"logo.png": "\x89PNG\x00"}, budget: unread},
			"a page of docs":                 {change: files{"docs/guide.md": longFile("Read that.")}},
			"a page of docs, with a comment": {change: files{"docs/guide.md": longFile("Read it.")}, comments: 1},
			"a source file":                  {change: sources(1, "y")},
			"a source file, with a comment":  {change: sources(1, "z"), comments: 1},
			"30 source files":                {change: sources(30, "y")},
			"a moved file":                   {change: files{"src/f0.py": githubtest.Deleted, "lib/f0.py": longFile("x = 0")}},
			"a manifest and its lock file":   {change: files{"package.json": `{"name": "app", "version": "2"}`, "package-lock.json": "{}"}},
			"a workflow":                     {change: files{".github/workflows/w0.yml": "name: tests\n"}, budget: unread},
			"a program":                      {change: program},
			"a program, with a comment":      {change: program, comments: 1},
		})
	}
}

func TestRequestsOfLargeChangesAndRepositories(t *testing.T) {
	w := newWorld(t)
	wide, heavy := project(), project()
	maps.Copy(wide, sources(350, "x"))
	heavy["film.bin"] = strings.Repeat("\x00", 5<<20)
	wideRepo, heavyRepo := w.repo("acme/wide", wide), w.repo("acme/heavy", heavy)
	w.start()
	w.settle()
	// The release read four pages of files, and spent four more than its usual.
	w.holdBudgets(wideRepo, map[string]ordinary{"350 source files, with a comment": {sources(350, "y"), 1, budget{7, 8, 9, 10}}})
	before := len(w.Requests())
	w.holdBudgets(heavyRepo, map[string]ordinary{
		"a source file":                 {change: sources(1, "y")},
		"a source file, with a comment": {change: sources(1, "z"), comments: 1, budget: budget{5, 6, 7, 8}},
	})
	for _, request := range w.Requests()[before:] {
		equal(t, "a large tree is downloaded", strings.Contains(request.Path, "/tarball/"), false)
	}
}

func TestRequestsWhereAnArchiveIsNotTheWholeTree(t *testing.T) {
	w := newWorld(t)
	nested := project()
	maps.Copy(nested, files{"vendor/lib": githubtest.Submodule(strings.Repeat("a", 40)), ".gitattributes": "docs/guide.md export-ignore\n"})
	repo := w.repo("acme/nested", nested)
	w.start()
	w.settle()
	w.holdBudgets(repo, map[string]ordinary{
		"a source file, with a comment":    {change: sources(1, "y"), comments: 1, budget: budget{5, 6, 7, 8}},
		"a source file, with 120 comments": {change: sources(1, "z"), comments: 120, budget: budget{6, 7, 8, 9}},
	})
}

// holdBudgets has each pull request reviewed in every way.
func (w *world) holdBudgets(repo *githubtest.Repo, pulls map[string]ordinary) {
	w.t.Helper()
	for name, c := range pulls {
		pull := propose(repo, "new-account", c.change)
		for range c.comments {
			pull.Comment("maintainer", "Thanks.")
		}
		for i, way := range waysToReview {
			before, want := len(w.Requests()), cmp.Or(c.budget, usualBudget)[i]
			if way == theApp {
				w.tell(pull, "opened")
				w.expect(pull, "success", "No change")
			} else {
				w.passAction(way, pull)
			}
			var asked []string
			for _, request := range w.Requests()[before:] {
				asked = append(asked, request.Method+" "+request.Path)
			}
			if w.t.Logf("%s, %s, %s: %d requests", repo.Name, name, way, len(asked)); len(asked) != want {
				w.t.Errorf("want %d: %q", want, asked)
			}
		}
	}
}

func (w *world) passAction(event string, pull target) {
	w.t.Helper()
	dir := w.t.TempDir()
	env := map[string]string{
		"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_API_URL": w.URL,
		"GITHUB_GRAPHQL_URL": w.URL + "/graphql", "INPUT_GITHUB_TOKEN": w.Token(githubtest.Access{}), "RUNNER_TEMP": dir,
	}
	w.must(os.WriteFile(env["GITHUB_EVENT_PATH"], pull.Event(event, "opened"), 0o600))
	var log strings.Builder
	if status := action.Run(w.t.Context(), func(name string) string { return env[name] }, &log); status != 0 {
		w.t.Fatalf("exit status %d:\n%s", status, log.String())
	}
}
