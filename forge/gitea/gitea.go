// Package gitea adapts Gitea's API to package forge. Forgejo has much the same API.
package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "code.gitea.io/sdk/gitea"

	"mcplatch/forge"
	"mcplatch/forge/internal/names"
	"mcplatch/internal/version"
	"mcplatch/scan/text"
)

const (
	apiPath = "/api/v1"
	// actionsID is the account as which every workflow's own token acts.
	actionsID = -2
)

// ErrToken is wrapped when Gitea does not know the token.
var ErrToken = errors.New("the token is wrong or revoked")

// Options say where Gitea is and how to sign in.
type Options struct {
	APIURL string // ends in /api/v1
	Token  string
}

// A Client talks to Gitea as one account. It is safe for concurrent use.
type Client struct {
	root string // the API's address without apiPath
	http *http.Client
	self atomic.Pointer[forge.Account]
}

// New makes a client. It sends no request.
func New(o Options) (*Client, error) {
	api, err := url.Parse(strings.TrimRight(strings.TrimSpace(o.APIURL), "/"))
	if err != nil || api.Host == "" || api.Scheme != "https" && api.Scheme != "http" || api.RawQuery+api.Fragment != "" || api.User != nil {
		return nil, fmt.Errorf("%q is not the address of Gitea's API; it looks like https://HOST%s", text.RedactURL(o.APIURL), apiPath)
	}
	root, ok := strings.CutSuffix(api.String(), apiPath)
	if !ok {
		return nil, fmt.Errorf("the address of Gitea's API ends in %s; try %s%[1]s", apiPath, strings.TrimSuffix(root, "/api"))
	}
	return &Client{root: root, http: &http.Client{
		CheckRedirect: checkRedirect,
		Transport:     &transport{api: api, token: strings.TrimSpace(o.Token), next: http.DefaultTransport},
	}}, nil
}

func host() *forge.Host {
	const writer = "write access for the token's account, and the "
	return &forge.Host{
		Name: "Gitea", ID: "gitea",
		WorkflowDirs: []string{".gitea/workflows", ".forgejo/workflows", ".github/workflows"},
		SharedBots:   []int64{actionsID},
		Lacks:        []forge.Feature{forge.CodeScanning, forge.CheckRuns, forge.MergeQueue},
		Permissions: forge.Permissions{
			Read:    "the scope `read:repository`, and that its account can see the repository",
			Comment: writer + "scopes `write:issue`, `write:repository` and `read:user`",
			Status:  writer + "scope `write:repository`",
			Issues:  "issues in the repository and the scopes `write:issue` and `read:user`",
		},
	}
}

// sdk returns the SDK's client for one context, which it takes in no other way.
func (c *Client) sdk(ctx context.Context) *sdk.Client {
	// With no version to ask for, this cannot fail. Forgejo's versions would mislead it.
	api, _ := sdk.NewClient(c.root, sdk.SetHTTPClient(c.http), sdk.SetContext(ctx), sdk.SetGiteaVersion(""), sdk.SetUserAgent(userAgent()))
	return api
}

func userAgent() string { return "mcplatch/" + version.String() }

// get reads a path below the API's address, for what the SDK cannot ask or cannot decode.
func (c *Client) get(ctx context.Context, path string, reply any) (http.Header, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.root+apiPath+"/"+strings.TrimPrefix(path, "/"), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", userAgent())
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, explain(err)
	}
	defer resp.Body.Close()
	return resp.Header, explain(json.NewDecoder(resp.Body).Decode(reply))
}

// Self returns the account whose token is in use.
func (c *Client) Self(ctx context.Context) (forge.Account, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	user, _, err := c.sdk(ctx).GetMyUserInfo()
	if err = explain(err); errors.Is(err, forge.ErrDenied) {
		// This is no mere refusal: without its own name, mcplatch would overlook what it has recorded.
		return forge.Account{}, fmt.Errorf("the token needs the scope `read:user` (%s)", err.Error())
	} else if err != nil {
		return forge.Account{}, err
	}
	if user.ID == 0 {
		return forge.Account{}, errNotGitea
	}
	self := accountOf(user)
	c.self.Store(&self)
	return self, nil
}

// repository implements every part of a [forge.Repository].
type repository struct {
	*Client
	owner, name string
	objects     objects
}

// Repository returns the repository named owner/name. The value caches the
// trees and files that it reads, so keep it for one job.
func (c *Client) Repository(fullName string) (forge.Repository, error) {
	owner, name, err := names.Split(fullName)
	if err != nil {
		return forge.Repository{}, err
	}
	r := &repository{Client: c, owner: owner, name: name}
	return forge.Repository{
		Name: fullName, Host: host(), Code: r, Pulls: r, People: r, Conversation: r, Marks: r, Alerts: noAlerts{}, Issues: r,
		History: history{c, owner},
	}, nil
}

func (r *repository) path(format string, args ...any) string {
	return "repos/" + r.owner + "/" + r.name + "/" + fmt.Sprintf(format, args...)
}

type noAlerts struct{}

var errNoAlerts = fmt.Errorf("%s is %w", forge.CodeScanning, forge.ErrUnsupported)

func (noAlerts) Upload(context.Context, string, string, []byte) error { return errNoAlerts }

func (noAlerts) OpenAlerts(context.Context, string) ([]forge.Alert, error) { return nil, errNoAlerts }
