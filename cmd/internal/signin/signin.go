// Package signin signs the user in to an MCP server with OAuth, in a browser.
// go-sdk runs the flow. This package adds the callback page, tokens that can be
// stored, and allowance for the ways in which real servers describe themselves.
package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const (
	// signInTime is how long a person gets for one sign-in.
	signInTime = 5 * time.Minute
	// maxSignIns bounds the sign-ins within signInTime, for a server that accepts no token.
	maxSignIns = 3
)

// A Client is who signs in. The zero value registers itself with the server.
type Client struct {
	ID, Secret string
	// Redirect is the callback address that the client is registered with, on this
	// machine. If it is empty, any free port is taken.
	Redirect string
	Scopes   []string // in place of those that the server suggests
}

// Options describe the sign-in to one server.
type Options struct {
	URL    string // of the MCP server
	Client Client
	HTTP   *http.Client
	// Show gives the user the page to sign in at. It must not wait.
	Show func(page string)
	// Keep, if set, is given each new or refreshed grant to store. Stored is the last that it was given.
	Keep   func(Grant)
	Stored *Grant
}

// A Handler holds the user's token for one server, and signs in when the server
// asks for it. It is an [auth.OAuthHandler], and safe for concurrent use.
type Handler struct {
	options Options
	tokens  tokens

	mu     sync.Mutex // held for a whole sign-in
	scopes []string   // asked for so far
	began  []time.Time
}

// New returns a handler. It contacts nobody.
func New(o Options) *Handler {
	client := *o.HTTP
	client.Transport = wellKnownMender{o.HTTP.Transport}
	o.HTTP = &client
	h := &Handler{options: o, tokens: tokens{http: o.HTTP, keep: o.Keep}}
	if o.Stored != nil {
		h.tokens.adopt(*o.Stored)
	}
	return h
}

// TokenSource returns the token to send, or nil if it takes a sign-in to get one.
func (h *Handler) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	token, err := h.tokens.current(ctx)
	if token == nil {
		return nil, err
	}
	return oauth2.StaticTokenSource(token), nil
}

// Secrets returns every token and client secret that the handler has held.
func (h *Handler) Secrets() []string { return h.tokens.secrets() }

// SignIn signs in now, without waiting for a request to be refused.
func (h *Handler) SignIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	request, response, err := challenge(ctx, h.options.HTTP, h.options.URL)
	if err != nil {
		return err
	}
	return h.Authorize(ctx, request, response) // which closes the response
}

// Authorize answers the refusal of a request. After it, the request is worth repeating.
func (h *Handler) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	response.Body.Close()
	challenges := response.Header.Values("WWW-Authenticate")
	if response.StatusCode == http.StatusForbidden && !strings.Contains(strings.Join(challenges, ","), "insufficient_scope") {
		return nil // no sign-in would help, and the repeated request reports the refusal
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tokens.renewedSince(ctx, request, response.StatusCode == http.StatusUnauthorized) {
		return nil
	}
	h.began = slices.DeleteFunc(h.began, func(t time.Time) bool { return time.Since(t) > signInTime })
	if len(h.began) == maxSignIns {
		return fmt.Errorf("the server still refuses after %d sign-ins; check that the account may use it", maxSignIns)
	}
	h.began = append(h.began, time.Now())
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	return h.runFlow(ctx, challenges)
}

func (h *Handler) runFlow(ctx context.Context, challenges []string) error {
	resource, challenges, err := findResource(ctx, h.options.HTTP, h.options.URL, challenges)
	if err != nil {
		return err
	}
	back, err := listenForCallback(ctx, h.options.Client.Redirect)
	if err != nil {
		return err
	}
	defer back.close()
	flow, err := auth.NewAuthorizationCodeHandler(h.flowConfig(back))
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenges}, Body: http.NoBody}
	err = flow.Authorize(ctx, &http.Request{URL: resource}, refusal)
	if err != nil && strings.Contains(err.Error(), "no configured client registration") { // go-sdk has no value to compare with
		return errors.New("the server does not register clients by itself; register one with its owner, and give --oauth-client-id")
	}
	return err
}

func (h *Handler) flowConfig(back *callback) *auth.AuthorizationCodeHandlerConfig {
	client, stores := h.options.Client, h.options.Keep != nil
	config := &auth.AuthorizationCodeHandlerConfig{
		Client: h.options.HTTP, RedirectURL: back.address.String(), AcceptUnadvertisedIss: true, RequestRefreshToken: stores,
		ScopeFilter: h.chooseScopes,
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return back.await(ctx, args.URL, h.options.Show)
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			h.tokens.replace(grantOf(used, token))
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if client.ID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcplatch", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: client.ID}
	if client.Secret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: client.Secret}
	}
	return config
}

// chooseScopes keeps those of earlier sign-ins, so that gaining one loses no other.
func (h *Handler) chooseScopes(suggested []string) []string {
	if len(h.options.Client.Scopes) > 0 {
		return slices.Clone(h.options.Client.Scopes)
	}
	for _, scope := range suggested {
		if !slices.Contains(h.scopes, scope) {
			h.scopes = append(h.scopes, scope)
		}
	}
	return slices.Clone(h.scopes)
}
