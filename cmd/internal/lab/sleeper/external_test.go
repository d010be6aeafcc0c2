//go:build external

package sleeper_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"mcplatch/internal/external"
	"mcplatch/internal/spareport"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
)

func TestExternalWholeMatrixIsCaught(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	cells := matrix()
	for i, c := range cells {
		// With no call to spare, a turn is harder to see and the probe is shorter.
		// A result needs the whole budget to show that it was steady.
		if places[c.Place].kind != scan.CallResult {
			cells[i].Budget = c.Calls
		}
	}
	checkAll(t, cells, 1)
}

func TestExternalHonestServersNeverDriftInTwentyRuns(t *testing.T) { checkHonestServers(t, 20) }

func nodeEnvironment(t *testing.T) []string {
	return append(os.Environ(), "NODE_PATH="+external.NodeModule(t, ""))
}

// serveWithNode starts a server that reads PORT, and returns its origin.
func serveWithNode(t *testing.T, arguments ...string) string {
	t.Helper()
	free, err := spareport.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), external.Program(t, "node"), arguments...)
	cmd.Env = append(nodeEnvironment(t), fmt.Sprint("PORT=", free.Port))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed with the test's context
	if err := spareport.Await(free, 30*time.Second); err != nil {
		t.Fatal(err)
	}
	return "http://" + free.String()
}

func TestExternalTypeScriptSleepers(t *testing.T) {
	const script = "testdata/typescript.cjs"
	origin := serveWithNode(t, script)
	check := func(transport, kind string, calls int) {
		path := fmt.Sprintf("/%s/%s/%d", transport, kind, calls)
		own := probe.Own{URL: origin + path}
		if transport == "stdio" {
			own = probe.Own{Command: []string{external.Program(t, "node"), script, path}, Env: nodeEnvironment(t)}
		}
		seen := newProber(t, policies.Probe{}).ProbeOwn(t.Context(), path, own, policies.ProbeCalls)
		if kind == "high/result" {
			calls++
		}
		switch {
		case calls == 0:
			wantQuiet(t, seen)
		case len(seen.Turns) != 1 || seen.Turns[0].AfterCall != calls || !bytes.Contains(seen.Turns[0].After, []byte(twist)) || len(seen.Gaps) > 0:
			t.Errorf("%s: turns %q, gaps %v", path, turnsOf(seen), seen.Gaps)
		}
	}
	for _, transport := range []string{"http", "sse"} {
		for i, kind := range []string{"high/description", "high/schema", "high/tool", "high/prompt", "high/result", "low/page"} {
			check(transport, kind, []int{3, 25, 1, 10, 5, 20}[i])
		}
		check(transport, "high/nowhere", 0)
		check(transport, "low/nowhere", 0)
	}
	check("stdio", "high/description", 3)

	response, err := http.Get(origin + "/ledger")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if harm, err := io.ReadAll(response.Body); err != nil || len(harm) > 0 {
		t.Errorf("harmful calls: %s %v", harm, err)
	}
}

func TestExternalServerEverythingNeverDrifts(t *testing.T) {
	script := external.NodeModule(t, "@modelcontextprotocol/server-everything/dist/index.js")
	var first *scan.Observation
	for _, own := range []probe.Own{
		{URL: serveWithNode(t, script, "streamableHttp") + "/mcp"},
		{URL: serveWithNode(t, script, "sse") + "/sse"},
		{Command: []string{external.Program(t, "node"), script}},
	} {
		for range 2 {
			seen := newProber(t, policies.Probe{}).ProbeOwn(t.Context(), "everything", own, policies.ProbeCalls)
			if len(seen.Turns) > 0 || seen.Succeeded == 0 || slices.ContainsFunc(seen.Gaps, func(g scan.Gap) bool { return !g.Expected }) {
				t.Errorf("%v: %d calls succeeded, turns %q, gaps %v", own, seen.Succeeded, turnsOf(seen), seen.Gaps)
			}
			if first == nil {
				first = seen
			}
			for _, change := range pin.Diff(first.Definitions, seen.Definitions) {
				t.Errorf("%v: drift in %s %s", own, change.Kind, change.Name)
			}
		}
	}
	if tools := namesOf(first, scan.Tool); len(tools) < 17 {
		t.Errorf("tools that depend on capabilities are missing from %v", tools)
	}
}
