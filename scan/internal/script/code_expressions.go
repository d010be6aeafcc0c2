package script

import (
	"slices"
	"strings"
)

// sequence reads expressions with commas between them, as Python's tuples are.
func (c *codeRun) sequence(rest *cursor) value {
	items := []value{c.expression(rest)}
	for rest.peek(0).is(",") {
		rest.next()
		items = append(items, c.expression(rest))
	}
	if len(items) == 1 {
		return items[0]
	}
	return c.list(items)
}

func (c *codeRun) list(items []value) value {
	v := value{items: items}
	for _, item := range items {
		v.text = c.join(v.text, choose(item.key == "", item.text+" ", `"`+item.key+`": "`+item.text+"\"\n"))
	}
	return v
}

// expression reads operands and operators from left to right. Precedence
// seldom changes where a value comes from.
func (c *codeRun) expression(rest *cursor) value {
	if !c.enter() {
		*rest = nil
		return value{}
	}
	defer c.leave()
	if rest.peek(0).kind == groupNode && rest.peek(1).is("=") && c.language != PowerShell {
		pattern := rest.skip(2)[:1]
		v := c.expression(rest)
		c.bind(pattern, v)
		return v
	}
	left := c.operand(rest)
	for c.spend(1) {
		n := rest.peek(0)
		keyword := n.isName("or and in is not if as instanceof") && (c.language == Python || n.isName("in as instanceof")) ||
			n.kind == wordNode && strings.ContainsAny(n.text[:1], "-+*")
		if !keyword && (n.kind != operatorNode || among(n.text, "; , : => ...") || n.text == "|" && c.language == PowerShell) {
			break
		}
		rest.next()
		left = c.operation(left, n.text, rest)
	}
	return left
}

func (c *codeRun) operation(left value, operator string, rest *cursor) value {
	switch operator {
	case "++", "--", "!":
		return left
	case "=", ":=", "+=", "|=", "||=", "??=":
		var v value
		if c.language == PowerShell {
			v = c.pipeline(rest)
		} else {
			v = c.expression(rest)
		}
		if operator == "+=" || operator == "|=" {
			v = value{text: c.join(left.text, v.text)}
		}
		c.store(left.target, v)
		return v
	case "as":
		if name := rest.skip(1); c.language == Python {
			if enter := c.methods["__enter__"]; enter != nil && left.api == "" && left.stream == nil && c.traces(left.text) == "" {
				entered := c.call(enter, nil)
				left = choose(entered.stream != nil && entered.stream.kind == socketStream, entered, left)
			}
			c.bind(name, left)
		}
		return left
	case "?":
		left = c.expression(rest)
		if rest.peek(0).is(":") {
			rest.next()
			return c.merged(c.expression(rest), left)
		}
		return left
	case "if":
		if c.expression(rest); rest.peek(0).isName("else") {
			rest.next()
			return c.merged(c.expression(rest), left)
		}
		return left
	}
	if c.hook != nil && among(operator, "&& || and or") { // the right side may not run
		c.hook.branches++
		defer func() { c.hook.branches-- }()
	}
	right := c.operand(rest)
	switch {
	case operator == "+" && left.items != nil && right.items != nil && len(left.items) < maxWords:
		return c.list(slices.Concat(left.items, right.items))
	case operator == "+":
		return value{text: c.join(left.text, right.text)}
	case operator == "/" && c.language == Python:
		return value{text: c.join(left.text+"/", right.text)}
	case operator == "%" && c.language == Python, operator == "-f":
		return value{text: c.format(left.text, texts(choose(right.items == nil, []value{right}, right.items)))}
	case among(operator, "|| ?? or"):
		return choose(left.function == nil && left.stream == nil && c.orDefault(left.text, right.text) != left.text && (left.api == "" || withoutMarks(right.text) != ""), right, left)
	case among(operator, "&& and"):
		return right
	case among(operator, "^ | - -join -replace -bxor"):
		return value{text: c.derived(left.text, right.text)}
	}
	return value{text: unknown}
}

// store assigns to a variable or a field. An object takes on the sources of what is put in it.
func (c *codeRun) store(target string, v value) {
	if target == "" {
		return
	}
	if c.hook.inBranch() {
		c.hook.choose(v.text)
	}
	if name, ok := strings.CutPrefix(target, "env:"); ok {
		c.variables[name] = v.text
		return
	}
	if !strings.HasSuffix(target, fieldOf) {
		c.assign(target, v)
	}
	if i := strings.LastIndex(target, fieldOf); i > 0 && target[:i] != "self" {
		v.key = target[i+1:]
		c.addTo(target[:i], v, false)
		c.addHeaders(target, v.key+" "+v.text)
		c.setOnStream(target[:i], v)
	}
}

// namesOf returns the table that holds a variable, or else that of the fields.
func (c *codeRun) namesOf(target string) map[string]value {
	if holder := c.scope.holder(target); holder != nil {
		return holder.names
	}
	return c.fields
}

// addTo puts a value into a list, or under its key into an object. Where only the object's owner is known, that takes it.
func (c *codeRun) addTo(target string, v value, asItem bool) {
	names := c.namesOf(target)
	old, known := names[target]
	if i := strings.LastIndex(target, fieldOf); !known && i > 0 && target[:i] != "self" {
		c.addTo(target[:i], value{text: c.traces(v.text)}, false)
	}
	if known && old.api == "" {
		if !asItem && v.key != "" && len(old.items) > 0 && len(old.items) < maxLookahead && old.items[0].key != "" {
			old.items = append(slices.Clip(old.items), v)
		}
		if asItem && len(old.items) < maxLookahead && (old.items != nil || old.text == "") {
			old.items = append(slices.Clip(old.items), choose(len(v.items) > 0 && v.items[0].key == "", v.items, []value{v})...)
		}
		old.text = c.join(old.text, v.text+" ")
		names[target] = old
	}
}

func texts(values []value) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = v.text
	}
	return list
}
