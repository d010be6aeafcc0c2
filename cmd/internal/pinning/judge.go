package pinning

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

type action uint8

const (
	unchanged action = iota
	kept             // it could not be read today, so its pin stays
	added
	updated
	removed
	refused // for what the rules found
	skipped // for what could not be checked
)

// An item is one identity, and what is to become of its pin.
type item struct {
	servers []*scan.Server // empty for a pin whose server is gone
	named   bool
	trusted bool
	// old is its pin, or the one that it had before its entry changed.
	old      *scan.Pin
	seen     localprobe.Result
	fromFile bool // seen is a saved list
	findings []scan.Finding
	// acceptable holds, by finding id, what accepting it would store.
	acceptable map[string][]scan.Acceptance
	accepted   []scan.Acceptance

	action   action
	pin      *scan.Pin // what is to be written, if added or updated
	redacted bool
}

func (it *item) ref() scan.Ref { return it.servers[0].Ref }

func (it *item) kind() scan.SubjectKind { return it.servers[0].Kind }

// entryChanged passes over work on the project's own program, which keeps a pin.
func (it *item) entryChanged() bool {
	ref := it.ref()
	return it.old != nil && it.old.Identity != ref.Identity && (ref.Wiring == "" || it.old.Wiring != ref.Wiring)
}

// surroundings returns the digest for each place that declares the server.
func (it *item) surroundings() []string {
	var digests []string
	for _, server := range it.servers {
		digests = append(digests, server.Ref.SurroundingsDigest())
	}
	return slices.Compact(slices.Sorted(slices.Values(digests)))
}

// surroundingsChanged leaves alone a pin that recorded none, while there are none.
func (it *item) surroundingsChanged() bool {
	now := it.surroundings()
	return it.old != nil && !slices.Equal(it.old.Surroundings, now) && (len(it.old.Surroundings) > 0 || !slices.Equal(now, []string{scan.NoSurroundings}))
}

// pinName returns the server's name, or else its file's. It never uses the
// command, which the lock file must not hold.
func pinName(ref scan.Ref) string {
	if ref.Name != "" {
		return text.Redact(ref.Name)
	}
	return path.Base(ref.At.File)
}

// probe probes the chosen servers and decides what to do with the pin of each.
func (s *session) probe(ctx context.Context) error {
	// Judge the config first, so that a server which is refused for it is neither
	// started nor contacted.
	s.judge(nil)
	var targets []localprobe.Target
	var probed []*item
	for _, it := range s.items {
		it.seen.Observation = &scan.Observation{}
		switch {
		case slices.ContainsFunc(it.findings, preventsProbing), s.IdentityOnly, it.kind() != scan.ServerSubject:
		case s.From != nil:
			it.seen.Observation, it.fromFile = &scan.Observation{Definitions: s.From, Listed: true}, true
		case it.ref().Disabled && !it.named:
			it.seen.Gaps = []scan.Gap{{Why: "it is switched off", Expected: true}}
		default:
			targets, probed = append(targets, s.target(it)), append(probed, it)
		}
	}
	options := localprobe.Options{
		Settings: s.Policy.Probe, Own: localprobe.OwnSettings(s.Policy.Probe, s.Overrides), Credentials: s.Credentials,
		Console: s.console(), Ask: !s.Yes, Progress: s.Progress,
	}
	if s.Brief {
		if err := s.askOnce(ctx, targets, options); err != nil {
			return err
		}
		options.Console = localprobe.Console{Out: io.Discard} // all has been shown
	}
	results, err := localprobe.All(ctx, targets, options)
	if s.EndProgress != nil {
		s.EndProgress()
	}
	if err != nil {
		return err
	}
	for i, it := range probed {
		it.seen = results[i]
	}
	for _, it := range s.items {
		it.attachObservation()
	}
	s.judge(results)
	s.carryAcceptances()
	for _, it := range s.items {
		it.action = s.actionFor(it)
		if err := s.accept(ctx, it); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) target(it *item) localprobe.Target {
	target := localprobe.Target{Ref: it.ref(), Root: s.Dir, Trusted: s.TrustAll || s.Yes && it.trusted}
	for _, f := range it.findings {
		if s.Brief && f.Severity < scan.Medium {
			continue
		}
		if f.Category == scan.CategoryConfig && f.Waived == "" && f.At.File == it.ref().At.File {
			target.Warnings = append(target.Warnings, text.Terminal(fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule)))
		}
	}
	return target
}

func (it *item) attachObservation() {
	var drift []scan.Difference
	if it.old != nil {
		drift = pin.Drift(it.old, it.seen.Observation)
	}
	for _, server := range it.servers {
		server.Observation, server.Drift = it.seen.Observation, drift
	}
}

// judge runs the rules and hands each item its findings. It leaves out those that
// a new pin resolves: drift, missing approval, and that a hook runs a command.
func (s *session) judge(results []localprobe.Result) {
	findings := gate.Decide(s.evidence, s.Policy).Findings
	localprobe.Conceal(findings, results)
	byIdentity := map[string][]scan.Finding{}
	for _, f := range findings {
		onlyRuns := f.Other.Kind == scan.AutorunSubject && (f.Rule == ruleid.AgentHook || f.Rule == ruleid.HelperCommand)
		if f.Rule != ruleid.PinDrift && !onlyRuns && (f.Category != scan.CategoryApproval || f.Rule == ruleid.DeniedServer) {
			identity := f.Subject().Identity
			byIdentity[identity] = append(byIdentity[identity], f)
		}
	}
	for _, it := range s.items {
		it.findings = byIdentity[it.ref().Identity]
	}
}

// preventsPinning reports whether a finding keeps its server from being pinned.
// It ignores the policy's threshold for blocking, because a pin stays in force
// after a lenient policy is tightened.
func preventsPinning(f scan.Finding) bool {
	// A server that cannot be read has nothing to approve, and keeps its pin.
	hostile := f.Category == scan.CategoryDrift && f.Rule != ruleid.PinUnreadable || f.Category == scan.CategoryPoisoning
	return f.Waived == "" && (f.Severity == scan.Critical || f.Rule == ruleid.DeniedServer || hostile && f.Severity >= scan.High)
}

// preventsProbing passes over findings in the old pin's texts. The server may have
// mended those, and it has to be read before they can be accepted.
func preventsProbing(f scan.Finding) bool {
	return preventsPinning(f) && f.Category != scan.CategoryPoisoning
}

func (s *session) actionFor(it *item) action {
	switch {
	case slices.ContainsFunc(it.findings, preventsPinning):
		return refused
	case slices.ContainsFunc(it.seen.Gaps, func(gap scan.Gap) bool { return !gap.Expected }):
		return skipped
	}
	it.pin = it.propose()
	switch old := it.old; {
	case old == nil:
		return added
	case !s.IdentityOnly && s.From == nil && weaker(it.pin, old, it.entryChanged()):
		if it.entryChanged() || len(old.Surroundings) > 0 && it.surroundingsChanged() {
			return skipped
		}
		return kept
	case it.entryChanged() || it.surroundingsChanged() || old.Wiring != it.pin.Wiring || old.IdentityOnly != it.pin.IdentityOnly ||
		old.SignedIn != it.pin.SignedIn || old.FromFile != it.pin.FromFile,
		!it.stillNamed(old.Name), it.headChanged(), it.acceptancesChanged(), len(pin.Diff(old.Definitions, it.pin.Definitions)) > 0:
		return updated
	}
	return unchanged // a rewrite would change only the ids that differ on every run
}

func weaker(proposed, old *scan.Pin, entryChanged bool) bool {
	return proposed.IdentityOnly && !old.IdentityOnly || old.SignedIn && !proposed.SignedIn && !entryChanged
}

func (it *item) stillNamed(name string) bool {
	return slices.ContainsFunc(it.servers, func(server *scan.Server) bool { return pinName(server.Ref) == name })
}

func (it *item) propose() *scan.Pin {
	ref := it.ref()
	proposed := &scan.Pin{Kind: it.kind(), Name: pinName(ref), Identity: ref.Identity, Lineage: ref.Lineage, Wiring: ref.Wiring, Surroundings: it.surroundings()}
	proposed.Package, proposed.Places = it.pinnedPackage(), it.places()
	proposed.IdentityOnly = !it.seen.Listed
	if it.seen.Listed {
		proposed.SignedIn, proposed.FromFile = it.seen.SignedIn, it.fromFile
		proposed.Definitions, it.redacted = pin.Redact(it.seen.Definitions, it.seen.Secrets...)
		proposed.Accepted = it.accepted
	}
	return proposed
}

// unread returns the gaps for files that were not read, and so may hold servers.
func (s *session) unread() []scan.Gap {
	return slices.DeleteFunc(slices.Clone(s.evidence.Gaps), func(gap scan.Gap) bool { return gap.Expected })
}

func (s *session) outcome() error {
	names := map[action][]string{}
	for _, it := range s.items {
		if it.action == refused || it.action == skipped {
			names[it.action] = append(names[it.action], pinName(it.ref()))
		}
	}
	left := strings.Join(slices.Concat(names[refused], names[skipped]), ", ")
	switch {
	case len(names[refused]) > 0:
		return &Error{Status: exit.Findings, Cause: fmt.Errorf("not pinned: %s", left)}
	case left != "":
		return fmt.Errorf("not pinned: %s", left)
	case len(s.unread()) > 0:
		gap := s.unread()[0]
		return fmt.Errorf("%s could not be read, so it may hold servers that are not pinned, and no pin was pruned", cmp.Or(gap.At.File, gap.What))
	}
	return nil
}
