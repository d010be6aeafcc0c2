// Package extract finds what a repository hands to an agent, in client configs,
// scripts, workflows, source code and docs. It runs nothing, expands nothing and
// contacts nobody.
package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"mcplatch/scan"
)

// The limits. Each is far above real use; past one, the file is a gap.
const (
	maxRead      = 16 << 20 // bytes searched for a sign of MCP, or digested
	maxParse     = 4 << 20  // bytes parsed
	maxLive      = 1000     // live servers in one file
	maxMentions  = 10_000   // references of any kind in one file
	maxFields    = 100_000  // values in all the entries of one file
	maxWork      = 32 << 20 // bytes of one file's values and embedded texts, aliases expanded
	maxEmbedding = 8        // texts within texts
	maxCommand   = 64 << 10 // bytes of one command with its arguments
	maxLaunchers = 256      // files that one entry starts
	maxLinks     = 40       // symlinks on one path
	maxAliased   = 10_000   // files reached through links and pointers
	maxReread    = 16 << 20 // bytes of large files that are read again, as further links lead to them
	maxScouts    = 2000     // unedited files searched for what runs test data
	maxKept      = 48 << 20 // bytes kept of all files together
)

// prefixLength is how many bytes are looked at where only the start of a text matters.
const prefixLength = 400

// lookupCost is what one search for a file or a key is charged against maxWork.
const lookupCost = 256

// readers is how many files are read at once. It exceeds the cores of a small
// runner because a read may wait for the network.
const readers = 6

// Read returns what files declare, sorted by file and line. It follows symlinks
// and pointers to other files of tree, and digests the files that entries
// start. A candidate that cannot be read is a gap; the error is for a failing
// tree or a cancelled context.
func Read(ctx context.Context, tree scan.Tree, files []scan.File) (scan.Inventory, error) {
	return ReadAround(ctx, tree, files, nil)
}

// ReadAround is [Read] for one side of a change. It spares work that cannot
// matter to the edits.
func ReadAround(ctx context.Context, tree scan.Tree, files []scan.File, edits []scan.Edit) (scan.Inventory, error) {
	inventory, err := read(ctx, tree, files, edits)
	if !errors.Is(err, errFull) {
		return inventory, err
	}
	// A flood of links must not keep the servers that clients load out of the report.
	outcome := "only the clients' own files were read"
	if inventory, err = read(ctx, tree, Configs(files), edits); errors.Is(err, errFull) {
		outcome, err = "none was read", nil
	}
	inventory.Gaps = append(inventory.Gaps, overflow(files, errFull, outcome))
	return inventory, err
}

// isSource reports whether a file, if there is one, is a program's source and no test data.
func isSource(file scan.File) bool {
	f := classify(file.Path)
	return !file.Exists() || file.Mode == scan.Regular && f.format == codeFormat && !f.fixture && !f.template
}

func read(ctx context.Context, tree scan.Tree, files []scan.File, edits []scan.Edit) (scan.Inventory, error) {
	sourceOnly := len(edits) > 0 && !slices.ContainsFunc(edits, func(edit scan.Edit) bool { return !isSource(edit.Before) || !isSource(edit.After) })
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	repo := newRepository(ctx, tree, fail)
	// An edit to source wakes no test data. So the scripts are parsed for that only if some turns up.
	repo.asked, repo.edits, repo.waking = files, edits, !sourceOnly
	var jobs []job
	for _, file := range files {
		if f := classify(file.Path); file.Exists() && (file.Mode != scan.Regular || claimed(file.Path, f)) {
			jobs = append(jobs, job{file: file, as: file.Path, form: f})
		}
	}
	var all findings
	seen := map[job]bool{}
	repo.readOnwards(jobs, seen, &all, func(job) bool { return true })
	if len(all.dormant) > 0 && ctx.Err() == nil {
		// The other scripts are read only for whether they lead to these files.
		dormant := map[scan.File]bool{}
		for _, file := range all.dormant {
			dormant[file] = true
		}
		scouts, gaps := repo.scouts()
		all.gaps, repo.waking = append(all.gaps, gaps...), true
		repo.readOnwards(scouts, seen, &all, func(j job) bool { return dormant[j.file] })
	}
	if err := context.Cause(ctx); err != nil {
		return scan.Inventory{}, err
	}
	return all.inventory(), nil
}

// readOnwards does jobs and all that they lead to, and adds to all what the wanted ones find.
func (r *repository) readOnwards(jobs []job, seen map[job]bool, all *findings, wanted func(job) bool) {
	for len(jobs) > 0 && r.ctx.Err() == nil {
		for _, one := range r.readAll(jobs, wanted) {
			all.add(one)
		}
		jobs = nil
		for _, next := range all.further {
			if seen[next] {
				continue
			}
			if seen[next] = true; next.as == next.file.Path || r.mayReadLinked(next.file) {
				jobs = append(jobs, next)
			} else {
				all.gaps = append(all.gaps, tooManyLinks(next.as, next.file))
			}
		}
		all.further = nil
		if len(seen) > maxAliased && len(jobs) > 0 {
			all.gaps = append(all.gaps, gap(jobs[0].as, fmt.Sprintf("symlinks and pointers lead to more than %d files; remove some", maxAliased)))
			return
		}
	}
}

// A job is one file to read in one way.
type job struct {
	file scan.File
	as   string // the path under which a client meets it
	form
	via     string // the symlink or config that leads to it
	only    string // the one script of a package.json that is run, if not any
	cwd     string // where a script that runs it stands, as written
	pointed bool   // a live config names it
	// serverMap is set where what names it takes servers from it, and nothing else.
	serverMap bool
	standsFor string // the usual name of a plugin's part that its manifest puts elsewhere
	links     int    // linked directories passed on the way
}

// findings is what reading gives.
type findings struct {
	refs        []found // the servers
	others      []scan.Subject
	gaps        []scan.Gap
	switchedOff []serverIn
	further     []job
	dormant     []scan.File
	background  []scan.Location // of the hooks that the agent does not wait for
	textSize    int             // of the text that the strings above are parts of
}

// A found is a reference with how its file came to be read.
type found struct {
	scan.Ref
	as, root string
}

// serverIn names a server of the config at a folded path.
type serverIn struct{ config, name string }

func (f *findings) add(more *findings) {
	if more == nil {
		return
	}
	f.refs = append(f.refs, more.refs...)
	f.others = append(f.others, more.others...)
	f.further = append(f.further, more.further...)
	f.dormant = append(f.dormant, more.dormant...)
	f.background = append(f.background, more.background...)
	f.textSize += more.textSize
	f.gaps = append(f.gaps, more.gaps...)
	f.switchedOff = append(f.switchedOff, more.switchedOff...)
}

func gap(file, why string) scan.Gap {
	return scan.Gap{What: file, Why: why, At: scan.Location{File: file}}
}

func (r *repository) readAll(jobs []job, wanted func(job) bool) []*findings {
	results := make([]*findings, len(jobs))
	r.sideBySide(len(jobs), func(i int) {
		found := r.readOne(jobs[i])
		if found != nil && !wanted(jobs[i]) {
			found = &findings{further: found.further}
		}
		r.keepFindings(found)
		results[i] = found
	})
	return slices.DeleteFunc(results, func(f *findings) bool { return f == nil })
}

// sideBySide shares count reads among the readers, until the tree fails.
func (r *repository) sideBySide(count int, read func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(readers, count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && r.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				read(i)
			}
		})
	}
	workers.Wait()
}
