package gate

import (
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// redact takes secrets out of a report, and on a forge also what private hosts said.
func redact(report *scan.Report, evidence *scan.Evidence) {
	redactors := map[string]text.Redactor{}
	for file, secrets := range literalSecrets(evidence) {
		redactors[file] = text.NewRedactor(secrets...)
	}
	clean := func(file string, texts ...*string) {
		for _, s := range texts {
			*s = redactors[file].Redact(*s)
		}
	}
	for _, subjects := range [][]scan.ReportedSubject{report.Servers, report.Others} {
		for i := range subjects {
			s := &subjects[i]
			s.Args = text.RedactArgs(s.Args)
			clean(s.At.File, &s.Name, &s.Value, &s.URL, &s.Command, &s.At.Source)
			if s.Package != nil {
				clean(s.At.File, &s.Package.Name, &s.Package.Version)
			}
			if s.Release != nil {
				clean(s.At.File, &s.Release.Name, &s.Release.Version)
			}
			for j := range s.Args {
				clean(s.At.File, &s.Args[j])
			}
		}
	}
	if evidence.Scope != "" {
		withholdPrivate(report, evidence)
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Key, f.Definition = "", scan.DefinitionName{}
		clean(f.At.File, &f.Server, &f.Other.Name, &f.Tool, &f.At.Source, &f.Message, &f.Evidence, &f.Before, &f.After, &f.Fix)
		clean(f.At.File, &f.Parts.Definition, &f.Parts.Text, &f.Parts.Says, &f.Parts.When)
	}
	for i := range report.Offers {
		offer := &report.Offers[i]
		clean(offer.File, &offer.Server, &offer.Tool, &offer.Description)
	}
	for i := range report.Unchecked {
		gap := &report.Unchecked[i]
		clean(gap.At.File, &gap.What, &gap.Why, &gap.At.Source)
	}
	if report.Burst != nil {
		burst := *report.Burst
		burst.Shared = slices.Clone(burst.Shared)
		for i := range burst.Shared {
			clean("", &burst.Shared[i])
		}
		report.Burst = &burst
	}
}

// literalSecrets collects, by file, the values that only their names give away.
func literalSecrets(evidence *scan.Evidence) map[string][]string {
	secrets := map[string][]string{}
	collect := func(file string, fields []scan.Field) {
		for _, field := range fields {
			// Where the shape gives a secret away, only that part need go.
			if text.IsSecret(field.Name, field.Value) && text.Redact(field.Value) == field.Value {
				secrets[file] = append(secrets[file], field.Value)
			}
		}
	}
	for _, subject := range evidence.Subjects() {
		ref := subject.Ref
		file := ref.At.File
		collect(file, ref.Fields)
		for i, shown := range text.RedactArgs(ref.Args) {
			if arg := ref.Args[i]; shown != text.Redact(arg) { // the argument before it named it
				secrets[file] = append(secrets[file], arg)
			}
		}
		collect(file, ref.Surroundings)
		if subject.Before != nil {
			collect(file, slices.Concat(subject.Before.Fields, subject.Before.Surroundings))
		}
	}
	return secrets
}

func withholdPrivate(report *scan.Report, evidence *scan.Evidence) {
	private := map[string]bool{}
	for _, server := range evidence.Servers {
		if server.Observation != nil && server.Observation.Private {
			private[server.Ref.Identity] = true
		}
	}
	const withheld = "the host is private, so its answer is not quoted here; `mcplatch inspect` shows it"
	for i := range report.Findings {
		f := &report.Findings[i]
		if !private[f.Identity] || f.Category == scan.CategoryApproval || f.Category == scan.CategoryConfig {
			continue
		}
		f.Tool, f.Before, f.After, f.Evidence, f.Parts = "", "", "", withheld, scan.MessageParts{}
		for _, rule := range report.Rules {
			if rule.ID == f.Rule {
				f.Message, f.Fix = rule.Summary, rule.Fix
			}
		}
	}
	for i := range report.Unchecked {
		if gap := &report.Unchecked[i]; private[gap.Subject] {
			gap.Why = "not checked in full; " + withheld
		}
	}
}
