//go:build external

package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcplatch/internal/external"
)

// The build itself is tested with act. Here stand-ins for Go show which one the
// script picks, and what it hands to it.
func TestExternalScriptChoosesAGo(t *testing.T) {
	for _, c := range []struct {
		onPath, inCache string
		status          int
		want            string
	}{
		{"go1.21.0", "go1.25.1", 0, "go1.21.0 builds in " + absolute(t, root) + " with auto off -mod=readonly for this system"},
		{"go1.20.14", "go1.25.1", 0, "go1.25.1 builds"},
		{"go1.20.14", "go1.9", 3, "::error title=mcplatch::Building mcplatch needs Go 1.21"},
	} {
		dir := t.TempDir()
		for name, version := range (variables{"bin/go": c.onPath, "go/1/x64/bin/go": c.inCache}) {
			write(t, filepath.Join(dir, name), "#!/bin/sh\nif [ $1 = env ]; then echo "+version+"; else echo "+version+
				" builds in $PWD with $GOTOOLCHAIN $GOWORK $GOFLAGS for ${GOOS:-this system}; fi\n")
			if err := os.Chmod(filepath.Join(dir, name), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		cmd := exec.Command(external.Program(t, "bash"), absolute(t, root+"/scripts/obtain-binary.sh"))
		cmd.Dir = dir
		cmd.Env = []string{
			"PATH=" + dir + "/bin:/usr/bin:/bin", "RUNNER_TOOL_CACHE=" + dir, "RUNNER_TEMP=" + dir, "GITHUB_OUTPUT=" + dir + "/output",
			"GITHUB_EVENT_NAME=pull_request", "GOTOOLCHAIN=local", "GOOS=plan9", "GOFLAGS=-mod=vendor",
		}
		out, _ := cmd.CombinedOutput()
		ran{T: t, status: cmd.ProcessState.ExitCode(), log: string(out)}.exits(c.status).logs(c.want)
	}
}
