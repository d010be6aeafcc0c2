package probe

import (
	"context"
	"errors"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/internal/sandbox"
)

// probeCommand runs a registry package in the sandbox, if that is switched on.
// The reference's own command, wrappers and environment are never used.
func (p *Prober) probeCommand(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	switch {
	case ref.Transport == scan.OtherTransport:
		return unprobed(errTransport)
	case !p.settings.Sandbox || ref.Launch.Package == nil:
		return unprobed(errNotStarted)
	}
	p.progress(ref.Name, "fetching its package")
	box, err := p.prepare(ctx, *ref.Launch.Package)
	switch {
	case errors.Is(err, sandbox.ErrUnsupported):
		return unprobed(errNotStarted)
	case err != nil:
		return unprobed(&problem{why: "not run in the sandbox: " + err.Error()})
	}
	seen := p.observe(ctx, ref.Name, mode, target{command: box.Command, isolated: true})
	_ = box.Close() // at worst a temporary directory stays
	seen.DecoysRead = box.DecoysRead()
	if err := box.Stopped(); err != nil {
		// Whatever else went wrong followed from that.
		seen.Gaps = []scan.Gap{gapFor(overCap("the sandbox stopped it, as %v", err))}
	}
	return seen
}

// prepare keeps down how many package managers run at once.
func (p *Prober) prepare(ctx context.Context, pkg scan.Package) (*sandbox.Box, error) {
	share, err := p.shared.enter(ctx, true)
	if err != nil {
		return nil, err
	}
	defer share.leave()
	return sandbox.Prepare(ctx, pkg)
}
