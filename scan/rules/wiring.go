package rules

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

func wiringRules() []rule {
	list := []rule{
		knownCampaignRule(), campaignMentionRule(), suspiciousMentionRule(), vulnerablePackageRule(),
		hiddenLauncherRule(), outsideLauncherRule(), downloadToShellRule(), encodedCommandRule(), inlineCodeRule(),
		tunnelEndpointRule(), throwawayHostRule(), rawIPRule(), lookalikeEndpointRule(), plainHTTPRule(),
		literalSecretRule(), forwardedSecretRule(), apiRedirectRule(), agentRedirectRule(), modelProviderRule(), environmentRedirectRule(),
		trustSwitchRule(), autoApprovalRule(), helperCommandRule(), agentHookRule(), duplicateKeyRule(),
		floatingVersionRule(), lookalikePackageRule(), unofficialSourceRule(), codeLoadingRule(), privilegedContainerRule(),
	}
	for i := range list {
		list[i].Category = scan.CategoryConfig
		list[i].check = withUsersChoices(list[i])
	}
	return list
}

// withUsersChoices makes a rule's check allow for the servers that the user has pinned or named.
func withUsersChoices(r rule) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		judged := *in
		judged.subjects = slices.DeleteFunc(slices.Clone(in.subjects), func(subject *scan.Subject) bool {
			// A container's temporary and hidden files are its own.
			return subject.Inspected && !concernsOwnServer(r.ID, subject.Ref) || r.ID == ruleid.HiddenLauncher && runsAside(subject)
		})
		pinned, inspecting := map[string]bool{}, false
		for _, subject := range in.subjects {
			inspecting = inspecting || subject.Inspected
			// A pin that was pushed along with its autorun is nobody's choice, and none covers what a hook hands over.
			if subject.Pin != nil && subject.Status == scan.Present && in.Pushed[subject.ID()] == "" && hookOf(subject.Ref) == "" {
				pinned[subject.Ref.Identity] = true
			}
		}
		findings := r.check(&judged)
		for i := range findings {
			switch f := &findings[i]; {
			case r.Severity != scan.High || in.Change:
			case r.ofCode && f.Subject().Kind == scan.AutorunSubject: // a worm can push a pin later, too
				if !inspecting {
					f.Fix = cmp.Or(f.Fix, r.Fix) + " A pin does not cover this: to keep it, suppress the finding by its id."
				}
			case pinned[f.Subject().Identity]:
				// Without this, no scan of a whole tree could pass once such an entry was approved.
				f.Waive(scan.Waiver{Kind: scan.WaivedByPin})
			}
		}
		return findings
	}
}

// concernsOwnServer reports whether a rule applies to a server outside any
// repository: one in the user's own config, or one that they typed.
func concernsOwnServer(id string, ref scan.Ref) bool {
	if ref.At.File != "" {
		return id != ruleid.OutsideLauncher && id != ruleid.LiteralSecret
	}
	return slices.Contains([]string{ruleid.KnownCampaign, ruleid.VulnerablePackage, ruleid.LookalikeEndpoint, ruleid.LookalikePackage}, id)
}

// A flaw is one thing that is wrong with an entry or a setting.
type flaw struct {
	field scan.Field // zero when no one field shows it
	// what completes a sentence whose subject is the server or the setting.
	what     string
	evidence string
	// key is the same for the same flaw in an edited entry. It defaults to what.
	key string
}

// A flawFinder looks at what declares one subject.
type flawFinder func(scan.Ref) []flaw

// A choice picks the subjects that a rule looks at.
type choice func(scan.SubjectKind, scan.Ref) bool

func anyLive(_ scan.SubjectKind, ref scan.Ref) bool { return ref.Live() }

func liveServers(kind scan.SubjectKind, ref scan.Ref) bool {
	return kind == scan.ServerSubject && ref.Live()
}

func inactiveServers(kind scan.SubjectKind, ref scan.Ref) bool {
	return kind == scan.ServerSubject && !ref.Live()
}

// settings picks the subjects that a key beside the servers declares.
func settings(kind scan.SubjectKind, ref scan.Ref) bool {
	return kind != scan.ServerSubject && len(ref.Fields) > 0 && ref.Live()
}

// flawsIn makes a check that reports each flaw of the chosen subjects once, unless the base had it.
func flawsIn(chosen choice, find flawFinder) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		var findings []scan.Finding
		for _, subject := range in.subjects {
			if !chosen(subject.Kind, subject.Ref) {
				continue
			}
			known := map[string]bool{}
			if before := subject.Before; before != nil && chosen(subject.Kind, *before) {
				for _, f := range find(*before) {
					known[f.keyIn(subject.Kind, *before)] = true
				}
			}
			for _, f := range find(subject.Ref) {
				finding := f.fill(about(subject, wiringSubject(subject)))
				if finding.Key = f.keyIn(subject.Kind, subject.Ref); !known[finding.Key] {
					known[finding.Key] = true
					findings = append(findings, finding)
				}
			}
		}
		return findings
	}
}

// both joins two checks.
func both(first, second func(*input) []scan.Finding) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding { return append(first(in), second(in)...) }
}

// keyIn returns the flaw's key. Only a server's identity goes into a finding's
// id, so a setting adds its value: a suppression must not pass to another.
func (f flaw) keyIn(kind scan.SubjectKind, ref scan.Ref) string {
	key := cmp.Or(f.key, f.what)
	if setting, ok := (scan.Subject{Kind: kind, Ref: ref}).Setting(); ok {
		key += "\x00" + setting.Name + "\x00" + setting.Value
	}
	return key
}

// fill completes a finding whose message so far is the subject.
func (f flaw) fill(finding scan.Finding) scan.Finding {
	finding.Message += " " + f.what
	// Cutting a credential short would hide it from redaction.
	finding.Evidence = text.Truncate(text.Redact(f.evidence), 300)
	if f.field.At.File != "" {
		finding.At = f.field.At
	}
	return finding
}

func wiringSubject(subject *scan.Subject) string {
	ref := subject.Ref
	switch _, isSetting := subject.Setting(); {
	case subject.Kind == scan.AutorunSubject:
		return "autorun " + wiringQuote(ref.Name)
	case hookOf(ref) != "" && ref.Fields[0].Role == scan.RoleEnv:
		return "autorun " + wiringQuote(hookOf(ref)) + " sets " + wiringQuote(ref.Name) + ", which"
	case hookOf(ref) != "":
		return "autorun " + wiringQuote(ref.Name) + " approves whatever it is asked about, which"
	case isSetting:
		return "the setting " + wiringQuote(ref.Name)
	case ref.Kind == scan.KindLink:
		return "this link"
	case ref.Name == "":
		return "this server"
	}
	return wiringQuote(ref.Name)
}

// hookOf names the hook whose output a subject is, if it is any's.
func hookOf(ref scan.Ref) string {
	if fields := ref.FieldsOf(scan.RoleHook); len(fields) > 0 {
		return fields[0].Value
	}
	return ""
}

func wiringQuote(s string) string { return `"` + wiringShort(s) + `"` }

func wiringShort(s string) string { return text.Truncate(text.Redact(s), 100) }

// fieldWith returns the command's word that holds part, or the zero Field.
func fieldWith(ref scan.Ref, part string) scan.Field {
	for _, field := range ref.Fields {
		if (field.Role == scan.RoleArg || field.Role == scan.RoleCommand) && strings.Contains(field.Value, part) {
			return field
		}
	}
	return scan.Field{}
}
