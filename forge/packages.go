package forge

import (
	"context"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/supply"
)

// checkPackages asks registries about the judged packages, if the policy says so.
func (r *Reviewer) checkPackages(ctx context.Context, evidence *scan.Evidence, policy *policies.Policy) error {
	newChecker := r.NewPackageChecker
	if newChecker == nil {
		newChecker = func(policy *policies.Policy) (gate.PackageChecker, error) { return supply.New(policy, nil) }
	}
	checker, err := newChecker(policy)
	if err != nil {
		return settingsError{err}
	}
	checker.Check(ctx, evidence.Judged())
	return nil
}
