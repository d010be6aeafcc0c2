package app

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/site"
	"mcplatch/forge/github"
)

// githubHost is the App as a GitHub App.
type githubHost struct {
	*App
	api *github.App
}

func newGitHub(a *App) (host, error) {
	api, err := github.NewApp(a.config.APIURL, a.config.AppID, a.config.PrivateKey)
	return &githubHost{a, api}, err
}

// connect sends no request, so that deliveries are taken while GitHub's API is down.
func (h *githubHost) connect(context.Context) (store.Host, site.Site, error) {
	return store.Host{
		Forge: GitHub, Address: cmp.Or(h.config.APIURL, "https://api.github.com"),
		Credential: strconv.FormatInt(h.config.AppID, 10) + " " + string(h.config.PrivateKey),
	}, site.GitHub(h.config.APIURL), nil
}

func (*githubHost) catchUpInterval() time.Duration { return 5 * time.Minute }

func (h *githubHost) installations(ctx context.Context) ([]int64, error) {
	return h.api.Installations(ctx)
}

func (h *githubHost) installation(ctx context.Context, id int64, fresh bool) (installation, error) {
	if fresh {
		h.api.Forget(id)
	}
	signedIn, err := h.api.Installation(ctx, id)
	return githubInstallation{signedIn}, err
}

type githubInstallation struct{ *github.Installation }

// guard asks nothing: GitHub sends the App only the events of repositories that it is installed on.
func (i githubInstallation) guard(_ context.Context, name string) (display, error) {
	return &checkRuns{installation: i.Installation, repository: name, runs: map[string]*github.CheckRun{}}, nil
}
