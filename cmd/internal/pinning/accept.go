package pinning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcplatch/cmd/internal/localprobe"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

func (s *session) checkAccept() error {
	switch {
	case s.Accept == "":
	case len(s.Servers) == 0:
		return usage("--accept is for findings that you have read; name their server with --server")
	case !isReason(s.Accept):
		return usage("--accept takes a reason; say why the findings are harmless")
	case !s.Policy.HonoursAcceptances():
		return usage("the minimum policy does not delegate suppressions, so no finding can be accepted here; ask whoever keeps it")
	}
	return nil
}

// isReason is false for what was meant as the answer to another question.
func isReason(answer string) bool {
	return !slices.Contains([]string{"", "y", "yes", "n", "no", "true"}, strings.ToLower(strings.TrimSpace(answer)))
}

// carryAcceptances notes what each item could accept, and keeps the acceptances whose text is
// as it was. It compares redacted texts, as the lock file holds those.
func (s *session) carryAcceptances() {
	acceptable := sync.OnceValue(func() map[string][]scan.Acceptance { return gate.Acceptable(s.evidence, s.Policy) })
	for _, it := range s.items {
		it.acceptable, it.accepted = map[string][]scan.Acceptance{}, it.undisturbedAcceptances()
		for i, f := range it.findings {
			wanted := slices.Clone(acceptable()[f.ID])
			for j := range wanted {
				redacted, _ := pin.Redact([]scan.Definition{wanted[j].Definition}, it.seen.Secrets...)
				wanted[j].Definition = redacted[0]
			}
			it.acceptable[f.ID] = wanted
			if it.old == nil {
				continue
			}
			if reason, ok := pin.Accepts(it.old.Accepted, wanted); ok {
				it.acceptFinding(i, reason)
			}
		}
	}
}

// undisturbedAcceptances includes those whose finding this run did not meet, as
// when it made no calls.
func (it *item) undisturbedAcceptances() []scan.Acceptance {
	if it.old == nil || len(it.old.Accepted) == 0 {
		return nil
	}
	now, _ := pin.Redact(it.seen.Definitions, it.seen.Secrets...)
	differences := pin.Diff(it.old.Definitions, now)
	return slices.DeleteFunc(slices.Clone(it.old.Accepted), func(a scan.Acceptance) bool {
		return slices.ContainsFunc(differences, func(d scan.Difference) bool { return d.Kind == a.Definition.Kind && d.Name == a.Definition.Name })
	})
}

func (it *item) acceptFinding(i int, reason string) {
	f := &it.findings[i]
	for _, a := range it.acceptable[f.ID] {
		if _, has := pin.Accepts(it.accepted, []scan.Acceptance{a}); !has {
			a.Reason = reason
			it.accepted = append(it.accepted, a)
		}
	}
	f.Waive(scan.Waiver{Kind: scan.WaivedByAcceptance, Reason: reason})
}

func (it *item) mayAccept(f scan.Finding) bool { return f.Waived == "" && len(it.acceptable[f.ID]) > 0 }

// beyondAccepting reports whether the server would be refused whatever is accepted.
func (it *item) beyondAccepting() bool {
	return slices.ContainsFunc(it.findings, func(f scan.Finding) bool { return preventsPinning(f) && !it.mayAccept(f) })
}

func (it *item) acceptancesChanged() bool {
	return len(pin.Added(it.old.Accepted, it.pin.Accepted))+len(pin.Added(it.pin.Accepted, it.old.Accepted)) > 0
}

// accept takes a reason for each open finding, from the flag or from the user, and
// then decides on the item again.
func (s *session) accept(ctx context.Context, it *item) error {
	// A doubtful finding that was left open is not asked about on every run.
	asks := s.Interactive && !s.Yes && !s.DryRun && (it.named || it.action != unchanged)
	if s.Accept == "" && !asks || !it.seen.Listed || it.action == kept || it.action == skipped || it.beyondAccepting() {
		return nil
	}
	for i, f := range it.findings {
		if !it.mayAccept(f) {
			continue
		}
		reason, err := s.reasonFor(ctx, f)
		if err != nil {
			return err
		}
		if reason != "" {
			it.acceptFinding(i, text.NewRedactor(it.seen.Secrets...).Redact(reason))
		} else if preventsPinning(f) {
			break
		}
	}
	it.action = s.actionFor(it)
	return nil
}

// reasonFor shows the finding, and returns "" if the user does not accept it.
func (s *session) reasonFor(ctx context.Context, f scan.Finding) (string, error) {
	f.Blocking = preventsPinning(f)
	if err := render.Findings(s.Out, &scan.Report{Findings: []scan.Finding{f}}, render.TextOptions{Color: s.Color}); err != nil || s.Accept != "" {
		return strings.TrimSpace(s.Accept), err
	}
	defer fmt.Fprintln(s.Out)
	for question := "To accept this text, say why it is harmless. To leave it, press Enter:"; ; question = "Give a reason, which reviewers will read:" {
		answer, err := s.console().Ask(ctx, question)
		switch {
		case errors.Is(err, localprobe.ErrNoAnswer), strings.EqualFold(answer, "n"), strings.EqualFold(answer, "no"):
			return "", nil
		case err != nil || answer == "" || isReason(answer):
			return answer, err
		}
	}
}

// wayOut says what to do about a refusal that is mistaken.
func (it *item) wayOut() string {
	if it.beyondAccepting() {
		return "they cannot be accepted in a pin; if they are mistaken, suppress their ids in " + scan.PolicyPath
	}
	return "if you have read them and they are harmless: `" + it.command() + " --accept REASON`"
}
