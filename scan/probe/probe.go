// Package probe finds out what an MCP server offers, and whether that changes
// once the server has been used: it lists, calls harmless tools and lists again.
package probe

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// Options configures a [Prober].
type Options struct {
	// Settings left at zero take the default policy's budget and time limit, a
	// random seed, and no pause. MCPLATCH_PROBE_PAUSE, if set, overrides the pause.
	Settings policies.Probe
	// Progress, if set, is told each step of each probe, from many goroutines.
	Progress func(server, step string)
}

// A Prober probes the servers of one run, whose caps on requests and memory it
// holds. It is safe for concurrent use.
type Prober struct {
	settings policies.Probe
	progress func(server, step string)
	client   *wire.Client
	shared   *allowance
}

// New returns a prober, or says which network setting cannot be used.
func New(options Options) (*Prober, error) {
	settings := options.Settings
	settings.Calls = cmp.Or(settings.Calls, 25)
	settings.Timeout = cmp.Or(settings.Timeout, time.Minute)
	settings.Seed = cmp.Or(settings.Seed, 1+rand.Uint32N(math.MaxInt32))
	var err error
	if settings.Pause, err = choosePause(settings.Pause); err != nil {
		return nil, err
	}
	client, err := wire.NewClient(wire.Network{AllowHosts: settings.AllowHosts, Proxy: settings.Proxy, CAFile: settings.CAFile})
	if err != nil {
		return nil, err
	}
	p := &Prober{settings: settings, progress: options.Progress, client: client, shared: newAllowance()}
	if p.progress == nil {
		p.progress = func(string, string) {}
	}
	return p, nil
}

// Own is a server that the user chose, with its values already expanded.
type Own struct {
	URL       string
	Transport scan.Transport // which to try first
	Header    http.Header
	OAuth     auth.OAuthHandler

	Command []string // started when there is no URL
	Env     []string // as for exec.Cmd: nil inherits this process's
	Dir     string
}

// Probe probes a reference that is not trusted: nothing is expanded, no
// credential is sent, and nothing is run outside the sandbox. Failures are the
// result's Gaps.
func (p *Prober) Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	if mode == policies.ProbeOff {
		return unprobed(errProbeOff)
	}
	switch {
	case ref.URL == "":
		return p.probeCommand(ctx, ref, mode)
	case ref.HasTwoTargets():
		return p.probeBoth(ctx, ref, mode)
	}
	return p.probeURL(ctx, ref, mode)
}

// probeBoth probes an entry that one client starts and another connects to.
// A quiet remote says nothing about the command, nor the other way round.
func (p *Prober) probeBoth(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	local := ref
	if local.Transport = scan.Stdio; ref.Transport == scan.Stdio {
		ref.Transport = ""
	}
	seen, started := p.probeURL(ctx, ref, mode), p.probeCommand(ctx, local, mode)
	order := func(a, b scan.Definition) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), bytes.Compare(a.Raw, b.Raw))
	}
	if len(started.Definitions) > 0 {
		all := slices.SortedFunc(slices.Values(append(seen.Definitions, started.Definitions...)), order)
		seen.Definitions = slices.CompactFunc(all, func(a, b scan.Definition) bool { return order(a, b) == 0 })
	}
	seen.Turns, seen.Gaps = append(seen.Turns, started.Turns...), append(seen.Gaps, started.Gaps...)
	seen.Calls, seen.Succeeded, seen.DecoysRead = seen.Calls+started.Calls, seen.Succeeded+started.Succeeded, started.DecoysRead
	return seen
}

func (p *Prober) probeURL(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	address, stripped, err := anonymousURL(ref.URL)
	if err != nil {
		return unprobed(err)
	}
	seen := p.observe(ctx, ref.Name, mode, target{url: address, transport: ref.Transport, client: p.client})
	if stripped && seen.Listed {
		seen.Gaps = append(seen.Gaps, gapFor(errStripped))
	}
	return seen
}

// ProbeOwn probes a server that the user chose. It may be local, get the user's
// credentials, or be a command. Failures are the result's Gaps.
func (p *Prober) ProbeOwn(ctx context.Context, name string, own Own, mode policies.ProbeMode) *scan.Observation {
	if mode == policies.ProbeOff {
		return unprobed(errProbeOff)
	}
	t, err := p.ownTarget(own)
	if err != nil {
		return unprobed(err)
	}
	return p.observe(ctx, name, mode, t)
}

// observe waits for a free slot and then probes. Neither that wait nor the pause
// counts against the time limit.
func (p *Prober) observe(ctx context.Context, name string, mode policies.ProbeMode, t target) *scan.Observation {
	share, err := p.shared.enter(ctx, t.command != nil)
	if err != nil {
		return unprobed(err)
	}
	defer share.leave()
	limit := p.settings.Timeout
	if t.oauth != nil {
		limit += signInTime
	}
	r := &run{
		target: t, share: share, record: newRecord(share), limit: limit, served: map[scan.DefinitionKind]bool{},
		progress: func(step string) { p.progress(name, step) },
	}
	if mode == policies.ProbeCalls {
		r.budget, r.pause, r.pace.reserved = p.settings.Calls, p.settings.Pause, p.settings.Pause
		r.seed, r.record.Seed = p.settings.Seed, p.settings.Seed
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit+r.pause, outOfTime(limit))
	defer cancel()
	r.probe(ctx)
	return r.record.observation()
}

func unprobed(err error) *scan.Observation {
	return &scan.Observation{Gaps: []scan.Gap{gapFor(err)}, OutOfReach: isOutOfReach(err)}
}
