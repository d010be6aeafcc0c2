package github

import (
	"strings"
	"testing"

	"mcplatch/forge/githubtest"
)

func TestAComparisonSparesRequestsForWhatItsHunksShow(t *testing.T) {
	long := strings.Repeat("A line.\n", 50)
	for name, c := range map[string]struct {
		path, before, after string
		requests            int
	}{
		"a short file":     {"a.md", "Old.\n", "New.\n", 0},
		"no last line end": {"a.md", "Old.", "New.", 0},
		"a long file":      {"a.md", long + "Old.\n", long + "New.\n", 1}, // the old text is the new one with the hunks undone
		"a config":         {".mcp.json", "{}\n", "{ }\n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := githubtest.Files{c.path: c.before}, githubtest.Files{c.path: c.after}
			h := host(t, before)
			base, head := h.Tip("main"), h.Commit("change", after)
			if _, err := h.code.Compare(t.Context(), base, head); err != nil {
				t.Fatal(err)
			}
			h.holds(head, after)
			h.holds(base, before)
			h.asked("/git/blobs/", c.requests)
		})
	}
}
