package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
)

// maxPullFiles is as many as GitHub lists.
const maxPullFiles = 3000

// A pullReply is what is used of a pull request. go-github's type lacks the stack, and leads
// to so many others that preparing to decode it takes a tenth of a quiet run.
type pullReply struct {
	Number       int
	State        string
	User         *gh.User
	Association  string     `json:"author_association"`
	Created      time.Time  `json:"created_at"`
	Updated      time.Time  `json:"updated_at"`
	MergedAt     *time.Time `json:"merged_at"`
	Merged       bool
	Base, Head   branchReply
	Stack        struct{ Base struct{ Ref string } }
	Labels       []*gh.Label
	Comments     *int // a list leaves it out
	ChangedFiles int  `json:"changed_files"`
}

type branchReply struct {
	SHA, Ref string
	Repo     struct {
		ID            int64
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
		Size          int
		Private       bool
		Visibility    string
	}
}

func (r *repository) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	var pull pullReply
	if _, err := r.get(ctx, r.path("pulls/%d", number), &pull); err != nil {
		return forge.PullRequest{}, explain(err)
	}
	if pull.Head.SHA == "" || pull.Base.SHA == "" {
		return forge.PullRequest{}, errors.New("GitHub's reply names no commits")
	}
	pull.Number = number
	return r.pullOf(pull), nil
}

func (r *repository) Open(ctx context.Context, limit int) ([]forge.PullRequest, error) {
	pulls, err := pages(limit, func(page gh.ListOptions) (pulls []pullReply, resp *gh.Response, err error) {
		resp, err = r.get(ctx, r.path("pulls?direction=desc&page=%d&per_page=%d&sort=updated&state=open", page.Page, page.PerPage), &pulls)
		return pulls, resp, err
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

func (r *repository) pullOf(pull pullReply) forge.PullRequest {
	base, head := pull.Base, pull.Head
	home := cmp.Or(base.Repo.FullName, r.owner+"/"+r.name)
	r.small.Store(base.Repo.Size <= smallRepository)
	return forge.PullRequest{
		Number:       pull.Number,
		HomeID:       base.Repo.ID,
		Home:         home,
		Author:       accountOf(pull.User),
		Created:      pull.Created,
		Updated:      pull.Updated,
		Open:         pull.State != "closed",
		Merged:       pull.Merged || pull.MergedAt != nil,
		Base:         base.SHA,
		BaseBranch:   base.Ref,
		SideBranch:   !slices.Contains([]string{"", base.Ref}, base.Repo.DefaultBranch),
		StackBase:    pull.Stack.Base.Ref,
		Head:         head.SHA,
		Ref:          fmt.Sprintf("refs/pull/%d/head", pull.Number),
		Fork:         !strings.EqualFold(head.Repo.FullName, home),
		Member:       slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, pull.Association),
		Private:      base.Repo.Private,
		Internal:     base.Repo.Visibility == "internal",
		ChangedFiles: pull.ChangedFiles,
		Labels:       convert(pull.Labels, (*gh.Label).GetName),
		NoComments:   pull.Comments != nil && *pull.Comments == 0,
		Commented:    pull.Comments != nil && *pull.Comments > 0,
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
