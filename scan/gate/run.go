// Package gate judges a change, or a whole tree. [Run] does that in one call.
// A caller with evidence of its own to add takes the steps one by one:
// [Collect] reads trees, [Observe] probes servers, and [Decide] makes the report.
package gate

import (
	"context"

	"mcplatch/policies"
	"mcplatch/scan"
)

// Options steer [Run]. The zero value judges the files alone, by the base's policy.
type Options struct {
	// Policy is used in place of the one that [LoadPolicy] finds.
	Policy *policies.Policy
	// Prober looks at the servers. Without one, each is listed as not probed.
	Prober Prober
	// Packages asks registries about packages. Without one, none is asked.
	Packages PackageChecker
	// TrustHeadPins lets pins in the change itself approve it.
	TrustHeadPins bool
	// Insider says that the author has write access, and that the change is on a
	// branch of the same repository. It implies TrustHeadPins.
	Insider bool
}

// Run judges the input. Whatever could not be checked is in the report; the
// error is for a tree that cannot be read, or is a [*policies.Error].
func Run(ctx context.Context, in Input, o Options) (*scan.Report, error) {
	policy := o.Policy
	if policy == nil {
		var err error
		if policy, err = LoadPolicy(ctx, in); err != nil {
			return nil, err
		}
	}
	evidence, err := Collect(ctx, in, policy)
	if err != nil {
		return nil, err
	}
	evidence.TrustHeadPins, evidence.Insider = o.TrustHeadPins || o.Insider, o.Insider
	if o.Packages != nil {
		o.Packages.Check(ctx, evidence.Judged())
	}
	if o.Prober == nil {
		unprobed := *policy
		unprobed.Probe.Mode = policies.ProbeOff
		policy = &unprobed
	}
	Observe(ctx, evidence, policy, o.Prober)
	if ctx.Err() != nil {
		evidence.Gaps = append(evidence.Gaps, scan.Gap{What: "the rest of the run", Why: "interrupted"})
	}
	return Decide(evidence, policy), nil
}
