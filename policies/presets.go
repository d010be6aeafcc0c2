package policies

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// GitHub's account ids of dependabot[bot] and renovate[bot].
const (
	dependabotID = 49699333
	renovateID   = 29139614
)

var presetNames = []string{"default", "strict", "audit"}

func defaults() *Policy {
	return &Policy{
		FailOn:        scan.High,
		TrustHeadPins: true,
		TrustedBots:   []int64{dependabotID, renovateID},
		Probe:         Probe{Mode: ProbeCalls, Docs: ProbeList, Calls: 25, Timeout: time.Minute, MaxServers: 25, Pause: 5 * time.Second, LongPause: 15 * time.Second},
		Burst:         Burst{Enabled: true, PullRequests: 3, Window: 2 * time.Hour, Owners: 3, Repositories: 3},
		Proxy:         proxyDefaults(ActionBlock),
		Packages:      Packages{MinAge: 3 * 24 * time.Hour},
		stated:        map[string]bool{},
	}
}

// Preset returns a fresh copy of the built-in policy default, strict or audit.
func Preset(name string) (*Policy, bool) {
	p := defaults()
	switch strings.ToLower(name) {
	case "default":
	case "strict":
		p.FailOn, p.TrustHeadPins = scan.Medium, false
		p.severities = []severityOverride{{rules: map[string]scan.Severity{
			ruleid.FloatingVersion: scan.Medium,
			ruleid.UnpinnedServer:  scan.Medium,
			ruleid.UnpinnedAutorun: scan.Medium,
			ruleid.VersionBump:     scan.Medium,
		}}}
	case "audit":
		p.FailOn, p.Proxy = Never, proxyDefaults(ActionReport)
	default:
		return nil, false
	}
	return p, true
}

// Overrides are the settings that flags and Action inputs change. An empty
// value changes nothing.
type Overrides struct {
	FailOn, Probe string
	AllowHosts    []string // added to the policy's
	Sandbox       bool
	Proxy, CAFile string
	Seed          uint32 // no policy key sets it, since a server could read it there
	Packages      bool
	Registries    []string // each as KIND=URL
	Advisories    string
}

// With returns a copy of the policy with the overrides applied, as far as its
// floor permits.
func (p *Policy) With(o Overrides) (*Policy, error) {
	q := p.clone()
	for _, override := range []struct {
		key, flag, value string
		set              func(string) error
	}{
		{"fail-on", "fail-on", o.FailOn, into(&q.FailOn, parseFailOn)},
		{"probe.mode", "probe", o.Probe, into(&q.Probe.Mode, parseProbeMode)},
		{"probe.proxy", "proxy", o.Proxy, into(&q.Probe.Proxy, parseProxy)},
		{"probe.ca-file", "ca-file", o.CAFile, into(&q.Probe.CAFile, parseText)},
	} {
		if value := strings.TrimSpace(override.value); value != "" {
			if err := override.set(value); err != nil {
				return nil, fmt.Errorf("%s: %w", override.flag, err)
			}
			q.stated[override.key] = true
		}
	}
	for _, host := range o.AllowHosts {
		if host = strings.TrimSpace(host); host != "" {
			if err := onto(&q.Probe.AllowHosts, parseAllowedHost)(host); err != nil {
				return nil, fmt.Errorf("allow-host: %w", err)
			}
		}
	}
	q.Probe.Seed = cmp.Or(o.Seed, q.Probe.Seed)
	q.Probe.Sandbox = q.Probe.Sandbox || o.Sandbox
	if err := q.overridePackages(o); err != nil {
		return nil, err
	}
	if q.floor != nil {
		q.raiseTo(q.floor)
	}
	q.Probe.Docs = lesserProbe(q.Probe.Docs, q.Probe.Mode)
	// Docs was held down by the old mode alone, so it rises with the new one.
	if !q.stated["probe.docs"] && q.floor == nil && p.Probe.Mode == ProbeOff {
		q.Probe.Docs = lesserProbe(defaults().Probe.Docs, q.Probe.Mode)
	}
	return q, nil
}

// clone copies what a caller or an override can change. The rest is never
// written after loading.
func (p *Policy) clone() *Policy {
	q := *p
	q.Approvers, q.TrustedBots = slices.Clone(p.Approvers), slices.Clone(p.TrustedBots)
	q.Probe.AllowHosts, q.overruled = slices.Clone(p.Probe.AllowHosts), slices.Clone(p.overruled)
	q.stated = map[string]bool{}
	maps.Copy(q.stated, p.stated)
	return &q
}
