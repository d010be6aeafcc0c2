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
	for i := range report.Servers {
		server := &report.Servers[i]
		server.URL, server.Args = text.RedactURL(server.URL), text.RedactArgs(server.Args)
		clean(server.At.File, &server.Name, &server.URL, &server.Command, &server.At.Source)
		for j := range server.Args {
			clean(server.At.File, &server.Args[j])
		}
	}
	if evidence.Scope != "" {
		withholdPrivate(report, evidence)
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Key = ""
		clean(f.At.File, &f.Server, &f.Tool, &f.At.Source, &f.Message, &f.Evidence, &f.Before, &f.After, &f.Fix)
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
	for _, server := range evidence.Servers {
		file := server.Ref.At.File
		collect(file, server.Ref.Fields)
		for i, shown := range text.RedactArgs(server.Ref.Args) {
			if arg := server.Ref.Args[i]; shown != text.Redact(arg) { // the argument before it named it
				secrets[file] = append(secrets[file], arg)
			}
		}
		if server.Before != nil {
			collect(file, server.Before.Fields)
		}
	}
	for i, setting := range evidence.Settings {
		collect(setting.At.File, evidence.Settings[i:i+1])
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
		f.Tool, f.Before, f.After, f.Evidence = "", "", "", withheld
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
