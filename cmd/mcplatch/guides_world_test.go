//go:build unix

package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mcplatch/forge/githubtest"
	"mcplatch/internal/registrytest"
)

// A world is what the reader of a guide has: a clone, its repository on a fake
// GitHub, and servers and registries on loopback.
type world struct {
	*testing.T
	home, dir string
	gh        *githubtest.Server
	repo      *githubtest.Repo
	pull      *githubtest.Pull // the last that was opened
	proposed  githubtest.Files // what it changes
	shared    *githubtest.Repo // the organisation's .github
	released  atomic.Bool      // the remote server has new definitions
	app       *githubtest.App
	appURL    string // set once the App runs, which then reviews in place of the Action
	services  *registrytest.Services
	addresses []string          // in pairs: the one that guides show, and the one on loopback
	standIns  map[string]string // for ids and digests, which depend on ports
}

func newWorld(t *testing.T) *world {
	home, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{T: t, home: home, dir: filepath.Join(home, "app"), gh: githubtest.New(t), services: registrytest.Start(t), standIns: map[string]string{}}
	w.must(err)
	w.must(os.Mkdir(w.dir, 0o755))
	w.must(os.Mkdir(filepath.Join(home, "bin"), 0o755))
	w.must(os.WriteFile(filepath.Join(home, "bin", "npx"), []byte("#!/bin/sh\nexec guide-package \"$@\"\n"), 0o755))
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// serve starts a server that guides know as https://NAME.example. A name of six
// letters makes that as long as the real address, so that carets stay in place.
func (w *world) serve(name string, handler http.Handler) {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	w.addresses = append(w.addresses, "https://"+name+".example", server.URL)
}

// onLoopback puts real addresses in place of a guide's. It refuses any that it does not serve.
func (w *world) onLoopback(s string) string {
	s = strings.NewReplacer(w.addresses...).Replace(s)
	if address := regexp.MustCompile(`"url": "https:.*`).FindString(s); address != "" {
		w.Fatalf("no server stands in for %s", address)
	}
	return s
}

// forReaders takes out of some output whatever differs from run to run.
func (w *world) forReaders(s string) string {
	back := slices.Clone(w.addresses)
	slices.Reverse(back)
	s = strings.NewReplacer(append(back, w.home, "~")...).Replace(s)
	s = regexp.MustCompile(`--seed \d+`).ReplaceAllString(s, "--seed 41")
	s = regexp.MustCompile("\\b[0-9a-f]{16}\\b|\\b[0-9a-f]{32}\\b|`[0-9a-f]{7}`").ReplaceAllStringFunc(s, func(match string) string {
		id := strings.Trim(match, "`")
		if w.standIns[id] == "" {
			sum := sha256.Sum256(fmt.Append(nil, w.Name(), len(w.standIns)))
			w.standIns[id] = hex.EncodeToString(sum[:])[:len(id)]
		}
		return strings.Replace(match, id, w.standIns[id], 1)
	})
	if strings.Contains(s, "127.0.0.1:") {
		w.Errorf("a port of this run is in:\n%s", s)
	}
	return s
}

func (w *world) write(name, content string) {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(w.onLoopback(content)), 0o644))
}

// command returns git or mcplatch, with the flags that keep mcplatch on loopback.
func (w *world) command(words ...string) *exec.Cmd {
	if words[0] != "git" && words[0] != "mcplatch" {
		w.Fatalf("a guide may run only git and mcplatch, not %s", words[0])
	}
	switch {
	case words[0] == "git":
	case words[1] == "serve" && words[2] == "setup":
		words = append(words, "--api-url", w.gh.URL)
	case slices.Contains([]string{"scan", "pin", "init", "serve"}, words[1]):
		words = append(words, "--allow-host", "127.0.0.1", "--advisories", w.services.OSV)
		for _, registry := range w.services.Registries() {
			words = append(words, "--registry", registry)
		}
	}
	cmd := exec.CommandContext(w.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = w.dir, []string{
		"HOME=" + w.home, "PATH=" + filepath.Join(w.home, "bin") + ":" + os.Getenv("PATH"), "MCPLATCH_PROBE_PAUSE=0s", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return cmd
}

func (w *world) git(args ...string) string {
	w.Helper()
	out, err := w.command(append([]string{"git"}, args...)...).CombinedOutput()
	if err != nil {
		w.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// typed splits a command as a shell would, if it has only words and double quotes.
func (w *world) typed(command string) *exec.Cmd {
	words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(w.onLoopback(command), -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	return w.command(words...)
}

// session runs commands and says yes to their questions. Only the last may end with another status than 0.
func (w *world) session(commands []string, lastStatus int) string {
	var out strings.Builder
	for i, command := range commands {
		cmd, want := w.typed(command), 0
		if i == len(commands)-1 {
			want = lastStatus
		}
		cmd.Stdin = strings.NewReader(strings.Repeat("y\n", 10))
		printed, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want {
			w.Errorf("`%s` should end with status %d, but: %v\n%s", command, want, err, printed)
		}
		fmt.Fprintf(&out, "$ %s\n", command)
		if !strings.HasPrefix(command, "git ") { // what git says depends on its version
			out.WriteString(regexp.MustCompile(`(\[y/N\]|\[Y/n\]) \n?`).ReplaceAllString(string(printed), "$1 y\n"))
		}
	}
	return out.String()
}
