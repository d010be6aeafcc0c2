package syntax

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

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
	} else if next == start+1 || next == start+3 && c.isOwnField(start+2) {
		value = c.variable(c.raw(next-1, next), start, depth)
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
