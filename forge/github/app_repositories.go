package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

func summaryOf(r *gh.Repository) forge.Summary {
	return forge.Summary{ID: r.GetID(), Name: r.GetFullName(), Private: r.GetPrivate(), DefaultBranch: r.GetDefaultBranch()}
}

// List returns the installation's repositories that are not archived.
func (i *Installation) List(ctx context.Context) ([]forge.Summary, error) {
	var all []forge.Summary
	_, err := pages(maxOwned, func(page gh.ListOptions) ([]struct{}, *gh.Response, error) {
		list, resp, err := i.api.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, err
		}
		// Only summaries are kept: whole repositories would take gigabytes.
		for _, repository := range list.Repositories {
			if !repository.GetArchived() {
				all = append(all, summaryOf(repository))
			}
		}
		return make([]struct{}, len(list.Repositories)), resp, nil
	})
	return all, err
}

// Repositories maps the name of each repository that is not archived to whether it is private.
func (i *Installation) Repositories(ctx context.Context) (map[string]bool, error) {
	all, err := i.List(ctx)
	private := map[string]bool{}
	for _, repository := range all {
		private[repository.Name] = repository.Private
	}
	return private, err
}

// Describe returns a repository's summary and the commit at the tip of its default branch,
// which is empty if nothing has been pushed to it.
func (i *Installation) Describe(ctx context.Context, fullName string) (summary forge.Summary, commit string, err error) {
	r, err := i.repository(fullName)
	if err != nil {
		return summary, "", err
	}
	about, _, err := i.api.Repositories.Get(ctx, r.owner, r.name)
	if err != nil {
		return summary, "", explain(err)
	}
	if summary = summaryOf(about); summary.DefaultBranch == "" {
		return summary, "", errors.New("GitHub's reply names no default branch")
	}
	summary.Name = cmp.Or(summary.Name, fullName)
	commit, err = r.Tip(ctx, summary.DefaultBranch)
	switch missing := errors.Is(err, forge.ErrNotFound); {
	case missing && about.GetSize() > 0:
		// As while it is renamed. That must not pass for a repository without a policy.
		err = fmt.Errorf("GitHub does not find the default branch, %s", summary.DefaultBranch)
	case missing || answered(err, http.StatusConflict):
		err = nil
	}
	return summary, commit, err
}

// DefaultTip is [Installation.Describe] for the default branch alone.
func (i *Installation) DefaultTip(ctx context.Context, fullName string) (branch, commit string, err error) {
	summary, commit, err := i.Describe(ctx, fullName)
	return summary.DefaultBranch, commit, err
}
