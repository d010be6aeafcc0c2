// Package scan is the vocabulary that every stage of mcplatch shares. Files in
// a [Tree] declare [Subject]s, probing one gives an [Observation], all of that is
// gathered as [Evidence], and judging the evidence gives a [Report].
package scan

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// The files through which a repository configures mcplatch.
const (
	LockPath   = "mcplatch.lock.json"
	PolicyPath = ".github/mcplatch.yml"
)

// ErrTooLarge is wrapped by [Tree.Read] for a file over the caller's limit.
var ErrTooLarge = errors.New("file is too large")

// A Tree is one state of a repository: a commit or a directory. It is safe for
// concurrent use.
type Tree interface {
	// Files lists every entry but directories, sorted bytewise by path. The
	// listing is made once and shared, so callers must not change it.
	Files(ctx context.Context) ([]File, error)
	// Read returns at most limit bytes or an error wrapping ErrTooLarge. It
	// never follows a symlink: the content of one is its target.
	Read(ctx context.Context, file File, limit int64) ([]byte, error)
}

// Mode says what kind of entry a [File] is.
type Mode uint8

// The kinds of entry that git records.
const (
	Regular Mode = iota
	Symlink
	Submodule
)

// A File is one entry of a [Tree]. The zero File stands for "no such file".
type File struct {
	Path string // slash-separated, from the root
	Mode Mode
	ID   string // git object id; empty for a file that is only on disk
}

// Exists reports whether f is a file at all.
func (f File) Exists() bool { return f.Path != "" }

// Lookup finds path in a listing from [Tree.Files], or returns the zero File.
func Lookup(files []File, path string) File {
	i, found := slices.BinarySearchFunc(files, path, func(f File, path string) int {
		return strings.Compare(f.Path, path)
	})
	if !found {
		return File{}
	}
	return files[i]
}

// An Edit is one file that differs between two trees. Before is zero for an
// added file and After for a deleted one; their paths may differ for a rename.
type Edit struct {
	Before, After File
	// Patch may hold the unified diff's hunks, as a hint at which files are worth
	// a look. No verdict depends on it.
	Patch string
}

// A Location is a place in a file. Lines and columns count from 1, columns in
// Unicode code points; zero means unknown.
type Location struct {
	File      string
	Line      int
	Column    int
	EndColumn int    // just past the last character
	Source    string // the text of the line; empty when too long to show
}

// A Gap is something that was not checked.
type Gap struct {
	What string
	Why  string
	// WhyPinned is said in place of Why about a subject that has a pin, where Why asks for one.
	WhyPinned string
	At        Location
	// Expected marks a gap that honest use causes, such as a server that
	// needs sign-in. Any other gap could hide an attack, and keeps a run
	// from passing.
	Expected bool
	// NeedsSignIn marks the gap of a server that would say more to someone who is signed in.
	// TurnedAway marks that of one which refused a client that the probe posed as, and served others.
	NeedsSignIn, TurnedAway bool
	// Subject is a digest or id of the very thing that went unchecked. Only a
	// gap that has one can be approved, and changing the thing voids that.
	Subject string
}

// Diff compares two listings whose files all have ids. A rename shows as a
// deletion and an addition.
func Diff(before, after []File) []Edit {
	var edits []Edit
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			edits = append(edits, Edit{Before: before[0]})
			before = before[1:]
		case len(before) == 0 || after[0].Path < before[0].Path:
			edits = append(edits, Edit{After: after[0]})
			after = after[1:]
		default:
			if before[0] != after[0] {
				edits = append(edits, Edit{Before: before[0], After: after[0]})
			}
			before, after = before[1:], after[1:]
		}
	}
	return edits
}
