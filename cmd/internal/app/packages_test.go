package app_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/internal/memtree"
	"mcplatch/internal/registrytest"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
)

func TestANewAdvisoryFindsAnOldPin(t *testing.T) {
	services := registrytest.Start(t)
	services.Publish("npm:notes", registrytest.Release{Version: "1.0.0"})
	w := newWorld(t)
	w.config.Reprobe, w.config.Overrides.Probe = 700*time.Millisecond, "list"
	w.config.Overrides.Registries, w.config.Overrides.Advisories = services.Registries(), services.OSV
	w.start()

	var proxied atomic.Bool
	tenantsProxy := w.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { proxied.Store(true) }))
	tree := files{
		".mcp.json":     `{"mcpServers": {"notes": {"command": "npx", "args": ["notes@1.0.0"]}}}`,
		scan.PolicyPath: "packages: {enabled: true}\nprobe: {proxy: \"" + tenantsProxy + "\"}\n",
	}
	policy, _ := policies.Preset("default")
	evidence, err := gate.Collect(t.Context(), gate.Input{Head: memtree.Of(tree)}, policy)
	w.must(err)
	lock, err := (&pin.Lock{Pins: []scan.Pin{{Name: "notes", Identity: evidence.Servers[0].Ref.Identity, IdentityOnly: true}}}).Marshal()
	w.must(err)
	tree[scan.LockPath] = string(lock)
	w.repo("acme/site", tree)
	w.installation("created", w.app.Install("acme"))
	w.until("the server is listed", func() bool { return len(listed[store.Server](w, "servers")) == 1 })

	services.Advise(registrytest.Advisory{ID: "GHSA-1", Package: "npm:notes", Versions: []string{"1.0.0"}, Record: `"database_specific": {"severity": "HIGH"}`})
	w.until("an alert arrives", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return len(w.alerts) > 0
	})
	equal(t, "the server's severity", listed[store.Server](w, "servers")[0].Severity, "high")
	equal(t, "the alert", w.onlyAlert().Kind, "package")
	equal(t, "the tenant's proxy was used", proxied.Load(), false)
}
