//go:build external

package pinning

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"mcplatch/cmd/internal/exit"
	"mcplatch/forge/git"
	"mcplatch/internal/external"
	"mcplatch/internal/spareport"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
)

var verifications = flag.Int("verifications", 1, "how often each real server is checked against its pin")

// patient is the default policy, with time to spare for a busy machine.
func patient() *policies.Policy {
	policy, _ := policies.Preset("default")
	policy.Probe.Timeout = 5 * time.Minute
	return policy
}

// verify scans the repository as `mcplatch scan` does.
func (r repository) verify(o Options) {
	r.Helper()
	policy, err := patient().With(r.options(o).Overrides)
	r.check(err)
	tree, err := git.Dir(r.dir)
	r.check(err)
	evidence, err := gate.Collect(r.Context(), gate.Input{Head: tree}, policy)
	r.check(err)
	prober, err := probe.New(probe.Options{Settings: policy.Probe})
	r.check(err)
	gate.Observe(r.Context(), evidence, policy, prober)
	report := gate.Decide(evidence, policy)
	for _, server := range report.Servers {
		if !server.Pinned || server.Tools == 0 || server.Calls == 0 {
			r.Errorf("not verified: %+v; %+v", server, report.Unchecked)
		}
	}
	for _, f := range report.Findings {
		if f.Category == scan.CategoryDrift {
			r.Errorf("%s\n%s\n%s", f.Message, f.Before, f.After)
		}
	}
}

func (r repository) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func serveEverything(r repository, transport string) string {
	address, err := spareport.Reserve()
	r.check(err)
	cmd := exec.CommandContext(r.Context(), external.NodeModule(r, ".bin/mcp-server-everything"), transport)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), fmt.Sprint("PORT=", address.Port)}
	r.check(cmd.Start())
	r.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	r.check(spareport.Await(address, 30*time.Second))
	return "http://" + address.String()
}

func TestExternalEverythingOverHTTPKeepsItsPin(t *testing.T) {
	t.Parallel()
	r := newRepository(t, nil)
	r.configure(".mcp.json", map[string]entry{
		"http": {"type": "http", "url": serveEverything(r, "streamableHttp") + "/mcp"},
		"sse":  {"type": "sse", "url": serveEverything(r, "sse") + "/sse"},
	})
	r.pin(Options{Policy: patient(), Yes: true}, "", exit.Pass)
	r.expect("http, sse")
	for range *verifications {
		r.verify(Options{})
	}
}

// A scan never starts this command, so pinning again is what verifies it.
func TestExternalEverythingOverStdioKeepsItsPin(t *testing.T) {
	t.Parallel()
	r := newRepository(t, map[string]entry{"stdio": {"command": external.NodeModule(t, ".bin/mcp-server-everything")}})
	o := Options{Policy: patient(), Yes: true, TrustAll: true, Overrides: policies.Overrides{Probe: "calls"}}
	r.pin(o, "", exit.Pass)
	r.expect("stdio")
	for i := range *verifications {
		r.pin(o, "", exit.Pass, "is up to date")
		t.Log("verified", i+1)
	}
}

func TestExternalSandboxedServersKeepTheirPins(t *testing.T) {
	t.Parallel()
	external.Program(t, "bwrap")
	r := newRepository(t, map[string]entry{
		"files":  {"command": "npx", "args": strings.Fields("-y @modelcontextprotocol/server-filesystem@2026.8.31 /Users/me/notes")},
		"memory": {"command": "npx", "args": strings.Fields("-y @modelcontextprotocol/server-memory@2026.8.31")},
	})
	o := Options{Policy: patient(), Yes: true, Overrides: policies.Overrides{Sandbox: true}}
	r.pin(o, "", exit.Pass)
	r.expect("files, memory")
	for range *verifications {
		r.verify(o)
	}
}
