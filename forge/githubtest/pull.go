package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

const maxPullFiles = 3000

// Proposal describes a new pull request.
type Proposal struct {
	Author  string
	Files   Files
	Fork    bool      // from the author's fork, not from a branch of the repository
	Title   string    // optional
	Base    string    // by default main
	Branch  string    // by default change-NUMBER
	Created time.Time // by default now
}

// Pull is a pull request.
type Pull struct {
	*Issue

	source       *Repo // nil once the fork is deleted
	branch, base string
	stackBase    string // where the stack is headed, if this is an upper layer of one
	// baseSeen is the base's tip at the last push. GitHub's base.sha lags likewise.
	baseSeen, head, testMerge *commit
	merged                    bool
	reviews, reviewComments   []Comment
}

// Open opens a pull request of one commit on top of its base.
func (r *Repo) Open(proposal Proposal) *Pull {
	defer r.s.lock()()
	issue := r.addIssue(r.s.user(proposal.Author), cmp.Or(proposal.Title, "Update files"), "")
	p := &Pull{
		Issue: issue, source: r, base: cmp.Or(proposal.Base, defaultBranch),
		branch: cmp.Or(proposal.Branch, fmt.Sprintf("change-%d", issue.Number)),
	}
	issue.pull = p
	if proposal.Fork {
		p.source = r.forkOf(proposal.Author)
	}
	p.moveTo(r.commit(r.branches[p.base], proposal.Files))
	issue.created = cmp.Or(proposal.Created, issue.created)
	issue.updated = issue.created
	return p
}

func (r *Repo) forkOf(login string) *Repo {
	for name := login + "/" + path.Base(r.Name); ; name += "-1" {
		fork := r.s.repos[strings.ToLower(name)]
		if fork == nil {
			fork = r.s.addRepo(name, r.store)
			fork.fork, fork.settings.Private = true, r.settings.Private
			fork.branches[defaultBranch] = r.branches[defaultBranch]
		}
		if fork.fork && fork.store == r.store {
			return fork
		}
	}
}

func (p *Pull) moveTo(head *commit) {
	p.head, p.baseSeen, p.updated = head, p.repo.branches[p.base], p.repo.s.now()
	p.testMerge = p.repo.merge(p.baseSeen, head)
	if p.source != nil {
		p.source.branches[p.branch] = head
	}
}

func (p *Pull) ref(which string) string { return fmt.Sprintf("pull/%d/%s", p.Number, which) }

// Head returns the SHA of the pull request's last commit.
func (p *Pull) Head() string {
	defer p.repo.s.lock()()
	return p.head.sha
}

// Push adds a commit, and returns its SHA.
func (p *Pull) Push(files Files) string {
	defer p.repo.s.lock()()
	p.moveTo(p.repo.commit(p.head, files))
	return p.head.sha
}

// Retarget points the pull request at another base branch.
func (p *Pull) Retarget(base string) {
	defer p.repo.s.lock()()
	p.base = base
	p.moveTo(p.head)
}

// Twin opens another pull request from the same branch, to another base.
func (p *Pull) Twin(base string) *Pull {
	defer p.repo.s.lock()()
	twin := &Pull{Issue: p.repo.addIssue(p.author, p.title, ""), source: p.source, branch: p.branch, base: base}
	twin.pull = twin
	twin.moveTo(p.head)
	return twin
}

// Stack opens the next layer of a stack: a pull request to this one's branch.
func (p *Pull) Stack(proposal Proposal) *Pull {
	proposal.Base = p.branch
	upper := p.repo.Open(proposal)
	defer p.repo.s.lock()()
	upper.stackBase = cmp.Or(p.stackBase, p.base)
	return upper
}

// DeleteFork deletes the repository that the pull request comes from. Its
// commits stay readable through the base repository.
func (p *Pull) DeleteFork() {
	defer p.repo.s.lock()()
	delete(p.repo.s.repos, strings.ToLower(p.source.Name))
	p.source = nil
}

// Merge merges and closes the pull request, and returns the base's new tip.
func (p *Pull) Merge() string {
	defer p.repo.s.lock()()
	p.baseSeen = p.repo.branches[p.base]
	p.testMerge = p.repo.merge(p.baseSeen, p.head)
	p.repo.branches[p.base] = p.testMerge
	p.merged, p.closed = true, p.repo.s.now()
	return p.testMerge.sha
}

// MergeGroup is an entry in a merge queue.
type MergeGroup struct {
	Ref     string // refs/heads/gh-readonly-queue/BASE/pr-NUMBER-SHA
	BaseSHA string
	HeadSHA string
}

// Enqueue puts the pull request in the merge queue, behind the entry with the
// given HeadSHA or, if that is empty, at the front.
func (p *Pull) Enqueue(behind string) MergeGroup {
	defer p.repo.s.lock()()
	target := cmp.Or(p.stackBase, p.base)
	parent := cmp.Or(p.repo.commits[behind], p.repo.branches[target])
	branch := fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", target, p.Number, parent.sha)
	p.repo.branches[branch] = p.repo.merge(parent, p.head)
	return MergeGroup{Ref: "refs/heads/" + branch, BaseSHA: parent.sha, HeadSHA: p.repo.branches[branch].sha}
}

// Review submits a review with the given state, such as APPROVED or COMMENTED,
// and returns its id.
func (p *Pull) Review(author, state, body string) int64 {
	defer p.repo.s.lock()()
	return p.addReview(p.repo.s.user(author), state, body, p.head).ID
}

func (p *Pull) addReview(author *user, state, body string, at *commit) Comment {
	review := p.repo.s.comment(author, body)
	review.State, review.Commit = state, at.sha
	p.reviews = append(p.reviews, review)
	return review
}

// Reviews returns the reviews, oldest first.
func (p *Pull) Reviews() []Comment {
	defer p.repo.s.lock()()
	return slices.Clone(p.reviews)
}

// ReviewComments returns the comments on lines and files, oldest first.
func (p *Pull) ReviewComments() []Comment {
	defer p.repo.s.lock()()
	return slices.Clone(p.reviewComments)
}

func (p *Pull) edits(head *commit) []edit { return p.repo.edits(p.baseSeen, head) }

func (p *Pull) label() string {
	if p.source == p.repo {
		return p.repo.owner.Login + ":" + p.branch
	}
	return p.author.Login + ":" + p.branch
}

func getPull(_ *call, p *Pull) reply { return ok(p.fullJSON()) }

func updatePull(c *call, p *Pull) reply {
	if answer := updateIssue(c, p.Issue); answer.status != http.StatusOK {
		return answer
	}
	return ok(p.fullJSON())
}

func (c *call) pulls(issues []*Issue) reply {
	return ok(page(c, issues, func(i *Issue) object { return i.pull.json() }))
}

func listPulls(c *call) reply {
	head, base := c.URL.Query().Get("head"), c.URL.Query().Get("base")
	return c.pulls(c.listed(func(i *Issue) bool {
		// GitHub ignores a head that does not name its owner.
		return i.pull != nil && cmp.Or(base, i.pull.base) == i.pull.base &&
			(!strings.Contains(head, ":") || strings.EqualFold(head, i.pull.label()))
	}))
}

// listPullsOfCommit does not find open pull requests from forks, as is reported of GitHub.
func listPullsOfCommit(c *call) reply {
	at := c.repo.resolve(c.PathValue("commit_sha"))
	return c.pulls(slices.DeleteFunc(slices.Clone(c.repo.issues), func(i *Issue) bool {
		p := i.pull
		if p == nil || !p.merged && (p.source != c.repo || p.state() != "open") {
			return true
		}
		return (!p.merged || at != p.testMerge) && !slices.Contains(ahead(p.baseSeen, p.head), at)
	}))
}

func listPullFiles(c *call, p *Pull) reply {
	edits := p.edits(p.head)
	return ok(page(c, edits[:min(len(edits), maxPullFiles)], p.repo.editJSON))
}
