package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge/burst"
	"mcplatch/forge/internal/names"
)

const maxSearchPages = 3

// history reads pull requests anywhere on GitHub.
type history struct{ *Client }

func (h history) Search(ctx context.Context, author string, from, to time.Time, publicOnly bool) ([]burst.Candidate, bool, error) {
	name, bot := strings.CutSuffix(author, "[bot]")
	if !names.Plain(name) {
		return nil, false, fmt.Errorf("%q cannot be searched for", author)
	}
	if bot {
		name = "app/" + name
	}
	query := fmt.Sprintf("is:pr author:%s created:>=%s", name, from.UTC().Format(time.RFC3339))
	if publicOnly && h.seesPrivate {
		query += " is:public"
	}
	var found []burst.Candidate
	whole, seen := true, 0
	for page := 1; page <= maxSearchPages; page++ {
		options := &gh.SearchOptions{Sort: "created", Order: "asc", ListOptions: gh.ListOptions{Page: page, PerPage: pageSize}}
		result, resp, err := h.api.Search.Issues(ctx, query, options)
		if err != nil {
			return found, false, explain(err)
		}
		whole, seen = whole && !result.GetIncompleteResults(), seen+len(result.Issues)
		past := false
		for _, issue := range result.Issues {
			if issue.GetCreatedAt().After(to) {
				past = true
			} else if candidate, ok := candidateOf(issue); ok {
				found = append(found, candidate)
			} else {
				whole = false
			}
		}
		if past || resp.NextPage == 0 {
			return found, whole && (past || seen >= result.GetTotal()), nil
		}
	}
	return found, false, nil
}

func candidateOf(issue *gh.Issue) (burst.Candidate, bool) {
	// Only the name is taken from the address: requests go to the API's own host.
	parts := strings.Split(issue.GetRepositoryURL(), "/")
	repository := strings.Join(parts[max(0, len(parts)-2):], "/")
	_, _, err := names.Split(repository)
	links := issue.GetPullRequestLinks()
	return burst.Candidate{
		PullRequest: burst.PullRequest{
			Repository: repository, Number: issue.GetNumber(), Created: issue.GetCreatedAt().Time,
			Merged: links != nil && links.MergedAt != nil,
		},
		Text: issue.GetTitle() + "\n" + issue.GetBody(),
	}, err == nil && issue.CreatedAt != nil
}

func (h history) Files(ctx context.Context, repository string, number, page int) ([]burst.File, bool, error) {
	owner, name, err := names.Split(repository)
	if err != nil {
		return nil, false, err
	}
	files, resp, err := h.api.PullRequests.ListFiles(ctx, owner, name, number, &gh.ListOptions{Page: page, PerPage: pageSize})
	if err != nil {
		return nil, false, explain(err)
	}
	files = slices.DeleteFunc(files, func(file *gh.CommitFile) bool { return file.GetStatus() == "removed" })
	return convert(files, func(file *gh.CommitFile) burst.File {
		p := patchOf(file)
		return burst.File{Path: p.Path, Blob: p.Blob, Hunks: p.Hunks, Added: file.GetStatus() == "added"}
	}), resp.NextPage != 0, nil
}

func (h history) Blob(ctx context.Context, repository, id string) ([]byte, error) {
	owner, name, err := names.Split(repository)
	if err != nil {
		return nil, err
	}
	return h.blob(ctx, owner, name, id)
}

func (h history) AccountCreated(ctx context.Context, login string) (time.Time, error) {
	user, _, err := h.api.Users.Get(ctx, url.PathEscape(login))
	return user.GetCreatedAt().Time, explain(err)
}
