package gitea

import (
	"context"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

func (r *repository) OpenIssues(ctx context.Context) ([]forge.Comment, error) {
	return r.ownIssues(ctx, sdk.StateOpen, maxListed)
}

func (r *repository) ClosedIssues(ctx context.Context) ([]forge.Comment, error) {
	issues, err := r.ownIssues(ctx, sdk.StateClosed, pageSize)
	return issues, unlessTooLong(err)
}

// ownIssues lists those that the token's account opened, so no number of others can hide one.
func (r *repository) ownIssues(ctx context.Context, state sdk.StateType, limit int) ([]forge.Comment, error) {
	self, err := r.Self(ctx)
	if err != nil {
		return nil, err
	}
	options := sdk.ListIssueOption{State: state, Type: sdk.IssueTypeIssue}
	if !self.Bot { // a workflow's account cannot be looked up by name
		options.CreatedBy = self.Login
	}
	issues, err := pages(limit, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		options.ListOptions = page
		return r.sdk(ctx).ListRepoIssues(r.owner, r.name, options)
	})
	return convert(issues, func(issue *sdk.Issue) forge.Comment {
		return forge.Comment{ID: issue.Index, Author: accountOf(issue.Poster), Body: issue.Body}
	}), err
}

func (r *repository) SaveIssue(ctx context.Context, number int, title, body string, open bool) error {
	if number == 0 {
		_, _, err := r.sdk(ctx).CreateIssue(r.owner, r.name, sdk.CreateIssueOption{Title: title, Body: body})
		return explain(err)
	}
	state := sdk.StateClosed
	if open {
		state = sdk.StateOpen
	}
	_, _, err := r.sdk(ctx).EditIssue(r.owner, r.name, int64(number), sdk.EditIssueOption{Title: title, Body: &body, State: &state})
	return explain(err)
}
