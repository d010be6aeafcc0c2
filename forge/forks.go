package forge

import (
	"context"

	"mcplatch/internal/artifact"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// observeProposal probes a pull request's servers. If asked to, it keeps a fork's packages out of the sandbox.
func (p *pullRun) observeProposal(ctx context.Context, evidence *scan.Evidence, policy *policies.Policy) (err error) {
	if p.Pull.Fork && p.NoSandboxForForks && policy.Probe.Sandbox {
		if p.prober == nil {
			if p.prober, err = p.newProber(policy.Probe); err != nil {
				return settingsError{err}
			}
		}
		p.prober = withoutSandbox{p.prober}
	}
	return p.observe(ctx, evidence, policy)
}

type withoutSandbox struct{ gate.Prober }

func (w withoutSandbox) Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	if !artifact.FitsSandbox(ref) {
		return w.Prober.Probe(ctx, ref, mode)
	}
	const why = "not run in the sandbox, as it comes from a fork and this job's token can write; run `mcplatch scan --sandbox` on the branch"
	return &scan.Observation{OutOfReach: true, Gaps: []scan.Gap{{Why: why, Expected: true}}}
}
