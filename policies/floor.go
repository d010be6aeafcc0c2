package policies

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// AtLeast returns a copy of the policy that takes from floor what it does not
// set itself, and is nowhere laxer than floor. Later overrides are held to the
// floor too. A nil floor changes nothing. A floor that the policy has already
// still holds, and is itself held to the new one.
func (p *Policy) AtLeast(floor *Policy) *Policy {
	q := p.clone()
	if floor == nil {
		return q
	}
	if q.floor == nil {
		q.floor = floor.clone()
	} else {
		q.floor = q.floor.AtLeast(floor)
	}
	q.raiseTo(q.floor)
	return q
}

// Overruled returns the keys whose values the floor did not let stand, sorted,
// so that a report can say why they had no effect. Severities are not among
// them: [Policy.Severity] settles those finding by finding.
func (p *Policy) Overruled() []string { return slices.Clone(p.overruled) }

// mayRelax reports whether the policy may use a key that can only make it laxer, such as
// "ignore". It may if it has no floor, or if every floor delegates the key.
func (p *Policy) mayRelax(key string) bool {
	return p.floor == nil || slices.Contains(p.floor.delegated, key) && p.floor.mayRelax(key)
}

// raiseTo holds every exported setting to the floor. The unexported lists are not merged: the
// methods that read them ask the floor too.
func (p *Policy) raiseTo(floor *Policy) {
	standard := defaults()
	settle(p, "fail-on", &p.FailOn, standard.FailOn, floor.FailOn, lower)
	settle(p, "trust-head-pins", &p.TrustHeadPins, standard.TrustHeadPins, floor.TrustHeadPins, both)
	settle(p, "servers-only", &p.ServersOnly, standard.ServersOnly, floor.ServersOnly, both)
	settle(p, "approve-instructions", &p.ApproveInstructions, standard.ApproveInstructions, floor.ApproveInstructions, either)
	settleList(p, "trusted-bots", &p.TrustedBots, standard.TrustedBots, floor.TrustedBots, common)
	settleList(p, "approvers", &p.Approvers, standard.Approvers, floor.Approvers, narrower)
	p.raiseProbe(standard.Probe, floor.Probe)
	p.raisePackages(standard.Packages, floor.Packages)
	p.raiseBurst(standard.Burst, floor.Burst)
	p.raiseProxy(standard.Proxy, floor.Proxy)

	p.overruleIf(len(p.ignore) > 0 && !p.mayRelax("ignore"), "ignore")
	p.overruleIf(len(p.suppressions) > 0 && !p.mayRelax("suppressions"), "suppressions")
}

func (p *Policy) raiseProbe(standard, floor Probe) {
	own := &p.Probe
	settle(p, "probe.mode", &own.Mode, standard.Mode, floor.Mode, greaterProbe)
	if !p.stated["probe.docs"] {
		own.Docs = greaterProbe(own.Docs, standard.Docs)
	}
	settle(p, "probe.docs", &own.Docs, standard.Docs, floor.Docs, greaterProbe)
	own.Docs = lesserProbe(own.Docs, own.Mode)
	settle(p, "probe.calls", &own.Calls, standard.Calls, floor.Calls, higher)
	settle(p, "probe.timeout", &own.Timeout, standard.Timeout, floor.Timeout, higher)
	settle(p, "probe.pause", &own.Pause, standard.Pause, floor.Pause, higher)
	settle(p, "probe.long-pause", &own.LongPause, standard.LongPause, floor.LongPause, higher)
	settle(p, "probe.max-servers", &own.MaxServers, standard.MaxServers, floor.MaxServers, higher)
	// Neither direction is stricter here, so the floor's value wins. Less hides servers from the
	// probe, and more opens up the network or the machine that it runs on.
	settleList(p, "probe.allow-hosts", &own.AllowHosts, standard.AllowHosts, floor.AllowHosts, floorWins)
	settle(p, "probe.sandbox", &own.Sandbox, standard.Sandbox, floor.Sandbox, floorWins)
	settle(p, "probe.proxy", &own.Proxy, standard.Proxy, floor.Proxy, floorWins)
	settle(p, "probe.ca-file", &own.CAFile, standard.CAFile, floor.CAFile, floorWins)
}

func (p *Policy) raiseBurst(standard, floor Burst) {
	own := &p.Burst
	settle(p, "burst.enabled", &own.Enabled, standard.Enabled, floor.Enabled, either)
	settle(p, "burst.pull-requests", &own.PullRequests, standard.PullRequests, floor.PullRequests, lower)
	settle(p, "burst.window", &own.Window, standard.Window, floor.Window, higher)
	settle(p, "burst.owners", &own.Owners, standard.Owners, floor.Owners, lower)
	settle(p, "burst.repositories", &own.Repositories, standard.Repositories, floor.Repositories, lower)
	settle(p, "burst.close", &own.Close, standard.Close, floor.Close, either)
}

// settle gives a setting the floor's value if the policy left it alone, and
// otherwise the stricter of the two.
func settle[T comparable](p *Policy, key string, own *T, standard, floor T, stricter func(own, floor T) T) {
	if !p.stated[key] && *own == standard {
		*own = floor
		return
	}
	settled := stricter(*own, floor)
	p.overruleIf(settled != *own, key)
	*own = settled
}

func settleList[T comparable](p *Policy, key string, own *[]T, standard, floor []T, stricter func(own, floor []T) []T) {
	if !p.stated[key] && slices.Equal(*own, standard) {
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
func floorWins[T any](_, floor T) T        { return floor }
func both(own, floor bool) bool            { return own && floor }
func either(own, floor bool) bool          { return own || floor }

func common[T comparable](own, floor []T) []T {
	permitted := setOf(floor)
	return slices.DeleteFunc(slices.Clone(own), func(item T) bool { return !permitted[item] })
}

// narrower intersects two lists in which empty means everyone. If they have nothing in common
// it returns the floor's, as an empty result would permit all.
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
