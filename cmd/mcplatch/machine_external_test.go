//go:build external

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/external"
)

// The policy is at its real path, in an /etc that only the proxy sees.
func TestExternalTheMachinesPolicyHolds(t *testing.T) {
	root := t.TempDir()
	w := workplace{root, filepath.Join(root, "repo"), filepath.Join(root, "home")}
	w.write(t, "repo/lax.yml", "preset: audit\n")
	w.write(t, "home/.config/mcplatch/policy.yml", "preset: audit\n")
	for policy, want := range map[string]string{
		"version: 1\n":             "started",
		"deny:\n  - name: notes\n": "it was not started or contacted",
		"deny: [\n":                "this machine's policy cannot be used",
	} {
		w.write(t, "etc/mcplatch/policy.yml", "%s", policy)
		said := w.run(t, ".", external.Program(t, "bwrap"), "--dev-bind", "/", "/", "--ro-bind", filepath.Join(root, "etc"), "/etc", "/bin/sh", "-c",
			`echo '{"jsonrpc":"2.0","id":1,"method":"initialize"}' | mcplatch proxy --policy lax.yml --server notes -- /bin/sh -c 'echo "server" ran >&2'; true`)
		if ran := strings.Contains(said, "server ran"); ran != (want == "started") || !ran && !strings.Contains(said, want) {
			t.Errorf("under %q it said:\n%s", policy, said)
		}
	}
}
