package script

import "strings"

func (c *codeRun) newFunction(parameters, body []node, expression bool) value {
	f := &function{parameters: parameters, body: body, expression: expression, scope: c.scope, abroad: c.abroad > 0}
	if len(body) > 0 && !c.followed[&body[0]] {
		c.declared = append(c.declared, f)
	}
	return value{function: f, text: unknown}
}

// functionAt reads a function from its keyword on, and declares it if it has a name.
func (c *codeRun) functionAt(rest *cursor) value {
	if rest.next(); rest.peek(0).is("*") {
		rest.next()
	}
	name := ""
	if rest.peek(0).kind == nameNode {
		name = rest.next().text
	}
	f := c.signatureAt(rest)
	if name != "" {
		c.scope.names[name] = f
	}
	return f
}

// signatureAt reads a function from its parameters on.
func (c *codeRun) signatureAt(rest *cursor) value {
	rest.skip(max(0, rest.find(func(n node) bool { return n.isGroup("(") })))
	parameters := rest.next().kids
	i := rest.find(func(n node) bool { return choose(c.language == Python, n.is(":"), n.isGroup("{")) })
	if i < 0 {
		return value{text: unknown}
	}
	if rest.skip(choose(c.language == Python, i+1, i)); rest.peek(0).kind == groupNode {
		return c.newFunction(parameters, rest.next().kids, false)
	}
	return c.newFunction(parameters, c.upTo(rest, ";"), false)
}

// upTo takes the nodes before the first of some operators.
func (c *codeRun) upTo(rest *cursor, operators string) []node {
	n := 0
	for n < len(*rest) && ((*rest)[n].kind != operatorNode || !among((*rest)[n].text, operators)) {
		n++
	}
	c.spend(n / 8)
	return rest.skip(n)
}

// class notes the methods of a class. They are known by name alone, whatever the object.
func (c *codeRun) class(rest *cursor) {
	name := rest.peek(1).text
	if c.conditional == 0 { // else the name may still be a library's
		c.scope.names[name] = value{text: unknown, class: true}
	}
	rest.skip(max(1, rest.find(func(n node) bool { return n.isGroup("{") || n.isGroup(":") })))
	for body := cursor(rest.next().kids); len(body) > 0 && c.spend(1); {
		first := body.peek(0)
		switch {
		case first.isName("def"), first.kind == operatorNode, first.isName("async static public private protected readonly get set") && body.peek(1).kind == nameNode:
			body.next()
		case first.kind == nameNode && body.peek(1).isGroup("("):
			body.next()
			method := c.signatureAt(&body)
			if c.methods[first.text] = method.function; first.isName("__init__ constructor") {
				method.class = true
				c.scope.names[name] = method
			}
		case first.kind == nameNode && startOfValue(body) > 0:
			body.skip(startOfValue(body))
			v := c.expression(&body)
			c.fields["self"+fieldOf+first.text], c.fields[name+fieldOf+first.text] = v, v
		default:
			left := len(body)
			if c.statement(&body); len(body) == left {
				body.next()
			}
		}
	}
}

// startOfValue returns where the value of a class's field starts, after its name and type, or else 0.
func startOfValue(field cursor) int {
	const longestType = 8 // nodes
	for i := 1; i <= longestType && !field.peek(i).is(";") && !field.peek(i).isGroup(":") && (i == 1 || field.peek(1).is(":")); i++ {
		if field.peek(i).is("=") {
			return i + 1
		}
	}
	return 0
}

// call follows a function of the script with these arguments.
func (c *codeRun) call(f *function, args []value) value {
	var key string
	telling := false
	for _, arg := range args {
		key = c.join(key, arg.text+"\x00")
		telling = telling || arg.function != nil || arg.stream != nil
	}
	if len(f.body) == 0 {
		outer := c.scope
		c.scope = newScope(f.scope)
		if len(args) > 0 && c.enter() { // a constructor may still keep its parameters
			c.pass(f.parameters, args)
			c.leave()
		}
		c.scope = outer
		return value{text: unknown}
	}
	if c.followed[&f.body[0]] {
		// Only so much of the budget goes to following a function again, and most of that to arguments that matter.
		result, done := f.results[key]
		if done && (!telling || c.steps < c.reserve) {
			return result
		}
		if c.steps < choose(telling || c.isTelling(key), c.reserve/2, c.reserve) {
			return value{text: c.derived(key)}
		}
	}
	if f.running || c.calls == maxCalls || c.depth > maxDepth/2 && c.calls > 0 {
		return value{text: c.derived(key)}
	}
	scope, returned, conditional, offset := c.scope, c.returned, c.conditional, c.offset
	c.scope, c.returned, c.conditional = newScope(f.scope), value{}, 0
	c.followed[&f.body[0]], f.running = true, true
	abroad := c.abroad
	c.calls, c.abroad = c.calls+1, choose(f.abroad, abroad+1, 0)
	c.pass(f.parameters, args)
	result := c.block(f.body)
	if !f.expression && (c.language != PowerShell || c.returned.text != "") {
		result = c.returned
	}
	c.calls, c.abroad = c.calls-1, abroad
	c.scope, c.returned, c.conditional, c.offset, f.running = scope, returned, conditional, offset, false
	if result.target, result.key = "", ""; result.text == "" {
		result.text = c.derived()
	}
	if f.results == nil {
		f.results = map[string]value{}
	}
	f.results[key] = result
	return result
}

func newScope(outer *scope) *scope { return &scope{names: map[string]value{}, outer: outer} }

// pass gives each parameter its argument, else its default.
func (c *codeRun) pass(parameters []node, args []value) {
	all := value{items: args}
	for _, parameter := range split(parameters, ",") {
		rest := cursor(parameter)
		spread := rest.peek(0).kind == operatorNode
		for rest.peek(0).kind == operatorNode || c.language == PowerShell && rest.peek(0).isGroup("[") {
			rest.next()
		}
		isField := false // TypeScript makes one of a constructor's parameter
		for c.language == JavaScript && rest.peek(0).isName("public private protected readonly") && rest.peek(1).kind == nameNode {
			rest.next()
			isField = true
		}
		pattern := rest.skip(1)
		if len(pattern) == 0 || c.language == Python && pattern[0].isName("self cls") {
			continue
		}
		v, named := all.field(strings.ToLower(pattern[0].text))
		switch i := rest.find(func(n node) bool { return n.is("=") }); {
		case named:
		case spread:
			v = c.list(args)
		case len(args) > 0 && args[0].key == "":
			v, args = args[0], args[1:]
		case i >= 0:
			rest.skip(i + 1)
			v = c.expression(&rest)
		default:
			v = value{text: unknownNamed(pattern[0].text)}
		}
		v.key = ""
		if c.bind(pattern, v); isField {
			c.assign("self"+fieldOf+pattern[0].text, v)
		}
	}
}
