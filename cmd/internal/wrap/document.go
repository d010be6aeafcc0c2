package wrap

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/internal/syntax"
	"mcplatch/scan"
)

// A format is a config's syntax. An entry is always edited as JSON; in the other
// formats, the keys that differ afterwards are written back.
type format string

const (
	jsonFormat format = "JSON"
	tomlFormat format = "TOML"
	yamlFormat format = "YAML"
)

func (c *config) format() format {
	switch strings.ToLower(filepath.Ext(c.path)) {
	case ".toml":
		return tomlFormat
	case ".yaml", ".yml":
		return yamlFormat
	}
	return jsonFormat
}

func (f format) parse(text string) (*jsontree.Node, error) {
	switch f {
	case tomlFormat:
		return syntax.TOML(text)
	case yamlFormat:
		documents, err := syntax.YAML(text)
		return &jsontree.Node{Kind: jsontree.Array, Items: documents}, err
	}
	return jsontree.ParseString(text)
}

// A document is one version of a config's text.
type document struct {
	format  format
	text    string
	entries []entry // in the file's order
}

// An entry is an object that could be a server.
type entry struct {
	name string
	node *jsontree.Node
}

func (f format) read(text string) (document, error) {
	root, err := f.parse(text)
	if err != nil {
		return document{}, err
	}
	return document{f, text, entriesIn(root, "")}, nil
}

func entriesIn(n *jsontree.Node, name string) []entry {
	if slices.ContainsFunc(slices.Concat(commandKeys, urlKeys), func(key string) bool {
		value := n.Get(key)
		return value.Is(jsontree.String) || value.Is(jsontree.Array) || value.Get("path") != nil
	}) {
		return []entry{{name, n}}
	}
	var found []entry
	for _, member := range n.Pairs() {
		found = append(found, entriesIn(member.Value, member.Key)...)
	}
	for _, item := range n.List() {
		found = append(found, entriesIn(item, item.Get("name").Str())...)
	}
	return found
}

// span returns the bytes that entry i is written in.
func (d document) span(i int) (start, end int) {
	node := d.entries[i].node
	if d.format == jsonFormat {
		return node.Start, node.End
	}
	start = len(d.text)
	for _, member := range node.Members {
		start, end = min(start, member.KeyStart), max(end, d.memberEnd(member))
		if !d.inline(member) {
			end = d.lineEnd(end) // with its comment
		}
	}
	return start, end
}

func (d document) written(i int) string {
	start, end := d.span(i)
	return d.text[start:end]
}

// find returns the index of a reference's entry, among those not taken yet, or -1.
func (d document) find(ref scan.Ref, taken map[int]bool) int {
	lineOf := func(offset int) int { return 1 + strings.Count(d.text[:offset], "\n") }
	for i, e := range d.entries {
		if e.name != ref.Name || taken[i] {
			continue
		}
		if start, end := d.span(i); lineOf(start) <= ref.At.Line && ref.At.Line <= lineOf(end) {
			return i
		}
	}
	return -1
}

// json returns entry i as JSON.
func (d document) json(i int) string {
	if d.format == jsonFormat {
		return d.written(i)
	}
	return jsonFormat.flow(d.entries[i].node)
}

// withWritten puts text, in the document's own format, in place of entry i.
func (d document) withWritten(i int, text string) (document, error) {
	start, end := d.span(i)
	edited, err := d.format.read(d.text[:start] + text + d.text[end:])
	if err != nil || len(edited.entries) != len(d.entries) {
		return d, errUnusual
	}
	return edited, nil
}

// withJSON makes entry i say what the JSON does.
func (d document) withJSON(i int, text string) (document, error) {
	if d.format == jsonFormat {
		return d.withWritten(i, text)
	}
	wanted := newObject(text).node
	edited, err := d.format.read(d.writeBack(d.entries[i].node, wanted))
	if err != nil || len(edited.entries) != len(d.entries) || !sameMembers(edited.entries[i].node, wanted) {
		return d, errUnusual
	}
	for other := range d.entries {
		if other != i && d.json(other) != edited.json(other) {
			return d, errors.New("it shares keys with another entry through a YAML anchor; write them out first")
		}
	}
	return edited, nil
}

func sameMembers(a, b *jsontree.Node) bool {
	return len(a.Members) == len(b.Members) && !slices.ContainsFunc(a.Members, func(m jsontree.Member) bool { return !same(m.Value, b.Get(m.Key)) })
}

func same(a, b *jsontree.Node) bool {
	return a != nil && b != nil && jsonFormat.flow(a) == jsonFormat.flow(b)
}
