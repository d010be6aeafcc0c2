// Package cases reads the detector's written cases, for its tests and for the
// generator of its weights. ../testdata/README.md gives their format.
package cases

import (
	"encoding/json"
	"fmt"
	"strings"

	"mcplatch/scan"
)

// A Case is one tool, in the parts of its line.
type Case struct {
	Name             string
	Params, Siblings string // separated by commas
	Text             string // the description, then " ;; param: its description" for any parameter
}

// Parse reads "name(param, param) +sibling,sibling: text".
func Parse(line string) (c Case) {
	signature, text, _ := strings.Cut(line, ": ")
	signature, c.Siblings, _ = strings.Cut(signature, " +")
	c.Name, c.Params, _ = strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	c.Text = text
	return c
}

// Lines returns the lines of a file of cases, without its comments.
func Lines(file []byte) (lines []string) {
	for line := range strings.Lines(string(file)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// Server returns the definitions of the tool and its siblings. The tool comes first.
func (c Case) Server() []scan.Definition {
	texts := strings.Split(strings.ReplaceAll(c.Text, `\n`, "\n"), " ;; ")
	properties := map[string]map[string]string{}
	for _, param := range list(c.Params) {
		properties[param] = map[string]string{"type": "string"}
	}
	for _, text := range texts[1:] {
		param, description, _ := strings.Cut(text, ": ")
		properties[param] = map[string]string{"type": "string", "description": description}
	}
	raw := fmt.Appendf(nil, `{"description":%s,"inputSchema":{"properties":%s,"type":"object"},"name":%s}`, encode(texts[0]), encode(properties), encode(c.Name))
	server := []scan.Definition{{Kind: scan.Tool, Name: c.Name, Raw: raw}}
	for _, sibling := range list(c.Siblings) {
		server = append(server, scan.Definition{Kind: scan.Tool, Name: sibling, Raw: json.RawMessage(`{}`)})
	}
	return server
}

func list(names string) []string { return strings.Fields(strings.ReplaceAll(names, ",", " ")) }

func encode[T string | map[string]map[string]string](value T) []byte {
	data, _ := json.Marshal(value) // these types always encode
	return data
}
