package app

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
	"mcplatch/forge"
	"mcplatch/forge/gitea"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// giteaHost is the App as a bot account on Gitea or Forgejo. An installation is an owner, by its id.
type giteaHost struct {
	*App
	client *gitea.Client
	bot    *gitea.Bot // set by connect
	// caughtUp is set once this replica has caught up.
	caughtUp atomic.Bool
}

func newGitea(a *App) (host, error) {
	client, err := gitea.New(gitea.Options{APIURL: a.config.APIURL, Token: a.config.Token})
	if err != nil {
		return nil, fmt.Errorf("--api-url: %w", err)
	}
	return &giteaHost{App: a, client: client}, nil
}

func (h *giteaHost) connect(ctx context.Context) (_ store.Host, _ site.Site, err error) {
	const scopes = "`write:repository`, `write:issue`, `read:user` and `read:organization`"
	switch h.bot, err = h.client.SignIn(ctx); {
	case errors.Is(err, gitea.ErrToken):
		err = fmt.Errorf("%s does not know MCPLATCH_TOKEN; make a token in the bot account's Settings, under Applications", h.config.APIURL)
	case errors.Is(err, forge.ErrDenied):
		err = fmt.Errorf("MCPLATCH_TOKEN needs the scopes %s, and an account that may sign in (%w)", scopes, err)
	case err != nil:
		err = fmt.Errorf("cannot reach Gitea at --api-url %s: %w", h.config.APIURL, err)
	}
	if err != nil {
		return store.Host{}, site.Site{}, err
	}
	h.log.Info("signed in; Gitea has no check runs, code scanning or merge queue, so verdicts are commit statuses and approvals are comments",
		"account", h.bot.Account.Login)
	return store.Host{
		Forge: Gitea, Address: h.config.APIURL, Account: fmt.Sprint(h.bot.Account.ID, " ", h.bot.Created.Unix()), Credential: h.config.Token,
	}, site.Gitea(h.bot.WebURL), nil
}

func (h *giteaHost) installations(ctx context.Context) ([]int64, error) {
	guarded, err := h.bot.Guarded(ctx, 0)
	if err == nil && len(guarded) == 0 {
		h.log.Warn("no repository is guarded; give the bot write access, through a team or as a collaborator", "account", h.bot.Account.Login)
	}
	var owners []int64
	for _, repository := range guarded {
		owners = append(owners, repository.Owner)
	}
	slices.Sort(owners)
	return slices.Compact(owners), err
}

func (h *giteaHost) installation(_ context.Context, id int64, _ bool) (installation, error) {
	return giteaOwner{h, id}, nil
}

type giteaOwner struct {
	*giteaHost
	id int64
}

func (o giteaOwner) List(ctx context.Context) (listed []forge.RepositoryInfo, err error) {
	guarded, err := o.bot.Guarded(ctx, o.id)
	for _, repository := range guarded {
		listed = append(listed, repository.RepositoryInfo)
	}
	return listed, err
}

func (o giteaOwner) Describe(ctx context.Context, name string) (forge.RepositoryInfo, string, error) {
	state, err := o.bot.State(ctx, name)
	if err != nil {
		return forge.RepositoryInfo{}, "", err
	}
	tip, err := o.bot.DefaultTip(ctx, state)
	return state.RepositoryInfo, tip, err
}

func (o giteaOwner) Repository(name string) (forge.Repository, error) { return o.bot.Repository(name) }

// Spare is always nil, as Gitea does not ration requests.
func (giteaOwner) Spare() error { return nil }

// guard has to ask, because a webhook may cover more repositories than the bot was given.
func (o giteaOwner) guard(ctx context.Context, name string) (display, error) {
	_, err := o.guarded(ctx, name)
	return statuses{o.giteaHost, name}, err
}

func (h *giteaHost) guarded(ctx context.Context, name string) (gitea.RepositoryState, error) {
	state, err := h.bot.State(ctx, name)
	if errors.Is(err, forge.ErrNotFound) || err == nil && !state.Guarded {
		err = fmt.Errorf("%w; unless it is archived or deleted, give %s write access to it", errUnguarded, h.bot.Account.Login)
	}
	return state, err
}

// statuses is Gitea's display.
type statuses struct {
	*giteaHost
	repository string
}

// link leads to the pull request. It names the base too, so that a status shows what it was given for.
func (s statuses) link(pull forge.PullRequest) string {
	return s.site.Pull(s.repository, pull.Number) + "?base=" + url.QueryEscape(pull.BaseBranch)
}

func (s statuses) begin(ctx context.Context, pull forge.PullRequest) error {
	shown, err := s.bot.Shown(ctx, s.repository, pull.Head)
	if err == nil && shown.URL != s.link(pull) {
		err = s.bot.Show(ctx, s.repository, pull.Head, gitea.Status{Description: underWay, URL: s.link(pull)})
	}
	return err
}

func (s statuses) show(ctx context.Context, c conclusion) error {
	const longest = 250
	status := gitea.Status{Verdict: c.verdict, Description: c.title, URL: s.link(c.Pull)}
	if c.Report.Verdict == scan.Incomplete {
		// What stopped the review may have kept it from commenting.
		status.Description = text.Line("Could not check "+reason(c.Report), longest)
	}
	// A status has no room for what failed while the rest was published.
	for _, warning := range c.Warnings {
		s.log.Warn("part of a review failed", "repository", s.repository, "number", c.Pull.Number, "error", warning)
	}
	for _, notice := range c.Notices {
		s.log.Info("a review has a notice", "repository", s.repository, "number", c.Pull.Number, "notice", notice)
	}
	if shown, err := s.bot.Shown(ctx, s.repository, c.Commit); err == nil && shown == status {
		return nil
	}
	return s.bot.Show(ctx, s.repository, c.Commit, status)
}
