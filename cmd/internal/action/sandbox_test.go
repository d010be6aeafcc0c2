//go:build unix

package action

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/policies"
	"mcplatch/scan"
)

// The only program on the PATH is a stand-in for sudo, so nothing is installed, fetched or run.
func TestOnlyAHostedRunnerIsPreparedForTheSandbox(t *testing.T) {
	const (
		install = "apt-get update -q\napt-get install -q -y --no-install-recommends bubblewrap\n"
		lift    = "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n"
	)
	npm := scan.Ref{Command: "npx", Launch: scan.Launch{Package: &scan.Package{Registry: "npm", Name: "notes-mcp"}}}
	for name, c := range map[string]struct {
		environment, limit, status string
		sandbox                    bool
		ref                        scan.Ref
		ran, logged                string
	}{
		"hosted":           {"github-hosted", "1\n", "0", true, npm, install + lift, ""},
		"no limit to lift": {"github-hosted", "0\n", "0", true, npm, install, ""},
		"sudo fails":       {"github-hosted", "1\n", "1", true, npm, "apt-get update -q\n", "could not be made ready"},
		"self-hosted":      {"self-hosted", "1\n", "0", true, npm, "", ""},
		"not asked for":    {"github-hosted", "1\n", "0", false, npm, "", ""},
		"no package":       {"github-hosted", "1\n", "0", true, scan.Ref{Command: "./serve"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			limit, calls := filepath.Join(dir, "limit"), filepath.Join(dir, "calls")
			sudo := "#!/bin/sh\nshift\necho \"$*\" >>'" + calls + "'\nexit " + c.status + "\n"
			if err := errors.Join(os.WriteFile(limit, []byte(c.limit), 0o600), os.WriteFile(filepath.Join(dir, "sudo"), []byte(sudo), 0o700)); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir)
			var log strings.Builder
			variables := map[string]string{"RUNNER_ENVIRONMENT": c.environment, "RUNNER_OS": "Linux"}
			host := &sandboxHost{runner: runner{func(name string) string { return variables[name] }, &log}, limitFile: limit}
			prober, err := host.newProber(policies.Probe{Sandbox: c.sandbox})
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				if seen := prober.Probe(t.Context(), c.ref, policies.ProbeList); len(seen.Gaps) != 1 {
					t.Errorf("gaps: %v", seen.Gaps)
				}
			}
			if ran, _ := os.ReadFile(calls); string(ran) != c.ran || !strings.Contains(log.String(), c.logged) {
				t.Errorf("ran %q and logged %q", ran, &log)
			}
		})
	}
}

func TestOnlyItsOwnInputLetsAPrivilegedJobRunAForksPackage(t *testing.T) {
	payload := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(payload, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, keptOut := range map[[2]string]bool{
		{"pull_request", ""}: false, {"workflow_run", ""}: true, {"pull_request_target", ""}: true, {"schedule", ""}: true, {"workflow_run", "true"}: false,
	} {
		variables := map[string]string{
			"GITHUB_EVENT_NAME": given[0], "INPUT_SANDBOX": given[1], "GITHUB_EVENT_PATH": payload,
			"GITHUB_REPOSITORY": "acme/app", "GITHUB_TOKEN": "token", "GITHUB_API_URL": "http://127.0.0.1",
		}
		s := &step{runner: runner{getenv: func(name string) string { return variables[name] }}}
		if err := s.prepare(); err != nil {
			t.Fatal(err)
		}
		if s.reviewer.NoSandboxForForks != keptOut {
			t.Errorf("%q: kept out is %v", given, !keptOut)
		}
	}
}
