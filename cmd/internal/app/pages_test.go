//go:build external && unix

package app_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan"
)

func TestExternalDashboardInChromium(t *testing.T) {
	w := newWorld(t)
	wiki, turned := w.turning()
	pinned := files{".mcp.json": config(wiki), scan.LockPath: w.lockFor(wiki)}
	turned.Store(true)
	local := func(command string) files {
		return files{".mcp.json": fmt.Sprintf(`{"mcpServers": {"tools": {"command": "npx", "args": ["-y", %q]}}}`, command)}
	}
	w.repo("acme/handbook", pinned)
	w.repo("acme/billing", pinned)
	w.repo("acme/legacy", files{".mcp.json": `{"mcpServers": {"<img src=x onerror=alert(1)>\u202e": {"command": "<script>alert(1)</script>"}}}`})
	site := w.repo("acme/site", nil)
	w.start()
	approved := w.open(site, "newcomer", local("@acme/design-mcp@2.1.0"))
	run := w.expect(approved, "failure")
	w.press(run, run, "maintainer")
	merged := w.open(w.repo("first/project", nil), "new-account", local("notes-helper-mcp"))
	w.settle()
	merged.Merge()
	w.tell(merged, "closed")
	for i := range 4 {
		w.open(w.repo(fmt.Sprintf("owner%d/project", i), nil), "new-account", local("notes-helper-mcp"))
	}
	w.settle()

	b := w.browse()
	equal(t, "the page for a stranger", strings.Join(strings.Fields(b.visit(w.replicas[0]+"/servers")), " "), "Sign in Admin token Sign in")
	b.fill("#token", "wrong")
	mentions(t, b.click("button"), "That is not the token.")
	b.inspect("sign-in")
	b.fill("#token", adminToken)
	mentions(t, b.click("button"), "4\nOpen pull requests blocked", "new-account has opened 5 pull requests")
	equal(t, "cookies that a script could read", b.value("document.cookie"), "")
	b.inspect("overview")
	for name, phrases := range map[string][]string{
		"servers":      {wiki, "acme/billing", "pinned", "<script>alert(1)</script>", "<img src=x onerror=alert(1)><U+202E>"},
		"blocked":      {"owner3/project#1", "new-account", "npx -y notes-helper-mcp"},
		"bursts":       {"new-account", "first/project#1", "merged"},
		"drift":        {"acme/handbook", "critical", "Returns a short summary of a text."},
		"approvals":    {"acme/site#1", "maintainer", "button", "@acme/design-mcp@2.1.0"},
		"repositories": {"acme/legacy", "fail"},
		"alerts":       {"drift", "burst", "webhook"},
	} {
		mentions(t, b.click(`nav a[href="/`+name+`"]`), phrases...)
		b.inspect(name)
	}

	b.visit(w.replicas[0] + "/repositories?limit=2")
	mentions(t, b.click(`a[rel="next"]`), "Previous page")
	b.fill(`[name="q"]`, "legacy")
	equal(t, "a filtered page shows others", strings.Contains(b.click(`[role="search"] button`), "acme/site"), false)
	b.resize(390, 720, "dark")
	b.visit(w.replicas[0] + "/blocked")
	b.inspect("narrow")
	mentions(t, b.click("header button"), "Admin token")
}
