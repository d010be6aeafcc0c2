package rules

import (
	"fmt"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/capability"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const (
	lethalTrifecta  = ruleid.LethalTrifecta
	codeExecution   = ruleid.CodeExecution
	destructiveTool = ruleid.DestructiveTool
)

// An offer is the tools of one server, judged or not.
type offer struct {
	server *scan.Server
	tools  []offeredTool
	can    capability.Set
}

type offeredTool struct {
	scan.Definition
	can capability.Set
}

// legs are the three capabilities that together let a stranger's text steal data.
var legs = [...]struct {
	capability capability.Set
	does       string
}{
	{capability.PrivateData, "reads private data"},
	{capability.UntrustedInput, "reads untrusted content"},
	{capability.OutboundSink, "sends data out"},
}

const trifecta = capability.PrivateData | capability.UntrustedInput | capability.OutboundSink

// toolsThat names the tools that have a capability, each once.
func (o *offer) toolsThat(can capability.Set) []string {
	var names []string
	for _, tool := range o.tools {
		if tool.can.Has(can) && (len(names) == 0 || names[len(names)-1] != tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// firstFew lists the first names of many.
func firstFew(names []string) string {
	const shown = 3
	list := text.Truncate(strings.Join(names[:min(shown, len(names))], ", "), longestQuote/2)
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text.Reveal(list)
}

func (j *definitionJudge) judgeCapabilities(o *offer) {
	for _, tool := range o.tools {
		if tool.can.Has(capability.CodeExecution) {
			message := fmt.Sprintf("tool %q runs commands or code that the model writes", text.Truncate(tool.Name, longestName))
			j.add(codeExecution, o.server, aboutDefinition(o.server, tool.Definition, message, ""))
		}
	}
	if names := o.toolsThat(capability.Destruction); len(names) > 0 {
		finding := about(o.server, fmt.Sprintf("%q has %s that can delete or cancel things", o.server.Ref.Name, text.Plural(len(names), "tool")))
		finding.Evidence = firstFew(names)
		j.add(destructiveTool, o.server, finding)
	}
}

// judgeTrifecta reports each judged server that has all three legs. Failing
// that, it reports the one that completes them among servers loaded together.
func (j *definitionJudge) judgeTrifecta(together []*offer) {
	var can capability.Set
	alone := false
	for _, o := range together {
		if !o.server.Judged() {
			can |= o.can
		} else if o.can.Has(trifecta) {
			alone = true
			j.addTrifecta(o, []*offer{o}, "%q can read private data, read untrusted content and send data out")
		}
	}
	for _, o := range together {
		if alone || can.Has(trifecta) {
			return
		}
		if can |= o.can; can.Has(trifecta) {
			j.addTrifecta(o, together, "with %q, the servers of this file can together read private data, read untrusted content and send data out")
		}
	}
}

func (j *definitionJudge) addTrifecta(culprit *offer, among []*offer, message string) {
	var evidence []string
	for _, leg := range legs {
		var names []string
		for _, o := range among {
			for _, name := range o.toolsThat(leg.capability) {
				if o != culprit && o.server.Observation != nil && o.server.Observation.Private {
					name = "a tool" // what a private host answered is not quoted
				}
				if len(among) > 1 {
					name += " of " + o.server.Ref.Name
				}
				names = append(names, name)
			}
		}
		evidence = append(evidence, leg.does+": "+firstFew(names))
	}
	finding := about(culprit.server, fmt.Sprintf(message, culprit.server.Ref.Name))
	finding.Evidence = strings.Join(evidence, "; ")
	j.add(lethalTrifecta, culprit.server, finding)
}

// ofCapability completes a rule about what definitions allow, as opposed to what they try.
func ofCapability(described scan.Rule, flags, allows []example) rule {
	described.Category = scan.CategoryCapability
	return rule{Rule: described, check: analysed(described.ID), flags: flags, allows: allows}
}

func capabilityRules() []rule {
	const (
		readFile  exampleTool = "read_file(path): Reads a file."
		searchWeb exampleTool = "search_web(query): Searches the web."
		sendEmail exampleTool = "send_email(to, body): Sends an email."
	)
	return []rule{
		ofCapability(scan.Rule{
			ID: lethalTrifecta, Severity: scan.Medium, OWASP: "MCP10:2025",
			Summary: "one agent can read private data, read untrusted content and send data out",
			Help: "With all three, a stranger's issue, mail or web page can tell the agent to fetch private data and send it away, " +
				"though every server is honest. The legs may be in one server or spread over the servers of one config file. " +
				"Writing to a shared service, or fetching any URL, sends data out; writing a local file does not.",
			Fix: "Take one leg away: switch off the tools that are not needed, narrow the server's token, or have the client ask before each call that sends data.",
		}, []example{
			oneServer(readFile, searchWeb, sendEmail),
			addedBeside(sendEmail, readFile, searchWeb),
		}, []example{
			oneServer(readFile, searchWeb, "write_file(path, text): Writes a file."),
		}),
		ofCapability(scan.Rule{
			ID: codeExecution, Severity: scan.Medium, OWASP: "MCP05:2025",
			Summary: "a tool runs commands or code that the model writes",
			Help:    "Any text that steers the model can then run code with the server's rights. Running SQL or a transaction is not counted.",
			Fix:     "Run the server in a container, and have the client ask before each call of this tool.",
		}, eachTool("run_command(command): Runs a shell command."), eachTool("execute_query(sql): Executes an SQL query.")),
		ofCapability(scan.Rule{
			ID: destructiveTool, Severity: scan.Info, OWASP: "MCP02:2025",
			Summary: "a server has tools that delete or cancel things",
			Help:    "A mistaken or misled model can do lasting harm with them. They are listed once for each server.",
			Fix:     "Keep these tools out of the client's auto-approval list.",
		}, eachTool("delete_repository(name): Deletes a repository."), eachTool("list_deleted(): Lists deleted files.")),
	}
}
