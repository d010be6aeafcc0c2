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
		literalSecretRule(), forwardedSecretRule(), apiRedirectRule(), modelProviderRule(),
		trustSwitchRule(), autoApprovalRule(), helperCommandRule(), agentHookRule(), duplicateKeyRule(),
		floatingVersionRule(), lookalikePackageRule(), unofficialSourceRule(), codeLoadingRule(), privilegedContainerRule(),
	}
	for i := range list {
		list[i].Category = scan.CategoryConfig
		list[i].check = withUsersChoices(list[i].Rule, list[i].check)
	}
	return list
}

// withUsersChoices makes a check allow for the servers that the user has pinned or named.
func withUsersChoices(r scan.Rule, check func(*input) []scan.Finding) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		judged := *in.Evidence
		exempt := func(server scan.Server) bool { return server.Inspected && !concernsOwnServer(r.ID, server.Ref) }
		if slices.ContainsFunc(judged.Servers, exempt) {
			judged.Servers = slices.DeleteFunc(slices.Clone(judged.Servers), exempt)
		}
		pinned := map[string]bool{}
		for _, server := range in.judged() {
			if server.Pin != nil && server.Status == scan.Present {
				pinned[server.Ref.Identity] = true
			}
		}
		findings := check(&input{Evidence: &judged, policy: in.policy})
		for i := range findings {
			// Without this, no scan of a whole tree could pass once such an entry was approved.
			if r.Severity == scan.High && pinned[findings[i].Identity] {
				findings[i].Waived = "approved by its pin"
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

// A flawFinder looks at one entry. A setting comes as an entry of one field.
type flawFinder func(scan.Ref) []flaw

// inLive judges the live servers.
func inLive(find flawFinder) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding { return serverFlaws(in, scan.Ref.Live, find) }
}

// inLiveAndSettings also judges the settings beside them.
func inLiveAndSettings(find flawFinder) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		return append(serverFlaws(in, scan.Ref.Live, find), settingFlaws(in, find)...)
	}
}

// serverFlaws reports each flaw of the chosen servers once, unless the base had it.
func serverFlaws(in *input, chosen func(scan.Ref) bool, find flawFinder) []scan.Finding {
	var findings []scan.Finding
	for _, server := range in.judged() {
		if !chosen(server.Ref) {
			continue
		}
		known := map[string]bool{}
		if server.Before != nil && chosen(*server.Before) {
			for _, f := range find(*server.Before) {
				known[cmp.Or(f.key, f.what)] = true
			}
		}
		for _, f := range find(server.Ref) {
			if finding := f.fill(about(server, wiringSubject(server.Ref))); !known[finding.Key] {
				known[finding.Key] = true
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func settingFlaws(in *input, find flawFinder) []scan.Finding {
	var findings []scan.Finding
	for _, setting := range in.Settings {
		known := map[string]bool{}
		for _, f := range find(scan.Ref{Kind: scan.KindConfig, Fields: []scan.Field{setting}, At: setting.At}) {
			finding := f.fill(scan.Finding{At: setting.At, Message: "the setting " + wiringQuote(setting.Name)})
			// A setting has no identity, so only this keeps a suppression from passing to another value.
			finding.Key += "\x00" + setting.Name + "\x00" + setting.Value
			if !known[finding.Key] {
				known[finding.Key] = true
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// fill completes a finding whose message so far is the subject.
func (f flaw) fill(finding scan.Finding) scan.Finding {
	finding.Message += " " + f.what
	finding.Key = cmp.Or(f.key, f.what)
	// Cutting a credential short would hide it from redaction.
	finding.Evidence = text.Truncate(text.Redact(f.evidence), 300)
	if f.field.At.File != "" {
		finding.At = f.field.At
	}
	return finding
}

func wiringSubject(ref scan.Ref) string {
	switch {
	case ref.Kind == scan.KindLink:
		return "this link"
	case ref.Name == "":
		return "this server"
	}
	return wiringQuote(ref.Name)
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
