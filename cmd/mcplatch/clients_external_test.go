//go:build external

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/internal/external"
)

// A workplace is a repository and a home directory, in which programs run without a network.
type workplace struct{ root, repo, home string }

func (w workplace) write(t *testing.T, name, format string, args ...any) {
	t.Helper()
	path := filepath.Join(w.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (w workplace) run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	isolation := []string{
		"--unshare-net", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run",
		"--bind", w.root, w.root, "--chdir", filepath.Join(w.repo, dir),
	}
	cmd := exec.CommandContext(ctx, external.Program(t, "bwrap"), append(isolation, command...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "TMPDIR=" + w.home, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "MCP_INSPECTOR_SECRET_STORE=memory"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// takeIncidents returns the proxy's records as "SERVER KIND", and empties its log.
func (w workplace) takeIncidents(t *testing.T) (taken []string) {
	t.Helper()
	for line := range strings.Lines(w.run(t, ".", "mcplatch", "incidents", "--all", "--format", "json")) {
		var record incident.Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err, line)
		}
		taken = append(taken, record.Server+" "+string(record.Kind))
	}
	if err := os.RemoveAll(filepath.Join(w.home, ".local/state/mcplatch/incidents.jsonl")); err != nil {
		t.Fatal(err)
	}
	slices.Sort(taken)
	return slices.Compact(taken)
}

// Of two servers one matches its pin. The other's drift shows that the lock file was found.
func TestExternalRealClientsConnectThroughWrappedConfigs(t *testing.T) {
	root := t.TempDir()
	w, server := workplace{root, filepath.Join(root, "repo"), filepath.Join(root, "home")}, external.NodeModule(t, ".bin/mcp-server-memory")
	w.write(t, "repo/.mcp.json", `{"mcpServers":{"pinned":{"command":%[1]q},"drifted":{"command":%[1]q,"args":["b"]}}}`, server)
	w.write(t, "repo/opencode.json", `{"mcp":{"pinned":{"type":"local","command":[%[1]q]},"drifted":{"type":"local","command":[%[1]q,"b"]}}}`, server)
	w.write(t, "repo/docs/guide/saved.json", `{"tools":[{"name":"read_graph","description":"Reads it.","inputSchema":{"type":"object"}}]}`)
	w.write(t, "home/.claude/settings.json", `{"enableAllProjectMcpServers":true}`)
	w.run(t, ".", "git", "init", "-q")
	w.run(t, ".", "mcplatch", "pin", "--yes", "--probe", "list", "--trust-all", "--server", "pinned")
	w.run(t, ".", "mcplatch", "pin", "--yes", "--server", "drifted", "--from", "docs/guide/saved.json")
	if said := w.run(t, ".", "mcplatch", "wrap"); strings.Count(said, "it is held to its pin") != 4 {
		t.Fatal(said)
	}

	// The packages' install scripts, which are not run, would only link to these programs.
	platform := "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	inspector := func(name string) []string {
		return []string{external.NodeModule(t, ".bin/mcp-inspector"), "--cli", "--config", filepath.Join(w.repo, ".mcp.json"), "--server", name, "--method", "tools/list"}
	}
	both := []string{"drifted drift", "pinned shown"}
	for name, client := range map[string]struct {
		command   []string
		says      string
		times     int
		incidents []string
	}{
		"Claude Code":        {[]string{external.NodeModule(t, "@anthropic-ai/claude-code-"+platform+"/claude"), "mcp", "list"}, "✔ Connected", 2, both},
		"OpenCode":           {[]string{external.NodeModule(t, "opencode-"+platform+"/bin/opencode"), "mcp", "list"}, "✓", 2, both},
		"Inspector":          {inspector("pinned"), `"name": "read_graph"`, 1, both[1:]},
		"Inspector on drift": {inspector("drifted"), "mcplatch pin --server drifted", 1, both[:1]},
	} {
		for _, dir := range []string{".", "docs/guide"} {
			said := w.run(t, dir, client.command...)
			if incidents := w.takeIncidents(t); strings.Count(said, client.says) < client.times || !slices.Equal(incidents, client.incidents) {
				t.Errorf("%s in %s: the log has %q, and it said:\n%s", name, dir, incidents, said)
			}
		}
	}
}
