package enforce

import (
	"slices"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// acceptedChanges returns what definitions may turn into while the server is used.
func acceptedChanges(accepted []scan.Acceptance) (definitions []scan.Definition) {
	for _, a := range accepted {
		if a.Rule == ruleid.ChangedDuringProbe && a.Definition.Raw != nil {
			definitions = append(definitions, a.Definition)
		}
	}
	return definitions
}

// overrule treats the pinned definitions that needed an acceptance as a first listing.
func (p *Pins) overrule(definitions []scan.Definition, accepted []scan.Acceptance) {
	if p.overruling == nil || len(accepted) == 0 {
		return
	}
	needed := map[definitionKey]bool{}
	for _, a := range accepted {
		needed[definitionKey{a.Definition.Kind, a.Definition.Name}] = true
	}
	policy := serverPolicy{whole: p.overruling, server: p.name}
	for i, fault := range policy.judgeFirstListing(slices.Clone(definitions)) {
		key := definitionKey{definitions[i].Kind, definitions[i].Name}
		entry := p.locked.entries[key]
		if fault != nil && needed[key] && (entry.poisoned == nil || entry.poisoned.Outcome == incident.Reported) {
			fault.Message += "; this machine's policy does not let a lock file accept that"
			entry.poisoned = fault
		}
	}
}
