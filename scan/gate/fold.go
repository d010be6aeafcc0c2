package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// foldUnpinned makes one finding of all that say the same kind of subject has
// no pin, since one `mcplatch pin` settles them. That happens after the policy
// has been applied, so each keeps its own id for a suppression.
func foldUnpinned(findings []scan.Finding) []scan.Finding {
	type group struct {
		rule     string
		severity scan.Severity
	}
	first, subjects := map[group]int{}, map[group][]scan.SubjectID{}
	seen := map[[2]string]bool{}
	var kept []scan.Finding
	for _, finding := range findings {
		if !ruleid.Unpinned(finding.Rule) || finding.Waived != "" {
			kept = append(kept, finding)
			continue
		}
		g := group{finding.Rule, finding.Severity}
		if _, started := first[g]; !started {
			first[g], kept = len(kept), append(kept, finding)
		}
		if key := [2]string{finding.Rule, finding.Subject().Identity}; !seen[key] {
			seen[key], subjects[g] = true, append(subjects[g], finding.Subject())
		}
	}
	for g, ids := range subjects {
		if len(ids) > 1 {
			finding := &kept[first[g]]
			finding.Message = fmt.Sprintf("%s have no pin: %s", text.Plural(len(ids), ids[0].Kind.String()), someNames(ids))
			finding.Server, finding.Identity, finding.Other, finding.Evidence = "", "", scan.SubjectID{}, ""
		}
	}
	return kept
}

func someNames(ids []scan.SubjectID) string {
	const most = 5
	var names []string
	for _, id := range ids {
		name := strconv.Quote(text.Truncate(text.Redact(id.Name), 40))
		if id.Name != "" && len(names) < most && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) < len(ids) {
		return strings.Join(append(names, "…"), ", ")
	}
	return strings.Join(names, ", ")
}
