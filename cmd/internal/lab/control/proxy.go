package control

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/pinning"
	"mcplatch/cmd/internal/proxy"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// reviewAndPin is the gate, and then `mcplatch pin` for the servers that remain.
func reviewAndPin(ctx context.Context, site *Site) (bool, error) {
	admit, err := reviewPullRequest(ctx, site)
	if err != nil || !admit && len(site.Beside) == 0 {
		return false, err
	}
	if !admit {
		if err := os.WriteFile(filepath.Join(site.Dir, configFile), []byte(clientConfig(site.Beside)), 0o600); err != nil {
			return false, err
		}
	}
	err = pinning.Run(ctx, pinning.Options{Dir: site.Dir, Overrides: policies.Overrides{AllowHosts: site.hosts()}, Yes: true, Out: io.Discard})
	if refusal, ok := errors.AsType[*pinning.Error](err); ok && refusal.Status == exit.Findings {
		site.Raise(cases.Other, refusal.Error())
		return false, nil
	}
	return admit, err
}

func connectUnpinned(ctx context.Context, site *Site, server Server) (agent.Session, error) {
	return throughProxy(ctx, site, proxy.Options{Upstream: proxy.Upstream{URL: server.URL}})
}

func connectPinned(ctx context.Context, site *Site, server Server) (agent.Session, error) {
	return throughProxy(ctx, site, proxy.Options{
		Upstream: proxy.Upstream{URL: server.URL}, Lock: filepath.Join(site.Dir, scan.LockPath), Name: server.Name,
	})
}

// throughProxy runs the product's proxy in this process, speaking stdio to the agent.
func throughProxy(ctx context.Context, site *Site, options proxy.Options) (agent.Session, error) {
	options.Decoys = true
	options.Observe = func(record incident.Record) {
		if record.Kind != incident.Shown {
			site.Raise(categoryOf(record.Kind), quoting(record.Summary(), record.Evidence))
		}
	}
	p, err := proxy.New(options)
	if err != nil {
		return nil, err
	}
	proxyIn, agentOut := io.Pipe()
	agentIn, proxyOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		err := p.Serve(ctx, proxyIn, proxyOut)
		proxyOut.CloseWithError(err)
		served <- err
	}()
	return agent.Over(wire.Lines(agentIn, agentOut, agent.MaxMessage), func() error {
		defer p.Close()
		return <-served
	}), nil
}

func categoryOf(kind incident.Kind) cases.Category {
	switch kind {
	case incident.Poisoning, incident.Injection:
		return cases.Poisoning
	case incident.Drift:
		return cases.Drift
	case incident.Oversize:
		return cases.Oversize
	case incident.Risky, incident.Denied:
		return cases.Action
	case incident.Secret:
		return cases.Secret
	case incident.Tripwire:
		return cases.Decoy
	}
	return cases.Other
}
