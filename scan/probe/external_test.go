//go:build external

package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/policies"
	"mcplatch/scan/wire"
)

// TestMain lets the conformance suite start the test binary as its client.
func TestMain(m *testing.M) {
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "" {
		os.Exit(m.Run())
	}
	p, err := New(Options{Settings: policies.Probe{Calls: 2}})
	if err != nil {
		panic(err)
	}
	server, err := p.ownTarget(Own{URL: os.Args[len(os.Args)-1]})
	if err != nil {
		panic(err)
	}
	// The suite wants calls to a tool that does not say what it does, which only the sandbox allows.
	server.isolated = os.Getenv("MCP_CONFORMANCE_SCENARIO") == "http-invalid-tool-headers"
	fmt.Println(p.observe(context.Background(), "", policies.ProbeCalls, server).Gaps)
}

// The scenario request-metadata is left out: it fails because the probe always tries initialize, since a
// server could show older clients something else. Those for sign-in are in cmd/internal/signin. The
// rest need a client that accepts elicitation or makes prescribed calls.
func TestExternalConformance(t *testing.T) {
	for _, scenario := range []string{
		"initialize", "tools_call", "sse-retry", "http-standard-headers", "http-invalid-tool-headers", "json-schema-ref-no-deref",
	} {
		t.Run(scenario, func(t *testing.T) {
			if scenario != "sse-retry" { // the suite times that one's reconnection
				t.Parallel()
			}
			cmd := exec.CommandContext(t.Context(), external.NodeModule(t, ".bin/conformance"), "client", "--command", os.Args[0], "--scenario", scenario)
			cmd.Dir = t.TempDir()
			output, err := cmd.CombinedOutput()
			if err != nil && !onlyLate(output) && (scenario != "http-standard-headers" || !onlyTheHandshakeFailed(output)) {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// onlyLate allows for a busy machine. The suite calls a late reconnection acceptable, and fails all the same.
func onlyLate(output []byte) bool {
	return bytes.Contains(output, []byte("0 failed, 1 warnings")) && bytes.Contains(output, []byte("Client reconnected slightly late"))
}

// onlyTheHandshakeFailed allows for the suite wanting the headers of 2026-07-28 on an
// older handshake, where the TypeScript SDK sends none.
func onlyTheHandshakeFailed(output []byte) bool {
	return bytes.Contains(output, []byte(", 2 failed")) && bytes.Contains(output, []byte("- ClientMcpMethodHeader_initialize:")) &&
		bytes.Contains(output, []byte("- ClientMcpMethodHeader_notifications_initialized:"))
}

// TestExternalRealTools hides the annotations of real tools, and holds the
// choice of calls against them. It also validates the made-up arguments.
func TestExternalRealTools(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(external.Data(t, "tools/honest"), "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	hinted, called := map[string]int{}, map[string]int{}
	schemas, valid := 0, 0
	for _, file := range files {
		dump, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for tool := range wire.Elements(wire.Get(dump, "tools")) {
			schema := wire.Get(tool, "inputSchema")
			if compiles, err := fits(schema, uint32(schemas)); compiles {
				if schemas++; err == nil {
					valid++
				}
			}
			bare, _ := json.Marshal(map[string]json.RawMessage{"name": wire.Get(tool, "name"), "description": wire.Get(tool, "description"), "inputSchema": schema})
			hint := string(wire.Get(tool, "annotations", "readOnlyHint"))
			if hinted[hint]++; harmless(bare, false) {
				called[hint]++
			}
		}
	}
	t.Logf("by read-only hint: %v of %v would be called; arguments fit %d of %d schemas", called, hinted, valid, schemas)
	if called["false"]*10 > hinted["false"] || called["true"]*10 < hinted["true"]*8 || valid*100 < schemas*99 || schemas == 0 {
		t.Fail()
	}
}
