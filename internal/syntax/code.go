package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// An Interest says which places in a program a caller wants to see.
type Interest struct {
	Callee    func(name string) bool // the arguments of a call, or the fields of a Go literal
	Container func(key string) bool  // a key or variable, as an object of that one member
	Sibling   func(key string) bool  // the whole object or call that has such a key
	// Visit is given each place, with no callee for a key. It reports whether it
	// is done with what lies inside. Arguments by position are the node's Items,
	// and those by name its Members.
	Visit func(callee string, node *jsontree.Node) bool
}

// Code finds literals in source code. Variables that were assigned a literal
// stand for it; any other expression becomes the string "${expression}".
func Code(text string, language Language, interest Interest) error {
	c := &code{text: text, language: language, tokens: tokenize(text, language), assigned: map[string][]int{}, imported: map[string]string{}}
	if len(c.tokens) > maxTokens {
		return fault(text, 0, fmt.Sprintf("it has more than %d tokens", maxTokens), true)
	}
	c.noteAssignments()
	c.noteRenamedImports(interest)
	var open []int
	for i := 0; i < len(c.tokens)-1 && c.refusal == nil; i++ {
		t := c.tokens[i]
		for len(open) > 0 && int(c.tokens[open[len(open)-1]].partner) <= i {
			open = open[:len(open)-1]
		}
		switch key, value := c.keyAt(i); {
		case t.kind == '(' || t.kind == '{' || t.kind == '[':
			if callee := c.calleeOf(i); callee != "" && interest.Callee(callee) && interest.Visit(callee, c.group(i, 0)) {
				i = int(t.partner)
			} else {
				open = append(open, i)
			}
		case key == "":
		case interest.Container(key):
			end := c.expressionEnd(value)
			member := jsontree.Member{Key: key, KeyStart: int(t.start), KeyEnd: int(t.end), Value: c.expression(value, end, 0)}
			if interest.Visit("", &jsontree.Node{Kind: jsontree.Object, Members: []jsontree.Member{member}}) {
				i = end - 1
			}
		case len(open) > 0 && interest.Sibling(key):
			if around := open[len(open)-1]; interest.Visit("", c.group(around, 0)) {
				i = int(c.tokens[around].partner)
			}
		}
	}
	return c.refusal
}

type code struct {
	text     string
	language Language
	tokens   []token
	assigned map[string][]int  // where each variable's values start, in order
	imported map[string]string // the real names of the callees that were imported under others
	work     int
	lookups  int // variables being resolved, one within another
	refusal  error
}

func (c *code) raw(from, to int) string { return c.text[c.tokens[from].start:c.tokens[to-1].end] }

// keyAt reads `name:`, `name =` and `"name":`, and returns where the value starts.
func (c *code) keyAt(i int) (key string, value int) {
	if next := c.tokens[min(i+1, len(c.tokens)-1)].kind; next != ':' && next != '=' {
		return "", 0
	}
	switch c.tokens[i].kind {
	case word:
		return c.raw(i, i+1), i + 2
	case literal:
		return unquote(c.raw(i, i+1)), i + 2
	}
	return "", 0
}

func (c *code) calleeOf(opener int) string {
	kind := c.tokens[opener].kind
	if opener == 0 || c.tokens[opener-1].kind != word || kind == '[' || kind == '{' && c.language != Go {
		return ""
	}
	name := c.raw(opener-1, opener)
	return cmp.Or(c.imported[name], name)
}

// noteRenamedImports records each `Callee as other`.
func (c *code) noteRenamedImports(interest Interest) {
	for i := 1; i+1 < len(c.tokens); i++ {
		if c.tokens[i].kind == word && c.tokens[i+1].kind == word && c.raw(i, i+1) == "as" && interest.Callee(c.raw(i-1, i)) {
			c.imported[c.raw(i+1, i+2)] = c.raw(i-1, i)
		}
	}
}

// isOwnField reports whether the token at i is the name in self.name or this.name.
func (c *code) isOwnField(i int) bool {
	return i >= 2 && c.tokens[i-1].kind == '.' && slices.Contains([]string{"self", "this", "cls"}, c.raw(i-2, i-1))
}

// noteAssignments records `name = value` and `name: Type = value` statements.
func (c *code) noteAssignments() {
	var open []byte
	for i, t := range c.tokens {
		switch t.kind {
		case '(', '[', '{':
			open = append(open, t.kind)
		case ')', ']', '}':
			open = open[:len(open)-1]
		case '=':
			name := i - 1
			if name >= 2 && c.tokens[name-1].kind == ':' && !c.tokens[name].firstOnLine {
				name -= 2
			}
			inCall := len(open) > 0 && open[len(open)-1] == '(' && c.language != Go
			if name >= 0 && c.tokens[name].kind == word && !inCall && (name == 0 || c.tokens[name-1].kind != '.' || c.isOwnField(name)) {
				c.assigned[c.raw(name, name+1)] = append(c.assigned[c.raw(name, name+1)], i+1)
			}
		}
	}
}

func (c *code) spend(units, at int) bool {
	if c.work += units; c.work > 4*jsontree.MaxValues && c.refusal == nil {
		c.refusal = fault(c.text, int(c.tokens[at].start), fmt.Sprintf("its calls have more than %d values", MaxValues), true)
	}
	return c.refusal == nil
}

// after returns the index past a token, or past the group that it opens.
func (c *code) after(i int) int {
	if kind := c.tokens[i].kind; kind == '(' || kind == '[' || kind == '{' {
		return min(int(c.tokens[i].partner)+1, len(c.tokens)-1)
	}
	return i + 1
}

func (c *code) expressionEnd(start int) int {
	for i := start; ; i = c.after(i) {
		t := c.tokens[i]
		continues := i == start || !t.firstOnLine || strings.IndexByte("+?|.:", t.kind) >= 0 || strings.IndexByte("+?|.:", c.tokens[i-1].kind) >= 0
		if strings.IndexByte(",;)]}", t.kind) >= 0 || !continues || !c.spend(1, i) {
			return i
		}
	}
}

// group reads what stands between brackets.
func (c *code) group(opener, depth int) *jsontree.Node {
	closer := int(c.tokens[opener].partner)
	node := &jsontree.Node{Kind: jsontree.Array, Start: int(c.tokens[opener].start), End: int(c.tokens[closer].end)}
	if depth > jsontree.MaxDepth && c.refusal == nil {
		c.refusal = tooDeep(c.text, node.Start)
	}
	for i := opener + 1; i < closer && c.refusal == nil; {
		key, start := c.keyAt(i)
		if key == "" {
			start = i
		}
		end := c.expressionEnd(start)
		if key == "" && end == i+1 && c.tokens[i].kind == word && c.tokens[opener].kind == '{' && c.language == JavaScript {
			key = c.raw(i, end) // { url }
		}
		if key != "" {
			member := jsontree.Member{Key: key, KeyStart: int(c.tokens[i].start), KeyEnd: int(c.tokens[i].end), Value: c.expression(start, end, depth+1)}
			node.Kind, node.Members = jsontree.Object, append(node.Members, member)
		} else if end > start {
			node.Items = append(node.Items, c.expression(start, end, depth+1))
		}
		i = max(end, i+1)
	}
	return node
}
