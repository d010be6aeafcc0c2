// Package proxy stands between an MCP client and one server, and holds the
// server to its pin and to the policy while an agent runs. It joins two halves:
// package relay carries the messages, and package enforce judges them.
package proxy

import (
	"cmp"
	"context"
	"io"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/proxy/enforce"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/relay"
	"mcplatch/cmd/internal/proxy/report"
	"mcplatch/policies"
	"mcplatch/scan/text"
)

// An Upstream is the server: a URL or a command.
type Upstream = relay.Upstream

// Options describe a proxy. Only Upstream is required.
type Options struct {
	Upstream Upstream
	// Lock is the path of a lock file, and Name the server's name there.
	// Without a lock file the first listing is judged and then pinned.
	Lock, Name string
	Policy     *policies.Policy // nil for the default
	Decoys     bool
	// OverruleAcceptances has the policy judge the texts whose findings the lock file accepts.
	OverruleAcceptances bool

	Log     *incident.Log
	Alerts  []*alert.Sink
	Notices io.Writer // for the user, a line each
	// Observe, if set, is given every record, from any goroutine.
	Observe func(incident.Record)
}

// A Proxy guards one server, for any number of clients.
type Proxy struct {
	*relay.Relay
	reporter      *report.Reporter
	stopEnforcing context.CancelFunc
}

// New checks the options and reads the lock file. The server is started, or
// first contacted, when a client comes. One that the policy rules out is a [*DeniedError].
func New(o Options) (*Proxy, error) {
	server, err := o.Upstream.Connector()
	if err != nil {
		return nil, err
	}
	return newWithConnector(o, server)
}

func newWithConnector(o Options, server relay.Connector) (*Proxy, error) {
	if o.Policy == nil {
		o.Policy, _ = policies.Preset("default")
	}
	var overruling *policies.Policy
	if o.OverruleAcceptances {
		overruling = o.Policy
	}
	pins, err := enforce.OpenPins(o.Lock, o.Name, valuesOf(o.Upstream), overruling)
	if err != nil {
		return nil, err
	}
	credentials := credentialsOf(o.Upstream)
	name := cmp.Or(pins.Name(), o.Upstream.Name())
	var tokens func() []string
	if o.Upstream.Account != nil {
		tokens = o.Upstream.Account.Secrets
	}
	reporter := report.New(report.Options{
		Server: name, Credentials: credentials, Tokens: tokens,
		Log: o.Log, Alerts: o.Alerts, Notices: o.Notices, Observe: o.Observe,
	})
	enforced := enforce.Options{Server: name, Pins: pins, Policy: o.Policy, Decoys: o.Decoys, Reporter: reporter, Credentials: credentials}
	if why, err := enforced.Objection(context.Background(), o.Upstream.URL, o.Upstream.Command); why != "" || err != nil {
		reporter.Close()
		return nil, cmp.Or[error](err, &DeniedError{text.Redact(why, credentials...)})
	}
	ctx, stop := context.WithCancel(context.Background())
	enforcer := enforce.New(ctx, enforced)
	return &Proxy{Relay: relay.New(server, enforcer.Guard, reporter.Notice), reporter: reporter, stopEnforcing: stop}, nil
}

// Close ends every session and its server, and gives alerts a moment to go out.
func (p *Proxy) Close() {
	p.stopEnforcing()
	p.Relay.Close()
	p.reporter.Close()
}
