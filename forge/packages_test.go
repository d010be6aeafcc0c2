package forge_test

import (
	"net/http"
	"testing"

	"mcplatch/forge"
	"mcplatch/internal/registrytest"
	"mcplatch/scan"
)

func TestTheDriftWatchAsksAboutPackagesAgain(t *testing.T) {
	services := registrytest.Start(t)
	services.Publish("npm:notes", registrytest.Release{Version: "1.0.0"})
	w := newWorld(t, files{
		".mcp.json":     `{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}`,
		scan.PolicyPath: "packages: {enabled: true}\nprobe: {mode: off}\n",
	})
	watch := func(want scan.Verdict) *forge.Result {
		t.Helper()
		reviewer := w.reviewer(w.repo)
		reviewer.Overrides.Registries, reviewer.Overrides.Advisories = services.Registries(), services.OSV
		return w.expect(want, func() (*forge.Result, error) {
			return reviewer.Branch(t.Context(), forge.Branch{Ref: "main", Track: true})
		})
	}
	watch(scan.Pass)
	services.Advise(registrytest.Advisory{ID: "MAL-1", Package: "npm:notes", Versions: []string{"1.0.0"}})
	watch(scan.Fail)
	issue := w.repo.Issues()[0]
	_, body := issue.Text()
	mentions(t, body, "reported as malware")

	services.Intercept(func(out http.ResponseWriter, _ *http.Request) bool {
		out.WriteHeader(http.StatusForbidden)
		return true
	})
	equal(t, "partial", watch(scan.Incomplete).Partial, true)
	equal(t, "closed while the service is down", issue.Closed(), false)
}
