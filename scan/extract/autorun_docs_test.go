package extract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func codeList(words string) string { return "`" + strings.Join(strings.Fields(words), "`, `") + "`" }

func autorunTables() string {
	var names []string
	hooks, programs := map[string]string{}, map[string]string{}
	for _, c := range slices.Concat(clients, runFiles) {
		switch {
		case c.is(steering | page):
			hooks[c.name] += " " + c.paths
		case c.is(module | executable):
			programs[c.name] += " " + c.paths
		default:
			continue
		}
		if !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	table := "| Client | Files with hooks | Files that are the program |\n|---|---|---|\n"
	for _, name := range names {
		table += fmt.Sprintf("| %s | %s | %s |\n", name, codeList(hooks[name]), codeList(programs[name]))
	}
	table += "\n| Keys that name a command | In files that end in | Needs approval |\n|---|---|---|\n"
	for _, row := range commandKeys {
		in := "any client's settings"
		if row.in != "" {
			in = codeList(row.in)
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", codeList(row.keys), in, map[bool]string{false: "yes", true: "no"}[row.aside])
	}
	return strings.ReplaceAll(table, " `` ", " ")
}

func TestAutorunsPageIsCurrent(t *testing.T) { holdsTable(t, "autoruns", autorunTables()) }
