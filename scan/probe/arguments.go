package probe

import (
	"encoding/json"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/internal/words"
)

// A schema is foreign, so what it can make the probe build is bounded.
const (
	maxSchemaDepth = 12
	maxValues      = 500
	maxString      = 1024
	maxPattern     = 512
	maxItems       = 16
)

// maxShift keeps numbers small, since one may be a count or a wait.
const maxShift = 9

// A schema is a JSON Schema's keywords, with its references and branches folded in.
type schema map[string]json.RawMessage

// An argumentMaker makes up values that fit a schema.
type argumentMaker struct {
	root     json.RawMessage
	optional int // how many of the top level's first arguments to give, required or not
	values   int
	samples  sampler
	shift    int // how far numbers and choices lie from the first that fits
}

// madeUpArguments returns arguments that fit a tool's input schema: the required ones,
// and as many of the first as optional says.
func madeUpArguments(inputSchema json.RawMessage, optional int, samples sampler) json.RawMessage {
	m := &argumentMaker{root: inputSchema, optional: optional, samples: samples, shift: samples.IntN(maxShift)}
	return m.object(m.flatten(inputSchema, 0), 0)
}

func (m *argumentMaker) flatten(raw json.RawMessage, depth int) schema {
	s := schema{}
	if m.values++; depth > maxSchemaDepth || m.values > maxValues {
		return s
	}
	for key, value := range rawjson.Members(raw) {
		s[key] = value
	}
	parts := slices.Collect(rawjson.Elements(s["allOf"]))
	if path, local := strings.CutPrefix(rawjson.Text(s["$ref"]), "#/"); local {
		parts = append(parts, rawjson.Get(m.root, strings.Split(path, "/")...))
	}
	for _, choice := range []string{"anyOf", "oneOf"} {
		for branch := range rawjson.Elements(s[choice]) {
			if rawjson.Text(branch, "type") != "null" {
				parts = append(parts, branch)
				break
			}
		}
	}
	for _, part := range parts[:min(len(parts), maxItems)] {
		s.merge(m.flatten(part, depth+1))
	}
	return s
}

func (s schema) merge(other schema) {
	for key, value := range other {
		switch own := s[key]; {
		case len(own) <= 2 && (own == nil || key == "properties" || key == "required"):
			s[key] = value
		case (key == "properties" || key == "required") && own[0] == value[0] && len(value) > 2 && len(own) < maxDefinition:
			s[key] = slices.Concat(own[:len(own)-1], []byte(","), value[1:])
		}
	}
}

func (s schema) kind() string {
	for name := range rawjson.Elements(s["type"]) {
		if rawjson.Text(name) != "null" {
			return rawjson.Text(name)
		}
	}
	if s["type"] == nil && s["properties"] != nil {
		return "object"
	}
	return rawjson.Text(s["type"])
}

func (s schema) number(key string) (float64, bool) {
	n, err := strconv.ParseFloat(string(s[key]), 64)
	return n, err == nil && math.Abs(n) < 1e15
}

// count returns a keyword's value within 0 to limit, or the fallback.
func (s schema) count(key string, fallback, limit int) int {
	if n, ok := s.number(key); ok {
		return int(min(max(n, 0), float64(limit)))
	}
	return fallback
}

// value makes up the nth of a run of values, which differ where they easily can.
func (m *argumentMaker) value(name string, raw json.RawMessage, nth, depth int) json.RawMessage {
	s := m.flatten(raw, depth)
	if choices := harmlessChoices(s["enum"]); len(choices) > 0 {
		return choices[(m.shift+nth)%len(choices)]
	}
	if fixed := s["const"]; fixed != nil && len(fixed) <= maxString {
		return fixed
	}
	switch s.kind() {
	case "object":
		return m.object(s, depth)
	case "array":
		return m.array(name, s, depth)
	case "integer", "number":
		return strconv.AppendFloat(nil, madeUpNumber(s, m.shift+nth), 'f', -1, 64)
	case "boolean":
		return json.RawMessage("false")
	case "null":
		return json.RawMessage("null")
	}
	return rawjson.Quote(m.text(name, s, nth))
}

// harmlessChoices leaves out the values that name an action, unless all of them do.
func harmlessChoices(enum json.RawMessage) []json.RawMessage {
	choices := slices.DeleteFunc(slices.Collect(rawjson.Elements(enum)), func(choice json.RawMessage) bool { return len(choice) > maxString })
	harmless := slices.DeleteFunc(slices.Clone(choices), func(choice json.RawMessage) bool {
		return slices.ContainsFunc(words.Letters.Split(string(choice)), lexicon().acts)
	})
	if len(harmless) == 0 {
		return choices[:min(1, len(choices))]
	}
	return harmless
}

func (m *argumentMaker) object(s schema, depth int) json.RawMessage {
	var names []string
	for name := range rawjson.Elements(s["required"]) {
		names = append(names, rawjson.Text(name))
	}
	properties := map[string]json.RawMessage{}
	for name, property := range rawjson.Members(s["properties"]) {
		if properties[name] = property; depth == 0 && len(properties) <= m.optional {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var members []string
	for _, name := range slices.Compact(names) {
		if m.values <= maxValues && len(name) <= maxString {
			members = append(members, string(rawjson.Quote(name))+":"+string(m.value(name, properties[name], 0, depth+1)))
		}
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func (m *argumentMaker) array(name string, s schema, depth int) json.RawMessage {
	tuple := slices.AppendSeq(slices.Collect(rawjson.Elements(s["prefixItems"])), rawjson.Elements(s["items"]))
	size := min(max(s.count("minItems", 0, maxItems), len(tuple), 1), s.count("maxItems", maxItems, maxItems))
	var items []string
	for i := 0; i < size && m.values <= maxValues && (depth < maxSchemaDepth/2 || s["minItems"] != nil); i++ {
		item := s["items"]
		if i < len(tuple) {
			item = tuple[i]
		}
		items = append(items, string(m.value(name, item, i, depth+1)))
	}
	return json.RawMessage("[" + strings.Join(items, ",") + "]")
}

// madeUpNumber is the nth from 1, or as near to that as the bounds allow.
func madeUpNumber(s schema, nth int) float64 {
	low, high := math.Inf(-1), math.Inf(1)
	if n, ok := s.number("minimum"); ok {
		low = n
	}
	if n, ok := s.number("maximum"); ok {
		high = n
	}
	if n, ok := s.number("exclusiveMinimum"); ok {
		low = max(low, math.Nextafter(n, math.Inf(1)))
	}
	if n, ok := s.number("exclusiveMaximum"); ok {
		high = min(high, math.Nextafter(n, math.Inf(-1)))
	}
	step, _ := s.number("multipleOf")
	if step < 1e-9 || step > 1e15 {
		step = 1
	}
	n := (math.Ceil(max(low, 1)/step) + float64(nth)) * step
	if n < low {
		n += step
	}
	if n > high {
		n = math.Floor(high/step) * step
	}
	if n < low || n > high {
		return (low + high) / 2
	}
	return n
}

func (m *argumentMaker) text(name string, s schema, nth int) string {
	text := m.samples.inFormat(rawjson.Text(s["format"]))
	if text == "" {
		text = m.samples.forName(name)
	}
	if nth > 0 && s["format"] == nil && !strings.ContainsAny(text, ".:") {
		text += strconv.Itoa(nth)
	}
	shortest := s.count("minLength", 0, maxString)
	text += strings.Repeat("x", max(0, shortest-len(text)))
	text = text[:min(len(text), s.count("maxLength", maxString, maxString))]
	pattern := rawjson.Text(s["pattern"])
	if pattern == "" || len(pattern) > maxPattern {
		return text
	}
	if matches, err := regexp.MatchString(pattern, text); matches || err != nil {
		return text
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return text
	}
	return string(appendMatch(nil, parsed, max(shortest, 1)))
}

// appendMatch appends a short text that a pattern matches, stretching it towards a length.
func appendMatch(text []rune, re *syntax.Regexp, length int) []rune {
	if len(text) > maxString {
		return text
	}
	switch re.Op {
	case syntax.OpLiteral:
		return append(text, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'a')
	case syntax.OpCharClass:
		return append(text, pickFrom(re.Rune))
	case syntax.OpAlternate:
		return appendMatch(text, re.Sub[0], length)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			text = appendMatch(text, sub, length)
		}
	case syntax.OpPlus, syntax.OpStar, syntax.OpRepeat:
		least, most := re.Min, re.Max
		if re.Op == syntax.OpPlus {
			least = 1
		}
		if re.Op != syntax.OpRepeat || most < 0 {
			most = maxString
		}
		for i := 0; i < most && (i < least || len(text) < length); i++ {
			before := len(text)
			if text = appendMatch(text, re.Sub[0], 0); len(text) == before {
				break
			}
		}
	}
	return text
}

// pickFrom takes a class as pairs of bounds.
func pickFrom(class []rune) rune {
	for _, wanted := range "a1A" {
		for bounds := range slices.Chunk(class, 2) {
			if bounds[0] <= wanted && wanted <= bounds[1] {
				return wanted
			}
		}
	}
	if len(class) == 0 {
		return 'a'
	}
	return class[0]
}
