// Package policies holds the policy: its schema, loader and presets, and the
// indicators of known incidents.
package policies

import (
	"time"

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
	Approvers     []string // logins; when empty, anyone with write access
	TrustedBots   []int64  // account ids that are never checked for bursts
	Probe         Probe
	Burst         Burst
}

// Probe holds the settings for probing servers.
type Probe struct {
	Mode       ProbeMode // for live servers
	Docs       ProbeMode // for docs and link references; never more than Mode
	Calls      int       // the budget of valid tool calls for one server
	Timeout    time.Duration
	MaxServers int
	AllowHosts []string // HOST or HOST:PORT that may be loopback or private
	Sandbox    bool     // run npm and PyPI stdio servers in isolation
	Proxy      string   // URL of an egress proxy
	CAFile     string   // further certificate authorities, in PEM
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
