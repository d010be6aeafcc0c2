// Package extract finds what a repository hands to an agent, in client configs,
// scripts, workflows, source code and docs. It runs nothing, expands nothing and
// contacts nobody.
package extract

import (
	"context"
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
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	repo := newRepository(ctx, tree, fail)
	repo.asked = files
	var jobs []job
	for _, file := range files {
		if f := classify(file.Path); file.Exists() && (file.Mode != scan.Regular || claimed(file.Path, f)) {
			jobs = append(jobs, job{file: file, as: file.Path, form: f})
		}
	}
	var all findings
	seen := map[job]bool{}
	for len(jobs) > 0 && ctx.Err() == nil {
		round := repo.readAll(jobs)
		jobs = nil
		for _, one := range round {
			all.add(one)
		}
		for _, next := range all.further {
			if !seen[next] {
				seen[next] = true
				jobs = append(jobs, next)
			}
		}
		all.further = nil
		if len(seen) > maxAliased {
			all.gaps = append(all.gaps, gap(jobs[0].as, fmt.Sprintf("symlinks and pointers lead to more than %d files; remove some", maxAliased)))
			break
		}
	}
	if err := context.Cause(ctx); err != nil {
		return scan.Inventory{}, err
	}
	return all.inventory(), nil
}

// A job is one file to read in one way.
type job struct {
	file scan.File
	as   string // the path under which a client meets it
	form
	via     string // the symlink or config that leads to it
	pointed bool   // a live config names it
	// serverMap is set where what names it takes servers from it, and nothing else.
	serverMap bool
	links     int // linked directories passed on the way
}

// findings is what reading gives.
type findings struct {
	refs        []found // the servers
	others      []scan.Subject
	gaps        []scan.Gap
	switchedOff []serverIn
	further     []job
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
	f.gaps = append(f.gaps, more.gaps...)
	f.switchedOff = append(f.switchedOff, more.switchedOff...)
}

func gap(file, why string) scan.Gap {
	return scan.Gap{What: file, Why: why, At: scan.Location{File: file}}
}

func (r *repository) readAll(jobs []job) []*findings {
	results := make([]*findings, len(jobs))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(readers, len(jobs)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(jobs) && r.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] = r.readOne(jobs[i])
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(results, func(f *findings) bool { return f == nil })
}
