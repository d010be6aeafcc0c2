package localprobe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const signInTimeout = 5 * time.Minute

// signIn adds an access token to the plan's headers. It comes before the
// probe, whose time limit is too short for a person. The token is not stored.
func (j *job) signIn(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	address, err := url.Parse(j.plan.own.URL)
	if err != nil {
		return errors.New("its URL is not valid")
	}
	own := j.options.Own
	network, err := wire.NewClient(wire.Network{AllowHosts: own.AllowHosts, Proxy: own.Proxy, CAFile: own.CAFile})
	if err != nil {
		return err
	}
	network = network.Fresh(address)
	defer network.Close()
	token, err := j.fetchToken(ctx, network.HTTP())
	if err != nil {
		return errors.New(text.Redact(err.Error(), j.plan.secrets...))
	}
	j.plan.own.Header.Set("Authorization", token.Type()+" "+token.AccessToken)
	j.plan.protect("token", token.AccessToken)
	return nil
}

func (j *job) fetchToken(ctx context.Context, client *http.Client) (*oauth2.Token, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	config := &auth.AuthorizationCodeHandlerConfig{
		Client:      client,
		RedirectURL: "http://" + listener.Addr().String() + "/callback",
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return awaitCallback(ctx, j.options.Console, listener, args.URL)
		},
	}
	if id := j.options.Credentials.OAuthClientID; id != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: id}
	} else {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcplatch", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
		}}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return nil, err
	}
	request, response, err := challenge(ctx, client, j.plan.own.URL)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := handler.Authorize(ctx, request, response); err != nil {
		return nil, err
	}
	source, err := handler.TokenSource(ctx)
	if err != nil {
		return nil, err
	}
	return source.Token()
}

// challenge gets the 401 answer that says where to sign in. Legacy SSE
// endpoints give it only to a GET.
func challenge(ctx context.Context, client *http.Client, endpoint string) (*http.Request, *http.Response, error) {
	for _, attempt := range [][2]string{{http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`}, {http.MethodGet, ""}} {
		request, err := http.NewRequestWithContext(ctx, attempt[0], endpoint, strings.NewReader(attempt[1]))
		if err != nil {
			return nil, nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
		response, err := client.Do(request)
		if err != nil || response.StatusCode == http.StatusUnauthorized {
			return request, response, err
		}
		response.Body.Close()
	}
	return nil, nil, errors.New("the server does not ask for a sign-in; leave out --oauth")
}

// awaitCallback shows the page to sign in at, and waits for the browser to come back.
func awaitCallback(ctx context.Context, console Console, listener net.Listener, page string) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(page)
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != address.Query().Get("state") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "You can close this page and go back to mcplatch.")
		_ = http.NewResponseController(w).Flush() // the server is about to close
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	defer server.Close()
	fmt.Fprintf(console.Out, "Open this page in a browser to sign in:\n  %s\n\n", text.Terminal(page))
	select {
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the sign-in was refused: %.100q", answer.Get("error"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the browser did not come back: %w", ctx.Err())
	}
}
