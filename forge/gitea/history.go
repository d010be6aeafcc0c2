package gitea

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge/burst"
	"mcplatch/forge/internal/names"
	"mcplatch/forge/internal/patch"
)

const (
	// maxSearched bounds the pull requests, by anybody, that one search goes through.
	maxSearched = 2000
	// maxRepositories bounds those that one search asks about.
	maxRepositories = 100
	// maxForeign bounds the bytes of another pull request's diff, and of one of its files.
	maxForeign int64 = 4 << 20
)

// history reads pull requests anywhere on the instance that the token can see.
type history struct {
	*Client
	owner string // of the repository under review
}

// Search checks each author itself: Gitea 1.25 takes created_by, and ignores it.
func (h history) Search(ctx context.Context, author string, from, to time.Time, publicOnly bool) (found []burst.Candidate, whole bool, err error) {
	older := func(issue *sdk.Issue) bool { return issue.Created.Before(from) } // the newest come first
	issues, err := pagesUntil(maxSearched, older, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return h.sdk(ctx).ListIssues(sdk.ListIssueOption{ListOptions: page, Type: sdk.IssueTypePull, State: sdk.StateAll, CreatedBy: author, Since: from.UTC()})
	})
	whole, homes := err == nil, map[string]*sdk.Repository{}
	for _, issue := range issues {
		if !strings.EqualFold(valueOf(issue.Poster).UserName, author) || issue.OriginalAuthor != "" || older(issue) || issue.Created.After(to) {
			continue
		}
		repo := valueOf(issue.Repository)
		home := homes[repo.FullName]
		if home == nil {
			if len(homes) == maxRepositories {
				return found, false, nil
			}
			var err error
			if home, _, err = h.sdk(ctx).GetRepo(repo.Owner, repo.Name); err != nil {
				return found, false, explain(err)
			}
			homes[repo.FullName] = home
		}
		pull := burst.PullRequest{
			Repository: repo.FullName, Number: int(issue.Index), Created: issue.Created, Merged: valueOf(issue.PullRequest).HasMerged,
			Private: restricted(home), Internal: internal(home),
			// One bot may serve owners who are not to learn of each other's repositories.
			Hidden: restricted(home) && !strings.EqualFold(repo.Owner, h.owner),
		}
		if !pull.Private || !publicOnly {
			found = append(found, burst.Candidate{PullRequest: pull, Text: issue.Title + "\n" + issue.Body})
		}
	}
	return found, whole, unlessTooLong(err)
}

// Files reads the diff, which has the hunks that the list of files lacks. The list serves only
// for a diff that is too large. Neither has a file's whole id, so it is named NUMBER:PATH.
func (h history) Files(ctx context.Context, repository string, number, page int) (files []burst.File, more bool, err error) {
	owner, name, err := names.Split(repository)
	if err != nil {
		return nil, false, err
	}
	add := func(path, hunks string, added bool) {
		files = append(files, burst.File{Path: path, Blob: fmt.Sprintf("%d:%s", number, path), Hunks: hunks, Added: added})
	}
	api := h.sdk(context.WithValue(ctx, replyLimit{}, maxForeign))
	if page == 1 {
		diff, _, err := api.GetPullRequestDiff(owner, name, int64(number), sdk.PullRequestDiffOptions{})
		if err = explain(err); !errors.Is(err, errTooLarge) {
			for _, file := range patch.Split(string(diff)) {
				add(file.Path, file.Hunks, file.Added)
			}
			return files, false, err
		}
	}
	listed, resp, err := api.ListPullRequestFiles(owner, name, int64(number), sdk.ListPullRequestFilesOptions{ListOptions: sdk.ListOptions{Page: page, PageSize: pageSize}})
	if err != nil {
		return nil, false, explain(err)
	}
	for _, file := range withoutNil(listed) {
		if file.Status != "deleted" {
			add(file.Filename, "", file.Status == "added")
		}
	}
	return files, resp.NextPage > page, nil
}

func (h history) Blob(ctx context.Context, repository, id string) ([]byte, error) {
	owner, name, err := names.Split(repository)
	if err != nil {
		return nil, err
	}
	digits, path, _ := strings.Cut(id, ":")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return nil, fmt.Errorf("%q is not the id of a file", id)
	}
	head, err := h.pullHead(ctx, owner, name, number)
	if err != nil {
		return nil, err
	}
	content, _, err := h.sdk(context.WithValue(ctx, replyLimit{}, maxForeign)).GetFile(owner, name, head, path)
	return content, explain(err)
}

func (h history) AccountCreated(ctx context.Context, login string) (time.Time, error) {
	user, _, err := h.sdk(ctx).GetUserInfo(login)
	return valueOf(user).Created, explain(err)
}
