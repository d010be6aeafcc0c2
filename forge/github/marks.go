package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

const maxStatusDescription = 140

func (r *repository) Status(ctx context.Context, commit string) (scan.Verdict, error) {
	statuses, _, err := r.api.Repositories.ListStatuses(ctx, r.owner, r.name, commit, &gh.ListOptions{PerPage: pageSize})
	for _, status := range statuses { // newest first
		if status.GetContext() == forge.StatusContext {
			return map[string]scan.Verdict{"success": scan.Pass, "failure": scan.Fail, "error": scan.Incomplete}[status.GetState()], nil
		}
	}
	return "", explain(err)
}

func (r *repository) StatusDescriptions(ctx context.Context, commit string) (descriptions []string, err error) {
	const mostStatuses = 1000
	statuses, err := pages(mostStatuses, func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		return r.api.Repositories.ListStatuses(ctx, r.owner, r.name, commit, &page)
	})
	for _, status := range statuses {
		if status.GetContext() == forge.StatusContext {
			descriptions = append(descriptions, status.GetDescription())
		}
	}
	return descriptions, unlessTooLong(err)
}

func (r *repository) SetStatus(ctx context.Context, commit string, verdict scan.Verdict, description, detailsURL string) error {
	state := "error"
	switch verdict {
	case scan.Pass:
		state = "success"
	case scan.Fail:
		state = "failure"
	}
	status := &gh.RepoStatus{
		State: &state, Context: gh.String(forge.StatusContext),
		Description: gh.String(text.Truncate(description, maxStatusDescription)),
	}
	if detailsURL != "" {
		status.TargetURL = &detailsURL
	}
	_, _, err := r.api.Repositories.CreateStatus(ctx, r.owner, r.name, commit, status)
	return explain(err)
}

func (r *repository) SetLabel(ctx context.Context, number int, on bool) error {
	if on {
		// go-github sends a bare array, which the API's schema does not allow.
		req, err := r.api.NewRequest(http.MethodPost, r.path("issues/%d/labels", number), map[string][]string{"labels": {forge.Label}})
		if err == nil {
			_, err = r.api.Do(ctx, req, nil)
		}
		return explain(err)
	}
	_, err := r.api.Issues.RemoveLabelForIssue(ctx, r.owner, r.name, number, url.PathEscape(forge.Label))
	if err = explain(err); !errors.Is(err, forge.ErrNotFound) {
		return err
	}
	return nil
}

func (r *repository) Close(ctx context.Context, number int) error {
	_, _, err := r.api.PullRequests.Edit(ctx, r.owner, r.name, number, &gh.PullRequest{State: gh.String("closed")})
	return explain(err)
}
