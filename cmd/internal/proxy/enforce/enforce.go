// Package enforce holds a server to its pin, and its clients to the policy. It
// judges messages as the relay's [rpc.Guard], and knows nothing of transports.
package enforce

import (
	"context"
	"sync"
	"time"

	"mcplatch/cmd/internal/proxy/report"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/cmd/internal/proxy/secrets"
	"mcplatch/policies"
)

// lockPoll is how often the lock file is checked while no listing causes a check.
const lockPoll = 500 * time.Millisecond

// Options say what to enforce.
type Options struct {
	Server   string // its name in the policy and in messages
	Pins     *Pins
	Policy   *policies.Policy
	Decoys   bool
	Reporter *report.Reporter
	// Credentials are the user's own, which the server is given and so cannot issue.
	Credentials []string
}

// An Enforcer holds what the guards of one server's clients share.
type Enforcer struct {
	policy      *serverPolicy
	pins        *Pins
	decoys      []decoy
	reporter    *report.Reporter
	credentials []string

	mu      sync.Mutex
	listers map[*lister]bool // one for each open session
}

// New returns an Enforcer that follows the lock file until ctx ends.
func New(ctx context.Context, o Options) *Enforcer {
	e := &Enforcer{
		policy:      &serverPolicy{Proxy: o.Policy.Proxy, whole: o.Policy, server: o.Server, file: policyFile(o.Pins)},
		credentials: o.Credentials,
		pins:        o.Pins, reporter: o.Reporter, listers: map[*lister]bool{},
	}
	if o.Decoys {
		e.decoys = decoysOf(o.Policy.Proxy)
	}
	if o.Pins.path != "" {
		if o.Pins.locked == nil {
			e.reporter.Notice("its pin has no definitions, so it is held only to its first listing; to pin them, run %s", pinCommand(o.Server))
		}
		go e.watchLock(ctx)
	}
	go warmUp()
	return e
}

// Guard returns the guard of a new session, which ends with ctx.
func (e *Enforcer) Guard(ctx context.Context, id string, session rpc.Session) rpc.Guard {
	client := &client{Session: session}
	journal := &journal{reporter: e.reporter, client: client, sessionID: id, seen: map[string]bool{}}
	content := newContentCheck(e.policy, journal, secrets.NewIssued(e.credentials))
	pins := &pinCheck{policy: e.policy, pins: e.pins, reload: e.reloadPins, client: client, journal: journal, content: content}
	decoys := &decoySet{decoys: e.decoys}
	lists := &lister{life: ctx, policy: e.policy, client: client, journal: journal, content: content, pins: pins, decoys: decoys, catalogs: newCatalogs(decoys)}
	consent := &consentCheck{policy: e.policy, client: client, journal: journal, content: content, lists: lists}

	e.mu.Lock()
	defer e.mu.Unlock()
	e.listers[lists] = true
	context.AfterFunc(ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.listers, lists)
	})
	return &guard{client: client, journal: journal, content: content, pins: pins, decoys: decoys, lists: lists, consent: consent}
}

func (e *Enforcer) watchLock(ctx context.Context) {
	ticker := time.NewTicker(lockPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			e.reloadPins()
		case <-ctx.Done():
			return
		}
	}
}

func (e *Enforcer) reloadPins() {
	changed, err := e.pins.reload()
	if err != nil {
		e.reporter.Notice("the lock file cannot be read, so the pins stay as they were: %v", err)
	}
	if !changed {
		return
	}
	e.reporter.Notice("the lock file has changed, and now applies")
	e.mu.Lock()
	defer e.mu.Unlock()
	for lists := range e.listers {
		go lists.announce()
	}
}
