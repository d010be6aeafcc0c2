package pinning

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcplatch/cmd/internal/localprobe"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// A brief run is for a repository's first day: it asks one question, and gives
// each subject a line. The lock file's diff is the place to read the definitions.

// askOnce shows all that takes the user's rights, and asks about it and about
// writing together. If nothing does, the question comes at the end as usual.
func (s *session) askOnce(ctx context.Context, targets []localprobe.Target, o localprobe.Options) error {
	previews := map[localprobe.Approach][]string{}
	for _, target := range targets {
		preview := localprobe.PreviewOf(target, o)
		lines := localprobe.Label(target.Ref) + ": " + strings.Join(preview.Lines, "\n      ")
		previews[preview.Approach] = append(previews[preview.Approach], lines)
	}
	if len(previews[localprobe.AsUser])+len(previews[localprobe.WithCredentials]) == 0 || s.Yes && !s.TrustAll {
		return nil
	}
	fmt.Fprintf(s.Out, "To read the definitions of %s, mcplatch\n", text.Plural(len(targets), "server"))
	for approach, heading := range slices.Backward([]string{
		localprobe.NotRead: "cannot read", localprobe.Anonymous: "contacts", localprobe.Sandboxed: "runs in the sandbox",
		localprobe.WithCredentials: "sends your credentials to", localprobe.AsUser: "starts as you, outside any sandbox",
	}) {
		if lines := previews[localprobe.Approach(approach)]; len(lines) > 0 {
			fmt.Fprintf(s.Out, "  %s\n    %s\n", heading, strings.Join(lines, "\n    "))
		}
	}
	defer fmt.Fprintln(s.Out)
	if s.TrustAll {
		return nil
	}
	if len(previews[localprobe.AsUser]) > 0 && !s.Policy.Probe.Sandbox {
		fmt.Fprintln(s.Out, "With --sandbox, npm and PyPI packages run in isolation, and need none of your variables.")
	}
	agreed, err := s.console().Confirm(ctx, "Go ahead, and write "+s.filesToWrite()+"?")
	switch {
	case errors.Is(err, localprobe.ErrNoAnswer):
		return usage("%w, so nothing was pinned; --yes pins without starting a command", err)
	case err != nil:
		return err
	case !agreed:
		return ErrDeclined
	}
	s.Yes = true
	for i := range targets {
		targets[i].Trusted = true
	}
	return nil
}

// takesOneLine leaves out other kinds than servers, whose commands no question has shown.
func (s *session) takesOneLine(it *item) bool {
	return s.Brief && it.kind() == scan.ServerSubject && (it.action == added || it.action == unchanged)
}

// showSharedGaps gives each reason once, with the names that it holds for. A
// service that is down fails for every package.
func (s *session) showSharedGaps() {
	names := map[string][]string{}
	for _, it := range s.items {
		if it.action == removed {
			continue
		}
		var gaps []scan.Gap
		if s.takesOneLine(it) {
			gaps = it.seen.Gaps
		}
		if supply := it.servers[0].Supply; supply != nil {
			gaps = slices.Concat(gaps, supply.Gaps)
		}
		for _, gap := range gaps {
			names[gap.Why] = append(names[gap.Why], pinName(it.ref()))
		}
	}
	for _, why := range slices.Sorted(maps.Keys(names)) {
		fmt.Fprintf(s.Out, "Not checked for %s:\n", text.Terminal(text.Truncate(strings.Join(names[why], ", "), 200)))
		s.note(why)
	}
}

// showBriefly prints in full only what has changed since an earlier run, or
// could not be pinned, and the findings that would block.
func (s *session) showBriefly() error {
	var grave []scan.Finding
	milder, withheld := 0, false
	for _, it := range s.items {
		s.showItem(it)
		withheld = withheld || it.seen.Withheld
		for _, f := range it.findings {
			if f.Blocking = preventsPinning(f); f.Blocking || f.Severity >= scan.High {
				grave = append(grave, f)
			} else if f.Severity > scan.Info {
				milder++
			}
		}
	}
	if len(s.items) > 0 {
		fmt.Fprintln(s.Out)
	}
	err := render.Findings(s.Out, &scan.Report{Findings: grave, Unchecked: s.unread()}, render.TextOptions{Color: s.Color})
	if milder > 0 {
		fmt.Fprintf(s.Out, "`mcplatch scan` shows %s.\n", text.Plural(milder, "milder finding"))
	}
	if withheld {
		fmt.Fprintln(s.Out, "`mcplatch pin` asks before it reads the definitions that are missing; `--sandbox` reads most without your rights.")
	}
	return err
}
