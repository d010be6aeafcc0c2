package github

import (
	"context"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// maxListed bounds the comments, reviews, issues or alerts read at one time.
const maxListed = 5000

func (r *repository) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	comments, err := pages(maxListed, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return r.api.Issues.ListComments(ctx, r.owner, r.name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	return convert(comments, func(c *gh.IssueComment) forge.Comment {
		edited := c.GetUpdatedAt().After(c.GetCreatedAt().Time)
		return forge.Comment{ID: c.GetID(), Author: accountOf(c.GetUser()), Body: c.GetBody(), Edited: edited, Created: c.GetCreatedAt().Time}
	}), err
}

func (r *repository) LineComments(ctx context.Context, number int) ([]forge.Comment, error) {
	comments, err := pages(maxListed, func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return r.api.PullRequests.ListComments(ctx, r.owner, r.name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	return convert(comments, func(c *gh.PullRequestComment) forge.Comment {
		return forge.Comment{ID: c.GetID(), Author: accountOf(c.GetUser()), Body: c.GetBody()}
	}), err
}

func sendOnce(ctx context.Context) context.Context { return context.WithValue(ctx, once{}, true) }

func (r *repository) SaveComment(ctx context.Context, number int, id int64, body string) (err error) {
	if comment := (&gh.IssueComment{Body: &body}); id == 0 {
		_, _, err = r.api.Issues.CreateComment(sendOnce(ctx), r.owner, r.name, number, comment)
	} else {
		_, _, err = r.api.Issues.EditComment(ctx, r.owner, r.name, id, comment)
	}
	return explain(err)
}

func (r *repository) AddLineComments(ctx context.Context, number int, commit string, comments []forge.LineComment) error {
	if len(comments) == 1 && comments[0].Line == 0 {
		_, _, err := r.api.PullRequests.CreateComment(sendOnce(ctx), r.owner, r.name, number, &gh.PullRequestComment{
			CommitID: &commit, Path: &comments[0].Path, Body: &comments[0].Body, SubjectType: gh.String("file"),
		})
		return explain(err)
	}
	_, _, err := r.api.PullRequests.CreateReview(sendOnce(ctx), r.owner, r.name, number, &gh.PullRequestReviewRequest{
		CommitID: &commit,
		Event:    gh.String("COMMENT"), // without one, the review stays pending
		Body:     gh.String("mcplatch found something on these lines that needs a look before merging."),
		Comments: convert(comments, func(c forge.LineComment) *gh.DraftReviewComment {
			return &gh.DraftReviewComment{Path: &c.Path, Line: &c.Line, Side: gh.String("RIGHT"), Body: &c.Body}
		}),
	})
	return explain(err)
}
