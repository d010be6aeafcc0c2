package compat_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var release = flag.Bool("release", false, "add this tree's names to testdata/surface, if it has all that are there")

// surfaces list the names that programs rely on, each for the file of that name
// in testdata/surface. They get the released names, since a hidden flag or a
// route can only be found by trying it.
var surfaces = map[string]func(t *testing.T, released []string) []string{
	"commands": commandsAndFlags,
	"rules":    ruleIDs,
	"json":     jsonKeys,
	"app":      appRoutesAndKeys,
	"action":   actionInputsAndOutputs,
	"policy":   func(t *testing.T, _ []string) []string { return schemaKeys(t, "policy") },
}

func TestSurface(t *testing.T) {
	t.Parallel()
	for name, list := range surfaces {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("testdata", "surface", name+".txt")
			data, err := os.ReadFile(path)
			must(t, err)
			released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
			current := slices.Compact(slices.Sorted(slices.Values(list(t, released))))
			for _, line := range released {
				if !slices.Contains(current, line) {
					t.Errorf("%q was released, and is gone", line)
				}
			}
			if *release && !t.Failed() {
				must(t, os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o644))
			}
		})
	}
}

// matches returns the first group of each match.
func matches(pattern string, text []byte) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

func commandsAndFlags(t *testing.T, released []string) (names []string) {
	for pending := []string{"mcplatch"}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		args := append(strings.Fields(name)[1:], "--help")
		names = append(names, name)
		help := run(t, "", args...)
		flags := append(matches(`(?m)^ +(?:-\w, )?(--[\w-]+)`, help), matches(`(?m)^ +(-\w), --`, help)...)
		for _, line := range released {
			if hidden, ours := strings.CutPrefix(line, name+" -"); ours && !slices.Contains(flags, "-"+hidden) {
				// With --help nothing runs, and only the flag's value can be missing.
				answer, err := command(t, "", append(args, "-"+hidden)...).CombinedOutput()
				if err == nil || bytes.Contains(answer, []byte("needs an argument")) {
					flags = append(flags, "-"+hidden)
				}
			}
		}
		for _, option := range flags {
			names = append(names, name+" "+option)
		}
		// Completion offers the subcommands however the help lays them out, but also arguments.
		completions := run(t, "", slices.Concat([]string{"__complete"}, strings.Fields(name)[1:], []string{""})...)
		for _, word := range matches(`(?m)^([\w-]+)\t`, completions) {
			if name != "mcplatch help" && bytes.Contains(help, []byte("\n  "+word+" ")) {
				pending = append(pending, name+" "+word)
			}
		}
	}
	return names
}

func ruleIDs(t *testing.T, _ []string) []string {
	return matches(`(?m)^ *([a-z0-9-]+) +(?:info|low|medium|high|critical)\b`, run(t, "", "explain"))
}

// keyPaths lists the keys in a JSON value, each with the type of its value unless that is null.
func keyPaths(path string, value any) (paths []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			paths = append(append(paths, path+"."+key), keyPaths(path+"."+key, inner)...)
		}
	case []any:
		for _, item := range value {
			paths = append(paths, keyPaths(path+"[]", item)...)
		}
	case string:
		return []string{path + " is a string"}
	case float64:
		return []string{path + " is a number"}
	case bool:
		return []string{path + " is a boolean"}
	}
	return paths
}

// jsonKeys reads real output. The schema adds the keys that these runs do not reach.
func jsonKeys(t *testing.T, _ []string) []string {
	keys := schemaKeys(t, "report")
	for name, report := range map[string][]byte{
		"scan ":    scanUnderPolicy(t),
		"list ":    run(t, unpack(t, storedFiles(t, "identities.txtar", "")), "list", "--format", "json"),
		"inspect ": inspectTools(t),
		"action ":  review(t, "remote"),
	} {
		keys = append(keys, keyPaths(name, decode[any](t, report))...)
	}
	for record := range bytes.Lines(run(t, "testdata/stored", "incidents", "incidents.jsonl", "--all", "--format", "json")) {
		keys = append(keys, keyPaths("incidents ", decode[any](t, record))...)
	}
	return keys
}

// schemaKeys lists the keys and the choices of value in one of docs/schemas. Other tests hold those to the code.
func schemaKeys(t *testing.T, name string) (keys []string) {
	data, err := os.ReadFile(filepath.Join(repositoryRoot, "docs", "schemas", name+".schema.json"))
	must(t, err)
	root := decode[map[string]any](t, data)
	var walk func(path string, node any)
	walk = func(path string, node any) {
		schema, _ := node.(map[string]any)
		if ref, ok := schema["$ref"].(string); ok {
			definitions, _ := root["$defs"].(map[string]any)
			walk(path, definitions[strings.TrimPrefix(ref, "#/$defs/")])
		}
		properties, _ := schema["properties"].(map[string]any)
		for key, inner := range properties {
			keys = append(keys, path+"."+key)
			walk(path+"."+key, inner)
		}
		choices, _ := schema["enum"].([]any)
		for _, choice := range choices {
			keys = append(keys, fmt.Sprint(path, " may be ", choice))
		}
		if items, ok := schema["items"]; ok {
			walk(path+"[]", items)
		}
		for _, combiner := range []string{"anyOf", "oneOf", "allOf"} {
			parts, _ := schema[combiner].([]any)
			for _, part := range parts {
				walk(path, part)
			}
		}
	}
	walk(name, root)
	return keys
}

func appRoutesAndKeys(t *testing.T, released []string) (names []string) {
	app := serveAsStored(t, restoreSQLite(t))
	_, overview := app.ask("GET /")
	routes := slices.DeleteFunc(slices.Clone(released), func(line string) bool { return strings.Count(line, " ") != 1 })
	for _, page := range matches(`href="(/[\w-]+)"`, overview) {
		routes = append(routes, "GET "+page, "GET /api/v1"+page, "GET /api/v1"+page+".csv")
	}
	for _, route := range slices.Compact(slices.Sorted(slices.Values(routes))) {
		status, body := app.ask(route)
		// A POST without its body is refused, but by the route itself.
		if status != http.StatusOK && (!strings.HasPrefix(route, "POST ") || status == 0 || status == http.StatusNotFound || status == http.StatusMethodNotAllowed) {
			continue
		}
		names = append(names, route)
		switch {
		case strings.HasSuffix(route, ".csv"):
			header, _, _ := strings.Cut(string(body), "\n")
			for i, column := range strings.Split(strings.TrimSpace(header), ",") {
				names = append(names, fmt.Sprintf("%s column %d is %s", route, i+1, column))
			}
		case strings.HasPrefix(route, "GET /api/"):
			names = append(names, keyPaths(route+" ", decode[any](t, body))...)
		}
	}
	return names
}

func actionInputsAndOutputs(t *testing.T, _ []string) (names []string) {
	data, err := os.ReadFile(filepath.Join(repositoryRoot, "action.yml"))
	must(t, err)
	var action struct {
		Inputs, Outputs map[string]struct{ Required bool }
	}
	must(t, yaml.Unmarshal(data, &action))
	for name, input := range action.Inputs {
		if input.Required {
			t.Errorf("the input %s is required, so a workflow without it breaks", name)
		}
		names = append(names, "input "+name)
	}
	for name := range action.Outputs {
		names = append(names, "output "+name)
	}
	return names
}
