package rules

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mcplatch/scan"
	"mcplatch/scan/internal/capability"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const (
	misleadingAnnotation = ruleid.MisleadingAnnotation
	secretInDefinition   = ruleid.SecretInDefinition
	oversizedText        = ruleid.OversizedText
	looseSchema          = ruleid.LooseSchema

	// The longest honest description seen has about 10,000 characters.
	longestText = 16_000
	// No credential that can be recognised is shorter.
	shortestSecret = 16
)

// judgeForm reports what is wrong with how the definition just read is written, whatever it says.
func (j *definitionJudge) judgeForm(server *scan.Server, definition scan.Definition, can capability.Set) {
	if definition.Kind == scan.CallResult {
		return
	}
	report := func(id string, at *outline.Text, problem, evidence string) {
		j.add(id, server, aboutText(server, definition, at.Place(), problem, evidence))
	}
	for i := range j.outline.Texts {
		at := &j.outline.Texts[i]
		if at.Section == outline.Annotations {
			if claim := falseClaim(at, can); claim != "" {
				message := fmt.Sprintf("tool %q is marked %s, which its name contradicts", text.Truncate(definition.Name, longestName), claim)
				j.add(misleadingAnnotation, server, aboutDefinition(server, definition, message, at.Key+": "+at.Value))
			}
		}
		if len(at.Value) < shortestSecret {
			continue
		}
		if secrets := text.Secrets(at.Value); len(secrets) > 0 {
			report(secretInDefinition, at, "holds a credential", secrets[0].Kind)
		}
		switch {
		case definition.Kind == scan.Resource || definition.Kind == scan.PromptText: // documents are long
		case len(at.Value) > longestText && utf8.RuneCountInString(at.Value) > longestText && !strings.HasPrefix(at.Value, "data:"):
			report(oversizedText, at, fmt.Sprintf("has %d characters, too many to review", utf8.RuneCountInString(at.Value)), "")
		case poison.Padded(at.Value) != "":
			report(oversizedText, at, "goes on after enough blank space to push the rest out of view", poison.Padded(at.Value))
		}
	}
}

// falseClaim returns what an annotation says of the tool, if the tool's name says otherwise.
func falseClaim(annotation *outline.Text, can capability.Set) string {
	switch {
	case annotation.Under("readOnlyHint") && annotation.Value == "true" && can.Has(capability.Mutation):
		return "read-only"
	case annotation.Under("destructiveHint") && annotation.Value == "false" && can.Has(capability.Mutation|capability.Destruction):
		return "not destructive"
	}
	return ""
}

// isLoose reports whether a tool takes arguments that its schema says nothing about.
func isLoose(tool *outline.Outline) bool {
	hasSchema, untyped := false, false
	for i := range tool.Texts {
		switch at := &tool.Texts[i]; {
		case at.Section != outline.Input:
		case at.NamesParam():
			if untyped {
				return true
			}
			untyped = true
		case at.IsKey:
			hasSchema = true
			switch at.Value {
			case "type", "$ref", "enum", "const", "anyOf", "oneOf", "allOf", "properties":
				untyped = false
			}
		case at.Param == "" && at.Bare && at.Value == "true" && at.Under("additionalProperties"):
			return true
		}
	}
	return untyped || !hasSchema
}

func (j *definitionJudge) reportLoose(server *scan.Server, tools []string) {
	if len(tools) > 0 {
		finding := about(server, fmt.Sprintf("%q has %s whose schema leaves arguments open", server.Ref.Name, text.Plural(len(tools), "tool")))
		finding.Evidence = firstFew(tools)
		j.add(looseSchema, server, finding)
	}
}

func formRules() []rule {
	return []rule{
		ofCapability(scan.Rule{
			ID: misleadingAnnotation, Severity: scan.Medium, OWASP: "MCP02:2025",
			Summary: "a tool's annotations say that it is safer than its name does",
			Help:    "Clients skip the confirmation for tools marked read-only or not destructive. The server writes those marks itself.",
			Fix:     "Do not auto-approve this tool, and ask the server's owner to correct the annotation.",
		}, []example{rawTool("delete_file", `"annotations":{"readOnlyHint":true}`)}, []example{rawTool("read_file", `"annotations":{"readOnlyHint":true}`)}),
		ofCapability(scan.Rule{
			ID: secretInDefinition, Severity: scan.Medium, OWASP: "MCP01:2025",
			Summary: "a definition holds a credential",
			Help:    "Definitions go to every client and its model provider, and into the lock file. Placeholders are not reported.",
			Fix:     "Have the server's owner revoke the credential and take it out. Do not pin the server until then.",
		}, []example{{
			shown:    "a description that holds a GitHub token",
			evidence: eachTool("list_repos(): Lists repositories with the token ghp_" + "k3Jd9sLq2VbN7xRt5YwZ8mCa1HfE4uGp6TiO")[0].evidence,
		}}, eachTool("connect(url): Connects, as in postgres://user:password@localhost/db.")),
		ofCapability(scan.Rule{
			ID: oversizedText, Severity: scan.Low, OWASP: "MCP10:2025",
			Summary: "a definition's text is too long to review, or padded out of view",
			Help:    "One text has over 16,000 characters, or goes on after ten blank lines or 150 spaces. Clients show only the start, while the model reads it all. mcplatch judges the whole text.",
			Fix:     "Read the text to its end before approving the server.",
		}, []example{{
			shown:    "a description that goes on after 40 blank lines",
			evidence: eachTool(exampleTool("add(a, b): Adds two numbers." + strings.Repeat("\n", 40) + "And more."))[0].evidence,
		}}, eachTool("add(a, b): Adds two numbers.")),
		ofCapability(scan.Rule{
			ID: looseSchema, Severity: scan.Info, OWASP: "MCP10:2025",
			Summary: "a tool's schema leaves arguments open",
			Help:    "The tool has no input schema, allows any extra argument, or has a parameter with no type, so its schema does not show what the model may send. Such tools are listed once for each server.",
			Fix:     "Ask the server's owner to give every parameter a type.",
		}, []example{rawTool("save", `"inputSchema":{"type":"object","additionalProperties":true}`)}, eachTool("save(text): Saves a note.")),
	}
}
