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

// A localTree is read without a request.
type localTree interface {
	scan.Tree
	Local()
}

// touchesNone reports whether a quick look shows that no instruction has a file of the scope, even
// by an import. That spares judging an edited document. It is false where it cannot tell.
func touchesNone(ctx context.Context, tree scan.Tree, scope extract.Scope) bool {
	if _, local := tree.(localTree); !local {
		return false
	}
	files, err := tree.Files(ctx)
	if err != nil || countSkills(files) > maxQuickReads {
		return false
	}
	scope.Importers = func() bool { return true }
	found, err := extract.Instructions(ctx, &rationedTree{Tree: tree}, scope)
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

// A rationedTree fails after maxQuickReads.
type rationedTree struct {
	scan.Tree
	reads atomic.Int64
}

func (t *rationedTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if t.reads.Add(1) > maxQuickReads {
		return nil, errors.New("too many reads for a quick look")
	}
	return t.Tree.Read(ctx, file, limit)
}
