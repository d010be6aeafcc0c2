// Package burst finds out whether a pull request is one of a run in which its
// author adds MCP servers or autoruns to many repositories. Rate alone proves nothing, so
// the other pull requests count only once their files have been read.
package burst

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/policies"
	"mcplatch/scan"
)

// History reads an account's pull requests in any repository.
type History interface {
	// Search lists those opened from one time to another, and says whether the
	// list is whole. It leaves out private repositories if publicOnly is set.
	Search(ctx context.Context, author string, from, to time.Time, publicOnly bool) (found []Candidate, whole bool, err error)
	// Files returns one page of a pull request's files, counted from 1.
	Files(ctx context.Context, repository string, number, page int) (files []File, more bool, err error)
	Blob(ctx context.Context, repository, id string) ([]byte, error)
	AccountCreated(ctx context.Context, login string) (time.Time, error)
}

// A PullRequest is one whose files have been read. It is what a caller stores,
// and it holds no secret.
type PullRequest struct {
	Repository string    `json:"repository"` // owner/name
	Number     int       `json:"number"`
	Created    time.Time `json:"created"`
	Merged     bool      `json:"merged,omitempty"`
	Private    bool      `json:"private,omitempty"`
	Live       bool      `json:"live,omitempty"`    // one of the servers that it adds is live
	Autorun    bool      `json:"autorun,omitempty"` // one of the things that it adds is an autorun
	Adds       []string  `json:"adds,omitempty"`    // their endpoints or commands
	// Hidden marks one that counts, but that the current repository's readers
	// may not learn of even if it is private too, such as another tenant's.
	Hidden bool `json:"-"`
	// Internal marks a private one that its owner has opened to all members, or to all who sign in.
	Internal bool `json:"-"`
}

// MayName reports whether a report on this pull request may tell of another. It may not if its
// repository is open to more people than the other's.
func (p PullRequest) MayName(other PullRequest) bool {
	return !other.Hidden && (!other.Private || p.Private && (!p.Internal || other.Internal))
}

type key struct {
	repository string
	number     int
}

func (p PullRequest) key() key { return key{strings.ToLower(p.Repository), p.Number} }

func (p PullRequest) owner() string {
	owner, _, _ := strings.Cut(p.key().repository, "/")
	return owner
}

// A Candidate is a pull request that a search found and nobody has read yet.
type Candidate struct {
	PullRequest
	Text string // title and description: a hint at what to read first, no more
}

// A File is one changed file of a [Candidate].
type File struct {
	Path  string
	Blob  string // the id of its new content
	Hunks string // empty when withheld
	Added bool
}

// A Query asks about one pull request.
type Query struct {
	Author   string
	Outsider bool // the author is no member of the current repository
	// Shared marks an account that works for anybody, such as a coding agent. Its other pull
	// requests count only if they add an endpoint or command that the current one adds.
	Shared      bool
	ServersOnly bool // autoruns do not count
	Current     PullRequest
	Known       []PullRequest // the author's others that were read before
	Limits      policies.Burst
}

// An Answer is what [Find] learnt.
type Answer struct {
	Burst *scan.Burst   // nil when none was confirmed
	Seen  []PullRequest // the others in the window that add servers
	// Unknown says why there may be a burst all the same.
	Unknown string
	Err     error // the failed read behind Unknown, if there was one
}

// Find looks for a burst around a pull request, before it and after.
func Find(ctx context.Context, history History, q Query) Answer {
	if !q.Limits.Enabled || len(q.Current.Adds) == 0 {
		return Answer{}
	}
	var answer Answer
	from, to := q.Current.Created.Add(-q.Limits.Window), q.Current.Created.Add(q.Limits.Window)
	found, whole, err := history.Search(ctx, q.Author, from, to, !q.Current.Private)
	if err != nil {
		answer.Unknown, answer.Err = "the search for the author's other pull requests failed", err
	} else if !whole {
		answer.Unknown = "the search for the author's other pull requests was cut short"
	}

	known, unread := q.splitKnown(found)
	if q.window(slices.Concat(known, pullRequests(unread))) != nil {
		read := reader{history: history, budget: readBudget, serversOnly: q.ServersOnly}
		var adding []PullRequest
		adding, unread = read.sample(ctx, unread)
		known = append(known, slices.DeleteFunc(adding, q.unrelated)...)
		answer.Err = cmp.Or(answer.Err, read.err)
		if len(unread) > 0 && answer.Unknown == "" {
			answer.Unknown = fmt.Sprintf("%d of the author's other recent pull requests could not be read", len(unread))
		}
	}
	answer.Seen = known
	if members := q.window(known); members != nil {
		answer.Burst, answer.Unknown = q.describe(members, len(unread)), ""
		// The account's age is a detail that the report can do without.
		answer.Burst.AccountCreated, _ = history.AccountCreated(ctx, q.Author)
	}
	return answer
}

// splitKnown returns the other pull requests near the current one, each once: those
// known to add a server, and those that have yet to be read.
func (q Query) splitKnown(found []Candidate) (adding []PullRequest, unread []Candidate) {
	seen := map[key]bool{q.Current.key(): true}
	fresh := func(p PullRequest) bool {
		if seen[p.key()] || p.Created.Sub(q.Current.Created).Abs() > q.Limits.Window {
			return false
		}
		seen[p.key()] = true
		return true
	}
	latest := map[key]PullRequest{}
	for _, candidate := range found {
		latest[candidate.key()] = candidate.PullRequest
	}
	for _, p := range q.Known {
		// One that added nothing when it was read may have been pushed to since.
		if len(p.Adds) > 0 && fresh(p) && !q.unrelated(p) {
			now := latest[p.key()]
			p.Merged, p.Private, p.Hidden, p.Internal = p.Merged || now.Merged, p.Private || now.Private, p.Hidden || now.Hidden, now.Internal
			adding = append(adding, p)
		}
	}
	for _, candidate := range found {
		if fresh(candidate.PullRequest) {
			unread = append(unread, candidate)
		}
	}
	return adding, unread
}

func (q Query) unrelated(p PullRequest) bool {
	return q.Shared && !slices.ContainsFunc(p.Adds, func(endpoint string) bool { return slices.Contains(q.Current.Adds, endpoint) })
}

func pullRequests(candidates []Candidate) []PullRequest {
	pulls := make([]PullRequest, len(candidates))
	for i, candidate := range candidates {
		pulls[i] = candidate.PullRequest
	}
	return pulls
}

// window returns, oldest first, the pull requests of every span of time that
// holds the current one and reaches the thresholds; nil if no span does.
func (q Query) window(others []PullRequest) []PullRequest {
	all := append(slices.Clone(others), q.Current)
	slices.SortFunc(all, func(a, b PullRequest) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Number, b.Number))
	})
	owners, repositories := tally{}, tally{}
	first, last, end := -1, 0, 0
	for start := 0; start < len(all) && !all[start].Created.After(q.Current.Created); start++ {
		for ; end < len(all) && all[end].Created.Sub(all[start].Created) <= q.Limits.Window; end++ {
			owners.add(all[end].owner(), 1)
			repositories.add(all[end].key().repository, 1)
		}
		spread := len(owners) >= q.Limits.Owners || q.Outsider && len(repositories) >= q.Limits.Repositories
		if spread && end-start >= q.Limits.PullRequests {
			if first < 0 {
				first = start
			}
			last = end
		}
		owners.add(all[start].owner(), -1)
		repositories.add(all[start].key().repository, -1)
	}
	if first < 0 {
		return nil
	}
	return all[first:last]
}

type tally map[string]int

func (t tally) add(name string, n int) {
	if t[name] += n; t[name] == 0 {
		delete(t, name)
	}
}

func (q Query) describe(members []PullRequest, unread int) *scan.Burst {
	burst := &scan.Burst{Author: q.Author, Unread: unread}
	uses := tally{}
	for _, p := range members {
		burst.Autoruns = burst.Autoruns || p.Autorun
		shown := scan.BurstPullRequest{
			Repository: p.Repository, Number: p.Number, Created: p.Created,
			Live: p.Live, Merged: p.Merged, Current: p.key() == q.Current.key(),
		}
		if !q.Current.MayName(p) {
			shown.Repository, shown.Number = "(private)", 0
		} else {
			for _, endpoint := range p.Adds {
				uses.add(endpoint, 1)
			}
		}
		burst.PullRequests = append(burst.PullRequests, shown)
	}
	for endpoint, n := range uses {
		if n > 1 {
			burst.Shared = append(burst.Shared, endpoint)
		}
	}
	slices.Sort(burst.Shared)
	return burst
}
