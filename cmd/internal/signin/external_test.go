//go:build external

package signin

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan/probe"
)

// TestMain lets the conformance suite start the test binary as its client, which
// signs in and then probes, as `mcplatch pin --oauth` does.
func TestMain(m *testing.M) {
	scenario, given := os.Getenv("MCP_CONFORMANCE_SCENARIO"), []byte(os.Getenv("MCP_CONFORMANCE_CONTEXT"))
	if scenario == "" {
		os.Exit(m.Run())
	}
	client := Client{ID: rawjson.Text(given, "client_id"), Secret: rawjson.Text(given, "client_secret")}
	if scenario == "auth/basic-cimd" {
		client.ID = "https://conformance-test.local/client-metadata.json" // only compared, never fetched
	}
	ctx, address := context.Background(), os.Args[len(os.Args)-1]
	h := New(Options{URL: address, Client: client, HTTP: http.DefaultClient, Keep: func(Grant) {}, Show: func(page string) {
		go func() {
			if response, err := http.Get(page); err == nil {
				response.Body.Close()
			}
		}()
	}})
	if err := h.SignIn(ctx); err != nil {
		fmt.Println(err)
		return
	}
	prober, err := probe.New(probe.Options{Settings: policies.Probe{Calls: 1}})
	if err != nil {
		panic(err)
	}
	fmt.Println(prober.ProbeOwn(ctx, "", probe.Own{URL: address, OAuth: h}, policies.ProbeCalls).Gaps)
}

// These are all of the suite's scenarios for sign-in, but for those of extensions.
func TestExternalConformance(t *testing.T) {
	for scenario := range strings.FieldsSeq(`metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd
		scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit
		token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none pre-registration
		2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback resource-mismatch
		offline-access-scope offline-access-not-supported authorization-server-migration
		iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized metadata-issuer-mismatch`) {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), external.NodeModule(t, ".bin/conformance"), "client", "--command", os.Args[0], "--scenario", "auth/"+scenario)
			cmd.Dir = t.TempDir()
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
