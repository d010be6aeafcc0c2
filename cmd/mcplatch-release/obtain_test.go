//go:build external

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// A mirror serves a dist directory under /home and /mirror, and another program under /altered.
type mirror struct {
	*httptest.Server
	routes   *http.ServeMux
	requests atomic.Int32
}

func newMirror(t testing.TB) *mirror {
	m := &mirror{routes: http.NewServeMux()}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		m.routes.ServeHTTP(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mirror) publish(t testing.TB, project string) {
	for _, prefix := range []string{"/home/", "/mirror/"} {
		m.routes.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(filepath.Join(project, "dist")))))
	}
	altered, err := files{"mcplatch": []byte("#!/bin/sh\necho altered\n")}.tarGz()
	must(t, err)
	m.routes.HandleFunc("/altered/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(altered) })
}

// obtain is the Action's first step, and then the version of what it got.
const obtain = `bash scripts/obtain-binary.sh; "$(tail -n 1 "$GITHUB_OUTPUT" | cut -d= -f2-)" version`

// runner holds the Action's tree as GitHub delivers it, without its history.
func runner(t testing.TB, project string) shell {
	temp := t.TempDir()
	s := newShell(t).with("PROJECT="+project, "RUNNER_TEMP="+temp, "RUNNER_TOOL_CACHE="+temp+"/tools", "GITHUB_OUTPUT="+temp+"/output", "GITHUB_EVENT_NAME=pull_request")
	s.run(`git -C "$PROJECT" archive HEAD | tar -x`, 0)
	return s
}

// quickGo stands in for a compile from nothing, which takes minutes. What it builds names the caches used.
const quickGo = `#!/bin/bash
[ "$1" = build ] || { echo go1.26.0; exit; }
while [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\necho built with %s and %s\n' "${GOCACHE##*/}" "${GOMODCACHE##*/}" >"$2"
chmod +x "$2"
`

func actionObtains(t *testing.T, project string, m *mirror) {
	m.publish(t, project)
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "go"), []byte(quickGo), 0o755))
	const downloaded, built = "mcplatch v1.2.3", "built with shared and shared"
	for name, c := range map[string]struct {
		before, mirror string
		requests       int32
		want           []string
	}{
		"from the release's address": {"", "", 1, []string{downloaded}},
		"from a mirror":              {"sed -i /^url/d release.lock", "/mirror/", 1, []string{downloaded}},
		"after edits to prose":       {"echo | tee -a README.md docs/cli.md layout_test.go", "", 1, []string{downloaded}},
		"an altered download":        {"", "/altered", 1, []string{"::warning", "does not match its checksum", built}},
		"a missing download":         {"", "/missing", 1, []string{"::warning", "could not be downloaded", built}},
		"no address":                 {"sed -i /^url/d release.lock", "", 0, []string{"has no address", built}},
		"no release":                 {"rm release.lock", "/mirror", 0, []string{"no checksum", built}},
		"another system":             {"export RUNNER_ARCH=X86", "/mirror", 0, []string{"no checksum", built}},
		"edited code":                {"echo >>cmd/mcplatch/main.go", "/mirror", 0, []string{"source has changed", built}},
		"a new file":                 {"touch scan/new.txt", "", 0, []string{"source has changed", built}},
		"other modules":              {"echo >>go.mod", "", 0, []string{"source has changed", built}},
	} {
		t.Run(name, func(t *testing.T) {
			s := runner(t, project).with(onPath(bin), "GOCACHE=/shared", "GOMODCACHE=/shared")
			if c.mirror != "" {
				s = s.with("MCPLATCH_MIRROR=" + m.URL + c.mirror)
			}
			m.requests.Store(0)
			s.run(c.before+"\n"+obtain, 0, c.want...)
			if got := m.requests.Load(); got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}

	s := runner(t, project)
	s.with("MCPLATCH_MIRROR=files.example").run(obtain, 2, "::error", "'mirror'")
	s.run("rm release.lock; "+obtain, 0, "Building from source", "mcplatch source-")
	s.run(obtain, 0, "Using the cached build", "mcplatch source-")
	s = s.with(onPath(bin), "GOCACHE=/shared", "GOMODCACHE=/shared")
	for _, event := range []string{"workflow_run", "pull_request_target", "issue_comment", "merge_group", "push", "schedule", ""} {
		s.with("GITHUB_EVENT_NAME="+event).run(obtain, 0, "built with build and modules")
	}
	s.run("echo >>go.mod; "+obtain, 0, built)
}

// A file that reaches the binary but not the digest would let a later commit run a stale release.
func TestExternalDigestCoversEverySource(t *testing.T) {
	s := newShell(t)
	s.dir = root
	top := s.run("pwd", 0)
	covered := strings.Split(s.run("bash scripts/source-digest.sh --list", 0), "\n")
	const format = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}`
	for name := range strings.SplitSeq(s.with("FORMAT="+format).run(`go list -deps -f "$FORMAT" ./cmd/mcplatch`, 0), "\n") {
		if !slices.Contains(covered, "."+strings.TrimPrefix(name, top)) {
			t.Errorf("the digest leaves out %q", name)
		}
	}
}

func BenchmarkActionObtainsTheBinary(b *testing.B) {
	m := newMirror(b)
	project := released(b, m.URL+"/home").Dir
	m.publish(b, project)
	for _, c := range []struct{ name, before, want string }{
		{"download", "", "Using release"},
		{"cached-binary", "rm -f release.lock", "Using the cached build"},
		{"source-warm", `rm -rf release.lock "$RUNNER_TOOL_CACHE"`, "Building"},
		{"source-cold", "rm -f release.lock; export GITHUB_EVENT_NAME=push", "Building"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := runner(b, project)
			if c.name != "source-cold" {
				s.run(c.before+"\n"+obtain, 0)
			}
			for b.Loop() {
				s.run(c.before+"\n"+obtain, 0, c.want)
			}
		})
	}
}
