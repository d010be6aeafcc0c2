// Package jsontree reads JSON and JSONC into a tree that keeps byte offsets,
// the order of keys and duplicate keys. It recovers what it can from broken
// input, and limits nesting and the number of values.
package jsontree

import (
	"fmt"
	"slices"
)

// The limits of one document.
const (
	MaxDepth  = 200
	MaxValues = 500_000
)

// An Error is a fault at one place in a document.
type Error struct {
	Offset int
	Line   int // from 1
	Reason string
	Limit  bool // reading stopped here, because the document is past a limit
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
	Unread // any value that a [Skipper] has passed over
)

// A Node is one value. Its methods accept a nil Node, which stands for a value
// that is absent.
type Node struct {
	Kind       Kind
	Text       string   // a string's decoded value; any other scalar as written
	Start, End int      // the bytes that it was read from, quotes and brackets included
	Items      []*Node  // of an array
	Members    []Member // of an object, in order, duplicates included
}

// A Member is one key of an object with its value.
type Member struct {
	Key              string
	KeyStart, KeyEnd int
	Value            *Node
}

// Is reports whether the node is there and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get follows keys through nested objects. Letter case counts, and the last of
// several equal keys wins, as it does in JavaScript.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		var found *Node
		for _, member := range slices.Backward(n.Pairs()) {
			if member.Key == key {
				found = member.Value
				break
			}
		}
		n = found
	}
	return n
}

// Str returns a string's value, and "" for anything else.
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// Pairs returns an object's members, and nil for anything else.
func (n *Node) Pairs() []Member {
	if n == nil {
		return nil
	}
	return n.Members
}

// List returns an array's items, and nil for anything else.
func (n *Node) List() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}
