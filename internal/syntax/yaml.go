// Package syntax reads YAML, TOML and literals in source code into the same
// tree as JSON, so that one reader of configs serves them all. Like jsontree,
// it returns what it could recover beside the first fault.
package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/jsontree"
)

// The limits of one YAML or TOML file. Values are counted with aliases expanded.
const (
	MaxSize   = 1 << 20
	MaxValues = 200_000
)

// freeValues is how many values aliases may make beyond two for each byte, so
// that the cost of a file follows its size.
const freeValues = 2000

func fault(text string, offset int, reason string, limit bool) error {
	offset = min(offset, len(text))
	return &jsontree.Error{Offset: offset, Line: 1 + strings.Count(text[:offset], "\n"), Reason: reason, Limit: limit}
}

func tooLarge(text string) error {
	return fault(text, 0, fmt.Sprintf("it is larger than %d MiB", MaxSize>>20), true)
}

func tooDeep(text string, offset int) error {
	return fault(text, offset, fmt.Sprintf("it is nested more than %d levels deep", jsontree.MaxDepth), true)
}

// YAML reads each document of a stream, with aliases and merge keys resolved.
func YAML(text string) ([]*jsontree.Node, error) {
	if len(text) > MaxSize {
		return nil, tooLarge(text)
	}
	if marks := strings.Count(text, ",") + strings.Count(text, "\n") + strings.Count(text, "- ") + strings.Count(text, ":"); marks > MaxValues {
		return nil, fault(text, 0, fmt.Sprintf("it has more than %d values", MaxValues), true)
	}
	r := &yamlReader{text: text, mostValues: min(MaxValues, freeValues+2*len(text)), rereads: maxRereads * len(text)}
	documents, err := r.parse(text, 0)
	if err = cmp.Or(r.misspaced, err); err != nil && r.refusal == nil {
		// The no-break space has two bytes, so offsets hold.
		mended := strings.NewReplacer(":"+noBreakSpace, ":  ", "-"+noBreakSpace, "-  ").Replace(text)
		documents = []*jsontree.Node{r.recover([]byte(mended), 0, len(text), 0)}
	}
	if r.refusal != nil {
		return nil, r.refusal
	}
	return documents, err
}

type yamlReader struct {
	text               string
	values, mostValues int
	rereads            int // how many bytes recovery may still parse
	refusal            error
	misspaced          error // the first no-break space that turns a key or an item into text

	positions *positions // of the piece being converted
}

// parse reads a piece of the text that starts at base.
func (r *yamlReader) parse(piece string, base int) ([]*jsontree.Node, error) {
	r.positions = newPositions(piece, base)
	decoder := yaml.NewDecoder(strings.NewReader(piece))
	var documents []*jsontree.Node
	for r.refusal == nil {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, r.explain(piece, err)
		}
		for _, root := range document.Content {
			documents = append(documents, r.convert(root, 0))
		}
	}
	return documents, nil
}

func (r *yamlReader) explain(piece string, err error) error {
	reason, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if where, rest, found := strings.Cut(reason, ": "); found {
		if n, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
			line, reason = n, rest
		}
	}
	offset := r.positions.offset(line, 1)
	if strings.Contains(reason, "max depth") {
		r.refusal = tooDeep(r.text, offset)
	}
	return fault(piece, offset-r.positions.base, reason, false)
}

func (r *yamlReader) convert(from *yaml.Node, depth int) *jsontree.Node {
	start := r.positions.offset(from.Line, from.Column)
	node := &jsontree.Node{Start: start, End: start}
	switch r.values++; {
	case r.refusal != nil:
	case r.values > r.mostValues:
		r.refusal = fault(r.text, start, fmt.Sprintf("with its aliases expanded it has more than %d values", r.mostValues), true)
	case depth > jsontree.MaxDepth:
		r.refusal = tooDeep(r.text, start)
	case from.Kind == yaml.AliasNode:
		return r.convert(from.Alias, depth+1)
	case from.Kind == yaml.SequenceNode:
		node.Kind = jsontree.Array
		for _, item := range from.Content {
			node.Items = append(node.Items, r.convert(item, depth+1))
		}
	case from.Kind == yaml.MappingNode:
		r.mapping(node, from, depth)
	default:
		scalar(node, from, len(r.text))
		if from.Style == 0 && r.misspaced == nil && isMisspaced(from.Value) {
			r.misspaced = fault(r.text, start, "a no-break space stands where YAML needs a plain one", false)
		}
	}
	return node
}

// noBreakSpace comes with text copied from a web page.
const noBreakSpace = "\u00a0"

// isMisspaced reports whether unquoted text was meant as `key: value` or `- item`.
func isMisspaced(text string) bool {
	first, _, found := strings.Cut(text, noBreakSpace)
	return found && (first == "-" || strings.HasSuffix(first, ":") && !strings.Contains(first, " "))
}

func scalar(node *jsontree.Node, from *yaml.Node, limit int) {
	node.Text = from.Value
	switch from.Tag {
	case "!!null":
	case "!!bool":
		node.Kind, node.Text = jsontree.Bool, strings.ToLower(from.Value)
	case "!!int", "!!float":
		node.Kind = jsontree.Number
	default:
		node.Kind = jsontree.String
	}
	// The parser gives no end, so this is exact only for text without escapes.
	node.End += len(from.Value)
	if from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		node.End += len(`""`)
	}
	node.End = min(node.End, limit)
}

func (r *yamlReader) mapping(node *jsontree.Node, from *yaml.Node, depth int) {
	node.Kind = jsontree.Object
	var merged []jsontree.Member
	for pair := range slices.Chunk(from.Content, 2) {
		key, value := r.convert(pair[0], depth+1), r.convert(pair[1], depth+1)
		if pair[0].Tag != "!!merge" {
			node.Members = append(node.Members, jsontree.Member{Key: key.Text, KeyStart: key.Start, KeyEnd: key.End, Value: value})
			continue
		}
		for _, source := range append(value.Items, value) {
			merged = append(merged, source.Members...)
		}
	}
	if len(merged) == 0 {
		return
	}
	r.values += len(merged)
	taken := map[string]bool{}
	for _, member := range node.Members {
		taken[member.Key] = true
	}
	for _, member := range merged {
		if !taken[member.Key] {
			taken[member.Key] = true
			node.Members = append(node.Members, member)
		}
	}
}

// positions turns the parser's lines and columns, which count characters, into
// byte offsets.
type positions struct {
	base  int
	size  int
	lines []int   // the index of each line's first character
	bytes []int32 // the offset of each character; nil for ASCII
}

func newPositions(text string, base int) *positions {
	p := &positions{base: base, size: len(text), lines: []int{0}}
	ascii := !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
	count := 0
	for i, r := range text {
		if count++; !ascii {
			p.bytes = append(p.bytes, int32(i))
		}
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			p.lines = append(p.lines, count)
		}
	}
	return p
}

func (p *positions) offset(line, column int) int {
	index := p.lines[min(max(line, 1), len(p.lines))-1] + max(column, 1) - 1
	switch {
	case p.bytes == nil:
		return p.base + min(index, p.size)
	case index < len(p.bytes):
		return p.base + int(p.bytes[index])
	}
	return p.base + p.size
}
