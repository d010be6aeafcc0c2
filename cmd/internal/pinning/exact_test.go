package pinning

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/internal/registrytest"
	"mcplatch/policies"
)

func withRegistries(t *testing.T, o Options) (Options, *registrytest.Services) {
	services := registrytest.Start(t)
	for _, pkg := range []string{"npm:notes-mcp", "npm:@acme/notes", "pypi:notes-mcp"} {
		services.Publish(pkg, registrytest.Release{Version: "1.0.0"}, registrytest.Release{Version: "1.2.3"})
	}
	o.Overrides = policies.Overrides{Packages: true, Registries: services.Registries(), Advisories: services.OSV}
	return o, services
}

func (r repository) read(name string) string {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		r.Fatal(err)
	}
	return string(data)
}

// In each file, «old→new» marks all that may change.
func TestExactVersionsAreWrittenInPlace(t *testing.T) {
	for name, c := range map[string][2]string{
		"a key of the same name": {".mcp.json", `{"mcpServers":{"notes-mcp":{"command":"npx","args":["-y","notes-mcp«→@1.2.3»","notes-mcp"]}}}`},
		"JSONC, BOM and CRLF": {".vscode/mcp.json", "\ufeff// runs @acme/notes@latest\r\n{\"servers\": {\r\n\t\"notes\": {\"command\": \"npx\", " +
			"\"args\": [\"@acme/notes@«latest→1.2.3»\",],},\r\n}}"},
		"two entries": {".mcp.json", `{"mcpServers": {"a": {"command": "npx", "args": ["notes-mcp@«^1.0.0→1.2.3»", "a"]},
			"b": {"command": "npx", "args": ["notes-mcp@«^1.0.0→1.2.3»", "b"]}, "c": {"command": "npx", "args": ["notes-mcp@1.0.0"]}}}`},
		"a shell line": {".mcp.json", `{"mcpServers": {"notes": {"command": "sh", "args": ["-c", "npx -y notes-mcp«→@1.2.3» --stdio"]}}}`},
		"TOML":         {".codex/config.toml", "# notes-mcp\n[mcp_servers.notes-mcp]\ncommand = 'uvx'\nargs = [ 'notes-mcp[cli]«>=1.0→==1.2.3»' ] # ours\n"},
		"YAML": {".continue/mcpServers/a.yaml", "mcpServers:\n  - name: notes-mcp\n    command: uvx\n    args: &shared\n      - notes-mcp«→==1.2.3»   # ours\n" +
			"  - name: copy\n    command: uvx\n    args: *shared\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after string
			for i, part := range strings.FieldsFunc(c[1], func(r rune) bool { return r == '«' || r == '»' }) {
				old, next, _ := strings.Cut(part, "→")
				if i%2 == 0 {
					next = old
				}
				before, after = before+old, after+next
			}
			r := repository{t, t.TempDir()}
			r.write(c[0], before)
			o, _ := withRegistries(t, Options{Yes: true, Exact: new(true)})
			if out := r.pin(o, "", 0, "Wrote exact versions into "+c[0]); strings.Contains(out, "by hand") {
				t.Error(out)
			}
			if got := r.read(c[0]); got != after {
				t.Errorf("got  %q\nwant %q", got, after)
			}
			r.pin(o, "", 0, "is up to date")
		})
	}
}

func TestAnImageGetsItsDigest(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": {"command": "docker", "args": []string{"run", "-i", "acme/notes"}}})
	o, services := withRegistries(t, Options{Yes: true, Exact: new(true)})
	services.Publish("oci:acme/notes", registrytest.Release{Version: "latest"})
	r.pin(o, "", 0, "1 added")
	if got := r.read(".mcp.json"); !strings.Contains(got, `"acme/notes:latest@sha256:`) {
		t.Error(got)
	}
	r.pin(o, "", 0, "is up to date")
}

func TestAnEntryIsEditedOnlyWithConsent(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		answers string
		status  int
		edited  bool
	}{
		"agreed":              {Options{IdentityOnly: true}, "y\ny\n", 0, true},
		"the offer declined":  {Options{IdentityOnly: true}, "n\ny\n", 0, false},
		"the lock declined":   {Options{IdentityOnly: true}, "y\nn\n", 3, false},
		"--yes":               {Options{Yes: true}, "", 0, false},
		"--dry-run":           {Options{Yes: true, Exact: new(true), DryRun: true}, "", 0, false},
		"the one question":    {Options{Brief: true, IdentityOnly: true}, "y\n", 0, true},
		"--exact=false in it": {Options{Brief: true, IdentityOnly: true, Exact: new(false)}, "y\n", 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, map[string]entry{"notes": {"command": "npx", "args": []string{"notes-mcp"}}})
			o, _ := withRegistries(t, c.options)
			r.pin(o, c.answers, c.status)
			if got := r.read(".mcp.json"); strings.Contains(got, "@1.2.3") != c.edited {
				t.Error(got)
			}
		})
	}
}

func TestAnEntryIsNotTiedToARefusedRelease(t *testing.T) {
	r := newRepository(t, map[string]entry{
		"bad": {"command": "npx", "args": []string{"notes-mcp"}}, "good": {"command": "npx", "args": []string{"@acme/notes"}},
	})
	o, services := withRegistries(t, Options{Yes: true, Exact: new(true)})
	services.Advise(registrytest.Advisory{ID: "MAL-2026-1", Package: "npm:notes-mcp", Versions: []string{"1.2.3"}})
	r.pin(o, "", 1, "not pinned: bad")
	if got := r.read(".mcp.json"); !strings.Contains(got, `"notes-mcp"`) || !strings.Contains(got, `"@acme/notes@1.2.3"`) {
		t.Error(got)
	}
	r.expect("good (identity)")
}

func TestAPinKeepsWhatItsRegistrySaid(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": {"command": "npx", "args": []string{"notes-mcp"}}})
	r.pin(Options{Yes: true}, "", 0, "--exact` writes today's version")
	o, services := withRegistries(t, Options{Yes: true})
	r.pin(o, "", 0, "now pinned with what its registry serves")
	if lock := r.lockText(); !strings.Contains(lock, `"version": "1.2.3", "digests": ["sha512-`) {
		t.Error(lock)
	}
	r.pin(Options{Yes: true}, "", 0, "is up to date")

	services.Advise(registrytest.Advisory{ID: "MAL-2026-1", Package: "npm:notes-mcp", Versions: []string{"1.2.3"}})
	o.Yes = false
	if out := r.pin(o, "", 1, "malicious-package"); strings.Contains(out, "To read the definitions") {
		t.Errorf("it offered to start malware:\n%s", out)
	}
}
