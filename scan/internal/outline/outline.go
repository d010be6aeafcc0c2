// Package outline flattens a definition into the texts that a model would read.
//
// It scans the JSON without building a tree, so no nesting is too deep to be
// read, and a key that is repeated or spelt in another case hides nothing.
package outline

import (
	"fmt"
	"strings"

	"mcplatch/internal/rawjson"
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
	for t := rawjson.Next(definition.Raw, 0); t.Kind != rawjson.End; t = rawjson.Next(definition.Raw, t.After) {
		switch t.Kind {
		case '{', '[':
			o.open = append(o.open, top)
			top.properties = t.Kind == '{' && !top.properties && holdsParams(top.key)
			top.array, wantKey = t.Kind == '[', t.Kind == '{'
		case '}', ']':
			if last := len(o.open) - 1; last >= 0 {
				top, o.open = o.open[last], o.open[:last]
			}
		case ',':
			wantKey = !top.array
		case rawjson.String:
			value := rawjson.Unescape(raw[t.From:t.To])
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
		case rawjson.Bare:
			o.Texts = append(o.Texts, Text{Value: raw[t.From:t.To], Section: section, Key: top.key, Param: top.param, Bare: true})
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
