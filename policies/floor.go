package policies

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// AtLeast returns a copy of the policy that takes from floor what it does not
// set itself, and is nowhere laxer than floor. Later overrides are held to the
// floor too. A nil floor changes nothing. A policy has one floor: to stack two,
// give the floor a floor.
func (p *Policy) AtLeast(floor *Policy) *Policy {
	q := p.clone()
	if floor == nil {
		return q
	}
	q.floor = floor.clone()
	q.raiseTo(q.floor)
	return q
}

// Overruled returns the keys whose values the floor did not let stand, sorted,
// so that a report can say why they had no effect. Severities are not among
// them: [Policy.Severity] settles those finding by finding.
func (p *Policy) Overruled() []string { return slices.Clone(p.overruled) }

// decides reports whether the policy's own value of a key that can only lower
// the verdict counts.
func (p *Policy) decides(key string) bool {
	return p.floor == nil || slices.Contains(p.floor.delegated, key) && p.floor.decides(key)
}

// raiseTo settles every exported setting. Lists that methods consult stay with
// their own policy, and the methods ask the floor.
func (p *Policy) raiseTo(floor *Policy) {
	usual := defaults()
	settle(p, "fail-on", &p.FailOn, usual.FailOn, floor.FailOn, lower)
	settle(p, "trust-head-pins", &p.TrustHeadPins, usual.TrustHeadPins, floor.TrustHeadPins, both)
	settleList(p, "trusted-bots", &p.TrustedBots, usual.TrustedBots, floor.TrustedBots, common)
	settleList(p, "approvers", &p.Approvers, usual.Approvers, floor.Approvers, narrower)
	p.raiseProbe(usual.Probe, floor.Probe)
	p.raiseBurst(usual.Burst, floor.Burst)
	p.raiseProxy(usual.Proxy, floor.Proxy)

	p.overruleIf(len(p.ignore) > 0 && !p.decides("ignore"), "ignore")
	p.overruleIf(len(p.suppressions) > 0 && !p.decides("suppressions"), "suppressions")
}

func (p *Policy) raiseProbe(usual, floor Probe) {
	own := &p.Probe
	settle(p, "probe.mode", &own.Mode, usual.Mode, floor.Mode, greaterProbe)
	if !p.stated["probe.docs"] {
		own.Docs = greaterProbe(own.Docs, usual.Docs)
	}
	settle(p, "probe.docs", &own.Docs, usual.Docs, floor.Docs, greaterProbe)
	own.Docs = lesserProbe(own.Docs, own.Mode)
	settle(p, "probe.calls", &own.Calls, usual.Calls, floor.Calls, higher)
	settle(p, "probe.timeout", &own.Timeout, usual.Timeout, floor.Timeout, higher)
	settle(p, "probe.max-servers", &own.MaxServers, usual.MaxServers, floor.MaxServers, higher)
	// These are lax in both directions: less hides servers from the probe,
	// and more opens the network or the machine that it runs on.
	settleList(p, "probe.allow-hosts", &own.AllowHosts, usual.AllowHosts, floor.AllowHosts, floorAlone)
	settle(p, "probe.sandbox", &own.Sandbox, usual.Sandbox, floor.Sandbox, floorAlone)
	settle(p, "probe.proxy", &own.Proxy, usual.Proxy, floor.Proxy, floorAlone)
	settle(p, "probe.ca-file", &own.CAFile, usual.CAFile, floor.CAFile, floorAlone)
}

func (p *Policy) raiseBurst(usual, floor Burst) {
	own := &p.Burst
	settle(p, "burst.enabled", &own.Enabled, usual.Enabled, floor.Enabled, either)
	settle(p, "burst.pull-requests", &own.PullRequests, usual.PullRequests, floor.PullRequests, lower)
	settle(p, "burst.window", &own.Window, usual.Window, floor.Window, higher)
	settle(p, "burst.owners", &own.Owners, usual.Owners, floor.Owners, lower)
	settle(p, "burst.repositories", &own.Repositories, usual.Repositories, floor.Repositories, lower)
	settle(p, "burst.close", &own.Close, usual.Close, floor.Close, either)
}

// settle gives a setting the floor's value if the policy left it alone, and
// otherwise the stricter of the two.
func settle[T comparable](p *Policy, key string, own *T, usual, floor T, stricter func(own, floor T) T) {
	if !p.stated[key] && *own == usual {
		*own = floor
		return
	}
	settled := stricter(*own, floor)
	p.overruleIf(settled != *own, key)
	*own = settled
}

func settleList[T comparable](p *Policy, key string, own *[]T, usual, floor []T, stricter func(own, floor []T) []T) {
	if !p.stated[key] && slices.Equal(*own, usual) {
		*own = slices.Clone(floor)
		return
	}
	settled := slices.Clone(stricter(*own, floor))
	p.overruleIf(!maps.Equal(setOf(settled), setOf(*own)), key)
	*own = settled
}

func (p *Policy) overruleIf(overruled bool, key string) {
	if at, noted := slices.BinarySearch(p.overruled, key); overruled && !noted {
		p.overruled = slices.Insert(p.overruled, at, key)
	}
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}

func lower[T cmp.Ordered](own, floor T) T  { return min(own, floor) }
func higher[T cmp.Ordered](own, floor T) T { return max(own, floor) }
func floorAlone[T any](_, floor T) T       { return floor }
func both(own, floor bool) bool            { return own && floor }
func either(own, floor bool) bool          { return own || floor }

func common[T comparable](own, floor []T) []T {
	permitted := setOf(floor)
	return slices.DeleteFunc(slices.Clone(own), func(item T) bool { return !permitted[item] })
}

// narrower never narrows a list to nothing, which would permit all.
func narrower(own, floor []string) []string {
	if len(floor) == 0 {
		return own
	}
	permitted := map[string]bool{}
	for _, login := range floor {
		permitted[strings.ToLower(login)] = true
	}
	kept := slices.DeleteFunc(slices.Clone(own), func(login string) bool { return !permitted[strings.ToLower(login)] })
	if len(kept) == 0 {
		return floor
	}
	return kept
}

func greaterProbe(a, b ProbeMode) ProbeMode {
	if slices.Index(probeModes, string(a)) > slices.Index(probeModes, string(b)) {
		return a
	}
	return b
}

func lesserProbe(a, b ProbeMode) ProbeMode {
	if greaterProbe(a, b) == a {
		return b
	}
	return a
}
