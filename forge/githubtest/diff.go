package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

const (
	// maxPatch is where patches are left out. GitHub does not state its figure.
	maxPatch = 200 << 10
	// maxRenamePairs bounds the search for renames with edits, as git does.
	maxRenamePairs = 10_000
)

// edit is one changed file. before or after is zero for an added or removed one.
type edit struct{ before, after entry }

func (e edit) path() string { return cmp.Or(e.after.path, e.before.path) }

func (e edit) status() string {
	switch {
	case e.before.path == "":
		return "added"
	case e.after.path == "":
		return "removed"
	case e.before.path != e.after.path:
		return "renamed"
	case e.before.mode != e.after.mode:
		return "changed"
	}
	return "modified"
}

// edits lists what head changed since it left base, by path.
func (s *store) edits(base, head *commit) []edit {
	before := mergeBase(base, head).files
	var removed []entry
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if _, kept := head.files[path]; !kept {
			removed = append(removed, before[path])
		}
	}
	var edits []edit
	for _, path := range slices.Sorted(maps.Keys(head.files)) {
		if before[path] != head.files[path] {
			edits = append(edits, edit{before[path], head.files[path]})
		}
	}
	loosely := len(edits)*len(removed) <= maxRenamePairs
	for i, e := range edits {
		if e.status() != "added" {
			continue
		}
		from := slices.IndexFunc(removed, func(old entry) bool {
			return old.sha == e.after.sha || loosely && similar(s.blobs[old.sha], s.blobs[e.after.sha])
		})
		if from >= 0 {
			edits[i].before = removed[from]
			removed = slices.Delete(removed, from, from+1)
		}
	}
	for _, old := range removed {
		edits = append(edits, edit{before: old})
	}
	slices.SortFunc(edits, func(a, b edit) int { return strings.Compare(a.path(), b.path()) })
	return edits
}

// similar says whether more than half of the longer text is in lines that both have.
func similar(a, b string) bool {
	lines, shared := map[string]int{}, 0
	for line := range strings.Lines(a) {
		lines[line]++
	}
	for line := range strings.Lines(b) {
		if lines[line]--; lines[line] >= 0 {
			shared += len(line)
		}
	}
	return 2*shared > max(len(a), len(b))
}

// patch is the hunks as GitHub shows them: none for binary and large files.
func (s *store) patch(e edit) string {
	before, after := s.diffable(e.before), s.diffable(e.after)
	if before == after || strings.Contains(before+after, "\x00") {
		return ""
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("a", []byte(before), "b", []byte(after))), "+++ b\n")
	if len(hunks) > maxPatch {
		return ""
	}
	var patch strings.Builder
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "@@") {
			line = strings.ReplaceAll(line, ",1 ", " ") // git leaves out a count of one
		}
		patch.WriteString(line)
	}
	return strings.TrimSuffix(patch.String(), "\n")
}

func (s *store) diffable(e entry) string {
	if e.mode == modeSubmodule {
		return "Subproject commit " + e.sha + "\n"
	}
	return s.blobs[e.sha]
}

// inHunks says whether a line of the old (LEFT) or new (RIGHT) file shows in a patch.
func inHunks(patch, side string, line int) bool {
	for header := range strings.Lines(patch) {
		if !strings.HasPrefix(header, "@@") {
			continue
		}
		span := strings.Fields(header)[2]
		if side == "LEFT" {
			span = strings.Fields(header)[1]
		}
		start, count := 0, 1
		_, _ = fmt.Sscanf(span[1:], "%d,%d", &start, &count)
		if start <= line && line < start+count {
			return true
		}
	}
	return false
}
