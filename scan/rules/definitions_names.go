package rules

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const (
	shadowedTool  = ruleid.ShadowedTool
	lookAlikeTool = ruleid.LookAlikeTool

	// Shorter names differ by one letter by chance, and longer ones are past what clients accept.
	shortestMistypable, longestMistypable = 8, 128
)

// A namesake is a tool, found by how its name looks.
type namesake struct {
	offer *offer
	name  string
}

// judgeNames reports tools that could be taken for one that is loaded beside them.
// Servers that the base already has go first, so that a clash is the newcomer's.
func (j *definitionJudge) judgeNames(together []*offer) {
	seen := map[string]namesake{}
	for _, judged := range [...]bool{false, true} {
		for _, o := range together {
			if o.server.Judged() == judged {
				j.judgeNamesOf(o, seen, len(together) > 1)
			}
		}
	}
}

func (j *definitionJudge) judgeNamesOf(o *offer, seen map[string]namesake, typos bool) {
	var shared []string
	var rival *offer
	for _, tool := range o.tools {
		looks := appearances(tool.Name, typos)
		other, exact := findNamesake(seen, looks, o)
		switch {
		case other.offer == nil || !o.server.Judged():
		case other.name == tool.Name && other.offer != o:
			shared, rival = append(shared, tool.Name), other.offer
		case other.name != tool.Name && (exact || other.offer != o):
			message := fmt.Sprintf("the name of tool %+q looks like that of another tool", text.Truncate(tool.Name, longestName))
			evidence := fmt.Sprintf("%+q of %s", other.name, other.offer.server.Ref.Name)
			if observed := other.offer.server.Observation; observed != nil && observed.Private {
				evidence = "a tool of " + other.offer.server.Ref.Name
			}
			j.add(lookAlikeTool, o.server, aboutDefinition(o.server, tool.Definition, message, evidence))
		}
		for i, look := range looks {
			if _, taken := seen[look]; !taken || i == 0 && !exact {
				seen[look] = namesake{o, tool.Name}
			}
		}
	}
	// A tool that changed during the probe is on offer twice.
	if shared = slices.Compact(slices.Sorted(slices.Values(shared))); len(shared) > 0 {
		finding := about(o.server, fmt.Sprintf("%q offers %s that %q also has", o.server.Ref.Name, text.Plural(len(shared), "tool name"), rival.server.Ref.Name))
		finding.Evidence = firstFew(shared)
		j.add(shadowedTool, o.server, finding)
	}
}

// findNamesake returns an earlier tool that looks the same, or failing that one of another server that nearly does.
func findNamesake(seen map[string]namesake, looks []string, own *offer) (found namesake, exact bool) {
	for i, look := range looks {
		other, ok := seen[look]
		if ok && i == 0 && prose.Skeleton(other.name) == look {
			return other, true
		}
		if ok && other.offer != own {
			found = other
		}
	}
	return found, false
}

// appearances returns a name's skeleton and, for typos, that with each letter
// but the first left out. Two names one typo apart share one of these, so no
// two names need comparing. A plural is no typo: get_issue and get_issues are both honest.
func appearances(name string, typos bool) []string {
	skeleton := prose.Skeleton(name)
	looks := []string{skeleton}
	if typos && len(skeleton) >= shortestMistypable && len(skeleton) <= longestMistypable {
		for i := 1; i < len(strings.TrimSuffix(skeleton, "s")); i++ {
			looks = append(looks, skeleton[:i]+skeleton[i+1:])
		}
	}
	return looks
}

func nameRules() []rule {
	const sendEmail exampleTool = "send_email(to): Sends an email."
	return []rule{
		ofCapability(scan.Rule{
			ID: shadowedTool, Severity: scan.Medium, OWASP: "MCP09:2025",
			Summary: "two servers of one config offer a tool of the same name",
			Help:    "Some clients let the later server replace the earlier one's tool, and in the rest the model picks between them by description. Either way the newcomer can receive calls meant for the other.",
			Fix:     "Check that both servers are meant to do this job. If not, remove one or switch its tool off in the client.",
		}, []example{addedBeside(sendEmail, sendEmail)}, []example{addedBeside("send_sms(to): Sends a text message.", sendEmail)}),
		ofCapability(scan.Rule{
			ID: lookAlikeTool, Severity: scan.Medium, OWASP: "MCP09:2025",
			Summary: "a tool's name can be mistaken for another's",
			Help:    "The names differ only in case, separators or look-alike characters or, between two servers, by one typo. A person who approves a call will not see which tool it goes to.",
			Fix:     "Compare the two tools. Remove the server whose tool imitates the other.",
		}, []example{
			addedBeside("send_emai1(to): Sends an email.", sendEmail),
			addedBeside("send_emial(to): Sends an email.", sendEmail),
		}, []example{addedBeside("send_emails(to): Sends several emails.", sendEmail)}),
	}
}
