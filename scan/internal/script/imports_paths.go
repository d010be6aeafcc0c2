package script

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A spelling puts together a path or a command line that a program writes in pieces.
// Pieces that it cannot know are left out, so a path may lack its start.
type spelling struct {
	variables map[string]string
	left      int // nodes, which keeps the cost of nested calls linear
}

const (
	maxSpeltNodes  = 128
	maxSpeltLength = 1 << 10
	// ownFile stands for the program's own name, so that its parent is ".".
	ownFile     = "_"
	unknownWord = "$UNKNOWN"
)

// line spells the arguments of a call, or the items of a list, without their options.
func (s *spelling) line(nodes []node) string {
	var words []string
	for _, item := range split(nodes[:min(len(nodes), maxSpeltNodes)], ",") {
		if len(item) == 0 || item[0].isGroup("{") || len(item) > 1 && item[1].is("=") && !item[0].isName("args") {
			continue
		}
		word := s.value(item)
		words = append(words, choose(word == "", unknownWord, word))
	}
	return strings.Join(words, " ")
}

// value spells one expression. Its pieces are the parts of a path, unless "+" joins them.
func (s *spelling) value(nodes []node) (spelt string) {
	var last node
	for _, n := range nodes {
		if s.left--; s.left < 0 {
			return ""
		}
		piece := s.piece(n, last)
		if len(spelt)+len(piece) > maxSpeltLength { // a variable can double in each line
			return ""
		}
		if piece != "" {
			spelt += choose(spelt == "" || last.is("+"), "", choose(last.is("||") || last.isName("or"), " ", "/")) + piece
		}
		last = n
	}
	return spelt
}

func (s *spelling) piece(n, last node) string {
	switch {
	case n.kind == textNode:
		return withoutMarks(n.text[:min(len(n.text), maxSpeltLength+1)])
	case n.kind == templateNode:
		var text strings.Builder
		for _, kid := range n.kids[:min(len(n.kids), maxSpeltNodes)] {
			text.WriteString(s.value([]node{kid}))
		}
		return text.String()
	case n.isGroup("[") && last.isName("parents") && len(n.kids) == 1:
		up, _ := strconv.Atoi(n.kids[0].text)
		return strings.Repeat("../", min(max(up, 0), maxDepth)) + ".."
	case n.isGroup("[") && last.kind != nameNode:
		return s.line(n.kids)
	case n.isGroup("("):
		inner := s.value(n.kids)
		return choose(last.isName("dirname") && inner != "", inner+"/..", inner)
	case n.isName("__file__ __filename"):
		return ownFile
	case n.kind == nameNode && last.is("."):
		return members[n.text]
	case n.kind == nameNode:
		return s.variables[n.text]
	}
	return ""
}

var members = map[string]string{"parent": "..", "executable": "python3", "execPath": "node"}

// endsOf returns a path and its shorter ends, since its start may be the name of a variable.
func endsOf(name string) (ends []string) {
	const most = 5
	name = path.Clean(strings.TrimLeft(strings.ReplaceAll(name, `\`, "/"), "/"))
	parts := strings.Split(name, "/")
	for i := len(parts) - 1; i >= max(0, len(parts)-most); i-- {
		ends = append(ends, strings.Join(parts[i:], "/"))
	}
	return slices.Compact(append(ends, name))
}
