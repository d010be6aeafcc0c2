package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/text"
)

// A Prober looks at the server behind a stranger's reference.
type Prober interface {
	Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation
}

const probesAtOnce = 16

// A probeJob is one probe, shared by all the references that have its identity.
type probeJob struct {
	servers []*scan.Server // the most important first
	mode    policies.ProbeMode
}

// Observe probes the judged servers side by side, and compares each with its
// pin. Whatever it leaves out becomes a gap.
func Observe(ctx context.Context, evidence *scan.Evidence, policy *policies.Policy, prober Prober) {
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	started, unprobed := 0, 0
	for _, job := range planProbes(evidence, policy) {
		first := job.servers[0]
		switch {
		case job.mode != policies.ProbeOff && started < policy.Probe.MaxServers:
			started++
			probes.Go(func() error {
				record(job.servers, prober.Probe(ctx, first.Ref, job.mode), evidence.TrustHeadPins && policy.TrustHeadPins)
				return nil
			})
		case !first.Judged():
		case !first.Ref.Live():
			unprobed += len(job.servers)
		case job.mode == policies.ProbeOff:
			evidence.Gaps = append(evidence.Gaps, gapAbout(first, scan.Gap{Why: "probing is turned off", Expected: true}))
		default:
			why := fmt.Sprintf("only %d servers are probed in one run; raise probe.max-servers in the policy", policy.Probe.MaxServers)
			evidence.Gaps = append(evidence.Gaps, gapAbout(first, scan.Gap{Why: why}))
		}
	}
	_ = probes.Wait() // a failed probe is a gap in its observation
	if unprobed > 0 {
		evidence.Gaps = append(evidence.Gaps, scan.Gap{
			What: text.Plural(unprobed, "reference") + " in docs, links or fixtures", Why: "not probed, as no client loads them", Expected: true,
		})
	}
}

// planProbes puts live servers first, so that a cap falls on the others.
func planProbes(evidence *scan.Evidence, policy *policies.Policy) []*probeJob {
	touched := map[string]bool{}
	for _, server := range evidence.Servers {
		if server.Judged() && server.Ref.Live() {
			touched[server.Ref.At.File] = true
		}
	}
	var servers []*scan.Server
	for i := range evidence.Servers {
		server := &evidence.Servers[i]
		// What a new server can do depends on the tools of those beside it.
		neighbour := touched[server.Ref.At.File] && server.Ref.Live() && !server.Ref.Disabled &&
			server.Ref.URL != "" && len(server.Definitions()) == 0
		if server.Judged() || neighbour {
			servers = append(servers, server)
		}
	}
	slices.SortStableFunc(servers, func(a, b *scan.Server) int { return cmp.Compare(urgency(b), urgency(a)) })

	var jobs []*probeJob
	byIdentity := map[string]*probeJob{}
	for _, server := range servers {
		job := byIdentity[server.Ref.Identity]
		if job == nil {
			job = &probeJob{mode: probeMode(server, evidence, policy.Probe)}
			byIdentity[server.Ref.Identity], jobs = job, append(jobs, job)
		}
		job.servers = append(job.servers, server)
	}
	return jobs
}

func urgency(server *scan.Server) int {
	if !server.Judged() {
		return -1
	}
	return exposure(&server.Ref)
}

func probeMode(server *scan.Server, evidence *scan.Evidence, settings policies.Probe) policies.ProbeMode {
	switch {
	case settings.Mode == policies.ProbeOff:
		return policies.ProbeOff
	case !server.Judged():
		return policies.ProbeList
	case server.Ref.Live():
		return settings.Mode
	case server.Ref.Fixture || server.Ref.URL == "":
		return policies.ProbeOff
	case evidence.Burst != nil || settings.Docs == policies.ProbeCalls:
		return settings.Mode
	}
	return settings.Docs
}

func record(servers []*scan.Server, observation *scan.Observation, trustHeadPins bool) {
	for _, server := range servers {
		server.Observation = observation
		against := cmp.Or(server.TrustedPin(), server.HeadPin)
		if trustHeadPins {
			against = cmp.Or(server.HeadPin, server.TrustedPin())
		}
		if against != nil && server.Judged() {
			server.Drift = pin.Drift(against, observation)
		}
	}
}

// gapAbout completes a gap that concerns one server.
func gapAbout(server *scan.Server, gap scan.Gap) scan.Gap {
	ref := server.Ref
	gap.What = cmp.Or(gap.What, ref.Name, text.RedactURL(ref.URL), ref.Command, ref.At.File)
	gap.At, gap.Subject = ref.At, ref.Identity
	// A link in prose often leads to something that is no server at all, and a
	// project may publish a server before it is up.
	gap.Expected = gap.Expected || (!ref.Live() || ref.Published) && !server.Inspected
	return gap
}
