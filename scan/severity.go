package scan

import (
	"fmt"
	"slices"
	"strings"
)

// Severity ranks findings. The zero value is no severity at all.
type Severity uint8

// The severities, mildest first.
const (
	Info Severity = iota + 1
	Low
	Medium
	High
	Critical
)

var severityNames = []string{"info", "low", "medium", "high", "critical"}

func (s Severity) String() string {
	if s < Info || s > Critical {
		return "none"
	}
	return severityNames[s-Info]
}

// ParseSeverity reads a severity's name, in any letter case.
func ParseSeverity(name string) (Severity, error) {
	i := slices.Index(severityNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("%q is not a severity; use one of %s", name, strings.Join(severityNames, ", "))
	}
	return Info + Severity(i), nil
}

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name.
func (s *Severity) UnmarshalText(name []byte) (err error) {
	*s, err = ParseSeverity(string(name))
	return err
}
