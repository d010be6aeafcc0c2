package extract

import (
	"errors"
	"slices"
	"strings"

	"mcplatch/scan"
)

// Many links may lead to one folder, and many settings may name the same files. A file starts one
// instruction however it is reached, so each folder is gone through only once for each way to it.

// A way is all that decides which main files a link or a glob gives, and how they rank.
type way struct {
	to               string // a folder or a glob
	as               string // where in a project the link stands, or the glob's scheme
	client           *client
	fixture, touched bool
}

// maxWalk bounds the ways that all differ. A path that is tried against a glob counts 1.
const (
	maxWalk  = 32 << 20
	takeCost = 128 // of a path that may become a main file
)

var errFar = errors.New("their links and globs lead to too many paths")

// walk charges work to the survey, and reports whether it may go on.
func (s *survey) walk(cost int) bool {
	if s.walked += cost; s.walked > maxWalk {
		s.fail(errFar)
	}
	return s.walked <= maxWalk
}

// inProject splits a path before its first dot folder, which is where a client's own part of it starts.
func inProject(name string) (project, own string) {
	i := max(0, strings.Index("/"+name, "/."))
	return name[:i], name[i:]
}

// notYetTaken returns the entries of a linked folder, less those that an earlier link gave in the same way.
// The project that a link stands in makes no difference, unless it is test data or itself a place for instructions.
func (s *survey) notYetTaken(inside []indexed, folder, as, via string) []indexed {
	if len(inside) == 0 {
		return nil
	}
	project, own := inProject(as)
	if page := project + "x.md"; asInstalled(fold(page)) != nil || s.startAt(scan.File{}, page, via) != nil {
		own = as
	}
	taken := way{to: folder, as: own, fixture: isFixture(strings.Split(fold(as), "/"), true), touched: s.touches(via)}
	if rest, gone := s.gone[taken]; gone {
		inside = rest
	} else {
		s.gone[taken] = slices.DeleteFunc(slices.Clone(inside), func(entry indexed) bool {
			return entry.Mode == scan.Regular && !namesInstructions(as+"/"+below(folder, entry.Path))
		})
	}
	if !s.walk(takeCost * len(inside)) {
		return nil
	}
	return inside
}
