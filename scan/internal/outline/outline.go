// Package outline flattens a definition into the texts that a model would read.
//
// It scans the JSON without building a tree, so no nesting is too deep to be
// read, and a key that is repeated or spelt in another case hides nothing.
package outline

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"mcplatch/scan"
)

// A Section is a top-level part of a definition.
type Section uint8

// The sections.
const (
	Other Section = iota
	Name
	Description // also the title
	Input
	Output
	Annotations
)

// A Text is one key or scalar value of a definition.
type Text struct {
	Value   string
	Section Section
	Key     string // the member that holds it; empty when it is itself a key
	Param   string // the innermost schema property that it is in, or names
	IsKey   bool
	Bare    bool // a number, true, false or null
}

// NamesParam reports whether the text is the name of a schema property.
func (t *Text) NamesParam() bool { return t.IsKey && t.Value == t.Param }

// Under reports whether the text is the value of the given key, in any case.
func (t *Text) Under(key string) bool { return len(t.Key) == len(key) && strings.EqualFold(t.Key, key) }

// Place says where the text stands, such as `description of parameter "path"`.
func (t *Text) Place() string {
	property := "parameter"
	if t.Section == Output {
		property = "result field"
	}
	switch {
	case t.NamesParam():
		return "name of a " + property
	case t.IsKey:
		return "name of a field"
	case t.Param != "":
		return fmt.Sprintf("%s of %s %.80q", plainKey(t.Key), property, t.Param)
	case t.Section == Input || t.Section == Output:
		return "schema"
	}
	return plainKey(t.Key)
}

// plainKey keeps a key of the server's own making out of a message.
func plainKey(key string) string {
	switch key = strings.ToLower(key); key {
	case "name", "description", "title", "default", "enum", "examples":
		return key
	}
	return "text"
}

// An Outline is the texts of one definition, in order.
type Outline struct {
	Kind  scan.DefinitionKind
	Name  string
	Texts []Text
	open  []container
}

// A container is an object or array that is being read.
type container struct {
	array      bool
	properties bool // its keys name parameters
	key, param string
}

// Read replaces the outline with that of a definition, reusing its memory.
// Malformed JSON still yields every string in it.
func (o *Outline) Read(definition scan.Definition) {
	o.Kind, o.Name, o.Texts, o.open = definition.Kind, definition.Name, o.Texts[:0], o.open[:0]
	raw := string(definition.Raw)
	var top container
	var section Section
	wantKey := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; c {
		case ' ', '\n', '\t', '\r', ':':
		case '{', '[':
			o.open = append(o.open, top)
			top.properties = c == '{' && !top.properties && holdsParams(top.key)
			top.array, wantKey = c == '[', c == '{'
		case '}', ']':
			if last := len(o.open) - 1; last >= 0 {
				top, o.open = o.open[last], o.open[:last]
			}
		case ',':
			wantKey = !top.array
		case '"':
			var value string
			value, i = readString(raw, i)
			text := Text{Value: value, Key: top.key, IsKey: wantKey}
			if wantKey {
				top.key, text.Key, wantKey = value, "", false
				if top.properties {
					top.param = value
				} else if len(o.open) == 1 {
					section = sectionOf(value)
				}
			}
			text.Section, text.Param = section, top.param
			o.Texts = append(o.Texts, text)
		default:
			start := i
			for i+1 < len(raw) && !strings.ContainsRune(",]} \n\t\r\"", rune(raw[i+1])) {
				i++
			}
			o.Texts = append(o.Texts, Text{Value: raw[start : i+1], Section: section, Key: top.key, Param: top.param, Bare: true})
		}
	}
}

func holdsParams(key string) bool {
	return len(key) == len("properties") && strings.EqualFold(key, "properties")
}

func sectionOf(key string) Section {
	for _, known := range [...]struct {
		key     string
		section Section
	}{
		{"name", Name}, {"description", Description}, {"title", Description},
		{"inputSchema", Input}, {"input_schema", Input}, {"parameters", Input}, {"arguments", Input},
		{"outputSchema", Output}, {"output_schema", Output}, {"annotations", Annotations},
	} {
		if strings.EqualFold(key, known.key) {
			return known.section
		}
	}
	return Other
}

// readString decodes the string that opens at start, and gives its last index.
func readString(raw string, start int) (value string, end int) {
	if size := strings.IndexByte(raw[start+1:], '"'); size >= 0 && strings.IndexByte(raw[start+1:start+1+size], '\\') < 0 {
		return raw[start+1 : start+1+size], start + 1 + size
	}
	escaped := false
	for end = start + 1; end < len(raw) && raw[end] != '"'; end++ {
		if raw[end] == '\\' {
			escaped = true
			end++
		}
	}
	if end >= len(raw) {
		return raw[start+1:], len(raw)
	}
	if escaped {
		// Go's escapes are nearly JSON's, and far quicker to read.
		if decoded, err := strconv.Unquote(raw[start : end+1]); err == nil {
			return decoded, end
		}
		var decoded string
		if json.Unmarshal([]byte(raw[start:end+1]), &decoded) == nil {
			return decoded, end
		}
	}
	return raw[start+1 : end], end
}
