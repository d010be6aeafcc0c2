package gate

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// maxQuickReads is about as many local reads as take the time of judging a first text, for which
// the rules' tables have to be built.
const maxQuickReads = 60

// A storedTree says which of its files can be read without a request.
type storedTree interface {
	scan.Tree
	AtHand(scan.File) bool
}

// touchesNone reports whether a quick look shows that no instruction has a file of the scope, even
// by an import. That spares judging an edited document. It is false where it cannot tell.
func touchesNone(ctx context.Context, tree scan.Tree, scope extract.Scope) bool {
	stored, ok := tree.(storedTree)
	if !ok {
		return false
	}
	files, err := tree.Files(ctx)
	if err != nil || countSkills(files) > maxQuickReads {
		return false
	}
	scope.Importers = func() bool { return true }
	found, err := extract.Instructions(ctx, &rationedTree{storedTree: stored}, scope)
	return err == nil && len(found.Subjects)+len(found.Gaps) == 0
}

// countSkills is a cheap estimate of the reads that a look would take at least.
func countSkills(files []scan.File) (n int) {
	for i := range files {
		if strings.HasSuffix(files[i].Path, "/SKILL.md") {
			n++
		}
	}
	return n
}

// A rationedTree fails after maxQuickReads, and rather than make a request.
type rationedTree struct {
	storedTree
	reads atomic.Int64
}

func (t *rationedTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if t.reads.Add(1) > maxQuickReads || !t.AtHand(file) {
		return nil, errors.New("too costly for a quick look")
	}
	return t.storedTree.Read(ctx, file, limit)
}
