package burst

import (
	"cmp"
	"context"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"mcplatch/forge/internal/patch"
	"mcplatch/internal/memtree"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/text"
)

const (
	// readBudget is the number of requests spent on other pull requests.
	readBudget = 30
	// One pull request gets no more of them than this, however it is padded.
	maxPages, maxBlobs = 3, 2
	// After maxFailures failed reads, the host is asked no more.
	maxFailures = 3
)

// A reader confirms candidates from their files, within a budget of requests.
type reader struct {
	history  History
	budget   int
	failures int
	err      error

	serversOnly bool
}

// sample returns the candidates that add a server or an autorun, and those it could not judge.
func (r *reader) sample(ctx context.Context, candidates []Candidate) (adding []PullRequest, unread []Candidate) {
	if len(candidates) > readBudget {
		// Any fixed order could be padded so that the real ones fall outside it.
		rand.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	}
	for _, candidate := range readingOrder(candidates) {
		p := candidate.PullRequest
		if whole := r.read(ctx, &p); len(p.Adds) > 0 {
			adding = append(adding, p)
		} else if !whole {
			unread = append(unread, candidate)
		}
	}
	return adding, unread
}

// readingOrder orders candidates so that every owner is looked at before any is
// looked at twice. Those that speak of MCP or hooks alternate with those that do not, as
// the author writes that text and could use either kind as padding.
func readingOrder(candidates []Candidate) []Candidate {
	type ranked struct {
		Candidate
		round, turn int
	}
	order := make([]ranked, len(candidates))
	rounds, turns := tally{}, map[[2]int]int{}
	for i, candidate := range candidates {
		round, noMention := rounds[candidate.owner()], 1
		if words := strings.ToLower(candidate.Text); strings.Contains(words, "mcp") || strings.Contains(words, "hook") {
			noMention = 0
		}
		order[i] = ranked{candidate, round, 2*turns[[2]int{round, noMention}] + noMention}
		rounds.add(candidate.owner(), 1)
		turns[[2]int{round, noMention}]++
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(a.round-b.round, a.turn-b.turn) })
	ordered := make([]Candidate, len(order))
	for i, r := range order {
		ordered[i] = r.Candidate
	}
	return ordered
}

func (r *reader) spend() bool {
	r.budget--
	return r.budget >= 0 && r.failures < maxFailures
}

// read fills in what p adds, and reports whether it saw all that could matter.
func (r *reader) read(ctx context.Context, p *PullRequest) bool {
	var files []File
	more := true
	for page := 1; more && page <= maxPages && r.spend(); page++ {
		got, next, err := r.history.Files(ctx, p.Repository, p.Number, page)
		if err != nil {
			r.failures, r.err = r.failures+1, cmp.Or(r.err, err)
			break
		}
		files, more = append(files, got...), next
	}

	// Hunks cost no further request, and are enough for a new file, a line of prose or most
	// configs.
	sides := fileSides{before: memtree.Tree{}, after: memtree.Tree{}, serversOnly: r.serversOnly}
	var partial []File
	for _, file := range files {
		if !extract.Worth(file.edit()) {
			continue
		}
		sides.setFromHunks(file)
		if !file.Added || file.Hunks == "" {
			partial = append(partial, file)
		}
	}
	sides.compare(ctx, p)
	if len(p.Adds) > 0 {
		return true
	}
	return r.readWhole(ctx, p, sides, partial) && !more
}

// readWhole looks again with the whole text of files that hunks show in part.
func (r *reader) readWhole(ctx context.Context, p *PullRequest, sides fileSides, partial []File) bool {
	slices.SortStableFunc(partial, func(a, b File) int { return a.rank() - b.rank() })
	whole := true
	for i, file := range partial {
		if !file.mayAdd() {
			break
		}
		if i < maxBlobs && r.spend() {
			content, err := r.history.Blob(ctx, p.Repository, file.Blob)
			if err == nil && sides.setWhole(file, string(content)) {
				continue
			}
		}
		whole = false
		if file.gainsEntry() {
			p.Live, p.Adds = true, []string{"a server in " + text.Truncate(file.Path, maxEndpoint)}
		}
	}
	sides.compare(ctx, p)
	return whole
}

func (f File) edit() scan.Edit {
	edit := scan.Edit{After: scan.File{Path: f.Path, ID: f.Blob}, Patch: f.Hunks}
	if !f.Added {
		edit.Before = scan.File{Path: f.Path}
	}
	return edit
}

func (f File) config() bool { return len(extract.Configs([]scan.File{{Path: f.Path}})) > 0 }

// mayAdd reports whether the file's whole text could show a new server that its
// hunks do not. A corrected word or version adds no line, and so no server.
func (f File) mayAdd() bool {
	if f.Hunks == "" {
		return f.Added || f.config()
	}
	return strings.Count(f.Hunks, "\n+") > strings.Count(f.Hunks, "\n-") ||
		f.config() && strings.Contains(f.Hunks, "\n+")
}

// gainsEntry is the last resort for a config whose text cannot be had: in a file
// that is all about MCP, one more address or command is one more server.
func (f File) gainsEntry() bool {
	before, after := patch.Parse(f.Hunks).Sides()
	entries := func(s string) int { return strings.Count(s, `"url"`) + strings.Count(s, `"command"`) }
	return f.config() && strings.Contains(strings.ToLower(path.Base(f.Path)), "mcp") && entries(after) > entries(before)
}

// rank puts first the files that are most worth a request.
func (f File) rank() int {
	switch {
	case !f.mayAdd():
		return 2
	case !f.config():
		return 1
	}
	return 0
}

// fileSides holds what is known of a pull request's files, before and after.
type fileSides struct {
	before, after memtree.Tree
	serversOnly   bool
}

func (c fileSides) setFromHunks(file File) {
	before, after := patch.Parse(file.Hunks).Sides()
	if file.Added || !file.config() {
		c.set(file, before, after)
	}
}

func (c fileSides) setWhole(file File, after string) bool {
	before, fits := patch.Parse(file.Hunks).Undo(after)
	if !file.Added && (!fits || file.Hunks == "") {
		return false
	}
	c.set(file, before, after)
	return true
}

func (c fileSides) set(file File, before, after string) {
	c.after[file.Path] = memtree.Entry{Content: after}
	if !file.Added {
		c.before[file.Path] = memtree.Entry{Content: before}
	}
}

func (c fileSides) compare(ctx context.Context, p *PullRequest) {
	p.CompareSubjects(subjects(ctx, c.before), subjects(ctx, c.after), c.serversOnly)
}

func subjects(ctx context.Context, tree memtree.Tree) []scan.Subject {
	// A tree in memory fails only with its context, which then ends the review.
	files, _ := tree.Files(ctx)
	inventory, _ := extract.Read(ctx, tree, files)
	return inventory.Subjects
}
