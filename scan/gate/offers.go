package gate

import (
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// offeredTools lists the tools that an approval would accept, so that the approver can read them.
// A pinned server's were read when it was pinned, and a private host's answer is not for a forge.
func offeredTools(evidence *scan.Evidence) []scan.Offer {
	var all []scan.Offer
	listed := map[string]bool{} // several clients' configs may hold one entry
	for _, subject := range evidence.Judged() {
		seen, ref := subject.Observation, subject.Ref
		if seen == nil || seen.Private || subject.TrustedPin() != nil || listed[ref.Identity] ||
			subject.Status != scan.Added && subject.Status != scan.Changed {
			continue
		}
		listed[ref.Identity] = true
		for _, definition := range seen.Definitions {
			if definition.Kind == scan.Tool {
				all = append(all, scan.Offer{Server: ref.Name, File: ref.At.File, Tool: definition.Name, Description: rawjson.Text(definition.Raw, "description")})
			}
		}
	}
	return all
}
