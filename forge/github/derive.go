package github

import (
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge/internal/gittree"
)

// unknownSize marks a derived entry that could be of any size.
const unknownSize = -1

// A delta is what a comparison says of its head.
type delta struct {
	mergeBase  string
	treeID     string // of the head
	baseTreeID string // of the merge base
	files      []changedFile
}

type changedFile struct {
	before, after string // paths; one is empty if the file is added or removed
	blob          string
	hasHunks      bool
	shebang       bool // its first hunk starts with one
}

// learnDelta keeps a comparison, so that its head need not be listed.
func (o *objects) learnDelta(head string, c *gh.CommitsComparison) {
	at := slices.IndexFunc(c.Commits, func(commit *gh.RepositoryCommit) bool { return commit.GetSHA() == head })
	if at < 0 {
		return
	}
	d := delta{mergeBase: c.GetMergeBaseCommit().GetSHA(), treeID: c.Commits[at].GetCommit().GetTree().GetSHA()}
	d.baseTreeID = c.GetMergeBaseCommit().GetCommit().GetTree().GetSHA()
	for _, file := range c.Files {
		changed := changedFile{before: file.GetFilename(), after: file.GetFilename(), blob: file.GetSHA(), hasHunks: patchOf(file).Hunks != ""}
		_, lines, _ := strings.Cut(file.GetPatch(), "\n")
		changed.shebang = strings.HasPrefix(lines, "+#!") || strings.HasPrefix(lines, "-#!")
		switch file.GetStatus() {
		case "added", "copied":
			changed.before = ""
		case "removed":
			changed.after = ""
		case "renamed":
			changed.before = file.GetPreviousFilename()
		}
		d.files = append(d.files, changed)
	}
	o.deltas.Keep(head, []delta{d}, maxCachedDeltas)
}

// derive works out a commit's files from those of its merge base, which spares a request. A
// comparison may be cut short and shows no modes, so the result counts only if it has the id of
// the commit's tree.
func (o *objects) derive(commit string) ([]gittree.Entry, bool) {
	deltas, compared := o.deltas.Get(commit)
	if !compared {
		return nil, false
	}
	base, listed := o.listings.Get(deltas[0].mergeBase)
	if !listed {
		return nil, false
	}
	return deltas[0].resolve(base)
}

// executables are guesses at which new files have the executable bit, the likeliest first.
var executables = []func(changedFile) bool{
	func(f changedFile) bool { return f.shebang },
	func(changedFile) bool { return false },
	func(f changedFile) bool { return f.shebang || strings.HasSuffix(f.after, ".sh") },
	func(f changedFile) bool { return strings.HasSuffix(f.after, ".sh") },
	func(changedFile) bool { return true },
}

// resolve returns the files that the delta leads to, if a guess at their modes gives the right tree.
func (d delta) resolve(base []gittree.Entry) ([]gittree.Entry, bool) {
	var tried [][]bool
	for _, guess := range executables {
		executable := convert(d.files, func(f changedFile) bool { return f.before == "" && guess(f) })
		if slices.ContainsFunc(tried, func(old []bool) bool { return slices.Equal(old, executable) }) {
			continue
		}
		tried = append(tried, executable)
		if entries := d.apply(base, executable); gittree.TreeID(entries) == d.treeID {
			return entries, true
		}
	}
	return nil, false
}

// apply takes, for each file of the delta, whether it is new and executable.
func (d delta) apply(base []gittree.Entry, executable []bool) []gittree.Entry {
	replaced := map[string]gittree.Entry{}
	for _, file := range d.files {
		replaced[file.before] = gittree.Entry{}
	}
	entries := make([]gittree.Entry, 0, len(base)+len(d.files))
	for _, e := range base {
		if _, changed := replaced[e.Path]; changed {
			replaced[e.Path] = e
		} else {
			entries = append(entries, e)
		}
	}
	for i, file := range d.files {
		if file.after != "" {
			e := file.entry(replaced[file.before])
			e.Executable = e.Executable || executable[i]
			entries = append(entries, e)
		}
	}
	return entries
}

// entry assumes that the file has kept its mode, unless nothing else has changed. A small file that
// has hunks is still small enough to read without knowing its size.
func (f changedFile) entry(old gittree.Entry) gittree.Entry {
	e := old
	e.Path, e.ID = f.after, f.blob
	switch {
	case e.File == old.File:
		e.Executable = !old.Executable
	case e.ID == old.ID:
	case f.hasHunks && old.Size != unknownSize && old.Size <= maxArchivedFile:
		e.Size = 0
	default:
		e.Size = unknownSize
	}
	return e
}
