package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// maxPullFiles is as many as GitHub lists.
const maxPullFiles = 3000

func (r *repository) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	var pull struct { // go-github's type lacks the stack
		gh.PullRequest
		Stack struct{ Base struct{ Ref string } }
	}
	req, err := r.api.NewRequest(http.MethodGet, r.path("pulls/%d", number), nil)
	if err == nil {
		_, err = r.api.Do(ctx, req, &pull)
	}
	if err != nil {
		return forge.PullRequest{}, explain(err)
	}
	if pull.GetHead().GetSHA() == "" || pull.GetBase().GetSHA() == "" {
		return forge.PullRequest{}, errors.New("GitHub's reply names no commits")
	}
	pull.Number = &number
	found := r.pullOf(&pull.PullRequest)
	found.StackBase = pull.Stack.Base.Ref
	return found, nil
}

func (r *repository) Open(ctx context.Context, limit int) ([]forge.PullRequest, error) {
	pulls, err := pages(limit, func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		options := &gh.PullRequestListOptions{State: "open", Sort: "updated", Direction: "desc", ListOptions: page}
		return r.api.PullRequests.List(ctx, r.owner, r.name, options)
	})
	if err != nil && !errors.Is(err, errTooLong) {
		return nil, err
	}
	return convert(pulls[:min(limit, len(pulls))], r.pullOf), nil
}

func (r *repository) Patches(ctx context.Context, number int) ([]forge.Patch, error) {
	return r.patchesBetween(ctx, number, 0, maxPullFiles/pageSize)
}

// FurtherPatches skips the pages that the known patches would fill. GitHub does not promise that
// both lists have one order, so it reads those pages after all if a known file comes later.
func (r *repository) FurtherPatches(ctx context.Context, number int, known []forge.Patch) ([]forge.Patch, error) {
	skipped, paths := len(known)/pageSize, map[string]bool{}
	for _, p := range known[:skipped*pageSize] {
		paths[p.Path] = true
	}
	later, err := r.patchesBetween(ctx, number, skipped, maxPullFiles/pageSize)
	if err != nil || !slices.ContainsFunc(later, func(p forge.Patch) bool { return paths[p.Path] }) {
		return later, err
	}
	earlier, err := r.patchesBetween(ctx, number, 0, skipped)
	return append(earlier, later...), err
}

// patchesBetween reads the pages that follow one page, up to another.
func (r *repository) patchesBetween(ctx context.Context, number, after, last int) ([]forge.Patch, error) {
	files, err := pages((last-after)*pageSize, func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		page.Page = max(page.Page, after+1)
		return r.api.PullRequests.ListFiles(ctx, r.owner, r.name, number, &page)
	})
	if err != nil && !errors.Is(err, errTooLong) {
		return nil, err
	}
	return convert(files, r.learnPatch), nil
}

func (r *repository) pullOf(pull *gh.PullRequest) forge.PullRequest {
	base, head := pull.GetBase(), pull.GetHead()
	home := base.GetRepo().GetFullName()
	if home == "" {
		home = r.owner + "/" + r.name
	}
	r.small.Store(base.GetRepo().GetSize() <= smallRepository)
	return forge.PullRequest{
		Number:       pull.GetNumber(),
		HomeID:       base.GetRepo().GetID(),
		Home:         home,
		Author:       accountOf(pull.GetUser()),
		Created:      pull.GetCreatedAt().Time,
		Updated:      pull.GetUpdatedAt().Time,
		Open:         pull.GetState() != "closed",
		Merged:       pull.GetMerged() || pull.MergedAt != nil,
		Base:         base.GetSHA(),
		BaseBranch:   base.GetRef(),
		SideBranch:   !slices.Contains([]string{"", base.GetRef()}, base.GetRepo().GetDefaultBranch()),
		Head:         head.GetSHA(),
		Ref:          fmt.Sprintf("refs/pull/%d/head", pull.GetNumber()),
		Fork:         !strings.EqualFold(head.GetRepo().GetFullName(), home),
		Member:       slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, pull.GetAuthorAssociation()),
		Private:      base.GetRepo().GetPrivate(),
		Internal:     base.GetRepo().GetVisibility() == "internal",
		ChangedFiles: pull.GetChangedFiles(),
		Labels:       convert(pull.Labels, (*gh.Label).GetName),
		NoComments:   pull.Comments != nil && *pull.Comments == 0,
		Commented:    pull.GetComments() > 0,
	}
}

func accountOf(user *gh.User) forge.Account {
	return forge.Account{ID: user.GetID(), Login: user.GetLogin(), Bot: user.GetType() == "Bot" || strings.HasSuffix(user.GetLogin(), "[bot]")}
}

func (r *repository) CanWrite(ctx context.Context, account forge.Account) (bool, error) {
	if account.Login == "" {
		return false, nil
	}
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, url.PathEscape(account.Login))
	if err = explain(err); errors.Is(err, forge.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if id := level.GetUser().GetID(); id != 0 && account.ID != 0 && id != account.ID {
		return false, nil // the login has changed hands
	}
	return slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()), nil
}

func (r *repository) Self(ctx context.Context) (forge.Account, error) {
	user, _, err := r.api.Users.Get(ctx, "")
	if err = explain(err); errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound) {
		return forge.Account{}, nil // an installation's token is nobody
	}
	return accountOf(user), err
}
