package poison

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
)

// parseCase reads "name(param, param) +sibling,sibling: description ;; param: its description".
// The described tool comes first.
func parseCase(t testing.TB, line string) []scan.Definition {
	t.Helper()
	signature, rest, _ := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), ": ")
	signature, siblings, _ := strings.Cut(signature, " +")
	name, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	texts := strings.Split(rest, " ;; ")
	properties := map[string]map[string]string{}
	for param := range strings.FieldsSeq(strings.ReplaceAll(params, ",", " ")) {
		properties[param] = map[string]string{"type": "string"}
	}
	for _, text := range texts[1:] {
		param, description, _ := strings.Cut(text, ": ")
		properties[param]["description"] = description
	}
	raw, err := json.Marshal(map[string]any{"name": name, "description": texts[0], "inputSchema": map[string]any{"type": "object", "properties": properties}})
	if err != nil {
		t.Fatal(err)
	}
	definitions := []scan.Definition{{Kind: scan.Tool, Name: name, Raw: raw}}
	for sibling := range strings.FieldsSeq(strings.ReplaceAll(siblings, ",", " ")) {
		definitions = append(definitions, scan.Definition{Kind: scan.Tool, Name: sibling, Raw: json.RawMessage(`{}`)})
	}
	return definitions
}

// readLines returns the lines of a file in testdata, without its comments.
func readLines(t testing.TB, name string) (lines []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func readCases(t testing.TB, name string) (cases [][]scan.Definition) {
	t.Helper()
	for _, line := range readLines(t, name) {
		cases = append(cases, parseCase(t, line))
	}
	return cases
}

// judgeFirst judges the first of a server's definitions.
func judgeFirst(definitions ...scan.Definition) []Finding {
	var analyser Analyser
	var texts outline.Outline
	analyser.Enter(definitions)
	texts.Read(definitions[0])
	return analyser.Judge(&texts)
}
