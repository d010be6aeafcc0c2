package script

import (
	"cmp"
	"slices"
	"strings"
)

// operand reads a value with the calls, members and indexes that follow it.
func (c *codeRun) operand(rest *cursor) value {
	for n := rest.peek(0); n.kind == operatorNode && among(n.text, "! - + ~ * ** ... ++ -- @") || n.isName("await new not typeof void async yield") && !rest.peek(1).is("."); n = rest.peek(0) {
		rest.next()
	}
	c.skipTypeArguments(rest)
	start := rest.peek(0).at
	v := c.primary(rest)
	for c.spend(1) {
		n := rest.peek(0)
		switch {
		case c.language == PowerShell && !n.glued:
			return v
		case n.is(".") || n.is("?.") || n.is("::"):
			if rest.next(); rest.peek(0).is("#") { // a private member
				rest.next()
			}
			if rest.peek(0).kind == nameNode {
				v = c.step(v, rest.next().text, rest, start)
			}
		case n.glued && c.skipTypeArguments(rest):
		case n.isGroup("("):
			args := c.arguments(rest.next().kids)
			c.at(start)
			v = c.invoke(v, args)
		case n.isGroup("["):
			v = c.index(v, rest, start)
		case (n.kind == templateNode || n.kind == textNode) && c.language == Python:
			v = value{text: c.join(v.text, c.primary(rest).text)}
		case (n.kind == templateNode || n.kind == textNode) && n.glued && (v.target == "$" || strings.HasSuffix(v.api, "$")):
			line := c.primary(rest).text
			c.at(start)
			v = value{text: c.run(Shell, line)}
		default:
			return v
		}
	}
	return v
}

// skipTypeArguments passes the types of a generic function in TypeScript, and reports whether there were any.
func (c *codeRun) skipTypeArguments(rest *cursor) bool {
	const longest = 16 // nodes
	for i := 1; c.language == JavaScript && rest.peek(0).is("<") && i < longest; i++ {
		if n := rest.peek(i); n.is(">") && rest.peek(i+1).isGroup("(") && rest.peek(i+1).glued {
			for _, skipped := range rest.skip(i + 1) { // in JavaScript it is a comparison, and runs
				if len(skipped.kids) > 0 {
					c.block([]node{skipped})
				}
			}
			return true
		} else if n.isGroup("(") || n.kind == operatorNode && !among(n.text, "< > , . |") {
			break
		}
	}
	return false
}

// step reads a member, or calls it if arguments follow.
func (c *codeRun) step(v value, name string, rest *cursor, start int) value {
	if c.skipTypeArguments(rest); !rest.peek(0).isGroup("(") {
		return c.member(v, name)
	}
	args := c.arguments(rest.next().kids)
	c.at(start)
	return c.method(v, name, args)
}

func (c *codeRun) index(v value, rest *cursor, start int) value {
	inside := cursor(rest.next().kids)
	if len(inside) == 4 && inside[0].is(":") && inside[1].is(":") && inside[2].is("-") {
		return value{text: c.decode(v.text, fromReversed)}
	}
	if slices.ContainsFunc(inside, func(n node) bool { return n.is(":") }) {
		return value{text: choose(inside[0].is(":"), c.derived(v.text), c.picked(v.text))}
	}
	key := c.withoutDecodedMarks(c.block(inside).text)
	if key != "" && withoutMarks(key) == key {
		return c.step(v, key, rest, start)
	}
	entry := value{text: c.picked(v.text), target: choose(v.target == "", "", v.target+fieldOf)}
	if c.has(key, environment) { // a loop over every name
		entry.text = c.wholeEnvironment()
	}
	return entry
}

func (c *codeRun) member(v value, name string) value {
	target := ""
	if v.target != "" && len(v.target) < 200 {
		target = v.target + fieldOf + name
	}
	result, known := c.fields[target]
	if !known {
		result, known = v.field(strings.ToLower(name))
	}
	if !known && v.instance != "" {
		result, known = c.fields[v.instance+fieldOf+name]
	}
	switch {
	case isEnvironment(v.api):
		return value{text: c.variable(name), target: "env:" + name}
	case known:
	case v.stream != nil:
		result = value{text: v.text, stream: v.stream}
	case v.api == "dotenv.config()" && name == "parsed":
		result.text = c.contentOf(".env")
	case v.api != "" && c.traces(v.text) == "":
		result = c.library(v.api + "." + name)
		result.base = v.base
	case name == "homedir" && c.has(v.text, machine):
		result.text = home
	case name == "length" || among(name, "status status_code ok returncode size publicKey public_key"):
		result.text = unknown
	case among(name, "stdout href") || c.language == PowerShell && among(strings.ToLower(name), "value fullname") || c.has(v.text, userPath):
		result.text = v.text
	default:
		result.text = cmp.Or(c.traces(v.text, environment, settings), unknownNamed(target))
	}
	result.target, result.key = target, ""
	return result
}

func (c *codeRun) primary(rest *cursor) value {
	n := rest.peek(0)
	if n.kind == operatorNode || n.kind == endNode || n.isGroup(":") {
		return value{}
	}
	if c.language == JavaScript {
		if f, ok := c.arrow(rest); ok {
			return f
		}
		if n.isName("function") {
			return c.functionAt(rest)
		}
	}
	rest.next()
	switch {
	case n.kind == textNode || n.kind == wordNode:
		return value{text: n.text}
	case n.kind == templateNode:
		var text strings.Builder
		for parts := cursor(n.kids); len(parts) > 0; {
			if more := c.primary(&parts).text; text.Len() < maxValue && c.spend(len(more)/bytesPerStep) {
				text.WriteString(more)
			}
		}
		return value{text: text.String()}
	case n.kind == groupNode && c.language == PowerShell:
		return c.powerShellGroup(n, rest)
	case n.kind == groupNode:
		items := c.arguments(n.kids)
		if n.text == "(" && len(items) == 1 {
			return items[0]
		}
		if n.text == "(" && c.language == JavaScript && len(items) > 0 {
			return items[len(items)-1]
		}
		for i, item := range items {
			if n.text == "{" && item.key == "" { // {url} stands for {url: url}
				items[i].key = item.target
			}
		}
		return c.list(items)
	case n.isName("lambda") && c.language == Python:
		parameters := c.upTo(rest, ": ;")
		rest.next()
		return c.newFunction(parameters, c.upTo(rest, ", ;"), true)
	}
	return c.named(n.text)
}

func (c *codeRun) named(name string) (v value) {
	if holder := c.scope.holder(name); holder != nil {
		v = holder.names[name]
	} else if among(name, "self this cls") {
		return value{text: unknown, target: "self"}
	} else if c.language == PowerShell {
		v.text = c.powerShellVariable(name)
	} else {
		v = c.library(name)
	}
	v.target, v.key = name, ""
	return v
}

// arrow reads a function such as (a, b) => c, if one starts here.
func (c *codeRun) arrow(rest *cursor) (value, bool) {
	first, length := rest.peek(0), 1
	if first.isGroup("(") && rest.peek(1).is(":") && rest.peek(2).kind == nameNode { // the type of the result
		length = max(1, rest.find(func(n node) bool { return n.is("=>") || n.is(",") || n.isGroup("(") && n.at != first.at }))
	}
	if !rest.peek(length).is("=>") {
		return value{}, false
	}
	parameters := choose(first.kind == groupNode, first.kids, []node{first})
	if rest.skip(length + 1); rest.peek(0).isGroup("{") {
		return c.newFunction(parameters, rest.next().kids, false), true
	}
	return c.newFunction(parameters, c.upTo(rest, ", ;"), true), true
}

// arguments reads what stands between the brackets of a call, a list or an object.
func (c *codeRun) arguments(nodes []node) (items []value) {
	if !c.enter() {
		return nil
	}
	defer c.leave()
	if i := slices.IndexFunc(nodes, func(n node) bool { return n.isName("for") }); i > 0 && c.language == Python {
		return c.comprehension(nodes[:i], nodes[i+1:])
	}
	for rest := cursor(nodes); len(rest) > 0 && c.spend(1); {
		first, key := rest.peek(0), ""
		if first.is(",") || first.is(";") {
			rest.next()
			continue
		}
		if first.kind != groupNode && (rest.peek(1).is(":") || rest.peek(1).is("=") && c.language != JavaScript) {
			key = rest.skip(2)[0].text
		}
		left := len(rest)
		var item value
		if c.language == JavaScript && first.kind == nameNode && rest.peek(1).isGroup("(") && rest.peek(2).isGroup("{") && !first.isName("function") {
			key = rest.next().text
			item = c.signatureAt(&rest)
		} else if item = c.valueAt(&rest, key); len(rest) == left {
			rest.next()
		}
		if item.key = key; (first.is("**") || first.is("*") || first.is("...")) && len(item.items) > 0 && len(items)+len(item.items) < maxLookahead {
			items = append(items, item.items...)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// valueAt reads an argument or an entry. One of PowerShell's tables may be a whole pipeline.
func (c *codeRun) valueAt(rest *cursor, key string) value {
	if c.language == PowerShell && key != "" {
		return c.pipeline(rest)
	}
	return c.expression(rest)
}

func (c *codeRun) comprehension(head, clause cursor) (items []value) {
	i := clause.find(func(n node) bool { return n.isName("in") })
	if i < 0 {
		return nil
	}
	pattern := clause.skip(i + 1)[:i]
	c.forEach(c.operand(&clause), func(item value) {
		c.bind(pattern, item)
		if made := c.arguments(head); len(made) == 1 && (made[0].text == item.text || c.namesPlace(made[0].text)) {
			items = append(items, value{text: made[0].text})
		} else {
			items = append(items, value{text: c.derived(texts(made)...)})
		}
	})
	return items
}

// namesPlace reports whether a value is a path in the home directory. It is kept where other items of a new list are blurred.
func (a *analysis) namesPlace(text string) bool {
	return strings.HasPrefix(text, home+"/") && len(text) < maxEvidence
}
