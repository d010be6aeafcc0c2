package proxy

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/scan"
)

func TestDeniedServersAreRefusedBeforeTheyStart(t *testing.T) {
	identity := "sha256:" + strings.Repeat("a", 64)
	denying := `deny: [{package: "npm:notes-mcp@<2.0.0"}, {package: "pypi:wiki-mcp"}, {url: "http://127.0.0.1:1/admin"}, {name: "*shell*"}, {identity: "` + identity + `"}]`
	lock := writePins(t, filepath.Join(t.TempDir(), scan.LockPath), scan.Pin{Name: "a", Identity: identity, IdentityOnly: true})
	command := func(words ...string) Options { return Options{Upstream: Upstream{Command: words}} }
	for _, c := range []struct {
		Options
		denied bool
	}{
		{command("npx", "-y", "notes-mcp@1.0.0"), true},
		{command("/usr/bin/npx", "notes-mcp"), true},
		{command("sh", "-c", "cd /srv && exec npx -y notes-mcp@1.0.0"), true},
		{command("env", "A=b", "uvx", "Wiki_MCP"), true},
		{command("cmd", "/c", "npx", "postmark-mcp@1.0.16"), true},
		{command("npx", "mcp-remote", "http://127.0.0.1:1/admin/mcp"), true},
		{Options{Upstream: Upstream{URL: "http://127.0.0.1:1/admin"}}, true},
		{Options{Name: "my-shell", Upstream: Upstream{Command: []string{"server"}}}, true},
		{Options{Lock: lock, Upstream: Upstream{Command: []string{"server"}}}, true},
		{command("npx", "-y", "notes-mcp@2.0.0"), false},
		{command("npx", "postmark-mcp@1.0.15"), false},
		{command("npx", "mcp-remote@0.1.15", "http://127.0.0.1:1/mcp"), false},
	} {
		for action, outcome := range map[string]incident.Outcome{"block": incident.Blocked, "report": incident.Reported} {
			var seen records
			c.Policy, c.Observe = policyOf(t, denying+"\nproxy: {on-denied: "+action+"}"), seen.add
			p, err := New(c.Options)
			if err == nil {
				p.Close()
			}
			_, refused := errors.AsType[*DeniedError](err)
			logged := seen.of(incident.Denied)
			if refused != (c.denied && action == "block") || (len(logged) == 1 && logged[0].Outcome == outcome) != c.denied {
				t.Errorf("%s %q, %s: %v, %v", c.Upstream.URL, c.Upstream.Command, action, err, logged)
			}
		}
	}
}
