package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

// maxSyncWait bounds the wait for a push to reach its pull request.
const maxSyncWait = 30 * time.Second

// Get waits until the repository has the head. Gitea names a new head at once, and copies it
// from the fork a moment later.
func (r *repository) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	deadline := time.Now().Add(maxSyncWait)
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 2*time.Second) {
		found, _, err := r.sdk(ctx).GetPullRequest(r.owner, r.name, int64(number))
		if err != nil {
			return forge.PullRequest{}, explain(err)
		}
		pull := pullOf(found)
		// If this is unknown and the head is missing, reading the head fails and says so.
		copied, _ := r.pullHead(ctx, r.owner, r.name, number)
		if !pull.Open && copied != "" {
			pull.Head = copied // the branch may have moved on since
		}
		if pull.Head == "" || pull.Base == "" {
			return forge.PullRequest{}, errors.New("the reply names no commits")
		}
		if copied == pull.Head || copied == "" || time.Now().After(deadline) || !pause(ctx, wait) {
			return pull, nil
		}
	}
}

func pullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// pullHead returns the commit that a repository holds for a pull request.
func (c *Client) pullHead(ctx context.Context, owner, name string, number int) (string, error) {
	refs, _, err := c.sdk(ctx).GetRepoRefs(owner, name, pullRef(number))
	if err != nil {
		return "", explain(err)
	}
	for _, ref := range withoutNil(refs) {
		if ref.Ref == pullRef(number) && ref.Object != nil {
			return ref.Object.SHA, nil
		}
	}
	return "", fmt.Errorf("%s: %w", pullRef(number), forge.ErrNotFound)
}

func (r *repository) Open(ctx context.Context, limit int) ([]forge.PullRequest, error) {
	pulls, err := pages(limit, func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return r.sdk(ctx).ListRepoPullRequests(r.owner, r.name, sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen, Sort: "recentupdate"})
	})
	if err := unlessTooLong(err); err != nil {
		return nil, err
	}
	return convert(pulls[:min(limit, len(pulls))], pullOf), nil
}

// Patches lists none. Gitea's list of files has no hunks, and nothing needs them: requests are
// not rationed, and a comment can be put on any line of the new file.
func (r *repository) Patches(context.Context, int) ([]forge.Patch, error) { return nil, nil }

func (r *repository) Queued(context.Context, string, []forge.Commit) ([]int, error) {
	return nil, fmt.Errorf("a %s is %w", forge.MergeQueue, forge.ErrUnsupported)
}

func pullOf(found *sdk.PullRequest) forge.PullRequest {
	base, head := valueOf(found.Base), valueOf(found.Head)
	home := valueOf(base.Repository)
	pull := forge.PullRequest{
		Number:     int(found.Index),
		Author:     accountOf(found.Poster),
		Created:    valueOf(found.Created),
		Updated:    valueOf(found.Updated),
		Open:       found.State != sdk.StateClosed,
		Merged:     found.HasMerged,
		Base:       base.Sha,
		BaseBranch: base.Ref,
		SideBranch: !slices.Contains([]string{"", base.Ref}, home.DefaultBranch),
		Head:       head.Sha,
		Ref:        pullRef(int(found.Index)),
		// Anybody who can read may push to refs/for/BRANCH. The head is then in this repository,
		// but on no branch of it.
		Fork:         head.Repository == nil || head.RepoID != base.RepoID || head.Ref == pullRef(int(found.Index)),
		Private:      restricted(&home),
		Internal:     internal(&home),
		ChangedFiles: valueOf(found.ChangedFiles),
		Labels:       convert(withoutNil(found.Labels), func(label *sdk.Label) string { return label.Name }),
		HomeID:       home.ID,
		Home:         home.FullName,
	}
	if found.MergeBase != "" && (pull.Merged || pull.Base == "") {
		pull.Base = found.MergeBase // Gitea names the branch's tip, which holds the change by now
	}
	return pull
}

// restricted reports whether some people cannot see a repository, for its own sake or its owner's.
func restricted(repo *sdk.Repository) bool {
	return repo.Private || repo.Internal || !slices.Contains([]sdk.VisibleType{"", sdk.VisibleTypePublic}, valueOf(repo.Owner).Visibility)
}

// internal reports whether it is restricted for its owner's sake alone.
func internal(repo *sdk.Repository) bool { return restricted(repo) && !repo.Private }

func accountOf(user *sdk.User) forge.Account {
	u := valueOf(user)
	return forge.Account{ID: u.ID, Login: u.UserName, Bot: u.ID == actionsID}
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
