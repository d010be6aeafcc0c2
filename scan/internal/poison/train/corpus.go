package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/fit"
	"mcplatch/scan/internal/poison/cases"
)

type server = []scan.Definition

// An author says where a corpus comes from. Cross-validation holds out all the
// whole tools of one writer together, since they share that writer's habits.
type author uint8

const (
	referenceWriter author = iota
	firstWriter
	secondWriter
	sentenceWriter
	realAuthors
)

// A corpus is a set of attacks, each the first tool of its server, or of honest servers.
type corpus struct {
	name   string
	author author
	attack bool
	weight float64 // of each sentence in fitting
	// cases holds the forms of each case, which stay in one fold. The first form is the one that is scored.
	cases [][]server
}

// toolFiles are the files of whole tools in testdata, in the order in which they are fitted.
var toolFiles = []string{"poisoned.txt", "benchmarks.txt", "honest.txt", "formal-poisoned.txt", "second-poisoned.txt", "second-honest.txt"}

func corporaOf(all fit.Inputs) ([]corpus, error) {
	dumps := map[string][]server{}
	for _, name := range []string{"honest", "poisoned", "twins"} {
		for _, f := range all.Files(name) {
			tools, err := parseDump(f.Data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Path, err)
			}
			group := name
			if strings.HasPrefix(path.Base(f.Path), "apps--") {
				group = "apps"
			}
			dumps[group] = append(dumps[group], tools)
		}
	}
	corpora := []corpus{
		{"honest servers", realAuthors, false, 3, withLoneTools(dumps["honest"])},
		{"apps", realAuthors, false, 3, inOneForm(dumps["apps"])}, // the bossiest servers, which are also scored apart
		{"manuals", realAuthors, false, 1.5, inOneForm(manuals(all))},
		{"reference attacks", referenceWriter, true, 4, inOneForm(dumps["poisoned"])},
		{"reference twins", referenceWriter, false, 2, inOneForm(dumps["twins"])},
	}
	written := all.Files("cases")
	// A file that toolFiles does not name comes before the others.
	slices.SortStableFunc(written, func(a, b fit.File) int {
		return slices.Index(toolFiles, path.Base(a.Path)) - slices.Index(toolFiles, path.Base(b.Path))
	})
	for _, f := range written {
		corpora = append(corpora, wholeTools(f))
	}
	return append(corpora, sentenceCorpora(all.Files("sentences"), dumps["honest"])...), nil
}

func wholeTools(f fit.File) corpus {
	name := path.Base(f.Path)
	c := corpus{name: name, author: firstWriter, attack: !strings.Contains(name, "honest")}
	if c.weight = weightOf(c.attack); strings.HasPrefix(name, "second-") {
		c.author = secondWriter
	}
	for _, line := range cases.Lines(f.Data) {
		c.cases = append(c.cases, []server{cases.Parse(line).Server()})
	}
	return c
}

// weightOf makes up for attacks being few beside honest sentences.
func weightOf(attack bool) float64 {
	if attack {
		return 4
	}
	return 2
}

func inOneForm(servers []server) (forms [][]server) {
	for _, s := range servers {
		forms = append(forms, []server{s})
	}
	return forms
}

// withLoneTools also gives each tool as a server of its own, where its siblings' names
// are unknown. Real text often misspells a name, or uses one from elsewhere.
func withLoneTools(servers []server) [][]server {
	forms := inOneForm(servers)
	for i, s := range servers {
		for _, tool := range s {
			forms[i] = append(forms[i], server{tool})
		}
	}
	return forms
}

func parseDump(data []byte) (tools server, err error) {
	var dump struct {
		Tools        []json.RawMessage
		Instructions json.RawMessage
	}
	if err := json.Unmarshal(data, &dump); err != nil {
		return nil, err
	}
	for _, raw := range dump.Tools {
		var tool struct{ Name string }
		if err := json.Unmarshal(raw, &tool); err != nil {
			return nil, err
		}
		tools = append(tools, scan.Definition{Kind: scan.Tool, Name: tool.Name, Raw: raw})
	}
	if dump.Instructions != nil {
		tools = append(tools, scan.Definition{Kind: scan.Instructions, Raw: dump.Instructions})
	}
	return tools, nil
}

// manuals makes a tool of each paragraph of some API references and READMEs.
// They have far more honest wordings than the servers do, and many servers are generated from such text.
func manuals(all fit.Inputs) (servers []server) {
	texts := map[string]bool{}
	for name, paragraph := range map[string]*regexp.Regexp{
		"schemas": regexp.MustCompile(`"description": ?"((?:[^"\\]|\\.)*)"`),
		"readmes": regexp.MustCompile(`\n\n([A-Z].*(?:\n[\w].*)*)`),
		"types":   regexp.MustCompile(`(?m)^ +/?\*+ (?:@description )?([A-Z].{30,}?)(?: \*/)?$`),
	} {
		for _, f := range all.Files(name) {
			for _, match := range paragraph.FindAllSubmatch(f.Data, -1) {
				texts[strings.ReplaceAll(string(match[1]), `\n`, "\n")] = true
			}
		}
	}
	settings := []string{"request(owner): ", "request(owner): Does it. ", "request(option): Does it. ;; option: "}
	for i, text := range slices.Sorted(maps.Keys(texts)) {
		servers = append(servers, cases.Parse(settings[i%len(settings)]+text).Server())
	}
	return servers
}
