package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"mcplatch/internal/jsontree"
)

// TOML reads a document. After a fault it goes on from the next line. A table
// or key that is defined twice is kept twice.
func TOML(text string) (*jsontree.Node, error) {
	if len(text) > MaxSize {
		return nil, tooLarge(text)
	}
	root := &jsontree.Node{Kind: jsontree.Object, End: len(text)}
	r := tomlReader{text: text, root: root, table: root, children: map[child]*jsontree.Node{}, headed: map[*jsontree.Node]bool{}}
	data := []byte(text)
	const mostFaults = 50
	var first error
	for faults := 0; r.base < len(data) && faults < mostFaults; faults++ {
		r.parser.Reset(data[r.base:])
		for r.refusal == nil && r.parser.NextExpression() {
			r.expression(r.parser.Expression())
		}
		if r.refusal != nil {
			return nil, r.refusal
		}
		var failure *unstable.ParserError
		if !errors.As(r.parser.Error(), &failure) {
			break
		}
		offset := min(max(cap(data)-cap(failure.Highlight), r.base), len(data))
		if first == nil {
			first = fault(text, offset, failure.Message, strings.Contains(failure.Message, "nest"))
		}
		r.resume(offset)
	}
	return root, first
}

type child struct {
	parent *jsontree.Node
	key    string
}

type tomlReader struct {
	text        string
	parser      unstable.Parser
	base        int // where in text the parser started
	root, table *jsontree.Node
	depth       int // of table
	children    map[child]*jsontree.Node
	headed      map[*jsontree.Node]bool // tables that have had their [header]
	values      int
	refusal     error
}

// resume moves to the line of a fault if the fault lay in what came before it,
// such as an array left open, and otherwise to the line after.
func (r *tomlReader) resume(offset int) {
	lineStart := strings.LastIndexByte(r.text[:offset], '\n') + 1
	if lineStart > r.base {
		r.base = lineStart
		return
	}
	line, _, _ := strings.Cut(r.text[lineStart:], "\n")
	r.base = lineStart + len(line) + 1
	if strings.HasPrefix(strings.TrimSpace(line), "[") {
		r.table = &jsontree.Node{Kind: jsontree.Object} // its keys must not land in the table before
	}
}

func (r *tomlReader) expression(e *unstable.Node) {
	switch e.Kind {
	case unstable.KeyValue:
		r.assign(r.table, e, r.depth)
	case unstable.Table, unstable.ArrayTable:
		parent, last, depth := r.descend(r.root, e.Key(), 0)
		existing := r.children[child{parent, last.Key}]
		r.table, r.depth = r.node(jsontree.Object, last.KeyStart, depth), depth
		switch {
		case e.Kind == unstable.ArrayTable:
			if !existing.Is(jsontree.Array) {
				existing = r.add(parent, last, r.node(jsontree.Array, last.KeyStart, depth))
			}
			existing.Items = append(existing.Items, r.table)
		case existing.Is(jsontree.Object) && !r.headed[existing]:
			r.table = existing
		default:
			r.add(parent, last, r.table)
		}
		r.headed[r.table] = true
	}
}

func (r *tomlReader) node(kind jsontree.Kind, start, depth int) *jsontree.Node {
	if r.values++; r.refusal == nil && r.values > MaxValues {
		r.refusal = fault(r.text, start, fmt.Sprintf("it has more than %d values", MaxValues), true)
	} else if r.refusal == nil && depth > jsontree.MaxDepth {
		r.refusal = tooDeep(r.text, start)
	}
	return &jsontree.Node{Kind: kind, Start: start, End: start}
}

func (r *tomlReader) add(parent *jsontree.Node, member jsontree.Member, value *jsontree.Node) *jsontree.Node {
	member.Value = value
	parent.Members = append(parent.Members, member)
	r.children[child{parent, member.Key}] = value
	return value
}

// descend follows all but the last part of a dotted key.
func (r *tomlReader) descend(table *jsontree.Node, key unstable.Iterator, depth int) (*jsontree.Node, jsontree.Member, int) {
	var member jsontree.Member
	for r.refusal == nil && key.Next() {
		part := key.Node()
		start := r.base + int(part.Raw.Offset)
		member = jsontree.Member{Key: string(part.Data), KeyStart: start, KeyEnd: start + int(part.Raw.Length)}
		if depth++; key.IsLast() {
			break
		}
		next := r.children[child{table, member.Key}]
		if items := next.List(); len(items) > 0 {
			next = items[len(items)-1]
		}
		if !next.Is(jsontree.Object) {
			next = r.add(table, member, r.node(jsontree.Object, start, depth))
		}
		table = next
	}
	return table, member, depth
}

func (r *tomlReader) assign(table *jsontree.Node, pair *unstable.Node, depth int) {
	parent, member, depth := r.descend(table, pair.Key(), depth)
	r.add(parent, member, r.value(pair.Value(), member.KeyStart, depth))
}

func (r *tomlReader) value(from *unstable.Node, keyStart, depth int) *jsontree.Node {
	node := r.node(jsontree.Number, keyStart, depth)
	if from.Raw.Length > 0 {
		node.Start = r.base + int(from.Raw.Offset)
		node.End = node.Start + int(from.Raw.Length)
	}
	switch from.Kind {
	case unstable.String:
		node.Kind = jsontree.String
	case unstable.Bool:
		node.Kind = jsontree.Bool
	case unstable.Array:
		node.Kind = jsontree.Array
		for items := from.Children(); r.refusal == nil && items.Next(); {
			node.Items = append(node.Items, r.value(items.Node(), keyStart, depth+1))
		}
		return node
	case unstable.InlineTable:
		node.Kind = jsontree.Object
		for pairs := from.Children(); r.refusal == nil && pairs.Next(); {
			r.assign(node, pairs.Node(), depth)
		}
		return node
	}
	node.Text = string(from.Data)
	return node
}
