// Package pullrequest puts a stranger's branch in a scratch git repository and
// judges it, as `mcplatch scan --base main` would.
package pullrequest

import (
	"context"

	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/forge/git"
	"mcplatch/internal/scratchgit"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
)

// Open makes a repository in dir, with base's files on main and head's on a
// branch from it, which is left checked out.
func Open(dir string, base, head map[string]string) error {
	repository := scratchgit.New(dir)
	repository.Commit(base)
	repository.Git("checkout", "-b", "stranger")
	repository.Commit(head)
	return repository.Err()
}

// Judge runs the gate on the branch. The probe may reach the given hosts.
func Judge(ctx context.Context, dir string, hosts ...string) (*scan.Report, error) {
	repository, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	in, err := repository.Change(ctx, "main", "stranger")
	if err != nil {
		return nil, err
	}
	policy, err := gate.LoadPolicy(ctx, in)
	if err != nil {
		return nil, err
	}
	if policy, err = policy.With(policies.Overrides{AllowHosts: hosts}); err != nil {
		return nil, err
	}
	policy.Probe.Pause, policy.Probe.Seed = cases.Wait, 1 // quick, and the same in every run
	prober, err := probe.New(probe.Options{Settings: policy.Probe})
	if err != nil {
		return nil, err
	}
	return gate.Run(ctx, in, gate.Options{Policy: policy, Prober: prober})
}
