package githubtest

import (
	"cmp"
	"net/http"
	"slices"
)

// draft is a review comment as a client sends it.
type draft struct {
	Path, Side, Body string
	Line             int
	CommitID         string `json:"commit_id"`
	SubjectType      string `json:"subject_type"`
}

func listReviews(c *call, p *Pull) reply { return ok(page(c, p.reviews, p.reviewJSON)) }

func listReviewComments(c *call, p *Pull) reply {
	return ok(page(c, p.reviewComments, p.reviewCommentJSON))
}

// createReview takes all of a review or none of it.
func createReview(c *call, p *Pull) reply {
	var in struct {
		CommitID    string `json:"commit_id"`
		Event, Body string
		Comments    []draft
	}
	if !c.decode(&in) {
		return unparsable()
	}
	states := map[string]string{"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
	at := p.own(cmp.Or(in.CommitID, p.head.sha))
	switch {
	case at == nil:
		return unprocessable("The commitOID is not part of the pull request")
	case states[in.Event] == "":
		return unprocessable("Unknown event")
	case tooLong(in.Body):
		return unprocessable(bodyTooLong)
	}
	for _, d := range in.Comments {
		d.SubjectType = "" // only the single-comment endpoint knows it
		if problem := p.problem(d, at); problem != "" {
			return unprocessable(problem)
		}
	}
	review := p.addReview(c.token.user, states[in.Event], in.Body, at)
	for _, d := range in.Comments {
		if review.State != "PENDING" {
			p.addReviewComment(review, d)
		}
	}
	return ok(p.reviewJSON(review))
}

func createReviewComment(c *call, p *Pull) reply {
	var d draft
	if !c.decode(&d) {
		return unparsable()
	}
	at := p.own(d.CommitID)
	if at == nil {
		return invalid("commit_id", "commit_id is not part of the pull request")
	}
	if problem := p.problem(d, at); problem != "" {
		return invalid("line", problem)
	}
	return created(p.reviewCommentJSON(p.addReviewComment(p.addReview(c.token.user, "COMMENTED", "", at), d)))
}

// own finds one of the pull request's commits.
func (p *Pull) own(sha string) *commit {
	if at := p.repo.commits[sha]; slices.Contains(ahead(p.baseSeen, p.head), at) {
		return at
	}
	return nil
}

// problem says why GitHub would refuse a review comment, if it would.
func (p *Pull) problem(d draft, at *commit) string {
	edits := p.edits(at)
	file := slices.IndexFunc(edits, func(e edit) bool { return e.path() == d.Path })
	switch {
	case d.Body == "":
		return "Body cannot be blank"
	case tooLong(d.Body):
		return bodyTooLong
	case file < 0:
		return "Path could not be resolved"
	case d.SubjectType != "file" && !inHunks(p.repo.patch(edits[file]), d.Side, d.Line):
		return "Line could not be resolved"
	}
	return ""
}

func (p *Pull) addReviewComment(review Comment, d draft) Comment {
	comment := p.repo.s.comment(review.author, d.Body)
	comment.Commit, comment.Path, comment.Line = review.Commit, d.Path, d.Line
	comment.review, comment.side = review.ID, cmp.Or(d.Side, "RIGHT")
	p.reviewComments = append(p.reviewComments, comment)
	return comment
}

func changeReviewComment(c *call) reply {
	id := c.number("comment_id")
	for _, issue := range c.repo.issues {
		p := issue.pull
		if p == nil || indexOf(p.reviewComments, id) < 0 {
			continue
		}
		if c.Method == http.MethodDelete {
			p.reviewComments = without(p.reviewComments, id)
			return reply{status: http.StatusNoContent}
		}
		return c.withBody(func(body string) reply {
			comment := &p.reviewComments[indexOf(p.reviewComments, id)]
			comment.edit(body, c.s.now())
			return ok(p.reviewCommentJSON(*comment))
		})
	}
	return notFound()
}
