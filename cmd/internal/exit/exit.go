// Package exit holds the exit statuses that every command shares.
package exit

import "mcplatch/scan"

// The exit statuses.
const (
	Pass       = 0
	Findings   = 1
	Usage      = 2 // also an invalid policy
	Incomplete = 3
)

// Of returns the status that stands for a verdict.
func Of(verdict scan.Verdict) int {
	switch verdict {
	case scan.Pass:
		return Pass
	case scan.Fail:
		return Findings
	default:
		return Incomplete
	}
}
