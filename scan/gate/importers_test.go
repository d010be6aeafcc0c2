package gate

import (
	"fmt"
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

type onDisk struct{ scan.Tree }

func (onDisk) AtHand(scan.File) bool { return true }

type partlyFetched struct{ scan.Tree }

func (partlyFetched) AtHand(file scan.File) bool { return file.Path != "docs/a.md" }

func TestAQuickLookClearsOnlyADocumentThatNothingImports(t *testing.T) {
	few := map[string]string{"CLAUDE.md": "See @docs/a.md\n", "docs/a.md": "See @b.md\n", "docs/b.md": "B.\n", "README.md": "App.\n"}
	many := map[string]string{"README.md": "App.\n"}
	for i := range maxQuickReads + 1 {
		many[fmt.Sprintf("p%d/AGENTS.md", i)] = fmt.Sprintln("Part", i)
	}
	for name, c := range map[string]struct {
		tree    scan.Tree
		path    string
		cleared bool
	}{
		"not imported":          {onDisk{memtree.Of(few)}, "README.md", true},
		"imported":              {onDisk{memtree.Of(few)}, "docs/a.md", false},
		"imported by an import": {onDisk{memtree.Of(few)}, "docs/b.md", false},
		"too many instructions": {onDisk{memtree.Of(many)}, "README.md", false},
		"one read is a request": {partlyFetched{memtree.Of(few)}, "README.md", false},
		"reads are requests":    {memtree.Of(few), "README.md", false},
	} {
		if got := touchesNone(t.Context(), c.tree, extract.Scope{Paths: []string{c.path}}); got != c.cleared {
			t.Errorf("%s: cleared is %t", name, got)
		}
	}
}
