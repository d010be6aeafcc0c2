package cli

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcplatch/cmd/internal/signin"
)

func TestTheProxyReadsAnEntrysOAuthKeys(t *testing.T) {
	want := signin.Client{ID: "c", Secret: "s", Redirect: signin.RedirectAt("8080"), Scopes: []string{"a", "b"}}
	for _, flags := range []signInFlags{
		{oauth: `{"clientId":"c","clientSecret":"s","callbackPort":8080,"scope":"a b"}`},
		{auth: `{"CLIENT_ID":"other","CLIENT_SECRET":"s","scopes":["a","b"]}`, clientID: "c", callbackPort: 8080},
		{oauth: `{"client_id":"c","client_secret":"s","redirectUri":null,"callback_port":8080}`, scopes: `["a","b"]`},
	} {
		if got, err := flags.client(); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%+v: got %+v, %v", flags, got, err)
		}
	}
}
