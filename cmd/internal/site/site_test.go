package site

import "testing"

func TestAddresses(t *testing.T) {
	hub, tea := GitHub(""), Gitea("https://example.com/git/")
	for i, c := range [][2]string{
		{GitHub("https://api.acme.ghe.com/").URL, "https://acme.ghe.com"},
		{GitHub("https://user:secret@api.example/api/v3/").URL, "https://api.example"},
		{Gitea(" https://git.example/sub/api/v1/ ").URL, "https://git.example/sub"},
		{hub.Account("octo"), "https://github.com/octo"},
		{hub.Account("helper[bot]"), "https://github.com/apps/helper"},
		{hub.Pull("acme/site", 4), "https://github.com/acme/site/pull/4"},
		{tea.Pull("acme/site", 4), "https://example.com/git/acme/site/pulls/4"},
		{tea.Commit("acme/site", "9c1"), "https://example.com/git/acme/site/commit/9c1"},
		{hub.File("acme/site", "9c1", "a b/#?.json", 3), "https://github.com/acme/site/blob/9c1/a%20b/%23%3F.json#L3"},
		{hub.File("acme/site", "9c1", "AGENTS.md", 3), "https://github.com/acme/site/blob/9c1/AGENTS.md?plain=1#L3"},
		{tea.File("acme/site", "9c1", "AGENTS.md", 3), "https://example.com/git/acme/site/src/commit/9c1/AGENTS.md?display=source#L3"},
		{tea.File("acme/site", "9c1", ".mcp.json", 0), "https://example.com/git/acme/site/src/commit/9c1/.mcp.json"},
		{hub.File("acme/site", "9c1", "../../settings", 1), ""},
		{hub.File("acme/site", "", ".mcp.json", 1), ""},
		{hub.Pull("acme/site~12", 4), ""},
		{hub.Repository("(private)"), ""},
		{Site{}.Repository("acme/site"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("%d: got %q, want %q", i, c[0], c[1])
		}
	}
}
