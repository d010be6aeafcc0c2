//go:build external

package proxy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcplatch/internal/external"
	"mcplatch/internal/spareport"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/probe"
)

func startConformanceServer(t *testing.T, program string, stateless bool) string {
	free, err := spareport.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	address := free.String()
	server := exec.CommandContext(t.Context(), program, "-http="+address, fmt.Sprint("-stateless=", stateless))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it was killed
	if err := spareport.Await(free, 10*time.Second); err != nil {
		t.Fatal(err)
	}
	return "http://" + address + "/mcp"
}

// conformance returns each scenario's counts of passed and failed checks.
func conformance(t *testing.T, address, revision string) map[string]string {
	suite := exec.CommandContext(t.Context(), external.NodeModule(t, ".bin/conformance"), "server", "--url", address, "--requirements", revision)
	suite.Dir = t.TempDir()
	output, err := suite.CombinedOutput()
	results := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\S+ (\S+): (\d+ passed, \d+ failed)`).FindAllStringSubmatch(string(output), -1) {
		results[match[1]] = match[2]
	}
	if err != nil || len(results) < 30 {
		t.Fatalf("%v\n%s", err, output)
	}
	return results
}

func TestExternalConformanceIsTheSameThroughTheProxy(t *testing.T) {
	program := filepath.Join(t.TempDir(), "server")
	if output, err := exec.Command("go", "build", "-o", program, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	bothEras(t, func(t *testing.T, revision string) {
		t.Parallel()
		direct := conformance(t, startConformanceServer(t, program, revision == modern), revision)
		p, _ := newProxy(t, Options{Upstream: Upstream{URL: startConformanceServer(t, program, revision == modern)}})
		proxied := conformance(t, serve(t, p.Handler("")).URL+"/mcp", revision)
		if revision == legacy {
			direct["server-sse-polling"] = "0 passed, 0 failed" // docs/proxy.md says why
		}
		if diff := cmp.Diff(direct, proxied); diff != "" {
			t.Error(diff)
		}
	})
}

func TestExternalTheTypeScriptClientSeesTheSame(t *testing.T) {
	everything := []string{external.NodeModule(t, ".bin/mcp-server-everything")}
	use := func(target ...string) string {
		client := exec.CommandContext(t.Context(), external.Program(t, "node"), append([]string{"testdata/client.cjs"}, target...)...)
		client.Env, client.Stderr = append(os.Environ(), "NODE_PATH="+external.NodeModule(t, "")), t.Output()
		output, err := client.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	direct := use(everything...)
	want(t, "progress", strings.Contains(direct, `"progressed": true`), true)
	if diff := cmp.Diff(direct, use(os.Args[0], "as-plain-proxy", everything[0])); diff != "" {
		t.Errorf("over stdio, without a lock: %s", diff)
	}

	prober, err := probe.New(probe.Options{Settings: policyOf(t, "").Probe})
	if err != nil {
		t.Fatal(err)
	}
	seen := prober.ProbeOwn(t.Context(), "notes", probe.Own{Command: everything, Env: os.Environ()}, policies.ProbeList)
	p, _ := newProxy(t, Options{Upstream: Upstream{Command: everything}, Lock: writePins(t, "", scan.Pin{Definitions: seen.Definitions})})
	if diff := cmp.Diff(direct, use(serve(t, p.Handler("")).URL)); diff != "" {
		t.Errorf("over HTTP, with a lock: %s", diff)
	}
}
