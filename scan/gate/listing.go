package gate

import (
	"slices"

	"mcplatch/scan"
)

// listing starts a report with the judged subjects, and all that went unchecked.
func listing(evidence *scan.Evidence) *scan.Report {
	report := &scan.Report{Unchecked: slices.Concat(evidence.Gaps, packageGaps(evidence))}
	for _, subject := range evidence.Judged() {
		if subject.Kind == scan.ServerSubject {
			report.Servers = append(report.Servers, reported(subject))
		} else {
			report.Others = append(report.Others, reported(subject))
		}
		if subject.Observation != nil {
			for _, gap := range subject.Observation.Gaps {
				if subject.Pin != nil && gap.WhyPinned != "" {
					gap.Why = gap.WhyPinned
				}
				report.Unchecked = append(report.Unchecked, gapAbout(subject, gap))
			}
		}
	}
	return report
}

func reported(subject *scan.Subject) scan.ReportedSubject {
	ref := subject.Ref
	setting, _ := subject.Setting()
	shown := scan.ReportedSubject{
		SubjectKind: subject.Kind, Name: ref.Name, Value: setting.Value, URL: ref.URL, Command: ref.Command, Args: ref.Args,
		Kind: ref.Kind, Client: ref.Client, At: ref.At, Identity: ref.Identity, Status: subject.Status,
		Live: ref.Live(), Disabled: ref.Disabled, Pinned: subject.TrustedPin() != nil,
	}
	if pkg := ref.Launch.Package; pkg != nil {
		shown.Package = &scan.Package{Registry: pkg.Registry, Name: pkg.Name, Version: pkg.Version, Program: pkg.Program}
		shown.Release = resolved(subject)
	}
	if seen := subject.Observation; seen != nil {
		tools := map[string]bool{}
		for _, definition := range seen.Definitions {
			if definition.Kind == scan.Tool {
				tools[definition.Name] = true
			}
		}
		shown.Probed, shown.Tools, shown.Calls = seen.Listed || len(tools) > 0, len(tools), seen.Calls
		if seen.Calls > 0 {
			shown.Seed = seen.Seed
		}
	}
	return shown
}
