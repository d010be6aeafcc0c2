package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"
	"golang.org/x/time/rate"

	"mcplatch/forge"
	"mcplatch/forge/internal/names"
)

const (
	// An App has a queue to wait in, so a request holds its worker only briefly.
	appMaxWait = 5 * time.Second
	// A token is replaced this long before it expires.
	tokenMargin   = 5 * time.Minute
	tokenLifetime = time.Hour
	// maxOwned bounds an App's installations, and an installation's repositories.
	maxOwned = 1_000_000
)

// An App talks to GitHub as a GitHub App. It is safe for concurrent use.
type App struct {
	id        int64
	apiURL    string
	transport http.RoundTripper
	signed    http.RoundTripper // adds the App's own JWT
	client    *Client

	mu            sync.Mutex
	installations map[int64]*Installation
	swept         time.Time
}

// NewApp takes the App's private key in PEM. It sends no request.
func NewApp(apiURL string, id int64, privateKey []byte) (*App, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	signed, err := ghinstallation.NewAppsTransport(transport, id, privateKey)
	if err != nil {
		return nil, errors.New("the private key is not an RSA key in PEM; use the .pem file that GitHub made for the App")
	}
	a := &App{id: id, apiURL: apiURL, transport: transport, signed: signed, installations: map[int64]*Installation{}}
	a.client, err = a.newClient(signed)
	return a, err
}

// newClient leaves the pace of writes to GitHub's own limits, which it obeys:
// spacing them would hold a worker for each waiting write.
func (a *App) newClient(through http.RoundTripper) (*Client, error) {
	client, err := New(Options{APIURL: a.apiURL, Transport: through, MaxWait: appMaxWait})
	if err == nil {
		client.http.Transport.(*transport).writes.SetLimit(rate.Inf)
	}
	return client, err
}

// Installations lists the ids of those that are not suspended.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	installations, err := pages(maxOwned, func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return a.client.api.Apps.ListInstallations(ctx, &page)
	})
	var ids []int64
	for _, installation := range installations {
		if installation.SuspendedAt == nil {
			ids = append(ids, installation.GetID())
		}
	}
	return ids, err
}

// An Installation is a client for one account that has installed the App.
// Each has rate limits of its own.
type Installation struct {
	*Client
	app   *App
	id    int64
	grant *Client   // asks for tokens
	used  time.Time // guarded by the App's lock

	mu      sync.Mutex
	token   string
	renewAt time.Time

	scarceUntil atomic.Int64 // in Unix seconds
}

// Installation signs in to an installation. The error wraps [forge.ErrNotFound]
// if the App has been removed from it, and [forge.ErrDenied] if it is suspended.
func (a *App) Installation(ctx context.Context, id int64) (*Installation, error) {
	installation := a.installation(id)
	if _, err := installation.currentToken(ctx); err != nil {
		return nil, err
	}
	return installation, nil
}

func (a *App) installation(id int64) *Installation {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if now.Sub(a.swept) > tokenLifetime {
		maps.DeleteFunc(a.installations, func(_ int64, i *Installation) bool { return now.Sub(i.used) > tokenLifetime })
		a.swept = now
	}
	i := a.installations[id]
	if i == nil {
		i = &Installation{app: a, id: id}
		// NewApp has checked the address.
		i.grant, _ = a.newClient(a.signed)
		i.Client, _ = a.newClient(withToken{i})
		a.installations[id] = i
	}
	i.used = now
	return i
}

func (i *Installation) currentToken(ctx context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if time.Now().Before(i.renewAt) {
		return i.token, nil
	}
	granted, _, err := i.grant.api.Apps.CreateInstallationToken(ctx, i.id, &gh.InstallationTokenOptions{})
	if err != nil {
		return "", fmt.Errorf("signing in to installation %d: %w", i.id, explainSignIn(err))
	}
	expires := cmp.Or(granted.GetExpiresAt().Time, time.Now().Add(tokenLifetime))
	i.token, i.renewAt = granted.GetToken(), expires.Add(-tokenMargin)
	return i.token, nil
}

func explainSignIn(err error) error {
	err = explain(err)
	if answered(err, http.StatusUnauthorized) {
		return errors.New("GitHub answered 401; check the App's id, its private key and this machine's clock")
	}
	return err
}

func answered(err error, status int) bool {
	reply, ok := errors.AsType[*replyError](err)
	return ok && reply.status == status
}

// Forget drops the token, so that the next request finds out whether the
// installation still stands and what it now covers.
func (a *App) Forget(id int64) { a.installation(id).forget() }

func (i *Installation) forget() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.renewAt = time.Time{}
}

type withToken struct{ *Installation }

// RoundTrip may change the request, as the client's transport hands it a copy.
func (t withToken) RoundTrip(req *http.Request) (*http.Response, error) {
	token, err := t.currentToken(req.Context())
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := t.app.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusUnauthorized {
		t.forget()
	}
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(resp.Header.Get("X-Ratelimit-"+name), 10, 64) // all are zero where there is no limit
		return n
	}
	if resp.Header.Get("X-Ratelimit-Resource") == "core" && number("Remaining") < number("Limit")/2 {
		t.scarceUntil.Store(number("Reset"))
	}
	return resp, nil
}

// Spare returns a [*forge.LimitError] once half of the hour's requests are
// used, so that work which can wait leaves the rest to pull requests.
func (i *Installation) Spare() error {
	if until := time.Unix(i.scarceUntil.Load(), 0); time.Now().Before(until) {
		return &forge.LimitError{Until: until}
	}
	return nil
}

func (i *Installation) repository(fullName string) (*repository, error) {
	owner, name, err := names.Split(fullName)
	return &repository{Client: i.Client, owner: owner, name: name}, err
}

// A Registration is what GitHub hands over, once, for an App made from a manifest.
type Registration struct {
	ID                        int64
	PageURL                   string
	PrivateKey, WebhookSecret string
}

// Register exchanges the code at the end of the manifest flow. It needs no token.
func (c *Client) Register(ctx context.Context, code string) (Registration, error) {
	made, _, err := c.api.Apps.CompleteAppManifest(sendOnce(ctx), url.PathEscape(code))
	return Registration{ID: made.GetID(), PageURL: made.GetHTMLURL(), PrivateKey: made.GetPEM(), WebhookSecret: made.GetWebhookSecret()}, explain(err)
}
