// Package extract finds every place where a repository names an MCP server:
// in client configs, scripts, workflows, source code and docs. It runs nothing,
// expands nothing and contacts nobody.
package extract

import (
	"cmp"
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

// glance is how many bytes are looked at where only the start of a text matters.
const glance = 400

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
	var jobs []job
	for _, file := range files {
		if f := classify(file.Path); file.Exists() && (file.Mode != scan.Regular || f.format != unreadFormat && !isPackageLock(file.Path)) {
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
			for _, next := range one.further {
				if !seen[next] {
					seen[next] = true
					jobs = append(jobs, next)
				}
			}
		}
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
	links   int    // linked directories passed on the way
}

// findings is what reading gives.
type findings struct {
	refs        []found
	settings    []scan.Field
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
	f.refs = append(f.refs, more.refs...)
	f.settings = append(f.settings, more.settings...)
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

func compareLocations(a, b scan.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (f *findings) inventory() scan.Inventory {
	slices.SortStableFunc(f.settings, func(a, b scan.Field) int {
		return cmp.Or(compareLocations(a.At, b.At), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	slices.SortStableFunc(f.gaps, func(a, b scan.Gap) int { return cmp.Or(compareLocations(a.At, b.At), cmp.Compare(a.Why, b.Why)) })
	return scan.Inventory{Refs: f.distinctRefs(), Settings: slices.Compact(f.settings), Gaps: slices.Compact(f.gaps)}
}

// distinctRefs keeps one reading of an entry that was reached in several ways:
// the most alive, with the link or pointer that leads to it. Another reading
// stays only if it starts further files or is loaded from another directory.
func (f *findings) distinctRefs() []scan.Ref {
	off := map[serverIn]bool{}
	for _, server := range f.switchedOff {
		off[server] = true
	}
	for i, ref := range f.refs {
		f.refs[i].Disabled = ref.Disabled || off[serverIn{fold(ref.as), ref.Name}]
	}
	place := func(a, b found) int {
		return cmp.Or(compareLocations(a.At, b.At), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URL, b.URL),
			cmp.Compare(a.Command, b.Command), slices.Compare(a.Args, b.Args))
	}
	slices.SortStableFunc(f.refs, func(a, b found) int { return cmp.Or(place(a, b), cmp.Compare(b.weight(), a.weight())) })
	var refs []scan.Ref
	var first found
	for i, ref := range f.refs {
		if i == 0 || place(first, ref) != 0 {
			first = ref
		} else if first.covers(ref) {
			continue
		}
		refs = append(refs, ref.Ref)
	}
	return refs
}

// weight ranks the readings of one entry: live, then switched on, then linked to.
func (f found) weight() (weight int) {
	for _, counts := range []bool{f.Live(), !f.Disabled, f.Via != ""} {
		if weight *= 2; counts {
			weight++
		}
	}
	return weight
}

// covers reports whether another reading of the same entry adds nothing.
func (f found) covers(other found) bool {
	known := digests(f.Ref)
	startsMore := slices.ContainsFunc(digests(other.Ref), func(digest string) bool { return !slices.Contains(known, digest) })
	elsewhere := other.Via != "" && other.Live() && other.root != f.root
	return !startsMore && !elsewhere && (f.Via != other.Via || f.Identity == other.Identity)
}
