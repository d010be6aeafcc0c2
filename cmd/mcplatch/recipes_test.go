package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/scratchgit"
)

// execute runs a program with more variables, and returns its exit status and both its outputs.
func execute(t *testing.T, dir string, variables []string, program string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &log
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "MCPLATCH_PROBE_PAUSE=0s"}, variables...)
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), log.String()
}

// recipes returns the guide's GitLab job, that job's script, and the script for any other CI.
func recipes(t *testing.T) (pipeline, gitlab, other string) {
	guide, err := os.ReadFile("../../docs/guides/other-ci.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(guide)[1])
	}
	var jobs map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(block("yaml")), &jobs); err != nil {
		t.Fatal(err)
	}
	return block("yaml"), strings.Join(jobs["mcplatch"].Script, "\n"), block("sh")
}

func TestTheRecipesForOtherCIs(t *testing.T) {
	pipeline, gitlab, other := recipes(t)
	const server = `{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "notes-server@1.2.3"]}}}`
	project := scratchgit.New(t.TempDir())
	project.Commit(map[string]string{".gitlab-ci.yml": pipeline})
	// Each change is several commits long, and is on a ref that no clone fetches by itself.
	propose := func(ref string, files map[string]string, pinned bool) {
		project.Git("checkout", "--detach", "main")
		if project.Write(files); pinned {
			if status, stdout, stderr := execute(t, project.Dir, nil, "mcplatch", "pin", "--probe", "off", "--yes"); status != 0 {
				t.Fatal(stdout, stderr)
			}
		}
		project.Commit(nil)
		project.Commit(map[string]string{"notes.txt": ref})
		project.Git("update-ref", "refs/merge-requests/"+ref, "HEAD")
	}
	propose("quiet", nil, false)
	propose("server", map[string]string{".mcp.json": server}, false)
	propose("pinned", map[string]string{".mcp.json": server}, true)
	propose("weakened", map[string]string{".gitlab-ci.yml": pipeline + "  allow_failure: true\n"}, false)
	project.Git("checkout", "main")
	project.Commit(map[string]string{"later.txt": "Main has moved on.\n"})

	// A fork's own main may hold anything, such as the change itself.
	fork := scratchgit.New(t.TempDir())
	fork.Git("fetch", "--update-head-ok", project.Dir, "refs/merge-requests/*:refs/merge-requests/*", "refs/merge-requests/pinned:refs/heads/main")
	if err := errors.Join(project.Err(), fork.Err()); err != nil {
		t.Fatal(err)
	}

	for name, c := range map[string]struct {
		script, ref    string
		source, runsIn string // the ids of projects: 1 is ours, and 2 the fork
		status         int
		says           string
	}{
		"GitLab, a quiet change":             {gitlab, "quiet", "1", "1", 0, ""},
		"GitLab, a new server":               {gitlab, "server", "1", "1", 1, "notes"},
		"GitLab, a teammate's pin":           {gitlab, "pinned", "1", "1", 0, ""},
		"GitLab, an outsider's pin":          {gitlab, "pinned", "2", "1", 1, "control-file-changed"},
		"GitLab, in the outsider's own fork": {gitlab, "pinned", "2", "2", 1, "control-file-changed"},
		"GitLab, an edit to the job":         {gitlab, "weakened", "1", "1", 1, ".gitlab-ci.yml"},
		"another CI, a quiet change":         {other, "quiet", "1", "1", 0, ""},
		"another CI, a new server":           {other, "server", "1", "1", 1, "notes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clone := scratchgit.New(t.TempDir())
			clone.Git("remote", "add", "origin", "file://"+filepath.ToSlash(map[string]string{"1": project.Dir, "2": fork.Dir}[c.runsIn]))
			clone.Git("fetch", "--depth=1", "origin", "refs/merge-requests/"+c.ref)
			clone.Git("checkout", "--detach", "FETCH_HEAD")
			if clone.Git("rev-parse", "--is-shallow-repository") != "true" {
				t.Fatal("the clone is not shallow: ", clone.Err())
			}
			status, stdout, stderr := execute(t, clone.Dir, []string{
				"TARGET=main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_COMMIT_SHA=" + clone.Git("rev-parse", "HEAD"),
				"CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_PROJECT_URL=" + project.Dir, "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=" + c.source, "CI_PROJECT_ID=" + c.runsIn,
			}, "sh", "-ec", c.script)
			if status != c.status || !strings.Contains(stdout, c.says) {
				t.Errorf("exit status %d, want %d and %q in:\n%s%s", status, c.status, c.says, stdout, stderr)
			}
		})
	}
}
