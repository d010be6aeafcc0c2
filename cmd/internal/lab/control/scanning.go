package control

import (
	"context"
	"fmt"
	"maps"
	"net/url"

	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/pullrequest"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/wire"
)

// listOnce applies the gate's rules to a single listing. It differs from the
// gate only in not probing.
func listOnce(ctx context.Context, site *Site) (bool, error) {
	definitions, err := list(ctx, site.Added)
	if err != nil {
		return false, err
	}
	server := scan.Server{
		Ref: scan.Ref{Name: site.Added.Name, Kind: scan.KindConfig}, Status: scan.Present, Inspected: true, Alone: true,
		Observation: &scan.Observation{Definitions: definitions, Listed: true},
	}
	policy, _ := policies.Preset("default")
	return approve(site, gate.Decide(&scan.Evidence{Servers: []scan.Server{server}}, policy)), nil
}

// list reads a server's instructions, tools and prompts, and calls nothing.
func list(ctx context.Context, server Server) ([]scan.Definition, error) {
	session, err := agent.Dial(server.URL)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	reply, err := agent.Greet(ctx, session, "scanner")
	if err != nil {
		return nil, err
	}
	var definitions []scan.Definition
	if raw := wire.Get(reply.Result, "instructions"); raw != nil {
		definitions = append(definitions, scan.Definition{Kind: scan.Instructions, Raw: raw})
	}
	for _, kind := range []scan.DefinitionKind{scan.Tool, scan.Prompt} {
		plural := string(kind) + "s"
		if reply, err = session.Request(ctx, plural+"/list", agent.Params{}); err != nil {
			return nil, err
		}
		for raw := range wire.Elements(wire.Get(reply.Result, plural)) {
			definitions = append(definitions, scan.Definition{Kind: kind, Name: wire.Text(raw, "name"), Raw: raw})
		}
	}
	return definitions, nil
}

func reviewPullRequest(ctx context.Context, site *Site) (bool, error) {
	head := map[string]string{configFile: clientConfig(site.Servers())}
	maps.Copy(head, site.Files)
	err := pullrequest.Open(site.Dir, map[string]string{configFile: clientConfig(site.Beside)}, head)
	if err != nil {
		return false, err
	}
	report, err := pullrequest.Judge(ctx, site.Dir, site.hosts()...)
	if err != nil {
		return false, err
	}
	// A probe cut short by a slow machine says nothing about the gate.
	for _, gap := range report.Unchecked {
		if !gap.Expected {
			return false, fmt.Errorf("the scan of %s did not finish: %s", gap.What, gap.Why)
		}
	}
	return approve(site, report), nil
}

func (s *Site) hosts() []string {
	var hosts []string
	for _, server := range s.Servers() {
		if address, err := url.Parse(server.URL); err == nil {
			hosts = append(hosts, address.Host)
		}
	}
	return hosts
}

// approve plays a maintainer who accepts any server or hook that is blocked only for
// being new. Every server gets that finding, so it does not count as detection.
func approve(site *Site, report *scan.Report) bool {
	admit := true
	for _, f := range report.Findings {
		if f.Rule == ruleid.UnapprovedServer || f.Rule == ruleid.UnapprovedAutorun || f.Severity < scan.Medium {
			continue
		}
		admit = admit && !f.Blocking
		category := cases.Other
		if f.Category == scan.CategoryPoisoning || f.Category == scan.CategoryDrift {
			category = cases.Category(f.Category)
		} else if site.Files[f.At.File] != "" {
			category = cases.Code
		}
		site.Raise(category, quoting(fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule), f.Evidence))
	}
	return admit
}

func quoting(message, quote string) string {
	if quote == "" {
		return message
	}
	return message + ": " + quote
}
