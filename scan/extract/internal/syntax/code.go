package syntax

import (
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
	c := &code{text: text, language: language, tokens: tokenize(text, language), assigned: map[string][]int{}}
	if len(c.tokens) > maxTokens {
		return fault(text, 0, fmt.Sprintf("it has more than %d tokens", maxTokens), true)
	}
	c.noteAssignments()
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
	assigned map[string][]int // where each variable's values start, in order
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
	return c.raw(opener-1, opener)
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
			if name >= 0 && c.tokens[name].kind == word && !inCall && (name == 0 || c.tokens[name-1].kind != '.') {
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

// expression joins the operands of +, and otherwise takes the operand that says
// most, such as the default after ?? or "or".
func (c *code) expression(start, end, depth int) *jsontree.Node {
	const nodeCost = 10
	if start >= end || !c.spend(nodeCost, start) {
		return &jsontree.Node{}
	}
	var best *jsontree.Node
	for i := start; i < end && c.refusal == nil; {
		joined := i > start && c.tokens[i-1].kind == '+'
		var value *jsontree.Node
		switch value, i = c.operand(i, end, depth); {
		case value == nil:
		case joined && best.Is(jsontree.String) && value.Is(jsontree.String) && c.spend((len(best.Text)+len(value.Text))/16, start):
			best = &jsontree.Node{Kind: jsontree.String, Text: best.Text + value.Text, Start: best.Start, End: best.End}
		case best == nil || isUnknown(best) && !isUnknown(value):
			best = value
		}
	}
	if best == nil {
		return c.unknown(start, end)
	}
	return best
}

func isUnknown(node *jsontree.Node) bool {
	return strings.HasPrefix(node.Text, "${") && strings.HasSuffix(node.Text, "}") && !strings.Contains(node.Text, "://")
}

func (c *code) unknown(start, end int) *jsontree.Node {
	const longest = 200
	raw := c.raw(start, end)
	text := strings.Join(strings.Fields(raw[:min(len(raw), longest)]), "")
	text = strings.ReplaceAll(strings.TrimPrefix(text, "process.env."), "://", ":")
	return &jsontree.Node{Kind: jsontree.String, Text: "${" + text + "}", Start: int(c.tokens[start].start), End: int(c.tokens[end-1].end)}
}

// operand reads a literal, or a chain of names, calls and indexes.
func (c *code) operand(start, end, depth int) (value *jsontree.Node, next int) {
	t := c.tokens[start]
	next = c.after(start)
	switch {
	case t.kind == literal:
		return c.stringAt(start, depth), next
	case t.kind == '[' && next == start+2 && c.language == Go:
		return nil, next
	case t.kind == '(' || t.kind == '[' || t.kind == '{':
		if value = c.group(start, depth); t.kind == '(' && len(value.Items) == 1 {
			value = value.Items[0]
		}
		return value, next
	case t.kind != word:
		return nil, next
	}
	switch name := c.raw(start, next); {
	case next < end && c.tokens[next].kind == literal, slices.Contains([]string{"new", "await", "or", "if", "else", "as"}, name):
		return nil, next
	case strings.EqualFold(name, "true") || strings.EqualFold(name, "false"):
		return &jsontree.Node{Kind: jsontree.Bool, Text: strings.ToLower(name), Start: int(t.start), End: int(t.end)}, next
	case slices.Contains([]string{"nil", "null", "None", "undefined"}, name):
		return &jsontree.Node{Start: int(t.start), End: int(t.end)}, next
	}
	lastGroup := 0
	for ; next < end && c.continuesChain(next); next = c.after(next) {
		if kind := c.tokens[next].kind; kind == '(' || kind == '{' {
			lastGroup = next
		}
	}
	if lastGroup > 0 {
		value = c.result(lastGroup, depth)
	} else if next == start+1 {
		value = c.variable(c.raw(start, next), start, depth)
	}
	if value == nil {
		value = c.unknown(start, next)
	}
	return value, next
}

func (c *code) continuesChain(i int) bool {
	before := c.tokens[i-1].kind
	switch c.tokens[i].kind {
	case '.', '(', '[':
		return true
	case '{':
		return c.language == Go
	case word:
		return before == '.' || before == ']' && c.language == Go
	}
	return false
}

// result guesses what a call stands for: a constructor for its fields, and a
// parser or a lookup with a default for the address that it is given.
func (c *code) result(opener, depth int) *jsontree.Node {
	arguments, callee := c.group(opener, depth), c.calleeOf(opener)
	switch {
	case callee == "CommandContext" && len(arguments.Items) > 0:
		arguments.Items = arguments.Items[1:]
		return arguments
	case callee == "Command" || c.tokens[opener].kind == '{' || len(arguments.Members) > 0 && len(arguments.Items) == 0:
		return arguments
	}
	for _, item := range arguments.Items {
		if strings.Contains(item.Text, "://") || item.Is(jsontree.Object) && len(arguments.Items) == 1 {
			return item
		}
	}
	return nil
}

// variable returns what was last assigned to a name before a token, or else
// first after it.
func (c *code) variable(name string, at, depth int) *jsontree.Node {
	const mostLookups = 4
	values := c.assigned[name]
	if len(values) == 0 || c.lookups >= mostLookups {
		return nil
	}
	i, _ := slices.BinarySearch(values, at)
	start := values[max(i-1, 0)]
	end := c.expressionEnd(start)
	if start <= at && at < end {
		return nil
	}
	c.lookups++
	defer func() { c.lookups-- }()
	if value := c.expression(start, end, depth+1); !isUnknown(value) {
		return value
	}
	return nil
}

// stringAt decodes a string, and fills in the variables of a template.
func (c *code) stringAt(i, depth int) *jsontree.Node {
	raw := c.raw(i, i+1)
	node := &jsontree.Node{Kind: jsontree.String, Start: int(c.tokens[i].start), End: int(c.tokens[i].end)}
	if !c.spend(len(raw)/16, i) {
		return node
	}
	node.Text = unquote(raw)
	opener := "${"
	if c.language == Python && i > 0 && c.tokens[i-1].end == c.tokens[i].start && strings.EqualFold(c.raw(i-1, i), "f") {
		opener = "{"
	} else if raw[0] != '`' || c.language != JavaScript {
		return node
	}
	var filled strings.Builder
	for rest := node.Text; c.spend(1, i); {
		before, inside, found := strings.Cut(rest, opener)
		name, after, closed := strings.Cut(inside, "}")
		if !found || !closed {
			node.Text = filled.String() + rest
			break
		}
		value := c.variable(name, i, depth).Str()
		if value == "" {
			value = "${" + name + "}"
		}
		filled.WriteString(before + value)
		rest = after
	}
	return node
}
