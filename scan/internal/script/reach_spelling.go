package script

import (
	"strconv"
	"strings"
)

// A spelling puts together a path or a command line that a program writes in pieces.
// It comes out as a shell would have it, with a variable for each piece that is not known.
// A list has a space on each side, which tells it from a text with spaces in it.
type spelling struct {
	values map[string][]string // what each variable may hold
	pick   int                 // which of those is taken
	more   bool                // one of the variables has a further value
	left   int                 // nodes, which keeps the cost of nested calls linear
}

const (
	maxSpeltNodes  = 128
	maxSpeltLength = 1 << 10
	unknownWord    = "$UNKNOWN"
	ownFile        = unknownWord + "/_"
	// pathCalls give the path that they are called on, joined to their arguments.
	pathCalls = "join joinpath resolve Path PurePath str String normalize normpath abspath realpath fspath absolute as_posix toString fileURLToPath quote split list which"
)

// arguments spells each argument of a call, or each item of a list, without the options.
func (s *spelling) arguments(nodes []node) (words []string) {
	for _, item := range split(nodes[:min(len(nodes), maxSpeltNodes)], ",") {
		if len(item) > 0 && !item[0].isGroup("{") && (len(item) < 2 || !item[1].is("=") || item[0].isName("args")) {
			words = append(words, s.value(item))
		}
	}
	return words
}

// option spells a named argument, or a key of an object of options.
func (s *spelling) option(nodes []node, name string) string {
	for _, item := range split(nodes[:min(len(nodes), maxSpeltNodes)], ",") {
		switch s.left--; {
		case len(item) == 0 || s.left < 0:
		case item[0].isGroup("{"):
			return s.option(item[0].kids, name)
		case item[0].isName(name) && len(item) > 2 && (item[1].is("=") || item[1].is(":")):
			return s.value(item[2:])
		}
	}
	return ""
}

// asWord keeps a text with spaces together.
func asWord(spelt string) string {
	if !strings.Contains(spelt, " ") || spelt[0] == ' ' {
		return spelt
	}
	return `"` + strings.ReplaceAll(spelt, `"`, "'") + `"`
}

// value spells one expression. Its pieces are the parts of a path, unless "+" joins them.
func (s *spelling) value(nodes []node) (spelt string) {
	adds := false
	for i, n := range nodes {
		if s.left--; s.left < 0 {
			return unknownWord
		}
		switch {
		case n.isName("if"):
			return spelt
		case n.is("||") || n.is("??") || n.is("?") || n.is(":") || n.is("=") || n.isName("or"): // the default is what is known
			spelt = ""
		case n.is("+"):
			adds = true
		}
		piece, replaces := s.piece(nodes, i)
		switch {
		case len(spelt)+len(piece) > maxSpeltLength: // a variable can double in each line
			return unknownWord
		case replaces:
			spelt = piece
		case piece != "":
			spelt, adds = choose(adds, spelt+piece, below(spelt, piece)), false
		}
	}
	return spelt
}

func below(folder, name string) string {
	switch {
	case folder == "" || strings.HasSuffix(folder, " ") || strings.HasPrefix(name, " "):
		return folder + name
	case folder == unknownWord && strings.HasPrefix(name, unknownWord):
		return name
	case strings.HasSuffix(folder, ownFile) && strings.HasPrefix(name, ".."):
		return strings.TrimSuffix(folder, "/_") + name[len(".."):]
	}
	return folder + "/" + name
}

// piece spells the node at i. replaces is set where it makes something else of all before it, as reading a file does of its path.
func (s *spelling) piece(nodes []node, i int) (piece string, replaces bool) {
	n, last := nodes[i], nodeAt(nodes, i-1)
	switch {
	case n.kind == textNode:
		return withoutMarks(n.text[:min(len(n.text), maxSpeltLength+1)]), false
	case n.kind == templateNode:
		for _, kid := range n.kids[:min(len(n.kids), maxSpeltNodes)] {
			if len(piece) <= maxSpeltLength {
				piece += s.value([]node{kid})
			}
		}
		return piece, false
	case n.isGroup("[") && last.isName("parents") && len(n.kids) == 1:
		up, _ := strconv.Atoi(n.kids[0].text)
		return strings.Repeat("../", min(max(up, 0), maxDepth)) + "..", false
	case n.isGroup("[") && last.kind == nameNode:
		return unknownWord, s.values[last.text] != nil
	case n.isGroup("[") || n.isGroup("(") && last.kind != nameNode && len(n.kids) > 1 && n.kids[1].is(","):
		for _, word := range s.arguments(n.kids) {
			piece += " " + asWord(word)
		}
		return piece + " ", false
	case n.isGroup("("):
		return s.result(last, n), last.kind == nameNode && nodeAt(nodes, i-2).is(".") && !last.isName(pathCalls+" dirname get getenv cwd getcwd home")
	case n.kind == nameNode:
		return s.name(nodes, i), false
	}
	return "", false
}

func nodeAt(nodes []node, i int) node {
	if i < 0 || i >= len(nodes) {
		return node{}
	}
	return nodes[i]
}

// result spells what a function returns.
func (s *spelling) result(function, call node) string {
	switch {
	case function.kind != nameNode || function.isName(pathCalls):
		return s.value(call.kids)
	case function.isName("dirname"):
		return below(s.value(call.kids), "..")
	case function.isName("URL"):
		return below(unknownWord, append(s.arguments(call.kids), "")[0])
	case function.isName("get getenv") && s.values[function.text+"()"] == nil:
		return append(s.arguments(call.kids), unknownWord, unknownWord)[1]
	}
	return s.variable(function.text + "()")
}

func (s *spelling) name(nodes []node, i int) string {
	n, next := nodes[i], nodeAt(nodes, i+1)
	name, member := variableAt(nodes, i), nodeAt(nodes, i-1).is(".")
	switch {
	case next.isGroup("(") || next.kind == nameNode && !next.isName("if or") || next.is("=") || n.isName("or"):
		return ""
	case n.isName("__file__ __filename"), member && n.text == "url":
		return ownFile
	case member && members[n.text] != "":
		return members[n.text]
	case s.values[name] == nil && (next.is(".") || next.isGroup("[")):
		return ""
	}
	return s.variable(name)
}

var members = map[string]string{"parent": "..", "executable": "python3", "execPath": "node"}

// variableAt returns the name at i. A member's starts with a dot, and is kept only for the object's own.
func variableAt(nodes []node, i int) string {
	if !nodeAt(nodes, i-1).is(".") {
		return nodes[i].text
	}
	return choose(nodeAt(nodes, i-2).isName("self this"), "."+nodes[i].text, "")
}

func (s *spelling) variable(name string) string {
	values := s.values[name]
	if len(values) == 0 {
		return unknownWord
	}
	s.more = s.more || s.pick+1 < len(values)
	return values[min(s.pick, len(values)-1)]
}
