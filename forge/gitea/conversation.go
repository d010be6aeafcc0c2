package gitea

import (
	"context"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

func (r *repository) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	found, err := pages(maxListed, func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		return r.sdk(ctx).ListIssueComments(r.owner, r.name, int64(number), sdk.ListIssueCommentOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	// A comment that was imported from another forge is filed under whoever imported it.
	found = slices.DeleteFunc(found, func(c *sdk.Comment) bool { return c.OriginalAuthor != "" })
	comments := convert(found, func(c *sdk.Comment) forge.Comment {
		return forge.Comment{ID: c.ID, Author: accountOf(c.Poster), Body: c.Body, Edited: c.Updated.After(c.Created), Created: c.Created}
	})
	return comments, r.checkComments(ctx, comments)
}

func (r *repository) Reviews(ctx context.Context, number int) ([]forge.Comment, error) {
	reviews, err := r.Notes(ctx, number)
	if err != nil {
		return nil, err
	}
	return reviews, r.checkReviews(ctx, number, reviews)
}

// Notes are reviews. An edit changes only the copy of a review's text that people see, and
// nobody but its author or the instance's administrator can delete the review itself.
func (r *repository) Notes(ctx context.Context, number int) ([]forge.Comment, error) {
	reviews, err := r.submitted(ctx, number)
	return convert(reviews, func(review *sdk.PullReview) forge.Comment {
		return forge.Comment{ID: review.ID, Author: accountOf(review.Reviewer), Body: review.Body, Created: review.Submitted}
	}), err
}

func (r *repository) AddNote(ctx context.Context, number int, commit, body string) error {
	return r.review(ctx, number, sdk.CreatePullReviewOptions{CommitID: commit, Body: body})
}

func (r *repository) submitted(ctx context.Context, number int) ([]*sdk.PullReview, error) {
	reviews, err := pages(maxListed, func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return r.sdk(ctx).ListPullReviews(r.owner, r.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
	})
	return slices.DeleteFunc(reviews, func(review *sdk.PullReview) bool {
		return review.Dismissed || review.State == sdk.ReviewStatePending || review.State == sdk.ReviewStateRequestReview
	}), err
}

// LineComments costs a request for each review, so it lists only those that may be mcplatch's.
func (r *repository) LineComments(ctx context.Context, number int) (comments []forge.Comment, err error) {
	self, err := r.Self(ctx)
	if err != nil {
		return nil, err
	}
	reviews, err := r.submitted(ctx, number)
	if err != nil {
		return nil, err
	}
	for _, review := range reviews {
		if author := accountOf(review.Reviewer); review.CodeCommentsCount == 0 || author.ID != self.ID && !author.Bot {
			continue
		}
		found, _, err := r.sdk(ctx).ListPullReviewComments(r.owner, r.name, int64(number), review.ID)
		if err != nil {
			return nil, explain(err)
		}
		for _, c := range withoutNil(found) {
			comments = append(comments, forge.Comment{ID: c.ID, Author: accountOf(c.Reviewer), Body: c.Body})
		}
	}
	return comments, nil
}

func (r *repository) SaveComment(ctx context.Context, number int, id int64, body string) error {
	// A token that cannot tell its own comments would add one on every run.
	_, err := r.Self(ctx)
	if err == nil && id == 0 {
		_, _, err = r.sdk(ctx).CreateIssueComment(r.owner, r.name, int64(number), sdk.CreateIssueCommentOption{Body: body})
	} else if err == nil {
		_, _, err = r.sdk(ctx).EditIssueComment(r.owner, r.name, id, sdk.EditIssueCommentOption{Body: body})
	}
	return explain(err)
}

// AddLineComments puts a comment about a whole file on its first line, as Gitea has no other place.
func (r *repository) AddLineComments(ctx context.Context, number int, commit string, comments []forge.LineComment) error {
	return r.review(ctx, number, sdk.CreatePullReviewOptions{
		CommitID: commit,
		Body:     "mcplatch found something on these lines that needs a look before merging.",
		Comments: convert(comments, func(c forge.LineComment) sdk.CreatePullReviewComment {
			return sdk.CreatePullReviewComment{Path: c.Path, NewLineNum: int64(max(c.Line, 1)), Body: c.Body}
		}),
	})
}

func (r *repository) review(ctx context.Context, number int, review sdk.CreatePullReviewOptions) error {
	review.State = sdk.ReviewStateComment
	_, _, err := r.sdk(ctx).CreatePullReview(r.owner, r.name, int64(number), review)
	return explain(err)
}
