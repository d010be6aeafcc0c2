// Package policies holds the policy: its schema, loader and presets, and the
// indicators of known incidents.
package policies

import (
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"mcplatch/scan"
)

// Never is the value of [Policy.FailOn] that no finding reaches.
const Never = scan.Critical + 1

// ProbeMode says how far a probe goes.
type ProbeMode string

// The probe modes.
const (
	ProbeOff   ProbeMode = "off"
	ProbeList  ProbeMode = "list"
	ProbeCalls ProbeMode = "calls"
)

// A Policy is a preset with everything that a file changes about it applied.
type Policy struct {
	FailOn scan.Severity // findings block from this severity up
	// TrustHeadPins lets people with write access approve their own change by
	// pinning its servers in it.
	TrustHeadPins bool
	// ServersOnly leaves autoruns without need of approval, and instructions unread.
	ServersOnly bool
	// ApproveInstructions has a person approve each new or edited skill and instruction file.
	ApproveInstructions bool
	Approvers           []string // logins; when empty, anyone with write access
	TrustedBots         []int64  // account ids that are never checked for bursts
	Probe               Probe
	Burst               Burst
	Proxy               Proxy
	Packages            Packages

	severities   []severityOverride // later ones win
	ignore       pathPatterns
	allow, deny  []entry
	incidents    []incident
	suppressions map[string]suppression
	delegated    []string // keys that a floor leaves to repositories

	stated    map[string]bool // keys that a file, preset or override sets, such as "probe.mode"
	floor     *Policy
	overruled []string
}

// Probe holds the settings for probing servers.
type Probe struct {
	Mode       ProbeMode     // for live servers
	Docs       ProbeMode     // for docs and link references; never more than Mode
	Calls      int           // the budget of valid tool calls for one server, in each protocol era
	Timeout    time.Duration // for one server
	MaxServers int
	AllowHosts []string // HOST or HOST:PORT that may be loopback or private
	Sandbox    bool     // run npm and PyPI stdio servers in isolation
	Proxy      string   // URL of an egress proxy
	CAFile     string   // further certificate authorities, in PEM
	// Pause is the wait before a full probe's last look. LongPause takes its place
	// in the drift watch and the App, if it is longer.
	Pause, LongPause time.Duration
	Seed             uint32 // of the made-up arguments; 0 for a new one in each run
}

// Burst holds the thresholds from which an account's pull requests are a burst.
type Burst struct {
	Enabled      bool
	PullRequests int
	Window       time.Duration
	Owners       int
	Repositories int  // counts instead of Owners when the author is an outsider
	Close        bool // close a pull request that is part of a live burst
}

// A severityOverride gives rules other severities, where 0 is off.
type severityOverride struct {
	paths pathPatterns // nil for everywhere
	rules map[string]scan.Severity
}

type suppression struct {
	reason string
	until  time.Time // zero for never
}

// Severity returns what a rule's finding in the file at path counts as, or 0 if
// the rule is off there. An empty path gives the rule's severity in general.
// A critical stays critical.
func (p *Policy) Severity(rule, path string, own scan.Severity) scan.Severity {
	if own == scan.Critical {
		return own
	}
	severity, least := own, scan.Severity(0)
	if p.floor != nil {
		least = p.floor.Severity(rule, path, own)
		severity = least
	}
	for _, override := range p.severities {
		if set, ok := override.rules[rule]; ok && (override.paths == nil || override.paths.match(path)) {
			severity = set
		}
	}
	return max(severity, least)
}

// Ignores reports whether the file at path is left out of the judgement.
func (p *Policy) Ignores(path string) bool {
	return p.floor != nil && p.floor.Ignores(path) || p.mayRelax("ignore") && p.ignore.match(path)
}

// Suppresses reports whether the finding with this id is waived at that time, and why.
func (p *Policy) Suppresses(id string, now time.Time) (reason string, ok bool) {
	s, listed := p.suppressions[strings.ToLower(id)]
	if listed && p.mayRelax("suppressions") && (s.until.IsZero() || now.Before(s.until)) {
		return s.reason, true
	}
	if p.floor != nil {
		return p.floor.Suppresses(id, now)
	}
	return "", false
}

// Lapsed returns the last day of a suppression that has an end. It is for a
// finding that [Policy.Suppresses] does not waive.
func (p *Policy) Lapsed(id string) (lastDay time.Time, ok bool) {
	if s := p.suppressions[strings.ToLower(id)]; !s.until.IsZero() && p.mayRelax("suppressions") {
		return s.until.Add(-time.Nanosecond), true
	}
	if p.floor != nil {
		return p.floor.Lapsed(id)
	}
	return time.Time{}, false
}

// pathPatterns are lower-case globs from the repository's root.
type pathPatterns []string

// match takes a pattern that matches a directory to cover everything below it.
func (patterns pathPatterns) match(path string) bool {
	path = strings.ToLower(path)
	return path != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**/*", path)
	})
}
