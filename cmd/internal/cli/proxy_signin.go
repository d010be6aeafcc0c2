package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/proxy"
	"mcplatch/cmd/internal/proxy/account"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/signin"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// signInFlags are the proxy's flags for OAuth.
type signInFlags struct {
	signIn, signOut bool
	clientID        string
	callbackPort    uint16
	// The values of an entry's keys of these names, in JSON.
	oauth, auth, scopes string
}

func (f *signInFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.signIn, "sign-in", false, "sign in to the URL in a browser, keep the tokens, and exit")
	flags.BoolVar(&f.signOut, "sign-out", false, "delete the URL's tokens, and exit")
	flags.StringVar(&f.clientID, "oauth-client-id", "", "sign in as the registered client `ID`")
	flags.Uint16Var(&f.callbackPort, "oauth-callback-port", 0, "have the browser come back to http://localhost:`PORT`/callback")
	flags.StringVar(&f.oauth, "oauth", "", "a config entry's oauth key, as `JSON`; false turns signing in off")
	flags.StringVar(&f.auth, "auth", "", "the same for Cursor's auth key, as `JSON`")
	flags.StringVar(&f.scopes, "scopes", "", "the same for Codex's scopes key, as `JSON`")
	cmd.MarkFlagsMutuallyExclusive("sign-in", "sign-out")
}

func (f *signInFlags) client() (signin.Client, error) {
	var entry scan.Ref
	add := func(key string, value []byte) {
		entry.Fields = append(entry.Fields, scan.Field{Role: scan.RoleOther, Name: "oauth." + key, Value: cmp.Or(rawjson.Text(value), string(value))})
	}
	for _, given := range []string{f.oauth, f.auth, `{"scopes":` + cmp.Or(f.scopes, "[]") + `}`} {
		if given != "" && !rawjson.Valid([]byte(given)) {
			return signin.Client{}, errors.New(`--oauth, --auth and --scopes take JSON, as in --oauth '{"clientId":"abc"}'`)
		}
		for key, value := range rawjson.Members([]byte(given)) {
			for item := range rawjson.Elements(value) {
				add(key, item)
			}
			if value[0] != '[' && !rawjson.IsNull(value) && string(value) != `""` {
				add(key, value)
			}
		}
	}
	client := signin.ClientOf(entry)
	client.ID = cmp.Or(f.clientID, client.ID)
	if f.callbackPort != 0 {
		client.Redirect = signin.RedirectAt(fmt.Sprint(f.callbackPort))
	}
	return client, nil
}

// open returns the user's account at the server, or nil if the proxy is not to sign in.
func (f *signInFlags) open(o proxy.Options) (*account.Account, error) {
	if o.Upstream.URL == "" || o.Upstream.HasAuthorization() || f.oauth == "false" {
		if f.signIn || f.signOut {
			return nil, errors.New("--sign-in and --sign-out are for a URL that is given no other Authorization, and not `--oauth false`")
		}
		return nil, nil
	}
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	options := account.Options{URL: o.Upstream.URL, Client: client, Network: o.Upstream.Network, Browse: account.Browse, Notices: o.Notices}
	if log, err := incident.DefaultPath(); err == nil {
		options.Dir = filepath.Join(filepath.Dir(log), "tokens")
	}
	return account.Open(options)
}

func signIn(cmd *cobra.Command, user *account.Account) error {
	if err := user.SignIn(cmd.Context()); err != nil {
		return unfinished(err)
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Signed in. Reconnect the server in your client.")
	return nil
}

func signOut(cmd *cobra.Command, user *account.Account) error {
	switch removed, err := user.SignOut(); {
	case err != nil:
		return unfinished(err)
	case removed:
		fmt.Fprintln(cmd.OutOrStdout(), "The tokens are deleted. To revoke them too, see the service's own settings.")
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "No tokens are kept for this URL and client.")
	}
	return nil
}
