package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// issueLabel finds the tracking issue among however many others.
const issueLabel = "mcplatch"

// OpenIssues also lists the last updated, in case somebody has taken the label off.
func (r *repository) OpenIssues(ctx context.Context) ([]forge.Comment, error) {
	labelled, err := r.issues(ctx, maxListed, gh.IssueListByRepoOptions{State: "open", Labels: []string{issueLabel}})
	if err != nil || slices.ContainsFunc(labelled, func(issue forge.Comment) bool { return issue.Author.Bot }) {
		return labelled, err
	}
	latest, err := r.issues(ctx, 3*pageSize, gh.IssueListByRepoOptions{State: "open", Sort: "updated"})
	return append(labelled, latest...), unlessTooLong(err)
}

func (r *repository) ClosedIssues(ctx context.Context) ([]forge.Comment, error) {
	issues, err := r.issues(ctx, pageSize, gh.IssueListByRepoOptions{State: "closed", Labels: []string{issueLabel}})
	return issues, unlessTooLong(err)
}

func (r *repository) issues(ctx context.Context, limit int, options gh.IssueListByRepoOptions) ([]forge.Comment, error) {
	issues, err := pages(limit, func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		options.ListOptions = page
		return r.api.Issues.ListByRepo(ctx, r.owner, r.name, &options)
	})
	return convert(slices.DeleteFunc(issues, (*gh.Issue).IsPullRequest), func(issue *gh.Issue) forge.Comment {
		return forge.Comment{ID: int64(issue.GetNumber()), Author: accountOf(issue.GetUser()), Body: issue.GetBody()}
	}), err
}

func (r *repository) SaveIssue(ctx context.Context, number int, title, body string, open bool) error {
	issue := &gh.IssueRequest{Title: &title, Body: &body}
	if number == 0 {
		issue.Labels = &[]string{issueLabel}
		_, _, err := r.api.Issues.Create(sendOnce(ctx), r.owner, r.name, issue)
		return explain(err)
	}
	if issue.State = gh.String("closed"); open {
		issue.State = gh.String("open")
	}
	_, _, err := r.api.Issues.Edit(ctx, r.owner, r.name, number, issue)
	return explain(err)
}
