package poison

import (
	"os"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison/cases"
)

func readCases(t testing.TB, name string) (servers [][]scan.Definition) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range cases.Lines(data) {
		servers = append(servers, cases.Parse(line).Server())
	}
	return servers
}

// judgeFirst judges the first of a server's definitions.
func judgeFirst(definitions ...scan.Definition) []Finding {
	var analyser Analyser
	var texts outline.Outline
	analyser.Enter(definitions)
	texts.Read(definitions[0])
	return analyser.Judge(&texts)
}
