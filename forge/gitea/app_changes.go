package gitea

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
)

// maxFollowed bounds the repositories, or the pull requests, of one listing.
const maxFollowed = 1_000_000

// search goes through repositories until visit returns false. It returns the first reply's header.
func (b *Bot) search(ctx context.Context, query string, visit func(RepositoryState) bool) (first http.Header, err error) {
	for page, read := 1, 0; read < maxFollowed; page++ {
		var reply struct{ Data []*sdk.Repository }
		header, err := b.get(ctx, fmt.Sprintf("repos/search?private=true&archived=false&limit=%d&page=%d&%s", pageSize, page, query), &reply)
		if err != nil {
			return nil, err
		}
		if page == 1 {
			first = header
		}
		found := withoutNil(reply.Data)
		for _, repository := range found {
			if !visit(stateOf(repository)) {
				return first, nil
			}
		}
		total, uncounted := strconv.Atoi(header.Get("X-Total-Count"))
		if read += len(found); len(found) == 0 || uncounted == nil && read >= total {
			return first, nil
		}
	}
	return nil, errTooLong
}

// within narrows a search to where the bot has been given access, which leaves out the rest of a
// public instance. An administrator has access everywhere.
func (b *Bot) within() string {
	if b.admin {
		return ""
	}
	return fmt.Sprintf("uid=%d&", b.Account.ID)
}

// Guarded lists the guarded repositories of the owner with an id, or of all owners if that is zero.
func (b *Bot) Guarded(ctx context.Context, owner int64) (guarded []RepositoryState, err error) {
	query := b.within()
	if owner != 0 {
		query = fmt.Sprintf("uid=%d&exclusive=true&", owner)
	}
	_, err = b.search(ctx, query+"sort=id&order=asc", func(s RepositoryState) bool {
		if s.Guarded {
			guarded = append(guarded, s)
		}
		return true
	})
	return guarded, err
}

// Changes are what has happened on the instance since some time.
type Changes struct {
	// Now is Gitea's own clock, from before the rest was read.
	Now time.Time
	// Repositories have been made, pushed to or changed. Not all are guarded.
	Repositories []RepositoryState
	// InReach counts the bot's repositories, changed or not. Nothing else shows that it was given
	// one, or that one was deleted.
	InReach int64
	// Pulls holds, by repository, the pull requests that were opened, pushed to, commented on or
	// closed. Editing or deleting a comment does not count. Not all are in guarded repositories.
	Pulls map[string][]int
}

// Changes takes two requests if nothing has changed. With the zero time it reads only Now and InReach.
func (b *Bot) Changes(ctx context.Context, since time.Time) (c Changes, err error) {
	c.Now = time.Now()
	header, err := b.search(ctx, b.within()+"sort=updated&order=desc", func(s RepositoryState) bool {
		if since.IsZero() || s.Updated.Before(since) {
			return false
		}
		c.Repositories = append(c.Repositories, s)
		return true
	})
	if now, unknown := http.ParseTime(header.Get("Date")); unknown == nil {
		c.Now = now
	}
	c.InReach, _ = strconv.ParseInt(header.Get("X-Total-Count"), 10, 64) // zero if it is not told
	if err != nil || since.IsZero() {
		return c, err
	}
	issues, err := pages(maxFollowed, func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return b.sdk(ctx).ListIssues(sdk.ListIssueOption{ListOptions: page, Type: sdk.IssueTypePull, State: sdk.StateAll, Since: since.UTC()})
	})
	c.Pulls = map[string][]int{}
	for _, issue := range issues {
		name := valueOf(issue.Repository).FullName
		c.Pulls[name] = append(c.Pulls[name], int(issue.Index))
	}
	return c, err
}

// PullSince returns a pull request, and whether anything since a time can have changed its
// verdict apart from its head: an approval command, a dismissed review, another base or a reopening.
func (b *Bot) PullSince(ctx context.Context, fullName string, number int, since time.Time) (pull forge.PullRequest, decisive bool, err error) {
	r, err := b.repository(fullName)
	if err != nil {
		return pull, false, err
	}
	found, _, err := b.sdk(ctx).GetPullRequest(r.owner, r.name, int64(number))
	if err != nil {
		return pull, false, explain(err)
	}
	decides := func(entry timelineEntry) bool {
		return forge.HasCommand(entry.Body) || slices.Contains([]string{"change_target_branch", "dismiss_review", "reopen"}, entry.Type)
	}
	for page := 1; page <= maxListed/pageSize; page++ {
		var entries []timelineEntry
		query := fmt.Sprintf("since=%s&limit=%d&page=%d", url.QueryEscape(since.Format(time.RFC3339)), pageSize, page)
		if _, err := b.get(ctx, r.path("issues/%d/timeline?%s", number, query), &entries); err != nil || len(entries) == 0 {
			return pullOf(found), false, err
		}
		if slices.ContainsFunc(entries, decides) {
			break
		}
	}
	return pullOf(found), true, nil
}

// Pushed lists the files that differ between an earlier tip of a branch and a later one, and
// perhaps more. The list is not whole after a forced push, or after more commits than fit a page.
func (b *Bot) Pushed(ctx context.Context, fullName, before, after string) (paths []string, whole bool, err error) {
	r, err := b.repository(fullName)
	if err != nil {
		return nil, false, err
	}
	var commits []*sdk.Commit
	query := url.Values{"sha": {after}, "not": {before}, "stat": {"false"}, "verification": {"false"}, "files": {"true"}, "limit": {strconv.Itoa(pageSize)}}
	if _, err := b.get(ctx, r.path("commits?%s", query.Encode()), &commits); err != nil {
		return nil, false, err
	}
	byID := map[string]*sdk.Commit{}
	for _, c := range withoutNil(commits) {
		byID[valueOf(c.CommitMeta).SHA] = c
	}
	// A commit's files are those that differ from its first parent's.
	for at := after; at != before; {
		c := byID[at]
		if c == nil || len(c.Parents) == 0 || len(c.Files) == 0 {
			return nil, false, nil
		}
		delete(byID, at)
		for _, file := range withoutNil(c.Files) {
			paths = append(paths, file.Filename)
		}
		at = parentsOf(c)[0]
	}
	return paths, true, nil
}
