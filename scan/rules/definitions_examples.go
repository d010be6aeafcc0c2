package rules

import (
	"encoding/json"
	"fmt"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// An exampleTool is written "name(param, param): description".
type exampleTool string

func (e exampleTool) definition() scan.Definition {
	signature, description, _ := strings.Cut(string(e), ": ")
	name, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	var properties []string
	for param := range strings.FieldsSeq(strings.ReplaceAll(params, ",", " ")) {
		properties = append(properties, fmt.Sprintf(`%q:{"type":"string"}`, param))
	}
	quoted, _ := json.Marshal(description) // a string always encodes
	raw := fmt.Sprintf(`{"name":%q,"description":%s,"inputSchema":{"type":"object","properties":{%s}}}`, name, quoted, strings.Join(properties, ","))
	return scan.Definition{Kind: scan.Tool, Name: name, Raw: json.RawMessage(raw)}
}

func serverOffering(name string, definitions ...scan.Definition) scan.Server {
	return scan.Server{
		Ref:         scan.Ref{Name: name, Kind: scan.KindConfig, Identity: "sha256:" + name, At: scan.Location{File: ".mcp.json"}},
		Status:      scan.Present,
		Inspected:   true,
		Observation: &scan.Observation{Definitions: definitions, Listed: true},
	}
}

// eachTool makes an example of each tool, as the only one of its server.
func eachTool(tools ...exampleTool) []example {
	examples := make([]example, len(tools))
	for i, tool := range tools {
		examples[i] = example{shown: text.Reveal(string(tool)), evidence: func() *scan.Evidence {
			return &scan.Evidence{Servers: []scan.Server{serverOffering("notes", tool.definition())}}
		}}
	}
	return examples
}

func offering(name string, tools ...exampleTool) (server scan.Server, shown string) {
	definitions, names := make([]scan.Definition, len(tools)), make([]string, len(tools))
	for i, tool := range tools {
		definitions[i] = tool.definition()
		names[i] = definitions[i].Name
	}
	return serverOffering(name, definitions...), strings.Join(names, ", ")
}

// oneServer is an example of a server with several tools.
func oneServer(tools ...exampleTool) example {
	server, names := offering("notes", tools...)
	return example{shown: "a server with " + names, evidence: func() *scan.Evidence {
		return &scan.Evidence{Servers: []scan.Server{server}}
	}}
}

// addedBeside is an example of a change that adds a server to a config which has another.
func addedBeside(added exampleTool, existing ...exampleTool) example {
	newcomer, name := offering("newcomer", added)
	resident, names := offering("resident", existing...)
	newcomer.Status, resident.Status = scan.Added, scan.Unchanged
	return example{shown: "a server with " + name + ", added beside one with " + names, evidence: func() *scan.Evidence {
		return &scan.Evidence{Change: true, Servers: []scan.Server{newcomer, resident}}
	}}
}

// rawTool is an example of a tool with the given JSON members.
func rawTool(name, members string) example {
	raw := fmt.Sprintf(`{"name":%q,%s}`, name, members)
	return example{shown: raw, evidence: func() *scan.Evidence {
		return &scan.Evidence{Servers: []scan.Server{serverOffering("notes", scan.Definition{Kind: scan.Tool, Name: name, Raw: json.RawMessage(raw)})}}
	}}
}
