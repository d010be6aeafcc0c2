package script

import (
	"cmp"
	"strings"
)

func (l *lexer) powerShellToken(last node, glued bool) node {
	rest := l.text[l.pos:]
	member := glued && (last.kind == nameNode || last.kind == groupNode || last.kind == textNode)
	switch c := rest[0]; {
	case last.is(".") || last.is("::"):
		if name := l.powerShellWord(); name != "" {
			return node{kind: nameNode, text: name}
		}
	case c == '\'' || c == '"', strings.HasPrefix(rest, "@'\n"), strings.HasPrefix(rest, "@\"\n"):
		return l.powerShellString()
	case strings.HasPrefix(rest, "$("), strings.HasPrefix(rest, "@("), strings.HasPrefix(rest, "@{"):
		open := l.take(2)
		return node{kind: groupNode, text: strings.TrimPrefix(open, "$"), kids: l.group(open, 0)}
	case c == '$':
		return l.powerShellName()
	case member && c == '.':
		return node{kind: operatorNode, text: l.take(1)}
	case member && strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "+="), strings.HasPrefix(rest, ">>"), strings.HasPrefix(rest, "&&"), strings.HasPrefix(rest, "||"):
		operator := l.take(2)
		return node{kind: operatorNode, text: choose(among(operator, "&& ||"), ";", operator)}
	case strings.IndexByte(";|,=&+>!", c) < 0:
		end := strings.IndexAny(rest[1:], " \t\n;|,=(){}[]'\"$") + 1
		return node{kind: wordNode, text: cmp.Or(strings.ReplaceAll(l.take(cmp.Or(end, len(rest))), "`", ""), "`")}
	}
	return node{kind: operatorNode, text: l.take(1)}
}

func (l *lexer) powerShellName() node {
	l.pos++
	braced := strings.HasPrefix(l.text[l.pos:], "{")
	l.pos += choose(braced, 1, 0)
	name := strings.ToLower(l.powerShellWord())
	if strings.HasPrefix(l.text[l.pos:], ":") && among(name, "env global script") {
		l.pos++
		scoped := l.powerShellWord()
		name = choose(name == "env", "env:"+strings.ToUpper(scoped), strings.ToLower(scoped))
	}
	l.pos += choose(braced && strings.HasPrefix(l.text[l.pos:], "}"), 1, 0)
	return node{kind: nameNode, text: name}
}

func (l *lexer) powerShellString() node {
	end := l.take(1)
	if end == "@" {
		end = "\n" + l.take(2)[:1] + "@"
	}
	expands := strings.Contains(end, `"`)
	template := node{kind: templateNode}
	var text []byte
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		switch {
		case strings.HasPrefix(rest, end+end), expands && rest[0] == '`' && len(rest) > 1:
			text = append(text, choose(rest[1] == 'n', '\n', l.take(2)[1]))
		case strings.HasPrefix(rest, end):
			l.pos += len(end)
			template.kids = append(template.kids, node{kind: textNode, text: string(text)})
			return choose(len(template.kids) == 1, template.kids[0], template)
		case expands && rest[0] == '$':
			template.kids, text = append(template.kids, node{kind: textNode, text: string(text)}, l.powerShellToken(node{}, false)), nil
		default:
			text = append(text, l.take(1)...)
		}
	}
	return template
}

func (c *codeRun) powerShellVariable(name string) string {
	if variable, ok := strings.CutPrefix(name, "env:"); ok {
		return c.variable(variable)
	}
	switch name {
	case "home":
		return home
	case "profile":
		return home + "/profile.ps1"
	}
	return unknownNamed(name)
}

func (c *codeRun) powerShellStatement(rest *cursor) value {
	keyword := choose(rest.peek(0).kind == wordNode, strings.ToLower(rest.peek(0).text), "")
	switch {
	case keyword == "function":
		name := strings.ToLower(rest.peek(1).text)
		rest.skip(2)
		var parameters []node
		if rest.peek(0).isGroup("(") {
			parameters = rest.next().kids
		}
		body := cursor(rest.next().kids)
		if i := body.find(func(n node) bool { return strings.EqualFold(n.text, "param") }); i >= 0 {
			parameters = body.peek(i + 1).kids
			body.skip(i + 2)
		}
		c.methods[name] = c.newFunction(parameters, body, false).function
	case keyword == "foreach" && len(rest.peek(1).kids) > 2:
		head := cursor(rest.skip(2)[1].kids)
		name, body := head.skip(2)[:1], rest.skip(1)
		c.forEach(c.pipeline(&head), func(item value) {
			c.bind(name, item)
			c.block(body)
		})
	case keyword == "return":
		rest.next()
		c.returned = c.merged(c.returned, c.pipeline(rest))
	case among(keyword, "if elseif else while for do try catch finally switch begin process end param"):
		if rest.next(); rest.peek(0).isGroup("(") {
			c.block(rest.next().kids)
		}
	default:
		return c.pipeline(rest)
	}
	return value{}
}

func (c *codeRun) pipeline(rest *cursor) (v value) {
	for more := true; more && c.spend(1); {
		if first := rest.peek(0); first.kind == wordNode && first.text[0] != '-' && first.text[0]-'0' > 9 || first.is("&") {
			v = c.cmdlet(rest, v)
		} else {
			v = c.sequence(rest)
		}
		if more = rest.peek(0).is("|"); more {
			rest.next()
		}
	}
	return v
}

// cmdlet follows a command and its arguments.
func (c *codeRun) cmdlet(rest *cursor, input value) value {
	start := rest.peek(0).at
	var args []value
	output := -1
	called := rest.peek(0).is("&") // then the command's name may be of several parts too
	for n := rest.peek(0); n.kind != endNode && !n.is(";") && !n.is("|") && c.spend(1); n = rest.peek(0) {
		var arg value
		switch {
		case n.is(">") || n.is(">>"):
			output = len(args)
			fallthrough
		case n.is("&") || n.is(","):
			rest.next()
			continue
		case n.kind == wordNode && len(n.text) > 1 && n.text[0] == '@' && len(args) < maxLookahead: // a table of arguments
			args = append(args, splatted(c.named(strings.ToLower(rest.next().text[1:])), n.text)...)
			continue
		case n.kind == operatorNode || n.kind == wordNode:
			arg.text = rest.next().text
		default:
			arg = c.operand(rest)
		}
		if last := len(args) - 1; n.glued && (last > 0 || last == 0 && called) && output != len(args) && n.kind != groupNode {
			args[last] = value{text: c.join(args[last].text, arg.text)}
		} else {
			args = append(args, arg)
		}
	}
	if len(args) == 0 {
		return value{}
	}
	c.at(start)
	if output > 0 && output < len(args) {
		c.write(args[output].text, c.command(texts(args[:output]), input.text), true)
		return value{}
	}
	switch name := strings.ToLower(args[0].text); {
	case args[0].function != nil:
		return c.call(args[0].function, args[1:])
	case c.methods[name] != nil:
		return c.call(c.methods[name], namedArguments(choose(input.text == "" || !c.mentions("valuefrompipeline"), args[1:], append(args[1:], input))))
	case name == "new-object" && len(args) > 1:
		args = args[choose(strings.HasPrefix(args[1].text, "-") && len(args) > 2, 2, 1):]
		if len(args) == 2 && args[1].items != nil {
			return c.libraryCall(args[0].text, args[1].items)
		}
		return c.libraryCall(args[0].text, args[1:])
	case among(name, "set-alias new-alias sal nal") && len(operands(texts(args))) == 3:
		named, words := namedArguments(args[1:]), operands(texts(args))
		alias := cmp.Or(argument(named, -1, "name").text, words[1])
		c.aliases[strings.ToLower(alias)] = cmp.Or(argument(named, -1, "value").text, words[2])
		return value{}
	case c.aliases[name] != "": // a condition may have kept it from being set
		aliased := c.command(append([]string{c.aliases[name]}, texts(args[1:])...), input.text)
		return value{text: c.join(aliased, c.traces(c.command(texts(args), input.text)))}
	case name == "add-type" && !hasFlag(texts(args), "", "-path -literalpath -assemblyname"):
		c.runsForeign(c.list(args).text, false)
	case among(name, "% foreach-object foreach where-object ?"):
		c.scope.names["_"] = input
		return value{text: c.derived(input.text, c.callBack(args, input))}
	}
	return value{text: c.command(texts(args), input.text)}
}

// splatted spells a table as named arguments. A word that names no table stays as it is.
func splatted(table value, word string) (args []value) {
	for _, item := range table.items[:min(len(table.items), maxLookahead)] {
		if item.key != "" {
			args = append(args, value{text: "-" + item.key})
		}
		item.key = ""
		args = append(args, item)
	}
	return choose(args == nil, []value{{text: word}}, args)
}

// namedArguments joins each -Name with the value after it.
func namedArguments(args []value) (named []value) {
	for i := 0; i < len(args); i++ {
		if name, ok := strings.CutPrefix(args[i].text, "-"); ok && i+1 < len(args) {
			i++
			args[i].key = name
		}
		named = append(named, args[i])
	}
	return named
}

func (c *codeRun) powerShellGroup(n node, rest *cursor) value {
	switch n.text {
	case "{":
		return c.newFunction(nil, n.kids, true)
	case "@{":
		return c.list(c.arguments(n.kids))
	case "[": // a type, or a cast to one
		if rest.peek(0).is("::") && len(n.kids) > 0 {
			return c.library(n.kids[0].text)
		}
		if !c.enter() {
			return value{}
		}
		defer c.leave()
		v := c.operand(rest)
		if len(n.kids) > 0 && strings.EqualFold(n.kids[0].text, "char") {
			return value{text: c.characters(choose(v.items == nil, []value{v}, v.items))}
		}
		return v
	}
	return c.block(n.kids)
}

// powerShellWord reads a name, which a dollar sign ends.
func (l *lexer) powerShellWord() string {
	rest := l.text[l.pos:]
	return l.take(len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '$' && isNameRune(r) })))
}
