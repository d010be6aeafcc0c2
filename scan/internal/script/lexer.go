package script

import "strings"

// A node is a token of JavaScript, Python or PowerShell, or a bracket with all
// that is in it. That is as much syntax as following values needs, and any text has it.
type node struct {
	kind  nodeKind
	glued bool // no space stands before it
	at    int
	text  string // a group's opening bracket; ":" for an indented block
	kids  []node
}

type nodeKind byte

const (
	endNode nodeKind = iota
	nameNode
	textNode // a string or a number
	operatorNode
	groupNode
	templateNode // a string with values filled in
	wordNode     // a bare word of PowerShell
)

func (n node) is(operator string) bool     { return n.kind == operatorNode && n.text == operator }
func (n node) isName(names string) bool    { return n.kind == nameNode && among(n.text, names) }
func (n node) isGroup(bracket string) bool { return n.kind == groupNode && n.text == bracket }

type lexer struct {
	*analysis
	language Language
	text     string
	pos      int
	// noRegexpBefore spares a line of slashes a search for each.
	noRegexpBefore int
}

// newLexer gives every line end that can end a comment one spelling, and keeps the offsets.
func (a *analysis) newLexer(language Language, text string) *lexer {
	text = strings.ReplaceAll(text, "\r", "\n")
	if language == JavaScript {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\u2028", "\n  "), "\u2029", "\n  ")
	}
	return &lexer{analysis: a, language: language, text: text}
}

// group reads up to a closing bracket. indent is that of the Python block that is being read.
func (l *lexer) group(open string, indent int) (nodes []node) {
	if !l.enter() {
		l.pos = len(l.text)
		return nil
	}
	defer l.leave()
	statements := open == "" || open == ":" || open == "{" && l.language != Python || l.language == PowerShell
	for glued := false; l.pos < len(l.text); {
		c, last := l.text[l.pos], node{}
		if len(nodes) > 0 {
			last = nodes[len(nodes)-1]
		}
		switch {
		case c == '\n' && statements && l.language == Python:
			next := l.nextIndent()
			if last.is(":") && next > indent {
				nodes = append(nodes, node{kind: groupNode, text: ":", at: l.pos, kids: l.group(":", next)})
				continue
			}
			if next < indent {
				return nodes
			}
			l.pos++
			nodes, glued = append(nodes, node{kind: operatorNode, text: ";"}), false
		case c == '\n':
			l.pos++
			if glued = false; statements && last.kind != endNode && (last.kind != operatorNode || among(last.text, "++ -- >")) && !l.continues() {
				nodes = append(nodes, node{kind: operatorNode, text: ";"})
			}
		case l.skipBlank():
			glued = false
		case c == ')' || c == ']' || c == '}':
			if l.pos++; open != "" && open != ":" {
				return nodes
			}
		default:
			at := l.pos
			n := l.token(last, glued)
			n.at, n.glued, glued = at, glued, true
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// nextIndent moves to the last line end before the next line of code, and measures that line.
func (l *lexer) nextIndent() int {
	for {
		rest := l.text[l.pos+1:]
		code := strings.TrimLeft(rest, " \t\r\f")
		end := strings.IndexByte(code, '\n')
		if code == "" || code[0] == '#' && end < 0 {
			return 0
		}
		if code[0] != '#' && code[0] != '\n' {
			return len(rest) - len(code)
		}
		l.pos = len(l.text) - len(code) + end
	}
}

// continues reports whether the next line goes on with the statement.
func (l *lexer) continues() bool {
	rest := strings.TrimLeft(l.text[l.pos:], " \t")
	return rest != "" && strings.IndexByte(choose(l.language == JavaScript, ".?:&|+{", "|{"), rest[0]) >= 0
}

// skipBlank passes a space, a comment or an escaped line end.
func (l *lexer) skipBlank() bool {
	rest := l.text[l.pos:]
	until := func(end string, keep int) bool {
		if i := strings.Index(rest[1:], end); i >= 0 {
			l.pos += 1 + i + len(end) - keep
		} else {
			l.pos = len(l.text)
		}
		return true
	}
	switch js := l.language == JavaScript; {
	case rest[0] <= ' ':
		l.pos++
	case strings.HasPrefix(rest, choose(l.language == PowerShell, "`\n", "\\\n")):
		l.pos += 2
	case js && strings.HasPrefix(rest, "//"), js && strings.HasPrefix(rest, "#!"), !js && rest[0] == '#':
		return until("\n", 1)
	case js && strings.HasPrefix(rest, "/*"):
		return until("*/", 0)
	case l.language == PowerShell && strings.HasPrefix(rest, "<#"):
		return until("#>", 0)
	default:
		return false
	}
	return true
}

func (l *lexer) take(n int) string {
	l.pos += n
	return l.text[l.pos-n : l.pos]
}

func (l *lexer) name() string {
	rest := l.text[l.pos:]
	return l.take(len(rest) - len(strings.TrimLeftFunc(rest, isNameRune)))
}

func (l *lexer) token(last node, glued bool) node {
	rest := l.text[l.pos:]
	c := rest[0]
	switch {
	case c == '(' || c == '[' || c == '{':
		open := l.take(1)
		return node{kind: groupNode, text: open, kids: l.group(open, 0)}
	case l.language == PowerShell:
		return l.powerShellToken(last, glued)
	case c == '"' || c == '\'' || c == '`' && l.language == JavaScript:
		return l.quoted("")
	case c-'0' < 10:
		return node{kind: textNode, text: l.name()}
	case isNameRune(rune(c)):
		name := l.name()
		if next := l.text[l.pos:]; l.language == Python && next != "" && (next[0] == '"' || next[0] == '\'') && among(strings.ToLower(name), "f r b u rb br fr rf") {
			return l.quoted(strings.ToLower(name))
		}
		return node{kind: nameNode, text: name}
	case c == '/' && l.language == JavaScript && (last.kind == endNode || last.kind == operatorNode && last.text != "<" || last.isName("return case typeof")):
		if n := l.regexpLength(); n > 0 {
			l.take(n)
			l.name()
			return node{kind: textNode, text: unknown}
		}
	}
	for _, operator := range [...]string{"===", "!==", "...", "||=", "??=", "=>", "==", "!=", "<=", ">=", "+=", "|=", "||", "&&", "??", "?.", ":=", "++", "--", "**", "->"} {
		if strings.HasPrefix(rest, operator) {
			return node{kind: operatorNode, text: l.take(len(operator))}
		}
	}
	return node{kind: operatorNode, text: l.take(1)}
}

func (l *lexer) regexpLength() int {
	inClass, i := false, l.pos+1
	for ; l.pos >= l.noRegexpBefore && i < len(l.text) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1 - l.pos
		}
	}
	l.noRegexpBefore = max(l.noRegexpBefore, i)
	return 0
}

// quoted reads a string of JavaScript or Python. prefix holds Python's letters before the quote.
func (l *lexer) quoted(prefix string) node {
	quote := l.take(1)
	if l.language == Python && strings.HasPrefix(l.text[l.pos:], quote+quote) {
		quote += l.take(2)
	}
	opener := choose(quote == "`", "${", choose(strings.Contains(prefix, "f"), "{", ""))
	template, start := node{kind: templateNode}, l.pos
	flush := func() {
		text := l.text[start:l.pos]
		if opener == "{" {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
		}
		if !strings.Contains(prefix, "r") {
			text = l.unescape(text)
		}
		template.kids = append(template.kids, node{kind: textNode, text: text})
	}
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		if strings.HasPrefix(rest, quote) || rest[0] == '\n' && len(quote) == 1 && quote != "`" {
			break
		}
		switch {
		case rest[0] == '\\' && !strings.HasPrefix(rest[1:], "{"), opener == "{" && strings.HasPrefix(rest, "{{"):
			l.pos = min(l.pos+2, len(l.text))
		case opener != "" && strings.HasPrefix(rest, opener):
			flush()
			l.pos += len(opener)
			template.kids = append(template.kids, node{kind: groupNode, text: "(", at: l.pos, kids: l.filled()})
			start = l.pos
		default:
			l.pos++
		}
	}
	flush()
	if strings.HasPrefix(l.text[l.pos:], quote) {
		l.pos += len(quote)
	}
	return choose(len(template.kids) == 1, template.kids[0], template)
}

// filled reads the expression inside a template's braces. Python's format
// after a colon is no code, and may hold a # or a quote.
func (l *lexer) filled() []node {
	rest := l.text[l.pos:]
	if i := strings.IndexAny(rest[:min(len(rest), 100)], ":!}([{'\""); l.language == Python && i >= 0 && (rest[i] == ':' || rest[i] == '!') {
		if end := strings.IndexAny(rest[i:min(len(rest), 120)], "{}"); end >= 0 && rest[i+end] == '}' {
			whole := l.text
			l.text = whole[:l.pos+i]
			nodes := l.group("(", 0)
			l.text, l.pos = whole, len(whole)-len(rest)+i+end+1
			return nodes
		}
	}
	return l.group("(", 0)
}
