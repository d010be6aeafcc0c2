package localprobe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"mcplatch/cmd/internal/signin"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

// planSignIn chooses the client, and adds what a sign-in sends to the question.
func (j *job) planSignIn() {
	given, client, known := j.options.Credentials, signin.ClientOf(j.Ref), len(j.plan.used)
	if given.OAuthClientID != "" && given.OAuthClientID != client.ID {
		client.ID, client.Secret = given.OAuthClientID, ""
	}
	if given.OAuthCallbackPort != 0 {
		client.Redirect = signin.RedirectAt(fmt.Sprint(given.OAuthCallbackPort))
	}
	client.ID, client.Redirect = j.plan.expand(client.ID), j.plan.expand(client.Redirect)
	client.Secret = j.plan.expand(cmp.Or(given.OAuthClientSecret, client.Secret))
	j.plan.show("sends", "the token that signing in gives")
	if client.Secret != "" {
		j.plan.protect("secret", client.Secret)
		j.plan.show("sends", "the client secret, to the sign-in service that the server names")
	}
	if used := j.plan.used[known:]; len(used) > 0 {
		j.plan.show("reads", "your "+strings.Join(used, ", "))
	}
	j.client = client
}

// signIn comes before the probes, which run side by side. The token is not stored.
func (j *job) signIn(ctx context.Context) error {
	address, err := url.Parse(j.plan.own.URL)
	if err != nil {
		return errors.New("its URL is not valid")
	}
	if j.client.ID == "" && j.client.Secret != "" {
		return errors.New("a client secret needs its client; give --oauth-client-id")
	}
	own := j.options.Own
	network, err := wire.NewClient(wire.Network{AllowHosts: own.AllowHosts, Proxy: own.Proxy, CAFile: own.CAFile})
	if err != nil {
		return err
	}
	network = network.Fresh(address)
	defer network.Close()
	j.signedIn = signin.New(signin.Options{URL: j.plan.own.URL, Client: j.client, HTTP: network.HTTP(), Show: func(page string) {
		fmt.Fprintf(j.options.Console.Out, "Open this page in a browser to sign in:\n  %s\n\n", text.Terminal(page))
	}})
	if err := j.signedIn.SignIn(ctx); err != nil {
		return errors.New(text.Redact(err.Error(), j.secrets()...))
	}
	j.plan.own.OAuth = j.signedIn
	return nil
}

// secrets returns the user's values that the server has been given so far.
func (j *job) secrets() []string {
	if j.signedIn != nil {
		for _, secret := range j.signedIn.Secrets() {
			j.plan.protect("token", secret)
		}
	}
	return j.plan.secrets
}
