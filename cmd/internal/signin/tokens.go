package signin

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/oauth2"
)

// A Grant is what a sign-in gave, with all that it takes to refresh it. It is secret.
type Grant struct {
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Token        oauth2.Token     `json:"token"`
}

func grantOf(used *oauth2.Config, token *oauth2.Token) Grant {
	return Grant{used.ClientID, used.ClientSecret, used.Endpoint.TokenURL, used.Endpoint.AuthStyle, *token}
}

// tokens holds the current grant, and refreshes it.
type tokens struct {
	http *http.Client
	keep func(Grant)

	mu    sync.Mutex
	grant *Grant
	held  []string
}

// current returns nil if there is no grant, or the server will not refresh it.
func (t *tokens) current(ctx context.Context) (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grant != nil && !t.grant.Token.Valid() {
		if err := t.refresh(ctx); err != nil {
			return nil, err
		}
	}
	if t.grant == nil {
		return nil, nil
	}
	return &t.grant.Token, nil
}

// renewedSince reports whether there is another token now than the one that a
// refused request carried. A token may be revoked before its time, so one that is
// no longer accepted is refreshed first.
func (t *tokens) renewedSince(ctx context.Context, request *http.Request, unaccepted bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	other := func() bool {
		return t.grant != nil && request.Header.Get("Authorization") != t.grant.Token.Type()+" "+t.grant.Token.AccessToken
	}
	return other() || unaccepted && t.grant != nil && t.refresh(ctx) == nil && other()
}

// refresh drops a grant that the server has ended, and keeps it over any other
// failure. The caller holds the lock.
func (t *tokens) refresh(ctx context.Context) error {
	grant := *t.grant
	if grant.Token.RefreshToken == "" {
		t.grant = nil
		return nil
	}
	config := oauth2.Config{ClientID: grant.ClientID, ClientSecret: grant.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: grant.TokenURL, AuthStyle: grant.AuthStyle}}
	token, err := config.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, t.http), &oauth2.Token{RefreshToken: grant.Token.RefreshToken}).Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode <= http.StatusForbidden {
		t.grant = nil
		return nil
	}
	if err == nil {
		t.store(grantOf(&config, token))
	}
	return err
}

func (t *tokens) replace(grant Grant) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.store(grant)
}

// store is adopt for a grant that is new. The caller holds the lock.
func (t *tokens) store(grant Grant) {
	if t.adopt(grant); t.keep != nil {
		t.keep(grant)
	}
}

func (t *tokens) adopt(grant Grant) {
	t.grant = &grant
	for _, secret := range []string{grant.Token.AccessToken, grant.Token.RefreshToken, grant.ClientSecret} {
		if secret != "" && !slices.Contains(t.held, secret) {
			t.held = append(t.held, secret)
		}
	}
}

func (t *tokens) secrets() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.held)
}
