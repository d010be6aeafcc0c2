// Package account keeps the user signed in to one OAuth server, across runs of
// the proxy and between proxies that run side by side.
package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"mcplatch/cmd/internal/proxy/relay"
	"mcplatch/cmd/internal/signin"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

// usualPatience is how long a request waits for the user to sign in. Clients give up
// after 30 seconds, and would then show no advice.
const usualPatience = 25 * time.Second

// Options describe an account. URL, Browse and Notices are required.
type Options struct {
	URL     string
	Client  signin.Client
	Network wire.Network
	Dir     string // holds the tokens; if it is empty, they last until the proxy ends
	// Browse opens the page to sign in at. It must not wait.
	Browse   func(page string)
	Notices  io.Writer
	Patience time.Duration // in place of usualPatience
}

// An Account is the user's sign-in to one server. It implements [relay.Account].
type Account struct {
	options Options
	http    *http.Client
	store   *store

	mu      sync.Mutex
	handler *signin.Handler
	retired []string // the secrets of earlier handlers
	attempt *attempt // the sign-in that is under way
}

type attempt struct {
	done   chan struct{}
	err    error
	unlock func() // lets other proxies at the store
}

// Open contacts nobody, and writes nothing until the user signs in.
func Open(o Options) (*Account, error) {
	address, err := url.Parse(o.URL)
	if err != nil {
		return nil, errors.New("the server's URL is not valid")
	}
	if relay.IsLoopback(address.Hostname()) { // a local server's sign-in service has a port of its own
		o.Network.AllowHosts = append(slices.Clip(o.Network.AllowHosts), address.Hostname())
	}
	network, err := wire.NewClient(o.Network)
	if err != nil {
		return nil, err
	}
	return &Account{options: o, http: network.Fresh(address).HTTP(), store: newStore(o.Dir, o.URL, o.Client.ID)}, nil
}

// current returns a handler with the stored grant, which another process may have replaced.
func (a *Account) current() *signin.Handler {
	grant, changed := a.store.load()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.handler != nil && !changed {
		return a.handler
	}
	if a.handler != nil {
		a.retired = a.handler.Secrets()
	}
	a.handler = signin.New(signin.Options{URL: a.options.URL, Client: a.options.Client, HTTP: a.http, Show: a.show, Keep: a.keep, Stored: grant})
	return a.handler
}

func (a *Account) show(page string) {
	a.mu.Lock()
	if a.attempt != nil {
		a.attempt.unlock() // nobody should wait for a person
	}
	a.mu.Unlock()
	fmt.Fprintln(a.options.Notices, "mcplatch: sign in at", text.Terminal(page))
	// The server chose the page, and another scheme could start any program.
	if address, err := url.Parse(page); err == nil && (address.Scheme == "https" || address.Scheme == "http") {
		a.options.Browse(page)
	}
}

func (a *Account) keep(grant signin.Grant) {
	if err := a.store.save(grant); err != nil {
		fmt.Fprintln(a.options.Notices, "mcplatch: the sign-in cannot be stored, so it lasts until the proxy ends:", text.Terminal(err.Error()))
	}
}

// TokenSource returns the token to send, or nil if the user is not signed in.
func (a *Account) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	// Many services end a grant whose refresh token is used twice.
	defer a.store.lock()()
	// Nor may a cancelled request lose the answer that holds the next one.
	return a.current().TokenSource(context.WithoutCancel(ctx))
}

// Authorize answers the refusal of a request. The sign-in goes on if the request gives up.
func (a *Account) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	response.Body.Close()
	if request.Method == http.MethodDelete { // ending a session is not worth a sign-in
		return nil
	}
	for late := time.After(cmp.Or(a.options.Patience, usualPatience)); ; {
		awaited, own := a.start(context.WithoutCancel(ctx), request, response)
		select {
		case <-awaited.done:
			if own || awaited.err != nil { // another request's success may not settle this refusal
				return awaited.err
			}
		case <-late:
			return relay.ErrSignInPending
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// start returns the attempt that is under way, so that many requests open one page.
// If there is none it begins one, for this request.
func (a *Account) start(ctx context.Context, request *http.Request, response *http.Response) (awaited *attempt, own bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.attempt != nil {
		return a.attempt, false
	}
	started := &attempt{done: make(chan struct{})}
	a.attempt = started
	go func() {
		defer close(started.done)
		started.unlock = sync.OnceFunc(a.store.lock()) // it starts with a refresh
		defer started.unlock()
		started.err = a.current().Authorize(ctx, request, response)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.attempt = nil
	}()
	return started, true
}

// SignIn signs in anew, and waits for the user.
func (a *Account) SignIn(ctx context.Context) error {
	if a.options.Dir == "" {
		return errors.New("there is no place to keep the sign-in; set HOME or XDG_STATE_HOME")
	}
	var stored error
	handler := signin.New(signin.Options{URL: a.options.URL, Client: a.options.Client, HTTP: a.http, Show: a.show, Keep: func(g signin.Grant) { stored = a.store.save(g) }})
	err := handler.SignIn(ctx)
	if _, blocked := errors.AsType[*wire.BlockedError](err); blocked {
		err = fmt.Errorf("%w; if that is your sign-in service, name it with --allow-host", err)
	}
	if err = errors.Join(err, stored); err != nil {
		return errors.New(text.Redact(err.Error(), append(handler.Secrets(), a.options.Client.Secret)...))
	}
	return nil
}

// SignOut deletes the stored tokens, and reports whether there were any.
func (a *Account) SignOut() (bool, error) { return a.store.remove() }

// Secrets returns the tokens that the server has lately been given, and the client's secret.
func (a *Account) Secrets() []string {
	a.mu.Lock()
	handler, secrets := a.handler, append(slices.Clone(a.retired), a.options.Client.Secret)
	a.mu.Unlock()
	if handler != nil {
		secrets = append(secrets, handler.Secrets()...)
	}
	return secrets
}

// Advice says how to sign in outside the client. A model may read it, so it has
// the URL only if that holds nothing for a shell to act on, and no secret.
func (a *Account) Advice() string {
	if o := a.options; o.Client.ID == "" && !strings.ContainsFunc(o.URL, isSpecial) && text.RedactURL(o.URL) == o.URL {
		return "the user can sign in by running `mcplatch proxy --sign-in " + o.URL + "` in a terminal, and then reconnect"
	}
	return "the user can sign in by running this server's `mcplatch proxy` command with --sign-in in a terminal, and then reconnect"
}

func isSpecial(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(":/.-_", r)
}
