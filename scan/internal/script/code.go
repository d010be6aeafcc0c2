package script

import (
	"cmp"
	"slices"
	"strings"
)

// A codeRun follows one program in JavaScript, Python or PowerShell.
type codeRun struct {
	*analysis
	language    Language
	scope       *scope
	methods     map[string]*function // of every class, by name
	fields      map[string]value     // such as self.url
	modules     map[string]value     // the imported files, by path
	aliases     map[string]string    // of PowerShell's commands
	folder      string               // of the file being followed, from the script's own
	declared    []*function
	closing     []*function    // what is to be called once a file has been written
	followed    map[*node]bool // the bodies of functions
	returned    value
	printed     string
	conditional int
}

// A value is what an expression gives.
type value struct {
	text     string
	api      string // the library name that it stands for, such as os.system
	function *function
	items    []value // of a list or an object
	key      string  // under which it stands in an object, or is passed
	stream   *stream
	target   string  // the variable or field that it was read from
	base     string  // the address that an HTTP client puts before each path
	headers  string  // that it sends with each request
	class    bool    // it is one of the script's own
	instance string  // the class whose defaults its fields have
	bound    []value // the arguments that a function has been given in advance
}

// fieldOf stands between an object and its field in a target. A key may hold a dot.
const fieldOf = "\x00"

func (v value) field(keys string) (value, bool) {
	for _, item := range v.items[:min(len(v.items), maxWords)] {
		if among(strings.ToLower(item.key), keys) {
			return item, true
		}
	}
	return value{}, false
}

type scope struct {
	names map[string]value
	outer *scope
}

func (s *scope) holder(name string) *scope {
	for ; s != nil; s = s.outer {
		if _, ok := s.names[name]; ok {
			return s
		}
	}
	return nil
}

type function struct {
	parameters, body []node
	expression       bool // the body is one, and gives the result
	scope            *scope
	abroad           bool // it is in an imported file
	running          bool
	results          map[string]value // by arguments
}

// code follows a program, and returns what it prints.
func (a *analysis) code(language Language, text string) string {
	l := a.newLexer(language, text)
	c := &codeRun{
		analysis: a, language: language, scope: newScope(nil),
		methods: map[string]*function{}, fields: map[string]value{}, followed: map[*node]bool{}, modules: map[string]value{}, aliases: map[string]string{},
	}
	c.block(l.group("", 0))
	defer c.hook.branch()()
	// A function that nothing here calls may be called by whatever loads the file.
	for i := 0; i < len(c.declared); i++ {
		if f := c.declared[i]; len(f.body) > 0 && !c.followed[&f.body[0]] {
			c.call(f, nil)
		}
	}
	for _, handler := range c.closing {
		handler.results = nil
		c.call(handler, nil)
	}
	return choose(c.printed == "", unknown, c.printed)
}

func (c *codeRun) block(nodes []node) (last value) {
	if !c.enter() {
		return value{}
	}
	defer c.leave()
	for i, n := range nodes { // a function can be called above its declaration
		if rest := cursor(nodes[i:]); c.language == JavaScript && n.isName("function") && rest.peek(1).kind == nameNode {
			c.functionAt(&rest)
		}
	}
	for rest := cursor(nodes); len(rest) > 0 && c.spend(1); {
		left := len(rest)
		if rest.peek(0).is(";") {
			rest.next()
		} else if last = c.statement(&rest); len(rest) == left {
			rest.next()
		}
	}
	return last
}

func (c *codeRun) statement(rest *cursor) value {
	first := rest.peek(0)
	if c.hook != nil && (first.kind == nameNode || first.kind == wordNode) {
		c.hook.announce(strings.ToLower(first.text), *rest)
	}
	switch {
	case first.isGroup("{") && c.language != Python || first.isGroup(":"):
		if c.hook.inBranch() {
			defer c.hook.branch()()
		}
		c.conditional++
		defer func() { c.conditional-- }()
		return c.block(rest.next().kids)
	case c.language == PowerShell:
		return c.shown(first, c.powerShellStatement(rest))
	case first.kind != nameNode:
	case first.isName("def function"):
		return c.functionAt(rest)
	case first.isName("class") && rest.peek(1).kind == nameNode:
		c.class(rest)
		return value{}
	case first.isName("import") && !rest.peek(1).isGroup("("), first.isName("from") && c.language == Python:
		c.imports(rest)
		return value{}
	case first.isName("for"):
		c.loop(rest)
		return value{}
	case first.isName("return yield"):
		rest.next()
		result := c.sequence(rest)
		c.returned = c.merged(c.returned, result)
		return value{}
	case first.isName("global nonlocal") && c.language == Python:
		for rest.next(); rest.peek(0).kind == nameNode || rest.peek(0).is(","); {
			c.scope.names["global "+rest.next().text] = value{}
		}
		return value{}
	case first.isName("const let var") && c.language == JavaScript:
		c.declarations(rest)
		return value{}
	case first.isName("if elif while switch catch with except else try finally do export default async throw raise assert case"):
		if rest.next(); c.language == JavaScript && rest.peek(0).isGroup("(") && first.isName("if while switch catch") {
			c.block(rest.next().kids)
		}
		return value{}
	case c.language == Python && (rest.peek(1).is(",") || rest.peek(1).is(":") || rest.peek(1).is(".") && rest.peek(3).is(",")):
		if i := rest.find(func(n node) bool { return n.is("=") || n.isGroup(":") }); i > 0 && rest.peek(i).is("=") {
			pattern := rest.skip(i + 1)[:i]
			c.bind(choose(pattern[1].is(":"), pattern[:1], pattern), c.sequence(rest))
			return value{}
		}
	}
	return c.expression(rest)
}

func (c *codeRun) declarations(rest *cursor) {
	for more := true; more; more = rest.peek(0).is(",") {
		rest.next()
		pattern := rest.skip(1)
		if rest.peek(0).is(":") { // a type
			rest.skip(max(0, rest.find(func(n node) bool { return n.is("=") })))
		}
		v := value{text: c.derived()}
		if rest.peek(0).is("=") {
			rest.next()
			v = c.expression(rest)
		}
		c.bind(pattern, v)
	}
}

// bind declares the names of a pattern: one name, several, or a group of them.
func (c *codeRun) bind(pattern []node, v value) {
	if len(pattern) == 0 || !c.enter() {
		return
	}
	defer c.leave()
	switch parts, first := split(pattern, ","), pattern[0]; {
	case len(parts) > 1:
		for i, part := range parts {
			if len(v.items) == len(parts) {
				c.bind(part, v.items[i])
			} else if v.stream != nil && v.stream.kind == socketStream { // its reader and its writer
				c.bind(part, v)
			} else {
				c.bind(part, value{text: c.derived(v.text)})
			}
		}
	case first.isGroup("{"):
		for _, part := range split(first.kids, ",") {
			if entry := cursor(part); entry.peek(1).is(":") || entry.peek(1).isName("as") {
				c.bind(part[2:], c.member(v, part[0].text))
			} else if len(part) > 0 {
				c.bind(part, c.member(v, part[0].text))
			}
		}
	case first.kind == groupNode:
		c.bind(first.kids, v)
	case c.language == Python && len(pattern) == 3 && pattern[1].is("."):
		c.store(first.text+fieldOf+pattern[2].text, v)
	case first.kind == nameNode && c.language == Python:
		c.assign(first.text, v)
	case first.kind == nameNode:
		c.scope.names[first.text] = c.knownByName(first.text, v)
	default:
		c.bind(pattern[1:], v)
	}
}

func (c *codeRun) assign(target string, v value) {
	if strings.Contains(target, fieldOf) {
		c.fields[target] = v
		return
	}
	holder := c.scope.holder(target)
	if _, global := c.scope.names["global "+target]; holder == nil || c.language == Python && !global {
		holder = c.scope
	}
	if old, ok := holder.names[target]; ok && c.conditional > 0 {
		v = c.merged(old, v)
	}
	holder.names[target] = c.knownByName(target, v)
}

// knownByName takes a value that comes from outside for a wallet's recovery phrase, if the script calls it one.
// A mnemonic is also an aid to memory, or an instruction of a processor.
func (c *codeRun) knownByName(name string, v value) value {
	if len(name) >= len("mnemonic") && v.function == nil && v.stream == nil && withoutMarks(v.text) == "" &&
		among(strings.ToLower(name), "mnemonic seedphrase seed_phrase recoveryphrase recovery_phrase") && c.mentions("wallet", "phrase", "seed", "bip39") {
		return value{text: c.mark(token, "SEED_PHRASE")}
	}
	return v
}

// merged is a value that may be either of two.
func (c *codeRun) merged(old, v value) value {
	if old.text != "" && old.text != v.text {
		c.hook.choose(old.text)
		c.hook.choose(v.text)
	}
	if v.function != nil || v.stream != nil || old.text == "" {
		return v
	}
	if old.stream != nil && v.api == "" || c.either(old.text, v.text) != v.text {
		return old
	}
	return v
}

func (c *codeRun) imports(rest *cursor) {
	end := slices.IndexFunc(*rest, func(n node) bool { return n.is(";") || n.kind == textNode })
	clause := rest.skip(choose(end < 0, len(*rest), end))
	if c.language == JavaScript {
		name := rest.next().text
		from, local := c.neighbour(name)
		if !local {
			from = value{api: libraryName(name), text: unknown}
		}
		for _, n := range clause {
			if n.isGroup("{") || n.kind == nameNode && !n.isName("import as from type") {
				c.bind([]node{n}, from)
			}
		}
		return
	}
	from, imported := pythonImports(clause)
	for _, i := range imported {
		name := cmp.Or(i.alias, i.name)
		if module, local := c.neighbour(strings.TrimPrefix(strings.TrimSuffix(from, ".")+"."+i.name, choose(from == "", ".", ""))); local {
			c.scope.names[name] = module
		} else if module, local := c.neighbour(from); local && from != "" {
			c.scope.names[name] = c.member(module, i.name)
		} else if from != "" {
			c.scope.names[name] = c.library(from + "." + i.name)
		} else if i.alias != "" {
			c.scope.names[name] = c.library(i.name)
		}
	}
}

func (c *codeRun) loop(rest *cursor) {
	rest.next()
	if rest.peek(0).isName("await") {
		rest.next()
	}
	head := rest
	if c.language == JavaScript {
		inner := cursor(rest.next().kids)
		if head = &inner; head.peek(0).isName("const let var") && !head.peek(2).is("=") {
			head.next()
		}
	}
	i := head.find(func(n node) bool { return n.isName("in of") })
	if i < 0 {
		if head != rest {
			c.block(*head)
		}
		return
	}
	pattern := head.skip(i + 1)[:i]
	over := c.sequence(head)
	if rest.peek(0).is(":") {
		rest.next()
	}
	var body []node
	if rest.peek(0).isGroup("{") || rest.peek(0).isGroup(":") {
		body = rest.skip(1)
	}
	c.forEach(over, func(item value) {
		c.bind(pattern, item)
		c.block(body)
	})
}

// forEach follows a loop's body for one item, and for those that could change the outcome.
func (c *codeRun) forEach(over value, body func(value)) {
	if over.stream != nil && over.stream.kind == socketStream {
		over = value{text: c.readStream(over.stream)}
	}
	items := over.items
	if len(items) == 0 {
		items = []value{{text: choose(c.has(over.text, userPath) || c.secretAt(cleanPath(over.text)) != "", over.text, c.derived(over.text))}}
	}
	rounds := 0
	for i, item := range items[:min(len(items), maxWords)] {
		if i == 0 || rounds < maxRounds && c.loops < 2 && c.steps > c.reserve && c.isTelling(item.text) {
			rounds++
			c.loops++
			body(item)
			c.loops--
		}
	}
}
