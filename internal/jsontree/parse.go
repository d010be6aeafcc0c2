package jsontree

import (
	"fmt"
	"strings"

	"mcplatch/internal/rawjson"
)

// Parse reads UTF-8 text. Comments and trailing commas are not faults. On any
// other fault it returns the first one, an [*Error], beside all that could be
// recovered. The node is nil if there is no value, as in an empty document.
func Parse(data []byte) (*Node, error) { return ParseString(string(data)) }

// ParseString is [Parse] for a string, whose memory the tree shares.
func ParseString(text string) (*Node, error) { return ParseSome(text, nil) }

// A Skipper is asked about the value of each member, which starts at an offset inside
// depth containers. If the value need not be read, it returns where it ends.
type Skipper func(key string, start, depth int) (end int, skip bool)

// ParseSome is [ParseString] with a node of kind [Unread] for each value that is skipped.
func ParseSome(text string, skipper Skipper) (*Node, error) {
	p := parser{text: text, skipper: skipper}
	root := p.document()
	if p.fault == nil {
		return root, nil
	}
	p.fault.Line = 1 + strings.Count(text[:p.fault.Offset], "\n")
	return root, p.fault
}

type parser struct {
	batches
	text    string
	skipper Skipper
	pos     int
	values  int
	fault   *Error
	buffer  []byte // for decoding strings
}

func (p *parser) fail(offset int, reason string) {
	if p.fault == nil {
		p.fault = &Error{Offset: offset, Reason: reason}
	}
}

func (p *parser) refuse(reason string) {
	if p.fault == nil || !p.fault.Limit {
		p.fault = &Error{Offset: p.pos, Reason: reason, Limit: true}
	}
	p.pos = len(p.text)
}

// document also reads members that lie outside any braces, as in a fragment or
// after one closing brace too many.
func (p *parser) document() *Node {
	if !p.skip() {
		return nil
	}
	start := p.pos
	root := p.value(0)
	if !p.skip() {
		return root
	}
	if root.Is(String) && p.text[p.pos] == ':' {
		p.fail(start, "the outer braces are missing")
		p.pos = start
	}
	p.fail(p.pos, "there is more text after the end of the document")
	if root.Is(Array) {
		return root
	}
	if !root.Is(Object) {
		root = &Node{Kind: Object, Start: start}
	}
	for p.skip() {
		if p.text[p.pos] == ']' {
			p.pos++
		}
		p.members(root, 1)
	}
	return root
}

// value reads the value at the current position, which is not the end. It
// returns nil, without moving, if none starts there.
func (p *parser) value(depth int) *Node {
	first := p.text[p.pos]
	if first == ',' || first == ':' || first == ']' || first == '}' {
		return nil
	}
	if p.values++; p.values > MaxValues {
		p.refuse(fmt.Sprintf("it has more than %d values", MaxValues))
		return nil
	}
	node := p.newNode(p.pos)
	switch {
	case (first == '{' || first == '[') && depth >= MaxDepth:
		p.refuse(fmt.Sprintf("it is nested more than %d levels deep", MaxDepth))
		return nil
	case first == '{':
		p.pos++
		node.Kind = Object
		p.members(node, depth+1)
	case first == '[':
		p.pos++
		node.Kind = Array
		p.items(node, depth+1)
	case first == '"' || first == '\'':
		node.Kind, node.Text = String, p.quoted()
	default:
		node.Text = p.bare()
		node.Kind = p.kindOf(node)
	}
	node.End = p.pos
	return node
}

func (p *parser) kindOf(bare *Node) Kind {
	switch first := bare.Text[0]; {
	case bare.Text == "null":
		return Null
	case bare.Text == "true" || bare.Text == "false":
		return Bool
	case (first == '-' || '0' <= first && first <= '9') && rawjson.Valid([]byte(bare.Text)):
		return Number
	}
	p.fail(bare.Start, "there is text without quotes")
	return String
}

// next moves to the next element of a container, and reports whether there is
// one. A closing bracket of the wrong sort is left for an outer container.
func (p *parser) next(container *Node, closer byte) bool {
	commas, wanted := 0, min(1, len(container.Items)+len(container.Members))
	for p.skip() {
		switch c := p.text[p.pos]; c {
		case closer:
			p.pos++
			return false
		case '}', ']':
			p.fail(p.pos, "the brackets do not match")
			return false
		case ',', ':':
			if commas++; c == ':' || commas > wanted {
				p.fail(p.pos, "there is a stray comma or colon")
			}
			p.pos++
		default:
			if commas < wanted {
				p.fail(p.pos, "a comma is missing before this")
			}
			return true
		}
	}
	p.fail(container.Start, "the bracket that opens here is never closed")
	return false
}

func (p *parser) items(array *Node, depth int) {
	for p.next(array, ']') {
		if item := p.value(depth); item != nil {
			array.Items = append(array.Items, item)
		}
	}
}

func (p *parser) members(object *Node, depth int) {
	for p.next(object, '}') {
		key := p.value(depth)
		if key == nil {
			continue
		}
		if p.text[key.Start] != '"' {
			p.fail(key.Start, "a key in double quotes is missing")
		}
		object.Members = append(object.Members, key.Members...)
		if key.Kind == Object || key.Kind == Array || !p.colon() {
			continue
		}
		member := Member{Key: key.Text, KeyStart: key.Start, KeyEnd: key.End}
		p.nodes = p.nodes[:len(p.nodes)-1] // the key's node is not in the tree, so it is used again
		if member.Value = p.valueOf(member.Key, depth); member.Value != nil {
			p.addMember(object, member)
		} else {
			p.fail(member.KeyStart, "this key has no value")
		}
	}
	object.End = p.pos
}

func (p *parser) valueOf(key string, depth int) *Node {
	if p.skipper != nil {
		if end, skip := p.skipper(key, p.pos, depth); skip {
			node := p.newNode(p.pos)
			node.Kind, node.End, p.pos = Unread, end, end
			return node
		}
	}
	return p.value(depth)
}

// colon moves to the value of a key, and reports whether it has one.
func (p *parser) colon() bool {
	keyEnd := p.pos
	if p.skip() && p.text[p.pos] == ':' {
		p.pos++
		return p.skip()
	}
	p.fail(keyEnd, "a colon is missing after a key")
	if p.pos == len(p.text) {
		return false
	}
	quotedKey := p.text[keyEnd-1] == '"'
	return quotedKey && !strings.Contains(p.text[keyEnd:p.pos], "\n")
}
