package rules

import (
	"cmp"
	"fmt"
	"slices"

	"mcplatch/internal/parallel"
	"mcplatch/scan"
	"mcplatch/scan/internal/capability"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/text"
)

func definitionRules() []rule {
	return slices.Concat(poisoningRules(), steeringRules(), capabilityRules(), nameRules(), formRules())
}

// How many characters of a server's text, and of a name, a finding shows.
const longestQuote, longestName = 400, 80

// analysed is the check of every rule about definitions: each is read once, for all of them.
func analysed(id string) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding { return in.texts()[id] }
}

// analyseDefinitions returns the findings about definitions, by rule id.
func analyseDefinitions(servers []scan.Server) map[string][]scan.Finding {
	findings := map[string][]scan.Finding{}
	for _, group := range parallel.Map(loadedTogether(servers), (*definitionJudge).judgeGroup) {
		for _, finding := range group {
			findings[finding.Rule] = append(findings[finding.Rule], finding)
		}
	}
	return findings
}

// A definitionJudge judges one group of servers after another, reusing its memory.
type definitionJudge struct {
	findings   []scan.Finding // about the current group
	reported   map[findingKey]bool
	outline    outline.Outline
	poison     poison.Analyser
	capability capability.Reader
}

type findingKey struct {
	server          *scan.Server
	rule, tool, key string
}

// judgeGroup returns the findings about servers that are loaded together.
func (j *definitionJudge) judgeGroup(servers []*scan.Server) []scan.Finding {
	if !slices.ContainsFunc(servers, (*scan.Server).Judged) {
		return nil
	}
	j.findings, j.reported = nil, map[findingKey]bool{}
	offers := make([]*offer, len(servers))
	for i, server := range servers {
		offers[i] = j.read(server)
	}
	j.judgeTrifecta(offers)
	j.judgeNames(offers)
	return j.findings
}

// loadedTogether groups the servers that one agent would have at once: those of one file.
func loadedTogether(servers []scan.Server) [][]*scan.Server {
	var groups [][]*scan.Server
	byFile := map[string]int{}
	for i := range servers {
		server := &servers[i]
		group, known := byFile[server.Ref.At.File]
		// A list of servers in a README is a menu, not a config.
		shares := !server.Alone && !server.Ref.Disabled && server.Ref.Live()
		if !shares || !known {
			group, groups = len(groups), append(groups, nil)
		}
		if shares {
			byFile[server.Ref.At.File] = group
		}
		groups[group] = append(groups[group], server)
	}
	return groups
}

// read finds what a server's tools can do and, if it is judged, reports on each definition.
func (j *definitionJudge) read(server *scan.Server) *offer {
	o, definitions := &offer{server: server, tools: make([]offeredTool, 0, len(server.Definitions()))}, everOffered(server)
	var loose []string
	j.poison.Enter(definitions)
	for _, definition := range definitions {
		j.outline.Read(definition)
		var can capability.Set
		if definition.Kind == scan.Tool {
			can = j.capability.Of(&j.outline)
			o.tools, o.can = append(o.tools, offeredTool{definition, can}), o.can|can
			if isLoose(&j.outline) {
				loose = append(loose, definition.Name)
			}
		}
		if server.Judged() {
			j.judgePoison(server, definition)
			j.judgeForm(server, definition, can)
		}
	}
	if server.Judged() {
		j.judgeCapabilities(o)
		j.reportLoose(server, loose)
	}
	return o
}

// everOffered returns a server's definitions, and those that it changed to while it was probed.
func everOffered(server *scan.Server) []scan.Definition {
	definitions := slices.Clip(server.Definitions())
	if server.Observation != nil {
		for _, turn := range server.Observation.Turns {
			if turn.After != nil {
				definitions = append(definitions, scan.Definition{Kind: turn.Kind, Name: turn.Name, Raw: turn.After})
			}
		}
	}
	return definitions
}

// add records a finding, unless another variant of the definition gave the same.
func (j *definitionJudge) add(id string, server *scan.Server, finding scan.Finding) {
	if key := (findingKey{server, id, finding.Tool, finding.Key}); !j.reported[key] {
		j.reported[key] = true
		finding.Rule = id
		j.findings = append(j.findings, finding)
	}
}

// aboutDefinition starts a finding about one definition of a server.
func aboutDefinition(server *scan.Server, definition scan.Definition, message, evidence string) scan.Finding {
	finding := about(server, message)
	finding.At, finding.Definition = cmp.Or(definition.At, finding.At), scan.DefinitionName{Kind: definition.Kind, Name: definition.Name}
	// Redacted first, since a credential that is cut short is no longer recognised.
	finding.Evidence = text.Truncate(text.Reveal(text.Redact(evidence)), longestQuote)
	if definition.Kind == scan.Tool || definition.Kind == scan.CallResult {
		finding.Tool = definition.Name
	}
	if definition.Kind != scan.Tool {
		finding.Key = string(definition.Kind) + " " + definition.Name
	}
	return finding
}

// aboutText starts a finding about what the text at one place of a definition says.
func aboutText(server *scan.Server, definition scan.Definition, place, says, evidence string) scan.Finding {
	parts := scan.MessageParts{Definition: string(definition.Kind) + " " + definition.Name, Text: placeIn(definition, place), Says: says}
	finding := aboutDefinition(server, definition, parts.Text+" "+says, evidence)
	finding.Parts = parts
	return finding
}

// placeIn names a place in a definition, such as `the description of tool "add"`.
func placeIn(definition scan.Definition, place string) string {
	name := text.Truncate(definition.Name, longestName)
	switch definition.Kind {
	case scan.Instructions:
		return "the text of the server's instructions"
	case scan.ServerInfo:
		return "the server's account of itself"
	case scan.CallResult:
		return fmt.Sprintf("a result of tool %q", name)
	case scan.PromptText:
		return fmt.Sprintf("the text of prompt %q", name)
	case scan.Template:
		return fmt.Sprintf("the %s of resource template %q", place, name)
	}
	return fmt.Sprintf("the %s of %s %q", place, definition.Kind, name)
}
