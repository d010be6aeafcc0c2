package app

import (
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/supply"
)

// newPackageChecker lets a policy say whether packages are asked about, and only the operator where and how.
func (a *App) newPackageChecker(asked *policies.Policy) (gate.PackageChecker, error) {
	policy := *asked
	policy.Probe = a.network
	if a.network.Mode == policies.ProbeOff {
		policy.Packages.Enabled = a.config.Overrides.Packages
	}
	return supply.New(&policy, &a.packages)
}

// aboutPackage reports whether a finding is news from a registry, which can come while no file changes.
func aboutPackage(f scan.Finding) bool {
	return f.Rule == ruleid.SevereAdvisory || f.Rule == ruleid.ReplacedPackage
}
