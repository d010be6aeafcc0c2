package gate

import (
	"slices"
	"strings"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
)

// withRemembered adds the critical findings of earlier runs that this run did
// not repeat, though the server is still part of the change.
func withRemembered(findings []scan.Finding, evidence *scan.Evidence) []scan.Finding {
	for _, old := range evidence.Remembered {
		server := serverOf(old, evidence)
		// What the files say is found again on every run, unless the policy has moved on.
		if server == nil || old.Category == scan.CategoryConfig || old.Category == scan.CategoryApproval {
			continue
		}
		old.At, old.Server, old.Identity = server.Ref.At, server.Ref.Name, server.Ref.Identity
		repeated := slices.ContainsFunc(findings, func(f scan.Finding) bool {
			return f.ID == old.ID || f.Rule == old.Rule && f.Identity == old.Identity && f.Tool == old.Tool
		})
		if !repeated {
			old.Waive(scan.Waiver{})
			findings = append(findings, old)
		}
	}
	return findings
}

// serverOf finds the judged server that a finding is about, or else one with the same target.
func serverOf(finding scan.Finding, evidence *scan.Evidence) *scan.Server {
	i := slices.IndexFunc(evidence.Servers, func(s scan.Server) bool { return s.Judged() && s.Ref.Identity == finding.Identity })
	if i < 0 && finding.Target != "" {
		i = slices.IndexFunc(evidence.Servers, func(s scan.Server) bool { return s.Judged() && targetOf(s.Ref) == finding.Target })
	}
	if i < 0 {
		return nil
	}
	return &evidence.Servers[i]
}

// targetOf digests who answers, whatever the entry's headers, query, arguments or version.
// The path counts, as one host may serve many owners.
func targetOf(ref scan.Ref) string {
	const hexDigits = 12 // short enough for a commit status
	target := ref.Identity
	if at, ok := endpoint.Parse(ref.URL); ok {
		target = at.Host + ":" + at.Port + at.Path
	} else if pkg := ref.Launch.Package; pkg != nil {
		target = pkg.Registry + " " + strings.ToLower(pkg.Name)
	}
	return digest(target)[:hexDigits]
}
