package pinning

import (
	"strings"
	"testing"
)

func bridged(version, url string) map[string]entry {
	return map[string]entry{"notes": {"command": "npx", "args": []string{"-y", "mcp-remote@" + version, url}}}
}

func TestABumpOfOneCopyKeepsThePinOfTheOther(t *testing.T) {
	url := newRemote(t, describing("Summarizes a text.")).URL + "/mcp"
	r := newRepository(t, bridged("0.1.16", url))
	r.configure(".cursor/mcp.json", bridged("0.1.16", url))
	r.pin(Options{Yes: true}, "", 0, "1 added")
	const head = `"name": "notes",
      "package": {"registry": "npm", "name": "mcp-remote", "version": "0.1.16"},
      "places": [".cursor/mcp.json", ".mcp.json"],`
	if lock := r.lockText(); !strings.Contains(lock, head) || strings.Contains(lock, url) {
		t.Errorf("got:\n%s", lock)
	}

	r.configure(".mcp.json", bridged("0.1.17", url))
	r.pin(Options{Yes: true, Servers: []string{".mcp.json:notes"}}, "", 0, "moved from 0.1.16 to 0.1.17, with the same definitions")
	r.expect("notes, notes")
	r.configure(".cursor/mcp.json", bridged("0.1.17", url))
	r.pin(Options{Yes: true}, "", 0, "now declared in .cursor/mcp.json, .mcp.json", "1 updated, 1 removed")
	r.expect("notes")
}

func TestAPackageFromAnAddressIsNotNamed(t *testing.T) {
	r := newRepository(t, map[string]entry{"notes": {"command": "npx", "args": []string{"git+https://git.example/private/notes.git"}}})
	r.pin(Options{Yes: true}, "", 0, "1 added")
	if lock := r.lockText(); strings.Contains(lock, "git.example") {
		t.Errorf("got:\n%s", lock)
	}
}
