package relay

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"mcplatch/internal/version"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// An Upstream is the server: a URL or a command.
type Upstream struct {
	URL       string
	Transport scan.Transport // when empty, Streamable HTTP and then legacy SSE
	Header    http.Header
	Network   wire.Network
	Account   Account // signs in when the server asks; may be nil

	Command []string // started with the proxy's own environment and directory
	Stderr  io.Writer
}

// An Account signs the user in to the server with OAuth.
type Account interface {
	auth.OAuthHandler
	// Advice says how to sign in outside the client, and holds no secret.
	Advice() string
	// Secrets returns its tokens, which no record may hold.
	Secrets() []string
}

// ErrSignInPending is an account's error while the user is still signing in.
var ErrSignInPending = errors.New("the sign-in in the browser is not finished yet")

// HasAuthorization reports whether the user has given the Authorization header, in any way.
func (u Upstream) HasAuthorization() bool {
	address, err := url.Parse(u.URL)
	return err == nil && u.headerFor(address).Get("Authorization") != ""
}

// Name returns the host or the program, for a server that has no other name.
func (u Upstream) Name() string {
	if address, err := url.Parse(u.URL); err == nil && u.URL != "" {
		return address.Host
	}
	return filepath.Base(u.Command[0])
}

// A Connector makes one connection to the server for each client.
type Connector struct {
	Connect func() (wire.Conn, error)
	// OverHTTP says that sending a request may last until its reply has come.
	OverHTTP bool
	account  Account
}

// Connector checks the settings. It does not start or contact the server.
func (u Upstream) Connector() (Connector, error) {
	if (u.URL == "") == (len(u.Command) == 0) {
		return Connector{}, errors.New("name one server: a URL, or a command after `--`")
	}
	if u.URL == "" {
		return Connector{Connect: u.start}, nil
	}
	address, err := url.Parse(u.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return Connector{}, errors.New("the server's URL must start with https:// or http://; a command follows `--`")
	}
	client, err := wire.NewClient(u.Network)
	if err != nil {
		return Connector{}, err
	}
	client = client.Fresh(address)
	endpoint := wire.Endpoint{URL: address, Header: u.headerFor(address), OAuth: u.Account, Limit: maxMessage}
	connect := func() (wire.Conn, error) { return newRemote(client, endpoint, u.Transport), nil }
	return Connector{Connect: connect, OverHTTP: true, account: u.Account}, nil
}

func (u Upstream) headerFor(address *url.URL) http.Header {
	request := http.Request{Header: http.Header{"User-Agent": {"mcplatch/" + version.String()}}}
	if password, _ := address.User.Password(); address.User != nil {
		request.SetBasicAuth(address.User.Username(), password)
	}
	for name, values := range u.Header {
		request.Header[name] = values
	}
	return request.Header
}

func (u Upstream) start() (wire.Conn, error) {
	cmd := exec.Command(u.Command[0], u.Command[1:]...)
	cmd.Stderr = u.Stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(assignment string) bool { // the proxy's own secrets
		return strings.HasPrefix(assignment, "MCPLATCH_ALERT_") || strings.HasPrefix(assignment, "MCPLATCH_LISTEN_TOKEN=")
	})
	dieWithParent(cmd)
	conn, err := wire.Start(cmd, maxMessage)
	if err != nil {
		return nil, fmt.Errorf("the server could not be started: %w", err)
	}
	return conn, nil
}
