package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"mcplatch/internal/safefile"
	"mcplatch/policies"
	"mcplatch/scan/gate"
)

// policyFlags choose a policy and adjust it for one run.
type policyFlags struct {
	source    string // a file or a preset
	overrides policies.Overrides
}

func (p *policyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.source, "policy", "", "the policy `FILE`, or a preset: default, strict, audit")
	choiceFlag(cmd, &p.overrides.FailOn, "fail-on", "the severity from which findings block", "info", "low", "medium", "high", "critical", "never")
	choiceFlag(cmd, &p.overrides.Probe, "probe", "how far to probe servers", "off", "list", "calls")
	flags.StringSliceVar(&p.overrides.AllowHosts, "allow-host", nil, "let probes reach this loopback or private `HOST[:PORT]`")
	flags.BoolVar(&p.overrides.Sandbox, "sandbox", false, "probe npm and PyPI stdio servers in isolation (needs bubblewrap)")
	flags.StringVar(&p.overrides.Proxy, "egress-proxy", "", "send probes through the proxy at `URL`")
	flags.StringVar(&p.overrides.CAFile, "ca-file", "", "also trust the certificate authorities in `FILE`")
	flags.Uint32Var(&p.overrides.Seed, "seed", 0, "repeat the made-up arguments of the run that reported this `NUMBER`")
}

// packageFlags are for the commands that can ask about packages.
func packageFlags(cmd *cobra.Command, o *policies.Overrides) {
	flags := cmd.Flags()
	flags.BoolVar(&o.Packages, "packages", false, "ask registries and the advisory service about packages")
	flags.StringSliceVar(&o.Registries, "registry", nil, "ask this registry in place of the public one: `KIND=URL`, with npm, pypi or oci")
	flags.StringVar(&o.Advisories, "advisories", "", "ask the service with OSV's API at `URL` in place of the public one")
}

// load returns the policy that the flags name, else that of the input's trusted
// tree, else the default one if there is no tree.
func (p *policyFlags) load(ctx context.Context, in gate.Input) (*policies.Policy, error) {
	policy, err := p.choose(ctx, in)
	if err != nil {
		return nil, err
	}
	return policy.With(p.overrides)
}

func (p *policyFlags) choose(ctx context.Context, in gate.Input) (*policies.Policy, error) {
	if preset, ok := policies.Preset(p.source); ok {
		return preset, nil
	}
	switch {
	case p.source != "" && in.PolicyPath == "":
		return readPolicyFile(p.source)
	case in.Head == nil:
		preset, _ := policies.Preset("default")
		return preset, nil
	}
	policy, err := gate.LoadPolicy(ctx, in)
	if invalid := (*policies.Error)(nil); err != nil && !errors.As(err, &invalid) {
		err = unfinished(err)
	}
	return policy, err
}

func readPolicyFile(name string) (*policies.Policy, error) {
	data, err := safefile.Read(name, policies.MaxSize) // the parser refuses what this cuts
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--policy %q is neither a file nor a preset (default, strict, audit)", name)
	}
	if err != nil {
		return nil, err
	}
	return gate.ParsePolicy(name, data)
}
