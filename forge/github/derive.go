package github

import (
	"slices"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge/internal/gittree"
)

// unknownSize marks a derived entry that could be of any size.
const unknownSize = -1

// A delta is what a comparison says of its head.
type delta struct {
	mergeBase string
	treeID    string // of the head
	files     []changedFile
}

type changedFile struct {
	before, after string // paths; one is empty if the file is added or removed
	blob          string
	hasHunks      bool
}

// learnDelta keeps a comparison, so that its head need not be listed.
func (o *objects) learnDelta(head string, c *gh.CommitsComparison) {
	at := slices.IndexFunc(c.Commits, func(commit *gh.RepositoryCommit) bool { return commit.GetSHA() == head })
	if at < 0 {
		return
	}
	d := delta{mergeBase: c.GetMergeBaseCommit().GetSHA(), treeID: c.Commits[at].GetCommit().GetTree().GetSHA()}
	for _, file := range c.Files {
		changed := changedFile{before: file.GetFilename(), after: file.GetFilename(), blob: file.GetSHA(), hasHunks: patchOf(file).Hunks != ""}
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
	entries := deltas[0].apply(base)
	return entries, gittree.TreeID(entries) == deltas[0].treeID
}

func (d delta) apply(base []gittree.Entry) []gittree.Entry {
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
	for _, file := range d.files {
		if file.after != "" {
			entries = append(entries, file.entry(replaced[file.before]))
		}
	}
	return entries
}

// entry assumes that the file has kept its mode. A small file that has hunks is still small
// enough to read without knowing its size.
func (f changedFile) entry(old gittree.Entry) gittree.Entry {
	e := old
	e.Path, e.ID = f.after, f.blob
	switch {
	case e.ID == old.ID:
	case f.hasHunks && old.Size != unknownSize && old.Size <= maxArchivedFile:
		e.Size = 0
	default:
		e.Size = unknownSize
	}
	return e
}
