package supply

import (
	"testing"

	"mcplatch/scan"
)

func TestVersionOfFile(t *testing.T) {
	for filename, want := range map[string]string{
		"notes_mcp-1.0-py3-none-any.whl": "1.0", "notes_mcp-1.0-2-py3-none-any.whl": "1.0", "Notes-MCP-1.0-1.tar.gz": "1.0-1",
		"notes.mcp-2rc1.zip": "2rc1", "other-1.0.tar.gz": "", "notes_mcp-1.0.win32.exe": "",
	} {
		if got := versionOfFile("notes-mcp", filename); got != want {
			t.Errorf("%s gives %q", filename, got)
		}
	}
}

func TestTrustedPublishersDifferByRepository(t *testing.T) {
	publisher := func(repository string) string {
		return npmRelease(members([]byte(`{"_npmUser": {"name": "CI", "trustedPublisher": {}}, "repository": {"url": "` + repository + `"}}`))).Publisher
	}
	own := publisher("git+https://forge.example/team/notes.git")
	if own != publisher("https://forge.example/Team/notes") || own == publisher("https://forge.example/other/notes") {
		t.Errorf("the publisher is %q", own)
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(`{"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"dist": {"integrity": "sha512-YQ=="}}}}`, "^1")
	f.Add(`{"files": [{"filename": "notes-1.0.tar.gz", "yanked": true}], "releases": {"1.0": [{}]}}`, "1.0")
	f.Add(`{"aliases": ["A"], "severity": [{"score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"}]}`, "")
	f.Fuzz(func(t *testing.T, answer, version string) {
		readJSON(func(body []byte) bool {
			readRecord("A", body).about(&scan.Release{})
			for _, listed := range []*catalog{readPackument(body), readSimpleIndex("notes", body), readProject(body)} {
				if listed == nil {
					continue
				}
				q := inquiry{pkg: scan.Package{Registry: "npm", Name: "notes", Version: version}}
				if q.settle(listed); q.Release.Missing && q.Pinned() != nil {
					t.Error("a missing release has a digest")
				}
			}
			return true
		})([]byte(answer))
	})
}
