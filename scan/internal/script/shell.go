package script

import (
	"errors"
	"io"
	"path"
	"runtime"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shellRun follows one parsed shell script.
type shellRun struct {
	*analysis
	functions   map[string]*shellFunction
	order       []*shellFunction
	arguments   []string // of the function being followed; nil outside one
	arrays      map[string][]string
	conditional int // how many branches and loops are open
}

type shellFunction struct {
	body    *syntax.Stmt
	running bool
	outputs map[string]string // by arguments and input
}

// maxFrames bounds the parser's recursion, which has no limit of its own.
const maxFrames = 5000

var errTooDeep = errors.New(tooDeep)

// A shallowReader fails once its caller's stack is too deep.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

func parseShell(text string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(text)}, "")
	if _, foreign := errors.AsType[syntax.LangError](err); foreign {
		return syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(shallowReader{strings.NewReader(text)}, "")
	}
	return file, err
}

// shell follows a shell script, and returns what it prints.
func (a *analysis) shell(text string) string {
	file, err := parseShell(text)
	if err != nil {
		if errors.Is(err, errTooDeep) {
			a.giveUp(tooDeep)
		}
		// A command line does not say which shell it is for.
		if holdsAny(strings.ToLower(text), "iex invoke- new-object start-process ]::") {
			a.code(PowerShell, text)
		}
		return a.looseShell(text, Shell)
	}
	s := a.newShellRun()
	output := s.statements(file.Stmts, "")
	// A function that nothing here calls may be a trap, or be called by a script that loads this one.
	for i := 0; i < len(s.order); i++ {
		if f := s.order[i]; len(f.outputs) == 0 {
			s.call(f, nil, "")
		}
	}
	return output
}

func (a *analysis) newShellRun() *shellRun {
	return &shellRun{analysis: a, functions: map[string]*shellFunction{}, arrays: map[string][]string{}}
}

func (s *shellRun) statements(list []*syntax.Stmt, input string) (output string) {
	for _, statement := range list {
		output = s.join(output, s.statement(statement, input))
	}
	return output
}

func (s *shellRun) branch(list []*syntax.Stmt, input string) string {
	s.conditional++
	defer func() { s.conditional-- }()
	defer s.hook.branch()()
	return s.statements(list, input)
}

func (s *shellRun) statement(statement *syntax.Stmt, input string) string {
	if statement == nil || !s.enter() {
		return ""
	}
	defer s.leave()
	for _, r := range statement.Redirs {
		input = s.redirectedInput(r, input)
	}
	output := s.compound(statement.Cmd, input)
	if statement.Cmd == nil {
		output = input // $(<file)
	}
	for _, r := range statement.Redirs {
		if isBareExec(statement) && r.N != nil && !among(r.N.Value, "1 2") && r.Word != nil && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) {
			s.variables["&"+r.N.Value] = s.word(r.Word)
		}
		if r.N != nil && r.N.Value != "1" || r.Word == nil {
			continue
		}
		switch r.Op {
		case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.AppOut, syntax.AppAll, syntax.DplOut:
			target := s.word(r.Word)
			if _, err := strconv.Atoi(target); err == nil && r.Op == syntax.DplOut {
				if target = s.variables["&"+target]; target == "" {
					continue
				}
			}
			s.place(statement)
			s.write(target, output, r.Op == syntax.AppOut || r.Op == syntax.AppAll)
			output = ""
		}
	}
	return output
}

// isBareExec reports whether a statement's redirections last for the rest of the script.
func isBareExec(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
}

func (s *shellRun) place(node syntax.Node) { s.at(int(node.Pos().Offset())) }

func (s *shellRun) redirectedInput(r *syntax.Redirect, input string) string {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc == nil {
			return ""
		}
		if delimiter := r.Word.Lit(); delimiter == "" || strings.HasPrefix(delimiter, `\`) {
			return r.Hdoc.Lit()
		}
		return s.parts(r.Hdoc.Parts, true)
	case syntax.WordHdoc:
		return s.word(r.Word)
	case syntax.RdrIn, syntax.RdrInOut:
		name := s.word(r.Word)
		if r.N != nil && r.N.Value != "0" {
			s.variables["&"+r.N.Value] = name
			return input
		}
		return s.contentOf(name)
	case syntax.DplIn:
		if name := s.variables["&"+s.word(r.Word)]; name != "" {
			return s.contentOf(name)
		}
	}
	return input
}

func (s *shellRun) compound(command syntax.Command, input string) (output string) {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return s.simple(c, input)
	case *syntax.BinaryCmd:
		return s.chain(c, input)
	case *syntax.Block:
		return s.statements(c.Stmts, input)
	case *syntax.Subshell:
		return s.statements(c.Stmts, input)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			output = s.join(output, s.statements(c.Cond, input)+s.branch(c.Then, input))
		}
	case *syntax.WhileClause:
		return s.statements(c.Cond, input) + s.branch(c.Do, input)
	case *syntax.ForClause:
		return s.loop(c, input)
	case *syntax.CaseClause:
		s.word(c.Word)
		for _, item := range c.Items {
			output = s.join(output, s.branch(item.Stmts, input))
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			f := &shellFunction{body: c.Body, outputs: map[string]string{}}
			s.functions[c.Name.Value], s.order = f, append(s.order, f)
			if forksItself(c) {
				s.place(c)
				s.report(Destroys, High, "starts copies of itself without end", address{}, "")
			}
		}
	case *syntax.DeclClause:
		for _, assignment := range c.Args {
			s.assign(assignment)
		}
		if len(c.Args) == 0 || len(c.Args) == 1 && c.Args[0].Name == nil && c.Args[0].Value != nil && among(c.Args[0].Value.Lit(), "-p -x") {
			return s.wholeEnvironment()
		}
	case *syntax.TimeClause:
		return s.statement(c.Stmt, input)
	case *syntax.CoprocClause:
		return s.statement(c.Stmt, input)
	case nil:
	default:
		s.substitutionsIn(c)
	}
	return output
}

func forksItself(f *syntax.FuncDecl) bool {
	block, ok := f.Body.Cmd.(*syntax.Block)
	if !ok || len(block.Stmts) != 1 || !block.Stmts[0].Background {
		return false
	}
	pipe, ok := block.Stmts[0].Cmd.(*syntax.BinaryCmd)
	if !ok {
		return false
	}
	call, ok := pipe.Y.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == f.Name.Value
}

// chain follows a pipeline or a list. It leans left, and may be long.
func (s *shellRun) chain(c *syntax.BinaryCmd, input string) string {
	links := []*syntax.BinaryCmd{c}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || len(c.X.Redirs) > 0 {
			break
		}
		c, links = left, append(links, left)
	}
	output := s.statement(c.X, input)
	for i := len(links) - 1; i >= 0; i-- {
		if link := links[i]; link.Op == syntax.Pipe || link.Op == syntax.PipeAll {
			output = s.statement(link.Y, output)
		} else {
			output = s.join(output, s.branch([]*syntax.Stmt{link.Y}, input))
		}
	}
	return output
}

// maxRounds is how many items of a list a loop is followed for, one by one.
const maxRounds = 12

func (s *shellRun) loop(c *syntax.ForClause, input string) (output string) {
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		return s.branch(c.Do, input)
	}
	for _, item := range s.rounds(s.words(over.Items)) {
		if strings.Contains(item, "*") && isUserData(cleanPath(item)) {
			item += s.mark(userPath, "")
		} else if strings.Contains(item, "*") {
			item += s.workIn(path.Split(item))
		}
		s.variables[over.Name.Value] = item
		s.loops++
		output = s.join(output, s.branch(c.Do, input))
		s.loops--
	}
	return output
}

// rounds picks the items that a loop is followed for: one, and those that could change the outcome.
func (a *analysis) rounds(items []string) []string {
	if len(items) == 0 {
		return []string{unknown}
	}
	picked := items[:1:1]
	for _, item := range items[1:] {
		if len(picked) < maxRounds && a.loops < 2 && a.isTelling(item) {
			picked = append(picked, item)
		}
	}
	return picked
}

// isTelling reports whether a value could matter to any behaviour.
func (a *analysis) isTelling(text string) bool {
	return strings.HasPrefix(text, ".") || strings.ContainsAny(text, "~|") || holdsAny(text, "\xF3 :// /. .env _KEY _TOKEN _SECRET /etc/")
}

func (s *shellRun) simple(c *syntax.CallExpr, input string) string {
	for _, assignment := range c.Assigns {
		s.assign(assignment)
	}
	words := s.words(c.Args)
	if len(words) == 0 {
		return ""
	}
	s.place(c)
	if f := s.functions[words[0]]; f != nil && !f.running {
		return s.hook.printed(s.call(f, words[1:], input))
	}
	if words[0] == "shift" && len(s.arguments) > 0 {
		s.arguments = s.arguments[1:]
	}
	return s.hook.printed(s.command(words, input))
}

func (s *shellRun) call(f *shellFunction, arguments []string, input string) string {
	key := strings.Join(arguments, "\x00") + "\x00" + input
	// Variables are shared, so a function may do more the second time. A small share of the budget pays for that.
	if output, done := f.outputs[key]; done && s.steps < s.reserve || s.calls == maxCalls {
		return output
	}
	if len(f.outputs) > 0 && s.steps < s.reserve && !s.isTelling(key) {
		return unknown
	}
	outer := s.arguments
	f.running, s.arguments = true, arguments
	s.calls++
	f.outputs[key] = s.statement(f.body, input)
	s.calls--
	f.running, s.arguments = false, outer
	return f.outputs[key]
}

func (s *shellRun) assign(assignment *syntax.Assign) {
	if assignment.Name == nil || assignment.Naked {
		s.word(assignment.Value)
		return
	}
	name, value := assignment.Name.Value, s.word(assignment.Value)
	if assignment.Array != nil {
		var items []string
		if assignment.Append {
			items = s.arrays[name]
		}
		for _, element := range assignment.Array.Elems {
			items = append(items, s.words([]*syntax.Word{element.Value})...)
		}
		s.arrays[name], value = items[:min(len(items), maxWords)], strings.Join(items[:min(len(items), maxWords)], " ")
	} else if assignment.Append || assignment.Index != nil {
		value = s.join(s.variables[name], value)
	}
	s.hook.assigned(name, value)
	if old, set := s.variables[name]; s.conditional > 0 {
		value = s.either(choose(set, old, unknown), value)
	}
	s.variables[name] = value
}

// either merges the value that a branch assigns with the one that it may leave in place.
func (a *analysis) either(old, value string) string {
	if value == "" || !a.isTelling(value) && a.isTelling(old) {
		return old
	}
	return value
}
