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

func infoOf(r *gh.Repository) forge.RepositoryInfo {
	return forge.RepositoryInfo{ID: r.GetID(), Name: r.GetFullName(), Private: r.GetPrivate(), DefaultBranch: r.GetDefaultBranch()}
}

// List returns the installation's repositories that are not archived.
func (i *Installation) List(ctx context.Context) ([]forge.RepositoryInfo, error) {
	var all []forge.RepositoryInfo
	_, err := pages(maxOwned, func(page gh.ListOptions) ([]struct{}, *gh.Response, error) {
		list, resp, err := i.api.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, err
		}
		// Only this much is kept: whole repositories would take gigabytes.
		for _, repository := range list.Repositories {
			if !repository.GetArchived() {
				all = append(all, infoOf(repository))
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

// Describe returns what is known of a repository, and the commit at the tip of its default branch,
// which is empty if nothing has been pushed to it.
func (i *Installation) Describe(ctx context.Context, fullName string) (info forge.RepositoryInfo, commit string, err error) {
	r, err := i.repository(fullName)
	if err != nil {
		return info, "", err
	}
	about, _, err := i.api.Repositories.Get(ctx, r.owner, r.name)
	if err != nil {
		return info, "", explain(err)
	}
	if info = infoOf(about); info.DefaultBranch == "" {
		return info, "", errors.New("GitHub's reply names no default branch")
	}
	info.Name = cmp.Or(info.Name, fullName)
	commit, err = r.Tip(ctx, info.DefaultBranch)
	switch missing := errors.Is(err, forge.ErrNotFound); {
	case missing && about.GetSize() > 0:
		// This happens while the branch is renamed. It must not pass for a repository without a policy.
		err = fmt.Errorf("GitHub does not find the default branch, %s", info.DefaultBranch)
	case missing || answered(err, http.StatusConflict):
		err = nil
	}
	return info, commit, err
}

// DefaultTip is [Installation.Describe] for the default branch alone.
func (i *Installation) DefaultTip(ctx context.Context, fullName string) (branch, commit string, err error) {
	info, commit, err := i.Describe(ctx, fullName)
	return info.DefaultBranch, commit, err
}
