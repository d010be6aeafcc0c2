// Package gittree holds the files of a commit as a forge's API lists them.
package gittree

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

// MaxFiles is the most files that a tree may have.
const MaxFiles = 2_000_000

const executableMode, symlinkMode, submoduleMode = "100755", "120000", "160000"

// An Entry is a file with its size in bytes.
type Entry struct {
	scan.File
	Size       int64
	Executable bool
}

// EntryOf takes git's own mode and type of object, which is not "tree".
func EntryOf(path, id, mode, objectType string, size int64) Entry {
	file := scan.File{Path: path, ID: id}
	switch {
	case mode == symlinkMode:
		file.Mode = scan.Symlink
	case mode == submoduleMode, objectType == "commit":
		file.Mode = scan.Submodule
	}
	return Entry{file, size, mode == executableMode}
}

// AppendUnder adds the entries of a directory to those of its parent.
func AppendUnder(entries []Entry, directory string, below []Entry) ([]Entry, error) {
	if len(entries)+len(below) > MaxFiles {
		return nil, fmt.Errorf("the tree has more than %d files", MaxFiles)
	}
	for _, entry := range below {
		entry.Path = directory + "/" + entry.Path
		entries = append(entries, entry)
	}
	return entries, nil
}

// A Listing keeps one commit's files once they have been listed. The zero value is ready.
type Listing struct {
	mu    sync.Mutex
	files []scan.File
	sizes map[string]int64 // by id; nil until listed
}

// Files returns the files in the order of their paths. It calls list until that has succeeded once.
func (l *Listing) Files(commit string, list func() ([]Entry, error)) ([]scan.File, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sizes != nil {
		return l.files, nil
	}
	entries, err := list()
	if err != nil {
		return nil, fmt.Errorf("listing the files of %.7s: %w", commit, err)
	}
	l.files, l.sizes = make([]scan.File, len(entries)), make(map[string]int64, len(entries))
	for i, e := range entries {
		l.files[i], l.sizes[e.ID] = e.File, e.Size
	}
	slices.SortFunc(l.files, func(a, b scan.File) int { return strings.Compare(a.Path, b.Path) })
	return l.files, nil
}

// Size returns 0 for a file that has not been listed.
func (l *Listing) Size(file scan.File) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sizes[file.ID]
}
