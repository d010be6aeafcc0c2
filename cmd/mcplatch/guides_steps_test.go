//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"mcplatch/cmd/internal/app/manifest"
	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/forge"
	"mcplatch/forge/githubtest"
	"mcplatch/internal/registrytest"
	"mcplatch/internal/spareport"
)

// A step is something that happens in a guide outside the reader's terminal. It
// returns what the reader then sees, if anything.
type step func(w *world, words []string, next block) string

func steps() map[string]step {
	return map[string]step{
		"start": start, "pinned": pinned, "release": release,
		"open": openPull, "approve": approve, "merge": merge, "check": check, "comment": comment,
		"register": register, "serve": serveApp, "floor": floor,
	}
}

// searchOffer is what the guides' remote server offers, before or after an honest release.
func searchOffer(released bool) sleeper.Offer {
	description := "Searches the team's documents by title."
	if released {
		description = "Searches the team's documents by title or body."
	}
	return sleeper.Offer{Tools: []sleeper.Tool{{Name: "search_docs", Description: description, Result: "Nothing matches."}}}
}

// start NAME makes the repository of testdata/guides/NAME.txtar, and its servers.
func start(w *world, words []string, _ block) string {
	w.serve("search", sleeper.New(sleeper.Config{Before: searchOffer(false), After: searchOffer(true), Trigger: func(sleeper.Request) bool { return w.released.Load() }}))
	w.serve("editor", sleeper.New(sleeper.Config{Before: sleeper.Offer{Tools: []sleeper.Tool{
		{Name: "check_spelling", Description: "Lists the misspelt words of a text.", Result: "None."},
		{Name: "count_sentences", Description: "Counts the sentences of a text.", Result: "1"},
	}}}))
	w.addresses = append(w.addresses, "@COMMIT", "@"+strings.Repeat("1", 40), "@NEWER_COMMIT", "@"+strings.Repeat("2", 40))
	w.serve("helper", sleeper.Deadbugz())
	w.services.Publish("npm:@acme/notes-mcp", registrytest.Release{Version: "1.2.0"}, registrytest.Release{Version: "1.3.0"})
	archive, err := txtar.ParseFile(filepath.Join("testdata", "guides", words[0]+".txtar"))
	w.must(err)
	for _, file := range archive.Files {
		w.write(file.Name, string(file.Data))
	}
	w.git("init", "-q", "-b", "main")
	w.git("init", "-q", "--bare", "../origin.git")
	w.git("remote", "add", "origin", "../origin.git")
	w.repo = w.gh.Repo("acme/app", githubtest.Files{"README.md": "# app\n"})
	w.repo.Grant("teammate", "write")
	w.commitToMain()
	return ""
}

// pinned has somebody set mcplatch up before the guide begins.
func pinned(w *world, _ []string, _ block) string {
	w.session([]string{"mcplatch init --action OWNER/mcplatch@COMMIT"}, 0)
	w.commitToMain()
	return ""
}

// release has the remote server's owner publish new definitions.
func release(w *world, _ []string, _ block) string {
	w.released.Store(true)
	return ""
}

func (w *world) commitToMain() {
	w.git("add", "-A")
	w.git("commit", "-q", "--allow-empty", "-m", "Start")
	w.git("push", "-q", "-u", "origin", "main")
}

// pushed returns the files of a branch as they were pushed.
func (w *world) pushed(branch string) githubtest.Files {
	files := githubtest.Files{}
	for name := range strings.FieldsSeq(w.git("ls-tree", "-r", "--name-only", "origin/"+branch)) {
		files[name] = w.git("show", "origin/"+branch+":"+name)
	}
	return files
}

// open teammate opens a pull request for the reader's pushed branch, and
// open stranger NAME one from a fork that adds the server NAME.
func openPull(w *world, words []string, _ block) string {
	main := w.pushed("main")
	w.repo.Commit("main", main)
	proposal := githubtest.Proposal{Author: words[0], Fork: words[0] == "stranger"}
	if proposal.Fork {
		entry := fmt.Sprintf("\"mcpServers\": {\n    %q: {\"type\": \"http\", \"url\": \"https://%[1]s.example/mcp\"},", words[1])
		proposal.Files = githubtest.Files{".mcp.json": w.onLoopback(strings.Replace(main[".mcp.json"], `"mcpServers": {`, entry, 1))}
	} else {
		proposal.Files = w.pushed(strings.TrimSpace(w.git("branch", "--show-current")))
	}
	w.proposed, w.pull = proposal.Files, w.repo.Open(proposal)
	w.review("workflow_run", "opened")
	return ""
}

// review has the Action or the App look at the pull request.
func (w *world) review(event, action string) {
	if w.appURL != "" {
		w.deliver("pull_request", w.pull.Event("pull_request", action))
		return
	}
	payload := filepath.Join(w.home, "event.json")
	w.must(os.WriteFile(payload, w.pull.Event(event, "created"), 0o644))
	cmd := w.command("mcplatch", "action")
	cmd.Env = append(cmd.Env, "GITHUB_EVENT_NAME="+event, "GITHUB_EVENT_PATH="+payload, "GITHUB_REF=refs/heads/main", "GITHUB_API_URL="+w.gh.URL,
		"GITHUB_REPOSITORY="+w.repo.Name, "RUNNER_TEMP="+w.home, "INPUT_GITHUB_TOKEN="+w.gh.Token(githubtest.Access{Repo: w.repo.Name}), "INPUT_FAIL_JOB=false",
		"INPUT_ALLOW_HOST=127.0.0.1", "INPUT_ADVISORIES="+w.services.OSV, "INPUT_REGISTRY="+strings.Join(w.services.Registries(), ","))
	if log, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("the Action failed: %v\n%s", err, log)
	}
}

// comment shows mcplatch's comment, without its hidden parts.
func comment(w *world, _ []string, _ block) string {
	if len(w.pull.Comments()) == 0 {
		w.Fatal("there is no comment")
	}
	return strings.TrimSpace(regexp.MustCompile(`<!--.*?-->`).ReplaceAllString(w.pull.Comments()[0].Body, ""))
}

// approve has a teammate paste the command that the comment offers.
func approve(w *world, _ []string, _ block) string {
	command := regexp.MustCompile(`/mcplatch approve \w+`).FindString(comment(w, nil, block{}))
	w.pull.Comment("teammate", command)
	w.review("issue_comment", "created")
	return command
}

// merge puts the pull request's files on the main branch that the reader pulls from.
func merge(w *world, _ []string, _ block) string {
	w.pull.Merge()
	w.git("switch", "-q", "main")
	for name, content := range w.proposed {
		w.write(name, content)
	}
	w.commitToMain()
	w.git("reset", "-q", "--hard", "HEAD~1")
	return ""
}

// check STATE shows the required check, which must be in that state.
func check(w *world, words []string, _ block) string {
	var state, says string
	w.until("the check is done", func() bool {
		for _, status := range w.repo.Statuses(w.pull.Head()) {
			if status.Context == forge.StatusContext {
				state, says = status.State, status.Description
			}
		}
		for _, run := range w.repo.CheckRuns(w.pull.Head()) {
			state, says = run.Conclusion, run.Output.Title
		}
		return state != "" && (w.appURL == "" || state == words[0])
	})
	if state != words[0] {
		w.Errorf("the check is %s, not %s: %s", state, words[0], says)
	}
	return fmt.Sprintf("%s mcplatch: %s", map[string]string{"success": "✓", "failure": "✗"}[state], says)
}

func (w *world) until(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("gave up waiting until", what)
		}
	}
}

// status sends a request, and returns 0 if nobody answers.
func (w *world) status(request *http.Request, err error) int {
	w.must(err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// register runs `mcplatch serve setup`, and plays the browser that GitHub sends back.
func register(w *world, _ []string, next block) string {
	w.app = w.gh.App(manifest.Permissions())
	cmd := w.typed(next.commands()[0])
	pipe, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	var printed strings.Builder
	var page string
	lines := bufio.NewReader(io.TeeReader(pipe, &printed))
	for page == "" {
		line, err := lines.ReadString('\n')
		w.must(err)
		page = regexp.MustCompile(`http://127\S+`).FindString(line)
	}
	site, state := path.Split(page)
	for _, address := range []string{page, site + "created?state=" + state + "&code=" + w.app.Code} {
		if status := w.status(http.NewRequestWithContext(w.Context(), http.MethodGet, address, nil)); status != http.StatusOK {
			w.Fatalf("%s answers %d", address, status)
		}
	}
	_, err = io.Copy(io.Discard, lines)
	w.must(cmp.Or(err, cmd.Wait()))
	return "$ " + next.commands()[0] + "\n" + strings.NewReplacer(page, "http://127.0.0.1/…", "https://github.example", "https://github.com").Replace(printed.String())
}

// serveApp runs `mcplatch serve` until the guide ends, and installs the App. Its log is not shown.
func serveApp(w *world, _ []string, next block) string {
	free, err := spareport.Reserve()
	w.must(err)
	w.app.Install("acme")
	cmd := w.typed(next.commands()[0] + " --listen " + free.String())
	w.must(cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it
	w.appURL = "http://" + free.String()
	w.until("the App is ready", func() bool {
		return w.status(http.NewRequestWithContext(w.Context(), http.MethodGet, w.appURL+"/readyz", nil)) == http.StatusOK
	})
	return "$ " + next.commands()[0]
}

func (w *world) deliver(event string, payload []byte) {
	if status := w.status(w.app.Delivery(event, payload).Request(w.appURL+"/webhook"), nil); status/100 != 2 {
		w.Fatalf("the App answers %d to %s", status, event)
	}
}

// floor pushes the block to the organisation's repository .github, as its policy.
func floor(w *world, _ []string, next block) string {
	policy := strings.Join(next.body, "\n") + "\n"
	if w.shared == nil {
		w.shared = w.gh.Repo("acme/.github", githubtest.Files{"README.md": "# acme\n"})
	}
	w.shared.Commit("main", githubtest.Files{".github/mcplatch.yml": w.onLoopback(policy)})
	if w.appURL != "" {
		w.deliver("push", w.shared.Event("push", "main"))
	}
	return policy
}
