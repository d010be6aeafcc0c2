package extract

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs")

func clientTable() string {
	var names []string
	paths := map[string][]string{}
	for _, c := range clients {
		if paths[c.name] == nil {
			names = append(names, c.name)
		}
		paths[c.name] = append(paths[c.name], strings.Fields(c.paths)...)
	}
	table := "| Client | Paths |\n|---|---|\n"
	for _, name := range names {
		table += fmt.Sprintf("| %s | `%s` |\n", name, strings.Join(paths[name], "`, `"))
	}
	return table
}

func TestClientsPageIsCurrent(t *testing.T) { holdsTable(t, "clients", clientTable()) }

// holdsTable checks the generated part of the page of that name.
func holdsTable(t *testing.T, name, want string) {
	t.Helper()
	page, begin, end := "../../docs/"+name+".md", "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), begin)
	table, after, _ := strings.Cut(rest, end)
	if *update {
		err = os.WriteFile(page, []byte(before+begin+want+end+after), 0o644)
	} else if table != want {
		t.Errorf("docs/%s.md is stale; run `go test ./scan/extract -run PageIsCurrent -update`", name)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoRowHidesAnother(t *testing.T) {
	for _, c := range clients {
		for pattern := range strings.FieldsSeq(c.paths) {
			name := "sub/" + strings.NewReplacer("**", "a/b", "y*ml", "yml", "*", "x").Replace(pattern)
			if f := classify(name); f.client == nil || f.client.name != c.name || f.root != "sub" {
				t.Errorf("%s is not read as a file of %s in sub: %+v", name, c.name, f)
			}
		}
	}
}
