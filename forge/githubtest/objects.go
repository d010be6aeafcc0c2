package githubtest

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Files maps paths to their new contents, or to Deleted, or to what Executable,
// Symlink or Submodule returns. To rename a file, delete it and add the same or
// similar contents elsewhere.
type Files map[string]string

// Deleted as a file's contents removes the file.
const Deleted = special

// Executable as a file's contents sets its executable bit.
func Executable(contents string) string { return special + modeProgram + contents }

// Symlink as a file's contents makes it a symbolic link.
func Symlink(target string) string { return special + modeSymlink + target }

// Submodule as a file's contents makes it a submodule at the given commit.
func Submodule(commit string) string { return special + modeSubmodule + commit }

const (
	special       = "\x00githubtest:"
	modeFile      = "100644"
	modeProgram   = "100755"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
	modeTree      = "040000"
)

// entry is a name in a tree. Blobs and trees have the ids that git gives them.
type entry struct{ path, mode, sha string }

type commit struct {
	sha, tree string
	parents   []*commit
	files     map[string]entry // by full path
	when      time.Time
	serial    int64 // greater than that of every ancestor
}

// store holds the objects of a repository and its forks, which GitHub shares.
type store struct {
	size    int // of the blobs, in bytes
	blobs   map[string]string
	trees   map[string][]entry
	commits map[string]*commit
}

func objectID(kind, contents string) string {
	sum := sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", kind, len(contents), contents))
	return hex.EncodeToString(sum[:])
}

func (r *Repo) commit(parent *commit, changes Files) *commit {
	files, parents := map[string]entry{}, []*commit(nil)
	if parent != nil {
		files, parents = maps.Clone(parent.files), []*commit{parent}
	}
	for path, contents := range changes {
		if contents == Deleted {
			delete(files, path)
		} else {
			files[path] = r.addFile(path, contents)
		}
	}
	return r.addCommit(files, parents...)
}

// merge lays what head changed over base. It knows no conflicts.
func (r *Repo) merge(base, head *commit) *commit {
	files, before := maps.Clone(base.files), mergeBase(base, head).files
	for path := range before {
		if _, kept := head.files[path]; !kept {
			delete(files, path)
		}
	}
	for path, file := range head.files {
		if before[path] != file {
			files[path] = file
		}
	}
	return r.addCommit(files, base, head)
}

func (r *Repo) addCommit(files map[string]entry, parents ...*commit) *commit {
	c := &commit{parents: parents, files: files, when: r.s.now(), serial: r.s.nextID()}
	c.tree = r.addTree(slices.Collect(maps.Values(files)))
	c.sha = objectID("commit", fmt.Sprint(c.tree, c.serial))
	r.commits[c.sha] = c
	return c
}

func (s *store) addFile(path, contents string) entry {
	mode := modeFile
	if rest, found := strings.CutPrefix(contents, special); found {
		mode, contents = rest[:len(modeFile)], rest[len(modeFile):]
	}
	if mode == modeSubmodule {
		return entry{path, mode, contents}
	}
	sha := objectID("blob", contents)
	s.size += len(contents) - len(s.blobs[sha])
	s.blobs[sha] = contents
	return entry{path, mode, sha}
}

func (s *store) addTree(files []entry) string {
	var entries []entry
	below := map[string][]entry{}
	for _, f := range files {
		if dir, rest, nested := strings.Cut(f.path, "/"); nested {
			below[dir] = append(below[dir], entry{rest, f.mode, f.sha})
		} else {
			entries = append(entries, f)
		}
	}
	for dir, files := range below {
		entries = append(entries, entry{dir, modeTree, s.addTree(files)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	var contents strings.Builder
	for _, e := range entries {
		id, _ := hex.DecodeString(e.sha)
		fmt.Fprintf(&contents, "%s %s\x00%s", strings.TrimPrefix(e.mode, "0"), e.path, id)
	}
	sha := objectID("tree", contents.String())
	s.trees[sha] = entries
	return sha
}

func (e entry) sortKey() string {
	if e.mode == modeTree {
		return e.path + "/"
	}
	return e.path
}

// ancestors includes c itself.
func ancestors(c *commit) map[*commit]bool {
	seen := map[*commit]bool{}
	for todo := []*commit{c}; len(todo) > 0; todo = todo[1:] {
		if !seen[todo[0]] {
			seen[todo[0]] = true
			todo = append(todo, todo[0].parents...)
		}
	}
	return seen
}

func mergeBase(a, b *commit) *commit {
	var newest *commit
	ofB := ancestors(b)
	for c := range ancestors(a) {
		if ofB[c] && (newest == nil || c.serial > newest.serial) {
			newest = c
		}
	}
	return newest
}

// ahead lists the commits that head has and base lacks, oldest first.
func ahead(base, head *commit) []*commit {
	only, ofBase := ancestors(head), ancestors(base)
	maps.DeleteFunc(only, func(c *commit, _ bool) bool { return ofBase[c] })
	return slices.SortedFunc(maps.Keys(only), func(a, b *commit) int { return int(a.serial - b.serial) })
}
