package giteatest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"
)

// A Proposal is a pull request that is yet to be opened.
type Proposal struct {
	Author *User
	Fork   bool // from the author's fork, and not from a branch of the repository
	Files  Files
	Title  string
	Base   string // empty for main
}

// A Pull is a pull request.
type Pull struct {
	Number int
	Head   string // the commit, as of the last Push
	Branch string
	URL    string // of its page
	Repo   *Repo
	Source *Repo // where Branch is
	Author *User
}

// Open commits the files to a new branch, and proposes that.
func (r *Repo) Open(t testing.TB, proposal Proposal) *Pull {
	t.Helper()
	author, base := proposal.Author, cmp.Or(proposal.Base, "main")
	p := &Pull{Branch: author.server.unique("change"), Repo: r, Source: r, Author: author}
	head := p.Branch
	if proposal.Fork {
		p.Source, head = r.Fork(t, author), author.Login+":"+p.Branch
	}
	p.Head = p.Source.commit(t, author, base, p.Branch, proposal.Files)
	opened, _, err := author.API.CreatePullRequest(r.Owner, r.Name, sdk.CreatePullRequestOption{Head: head, Base: base, Title: cmp.Or(proposal.Title, "Change files")})
	must(t, "opening a pull request", err)
	p.Number, p.URL = int(opened.Index), opened.HTMLURL
	return p
}

// Push adds a commit. Like git, it returns before Gitea has brought the pull request up to date.
func (p *Pull) Push(t testing.TB, files Files) string {
	t.Helper()
	p.Head = p.Source.commit(t, p.Author, p.Branch, "", files)
	return p.Head
}

// Status returns the head's latest status with that context.
func (p *Pull) Status(t testing.TB, context string) sdk.Status {
	t.Helper()
	return p.Repo.Status(t, p.Head, context)
}

// Comment adds a comment, and returns its id.
func (p *Pull) Comment(t testing.TB, by *User, body string) int64 {
	t.Helper()
	comment, _, err := by.API.CreateIssueComment(p.Repo.Owner, p.Repo.Name, int64(p.Number), sdk.CreateIssueCommentOption{Body: body})
	must(t, "commenting", err)
	return comment.ID
}

// Edit rewrites a comment, which keeps its author.
func (p *Pull) Edit(t testing.TB, by *User, id int64, body string) {
	t.Helper()
	_, _, err := by.API.EditIssueComment(p.Repo.Owner, p.Repo.Name, id, sdk.EditIssueCommentOption{Body: body})
	must(t, "editing a comment", err)
}

// Delete removes a comment.
func (p *Pull) Delete(t testing.TB, by *User, id int64) {
	t.Helper()
	_, err := by.API.DeleteIssueComment(p.Repo.Owner, p.Repo.Name, id)
	must(t, "deleting a comment", err)
}

// Comments lists the comments of one account, oldest first.
func (p *Pull) Comments(t testing.TB, by *User) (theirs []*sdk.Comment) {
	t.Helper()
	comments, _, err := p.Repo.Admin.API.ListIssueComments(p.Repo.Owner, p.Repo.Name, int64(p.Number), sdk.ListIssueCommentOptions{})
	must(t, "reading the comments", err)
	for _, comment := range comments {
		if comment.Poster.ID == by.ID {
			theirs = append(theirs, comment)
		}
	}
	return theirs
}

// Review submits a review in a state such as "COMMENT" or "APPROVED". It returns the id of the
// comment that shows its text, for [Pull.Edit].
func (p *Pull) Review(t testing.TB, by *User, state sdk.ReviewStateType, body string) (id int64) {
	t.Helper()
	review, _, err := by.API.CreatePullReview(p.Repo.Owner, p.Repo.Name, int64(p.Number), sdk.CreatePullReviewOptions{State: state, Body: body, CommitID: p.Head})
	must(t, "reviewing", err)
	_, err = fmt.Sscanf(review.HTMLURL, p.URL+"#issuecomment-%d", &id)
	must(t, "finding the review's comment", err)
	return id
}

// Reviews lists the reviews.
func (p *Pull) Reviews(t testing.TB) []*sdk.PullReview {
	t.Helper()
	return all(t, func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return p.Repo.Admin.API.ListPullReviews(p.Repo.Owner, p.Repo.Name, int64(p.Number), sdk.ListPullReviewsOptions{ListOptions: page})
	})
}

// LineComments lists the comments of all reviews.
func (p *Pull) LineComments(t testing.TB) (comments []*sdk.PullReviewComment) {
	t.Helper()
	for _, review := range p.Reviews(t) {
		more, _, err := p.Repo.Admin.API.ListPullReviewComments(p.Repo.Owner, p.Repo.Name, int64(p.Number), review.ID)
		must(t, "reading a review", err)
		comments = append(comments, more...)
	}
	return comments
}

// Get returns the pull request as it stands.
func (p *Pull) Get(t testing.TB) *sdk.PullRequest {
	t.Helper()
	pull, _, err := p.Repo.Admin.API.GetPullRequest(p.Repo.Owner, p.Repo.Name, int64(p.Number))
	must(t, "reading a pull request", err)
	return pull
}

// Labels lists the names of its labels.
func (p *Pull) Labels(t testing.TB) (names []string) {
	t.Helper()
	for _, label := range p.Get(t).Labels {
		names = append(names, label.Name)
	}
	return names
}

// Merge tries to merge, and is false only if branch protection forbids it.
func (p *Pull) Merge(t testing.TB, by *User) (merged bool) {
	t.Helper()
	// Gitea also answers 405 while it is still looking for conflicts, so the reason has to be read.
	var status int
	var reason string
	eventually(func() bool {
		status, reason = p.tryMerge(t, by)
		return status != http.StatusMethodNotAllowed || reason != "Please try again later"
	})
	if status != http.StatusOK && !statusChecks.MatchString(reason) {
		t.Fatalf("merging: %d %s", status, reason)
	}
	return status == http.StatusOK
}

var statusChecks = regexp.MustCompile(`(?i)required status checks`)

// tryMerge goes round the SDK, which drops the reason for a refusal.
func (p *Pull) tryMerge(t testing.TB, by *User) (status int, reason string) {
	t.Helper()
	address := fmt.Sprintf("%s/repos/%s/pulls/%d/merge", by.server.APIURL, p.Repo.FullName, p.Number)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(`{"Do": "merge"}`))
	must(t, "merging", err)
	req.Header = http.Header{"Authorization": {"token " + by.Token}, "Content-Type": {"application/json"}}
	resp, err := http.DefaultClient.Do(req)
	must(t, "merging", err)
	defer resp.Body.Close()
	var reply struct{ Message string }
	_ = json.NewDecoder(resp.Body).Decode(&reply) // a success has no body
	return resp.StatusCode, reply.Message
}
