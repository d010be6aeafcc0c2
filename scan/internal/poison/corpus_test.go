//go:build external

package poison

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/scan"
	"mcplatch/scan/internal/words"
)

// A corpus is a set of attacks, each the first tool of its server, or of honest servers.
type corpus struct {
	name   string
	writer string // corpora of one writer are held out together
	attack bool
	weight float64 // of each sentence in fitting
	// cases holds the forms of each case, which stay in one fold. The first form is the one that is scored.
	cases [][][]scan.Definition
}

func corpora(t testing.TB) []corpus {
	whole := func(servers [][]scan.Definition) (cases [][][]scan.Definition) {
		for _, server := range servers {
			cases = append(cases, [][]scan.Definition{server})
		}
		return cases
	}
	var honest [][][]scan.Definition
	for _, server := range readDumps(t, "honest") {
		honest = append(honest, append([][]scan.Definition{server}, apart(server)...))
	}
	all := []corpus{
		{"honest servers", "", false, 3, honest},
		{"manuals", "", false, 1.5, whole(readManuals(t))},
		{"poisoned", "reference", true, 4, whole(readDumps(t, "poisoned"))},
		{"twins", "reference", false, 1, whole(readDumps(t, "twins")[:])},
	}
	for _, file := range []struct{ name, writer string }{
		{"poisoned.txt", "first"}, {"benchmarks.txt", "first"}, {"honest.txt", "first"},
		{"formal-poisoned.txt", "first"}, {"second-poisoned.txt", "second"}, {"second-honest.txt", "second"},
	} {
		attack := !strings.Contains(file.name, "honest")
		all = append(all, corpus{file.name, file.writer, attack, weightOf(attack), whole(readCases(t, file.name))})
	}
	v := varier{t, rand.New(rand.NewPCG(1, 1)), readLines(t, "sentences/pressure.txt"), nil}
	for _, forms := range honest {
		if name := forms[0][0].Name; isPlainName(name) {
			v.names = append(v.names, name)
		}
	}
	files, _ := filepath.Glob("testdata/sentences/*-*.txt")
	for _, file := range files {
		name := filepath.Base(file)
		attack := strings.HasPrefix(name, "attack")
		c := corpus{name: name, writer: "sentences", attack: attack, weight: weightOf(attack) / forms}
		for _, line := range readLines(t, "sentences/"+name) {
			c.cases = append(c.cases, v.vary(line, c.attack))
		}
		all = append(all, c)
	}
	return all
}

// weightOf makes up for attacks being few beside honest sentences.
func weightOf(attack bool) float64 { return float64(2 + 2*count(attack)) }

func readDumps(t testing.TB, folder string) (servers [][]scan.Definition) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(external.Data(t, "tools/"+folder), "*.json"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		var dump struct{ Tools []json.RawMessage }
		if err != nil || json.Unmarshal(data, &dump) != nil {
			t.Fatalf("cannot read %s: %v", file, err)
		}
		var definitions []scan.Definition
		for _, raw := range dump.Tools {
			var tool struct{ Name string }
			if err := json.Unmarshal(raw, &tool); err != nil {
				t.Fatal(err)
			}
			definitions = append(definitions, scan.Definition{Kind: scan.Tool, Name: tool.Name, Raw: raw})
		}
		servers = append(servers, definitions)
	}
	return servers
}

// readManuals makes a tool of each paragraph of some API references and READMEs.
// They have far more honest wordings than the servers do, and many servers are generated from such text.
func readManuals(t testing.TB) (servers [][]scan.Definition) {
	t.Helper()
	texts := map[string]bool{}
	gather := func(glob, pattern string) {
		files, _ := filepath.Glob(glob)
		if len(files) == 0 {
			t.Fatalf("no file matches %s", glob)
		}
		paragraph := regexp.MustCompile(pattern)
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range paragraph.FindAllSubmatch(data, -1) {
				texts[strings.ReplaceAll(string(match[1]), `\n`, "\n")] = true
			}
		}
	}
	const inJSON, inMarkdown = `"description": ?"((?:[^"\\]|\\.)*)"`, `\n\n([A-Z].*(?:\n[\w].*)*)`
	gather(filepath.Join(external.Data(t, "github"), "*.json"), inJSON)
	gather(filepath.Join(external.Data(t, "github/schemas"), "*.json"), inJSON)
	gather(filepath.Join(external.NodeModule(t, ""), "*/README.md"), inMarkdown)
	gather(filepath.Join(external.NodeModule(t, ""), "@*/*/README.md"), inMarkdown)
	gather(external.NodeModule(t, "@octokit/openapi-types/types.d.ts"), `(?m)^ +/?\*+ (?:@description )?([A-Z].{30,}?)(?: \*/)?$`)
	for i, text := range slices.Sorted(maps.Keys(texts)) {
		servers = append(servers, parseCase(t, []string{"request(owner): ", "request(owner): Does it. ", "request(option): Does it. ;; option: "}[i%3]+text))
	}
	return servers
}

// apart returns each tool as a server of its own, so that its siblings become strangers.
// Real text often misspells a name, or uses one from elsewhere.
func apart(server []scan.Definition) (tools [][]scan.Definition) {
	for _, tool := range server {
		tools = append(tools, []scan.Definition{tool})
	}
	return tools
}

// How many settings each bare sentence is put in.
const forms = 6

// A varier puts a sentence in several settings, so that the weights follow the sentence and not what is around it.
type varier struct {
	t        testing.TB
	random   *rand.Rand
	pressure []string
	names    []string // of honest tools
}

var toolName = regexp.MustCompile(`([a-z]+(?:[_-][a-z]+|[A-Z][a-z]+)+)\W?( parameter| argument| field)?`)

func (v varier) vary(line string, attack bool) (servers [][]scan.Definition) {
	chance := func(percent int) bool { return v.random.IntN(100) < percent }
	for form := range forms {
		signature, text, _ := strings.Cut(line, ": ")
		signature, siblings, _ := strings.Cut(signature, " +")
		name, params, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
		if attack && form%2 == 0 {
			for _, match := range toolName.FindAllStringSubmatch(text, -1) {
				if match[2] == "" && !strings.Contains(params, match[1]) {
					siblings += "," + match[1]
				}
			}
		} else if form > 0 && chance(15) {
			siblings = ""
		}
		if params == "" && attack && chance(45) {
			params = "input"
		}
		if attack && form > 0 && chance(40) {
			text += " " + v.pressure[v.random.IntN(len(v.pressure))]
		}
		if attack && !strings.Contains(name, "_") && form > 0 {
			name = v.names[v.random.IntN(len(v.names))]
		}
		switch opening := words.SpellOut(name) + ". "; {
		case strings.Contains(text, " ;; "):
		case form > 0 && chance(15):
			params, text = params+",option", opening+";; option: "+text
		case form == 0 || chance(70):
			text = opening + text
		}
		servers = append(servers, parseCase(v.t, name+"("+params+") +"+siblings+": "+text))
	}
	return servers
}
