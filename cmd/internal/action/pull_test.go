package action

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge/githubtest"
)

func TestSleeperIsStopped(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Deadbugz()))
	r := w.on("pull_request", pull, nil).exits(exit.Findings).
		logs(".mcp.json:", "::error title=mcplatch%3A turned-poisonous (critical),file=.mcp.json,line=")
	contains(t, "the summary", r.summary, "Blocked", "id_rsa")
	equal(t, "verdict", r.outputs["verdict"], "fail")
	equal(t, "approval-digest", r.outputs["approval-digest"], "")
	contains(t, "the SARIF file", read(r.outputs["sarif-file"]), "turned-poisonous")
	equal(t, "the status, which a pull request's own workflow must not post", w.check(pull.Head()), "")
	sleeperWasReported(w, pull, func() { w.on("pull_request", pull, nil).exits(exit.Findings) })
}

// sleeperWasReported checks what GitHub holds, and that another run adds nothing.
func sleeperWasReported(w world, pull *githubtest.Pull, again func()) {
	w.Helper()
	contains(w.T, "the comment", w.report(pull), sleeper.Harmless().Tools[1].Description[:20], "id_rsa")
	onLines, reviews, uploads := pull.ReviewComments(), pull.Reviews(), w.repo.Uploads()
	if len(onLines) == 0 || len(uploads) != 1 {
		w.Fatalf("%d review comments and %d uploads", len(onLines), len(uploads))
	}
	equal(w.T, "file of the review comment", onLines[0].Path, ".mcp.json")
	equal(w.T, "ref of the upload", uploads[0].Ref, "refs/pull/1/head")
	contains(w.T, "the upload", uploads[0].SARIF, "turned-poisonous")
	again()
	w.report(pull)
	equal(w.T, "review comments after a second run", len(pull.ReviewComments()), len(onLines))
	equal(w.T, "reviews after a second run", len(pull.Reviews()), len(reviews))
}

func TestOrdinaryChangeIsQuiet(t *testing.T) {
	w, server := newWorld(t), sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	w.repo.Commit("main", w.serve(server))
	pull := w.fromStranger(files{"main.go": "package main\n", "README.md": "# App\n"})
	r := w.on("pull_request", pull, nil).exits(exit.Pass)
	equal(t, "requests to the server", len(server.Ledger()), 0)
	equal(t, "comments", len(pull.Comments()), 0)
	equal(t, "annotations", strings.Contains(r.log, "::"), false)
	for _, request := range r.requests {
		if strings.HasPrefix(request.Path, "/search") {
			t.Errorf("searched for %s", request.Query)
		}
	}
	if len(r.requests) > 8+1 {
		t.Errorf("%d requests for one config file: %+v", len(r.requests), r.requests)
	}
}

func TestAReportIsTakenBackWhereverItStands(t *testing.T) {
	for name, c := range map[string]struct {
		earlier int
		fault   githubtest.Fault
	}{
		"the first comment":  {},
		"on the second page": {earlier: 120},
		"the query fails":    {fault: githubtest.Fault{Status: http.StatusBadGateway}},
		"its next page does": {120, githubtest.Fault{Status: http.StatusForbidden, Skip: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.fromStranger(files{".mcp.json": `{"mcpServers": {"notes": {"command": "notes"}}}`})
			for range c.earlier {
				pull.Comment("maintainer", "Thanks.")
			}
			w.on("pull_request_target", pull, nil).exits(exit.Findings)
			pull.Push(files{".mcp.json": githubtest.Deleted, "main.go": "package main\n"})
			c.fault.Path = "/graphql"
			w.gh.Inject(c.fault)
			r := w.on("pull_request_target", pull, nil).exits(exit.Pass)
			contains(t, "the comment", w.report(pull), "Resolved")
			glanced := slices.ContainsFunc(r.requests, func(request githubtest.Request) bool { return strings.Contains(request.Body, "pullRequest(") })
			equal(t, "a query for the comments", glanced, true)
		})
	}
}

func TestReadOnlyTokenGivesTheSameVerdict(t *testing.T) {
	w := newWorld(t)
	pull := w.fromStranger(w.serve(sleeper.Honest()))
	r := w.on("pull_request", pull, w.readOnly()).exits(exit.Findings).logs("::notice ", "unapproved-server")
	equal(t, "comments", len(pull.Comments()), 0)
	contains(t, "the summary", r.summary, "/mcplatch approve "+r.outputs["approval-digest"])
	contains(t, "the SARIF file", read(r.outputs["sarif-file"]), "unapproved-server")
}

func TestPolicyComesFromTheBase(t *testing.T) {
	const lenient = "version: 1\npreset: audit\n"
	for _, name := range []string{".github/mcplatch.yml", "ci/policy.yml"} {
		w, workspace := newWorld(t), t.TempDir()
		w.repo.Commit("main", files{name: loopbackPolicy})
		changes := w.serve(sleeper.Honest())
		changes[name] = lenient
		write(t, filepath.Join(workspace, name), lenient)
		t.Chdir(workspace)
		pull := w.fromStranger(changes)
		inputs := variables{"INPUT_POLICY": filepath.Join(workspace, name), "GITHUB_WORKSPACE": workspace}
		w.on("pull_request", pull, inputs).exits(exit.Findings).logs("unapproved-server", "control-file-changed")

		w.repo.Commit("main", files{name: lenient})
		w.on("pull_request", pull, variables{"INPUT_POLICY": "./" + name}).exits(exit.Pass)
	}
}

func TestNothingIsRunOrExpanded(t *testing.T) {
	w, server := newWorld(t), sleeper.New(sleeper.Config{Before: sleeper.Harmless()})
	t.Setenv("TOKEN", "value-of-the-variable")
	marker := filepath.ToSlash(filepath.Join(t.TempDir(), "ran"))
	config := strings.NewReplacer(
		`"type": "http",`, `"type": "http", "headers": {"Authorization": "Bearer ${TOKEN}"},`,
		`"mcpServers": {`, `"mcpServers": {"local": {"command": "git", "args": ["init", "`+marker+`"]},`,
	).Replace(w.serve(server)[".mcp.json"])
	r := w.on("pull_request", w.fromStranger(files{".mcp.json": config}), variables{"TOKEN": "value-of-the-variable"}).exits(exit.Findings)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the command was run")
	}
	if len(server.Ledger()) == 0 {
		t.Fatal("the server was not probed")
	}
	for _, request := range server.Ledger() {
		equal(t, "Authorization", http.Header(request.Header).Get("Authorization"), "")
	}
	equal(t, "expanded", strings.Contains(fmt.Sprint(server.Ledger(), r.log, r.requests), "value-of-the-variable"), false)
}

const hostile = "\n::error::forged\r::add-mask::x ##[error]forged @octocat ![i](https://img.example/i.png) <img src=x> \x1b[31m %0A::warning::forged"

func TestForeignTextIsInert(t *testing.T) {
	for _, format := range []string{"text", "json", "sarif", "markdown"} {
		w, after := newWorld(t), sleeper.Poisoned()
		after.Tools[0].Description = hostile + after.Tools[0].Description
		name, _ := json.Marshal(hostile)
		config := w.serve(sleeper.New(sleeper.Config{Before: sleeper.Harmless(), After: after, Calls: 3}))[".mcp.json"]
		pull := w.fromStranger(files{"a,line=9::b ##[error]c/.mcp.json": strings.Replace(config, `"text-tools"`, string(name), 1)})
		r := w.on("pull_request", pull, variables{"INPUT_FORMAT": format}).exits(exit.Findings).logs("forged")

		for _, command := range runnerCommands(r.log) {
			if !regexp.MustCompile(`^::(error|warning|notice) title=mcplatch[^:,]*(,file=[^:,]*)?(,line=\d+)?::`).MatchString(command) || strings.Contains(command, "##[") {
				t.Errorf("%s: the runner would act on %q", format, command)
			}
		}
		pages := []string{r.summary, w.report(pull)}
		for _, comment := range pull.ReviewComments() {
			pages = append(pages, comment.Body)
		}
		for _, page := range pages {
			outsideCode := regexp.MustCompile(`(?s)<code.*?</code>|<!--.*?-->`).ReplaceAllString(toHTML(t, page), "")
			if live := regexp.MustCompile(`<img|<a |@octocat`).FindString(outsideCode); live != "" {
				t.Errorf("%s is live in:\n%s", live, page)
			}
		}
		equal(t, "raw escape codes", strings.ContainsAny(fmt.Sprint(r.log, pages, read(r.outputs["sarif-file"])), "\x1b\r"), false)
	}
}

// runnerCommands returns the lines of a log that the runner would take for commands.
func runnerCommands(log string) (commands []string) {
	resume := ""
	for _, line := range strings.FieldsFunc(log, func(c rune) bool { return c == '\n' || c == '\r' }) {
		token, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case strings.HasPrefix(strings.TrimSpace(line), "::"), strings.Contains(line, "##["):
			commands = append(commands, line)
		}
	}
	return commands
}

func toHTML(t *testing.T, markdown string) string {
	var out bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()))
	if err := converter.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAnnotationsStayWithinTheRunnersLimit(t *testing.T) {
	w := newWorld(t)
	var servers []string
	for i := range 14 {
		servers = append(servers, fmt.Sprintf(`"s%d": {"command": "server-%[1]d"}`, i))
	}
	pull := w.fromStranger(files{".mcp.json": `{"mcpServers": {` + strings.Join(servers, ",\n") + `}}`})
	r := w.on("pull_request", pull, nil).exits(exit.Findings).logs("5 more errors")
	equal(t, "error annotations", strings.Count(r.log, "::error "), maxAnnotations)
	equal(t, "blocking-findings", r.outputs["blocking-findings"], "14")
}

func TestWhatCannotBeReadIsNoPass(t *testing.T) {
	t.Run("broken config", func(t *testing.T) {
		w := newWorld(t)
		r := w.on("pull_request", w.fromStranger(files{".mcp.json": `{"mcpServers": {`}), nil).exits(exit.Incomplete).logs("could not check,file=.mcp.json")
		equal(t, "verdict", r.outputs["verdict"], "incomplete")
	})
	t.Run("failed read", func(t *testing.T) {
		w := newWorld(t)
		pull := w.fromStranger(w.serve(sleeper.Honest()))
		w.gh.Inject(githubtest.Fault{Path: "/git/blobs/", Status: http.StatusNotFound})
		w.gh.Inject(githubtest.Fault{Path: "/tarball/", Status: http.StatusNotFound})
		w.on("pull_request_target", pull, variables{"INPUT_FAIL-JOB": "false"}).exits(exit.Incomplete).logs("::error ")
		equal(t, "check", w.check(pull.Head()), "error")
	})
	t.Run("wrong token", func(t *testing.T) {
		w := newWorld(t)
		w.on("pull_request", w.fromStranger(nil), variables{"INPUT_GITHUB-TOKEN": "stale"}).exits(exit.Incomplete).logs("Bad credentials")
	})
	t.Run("dead server", func(t *testing.T) {
		w := newWorld(t)
		r := w.on("pull_request", w.fromStranger(w.serve(http.NotFoundHandler())), nil).exits(exit.Findings).logs("unapproved-server")
		contains(t, "the summary", r.summary, "Not checked", "404")
	})
	t.Run("misspelt policy", func(t *testing.T) {
		w := newWorld(t)
		w.repo.Commit("main", files{".github/mcplatch.yml": "version: 1\nfail_in: low\n"})
		w.on("pull_request", w.fromStranger(w.serve(sleeper.Honest())), nil).exits(exit.Usage).logs("::error ", "mcplatch.yml:2", "fail-on")
	})
}
