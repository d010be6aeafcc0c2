package script

import (
	"path"
	"slices"
	"strings"
)

// A Reach is what a script may load or start, beyond the commands of a shell's own lines.
type Reach struct {
	// Files are paths from the script's own folder or the working directory.
	// Most of them will not exist: it lists each file that an import could mean.
	Files    []string
	Commands []string // lines of shell, as far as they are spelt out
}

// MaxReached is how many files of a [Reach] are worth looking for.
const MaxReached = 5000

// ReachOf finds that in a script's text.
func ReachOf(language Language, text string) Reach {
	switch {
	case len(text) > MaxSize:
	case language == Shell:
		return reachOfShell(text)
	case language == PowerShell:
		return reachOfPowerShell(text)
	case language == JavaScript || language == Python:
		a := newAnalysis(text)
		nodes := a.newLexer(language, a.source).group("", 0)
		f := reachFinder{language: language, values: map[string][]string{}, wrappers: map[string][]string{},
			defined: map[string]bool{}, opaque: map[string]bool{}, folders: []string{""}}
		if f.search(nodes, literals{}); len(f.Commands)+len(f.wrappers) > 0 || slices.ContainsFunc(strings.Fields(starters), f.defines) { // a function may be called above its definition
			f.Reach, f.calls = Reach{}, 0
			f.search(nodes, literals{})
		}
		return f.Reach
	}
	return Reach{}
}

type reachFinder struct {
	Reach
	language Language
	values   map[string][]string // of variables, and under "name()" what a function returns
	wrappers map[string][]string // the commands that each function runs with its arguments
	defined  map[string]bool     // the script's own functions
	opaque   map[string]bool     // those of them that start or load something that cannot be spelt
	folders  []string            // in which Python looks for modules
	scope    openFunction
	calls    int // that have been spelt
}

const (
	starters = "exec execSync execFile execFileSync execAsync execFileAsync execa execaSync spawn spawnSync fork Worker " +
		"run call check_call check_output Popen popen system getoutput run_path execv execvp create_subprocess_exec create_subprocess_shell spec_from_file_location"
	scriptExtensions = ".sh .bash .py .js .mjs .cjs .ts .ps1"

	maxCommands   = 256
	maxSpeltCalls = 4096
	maxFolders    = 5
)

// literals says what a string means that names a script.
type literals struct {
	count bool   // it is started, or lies beside the program
	spelt string // unless it is part of these commands, which say what is done with it
}

func (f *reachFinder) search(nodes []node, around literals) {
	for _, statement := range split(nodes, ";") {
		if f.language == Python && len(statement) > 1 && statement[0].isName("from import") {
			f.pythonModules(pythonImports(statement))
			continue
		}
		f.assign(statement)
		beside := slices.ContainsFunc(statement, func(n node) bool {
			return n.isName("__dirname __file__") || n.isGroup("(") && len(n.kids) > 0 && n.kids[0].isName("__file__")
		})
		f.statement(statement, literals{around.count || beside, around.spelt})
	}
}

func (f *reachFinder) statement(nodes []node, around literals) {
	for i, n := range nodes {
		last := nodeAt(nodes, i-1)
		spelt := f.call(nodes[:i], n)
		starts := n.isGroup("(") && (spelt != "" || f.mayStart(nodes[:i]))
		if starts && (spelt == "" || strings.Contains(spelt, unknownWord)) || n.isGroup("(") && (f.opaque[last.text] || last.isName("eval require import import_module")) {
			f.opaque[f.scope.function] = f.scope.function != ""
		}
		switch {
		case n.kind == textNode && last.isName("from import"):
			f.module(n.text)
		case n.kind == textNode && around.count:
			for word := range strings.FieldsSeq(withoutMarks(n.text)) {
				if among(path.Ext(word), scriptExtensions) && !strings.Contains(around.spelt, word) {
					f.Files = append(f.Files, strings.TrimPrefix(word, "/"))
				}
			}
		case n.isGroup(":") || n.isGroup("{"):
			f.block(nodes[:i], n.kids)
		case last.is("=>") && !slices.ContainsFunc(nodes[i:min(len(nodes), i+maxSpeltNodes)], func(n node) bool { return n.is("=>") || n.is(",") }) && len(nodes)-i <= maxSpeltNodes:
			f.block(nodes[:i], nodes[i:])
			return
		case starts:
			f.search(n.kids, literals{true, spelt[:min(len(spelt), maxSpeltLength)]})
		case len(n.kids) > 0:
			f.search(n.kids, around)
		}
	}
}

func (f *reachFinder) block(head, body []node) {
	if name, parameters, found := functionBefore(f.language, head); found {
		f.function(name, parameters, body)
		return
	}
	f.scope.branches++
	f.search(body, literals{})
	f.scope.branches--
}

// call notes what n starts, loads or adds to Python's path, if the nodes before it name such a function.
// It returns the commands that it could spell.
func (f *reachFinder) call(before []node, n node) (spelt string) {
	back := func(steps int) node { return nodeAt(before, len(before)-steps) }
	switch function := back(1); {
	case function.isName("$") && n.glued && (n.kind == textNode || n.kind == templateNode): // the shell of Bun and zx
		f.commands(func(s *spelling) string { return s.value([]node{n}) })
	case !n.isGroup("(") || function.kind != nameNode || back(2).isName("def function"):
	case f.wrappers[function.text] != nil && (!back(2).is(".") || back(3).isName("self this")):
		for _, line := range f.wrappers[function.text] {
			spelt += f.commands(func(s *spelling) string { return withArguments(line, s.arguments(n.kids)) })
		}
	case function.isName(starters) && f.startsPrograms(before):
		return f.commands(func(s *spelling) string { return commandOf(s, n.kids) })
	case function.isName("require import"):
		for _, name := range f.valuesOf(append(split(n.kids, ","), nil)[0]) {
			f.module(choose(strings.HasPrefix(name, unknownWord+"/"), "."+strings.TrimPrefix(name, unknownWord), name))
		}
	case function.isName("import_module"):
		for _, name := range f.valuesOf(n.kids) {
			f.pythonModules("", []pythonImport{{name: name}})
		}
	case function.isName("insert append") && back(3).isName("path") && back(5).isName("sys") && len(n.kids) > 0:
		arguments := split(n.kids, ",")
		for _, folder := range f.valuesOf(arguments[len(arguments)-1]) {
			if folder = path.Clean("./"+strings.TrimPrefix(folder, unknownWord)) + "/"; len(f.folders) < maxFolders && folder != "./" && !slices.Contains(f.folders, folder) {
				f.folders = append(f.folders, folder)
			}
		}
	}
	return spelt
}

func (f *reachFinder) defines(function string) bool { return f.defined[function] }

// receiverOf returns what the function at the end of the nodes is called on, if anything.
// For the result of a call, as in Lint().run, that is the name before the brackets.
func receiverOf(before []node) (receiver node, isResult bool) {
	back := func(steps int) node { return nodeAt(before, len(before)-steps) }
	if !back(2).is(".") {
		return node{}, false
	}
	isResult = back(3).isGroup("(") && back(4).kind == nameNode && !back(4).isName("require import __import__ import_module await return")
	return choose(isResult, back(4), back(3)), isResult
}

// mayStart reports whether the nodes end in a function that could run a script among its arguments, for all that is known of it.
func (f *reachFinder) mayStart(before []node) bool {
	function := nodeAt(before, len(before)-1)
	if !function.isName(starters) || nodeAt(before, len(before)-2).isName("def function") {
		return false
	}
	receiver, isResult := receiverOf(before)
	if f.defines(function.text) && (receiver.kind == endNode || receiver.isName("self this") || isResult) {
		return f.opaque[function.text]
	}
	return receiver.kind != textNode && !receiver.isName("RegExp asyncio anyio trio")
}

// startsPrograms tells subprocess.run from asyncio.run, child_process.exec from a pattern's, and both from the script's own.
func (f *reachFinder) startsPrograms(before []node) bool {
	method := before[len(before)-1]
	receiver, _ := receiverOf(before)
	if receiver.kind == endNode {
		return !f.defines(method.text)
	}
	return !method.isName("run call exec") || receiver.isGroup("(") || receiver.isName("sp cp sh shell shelljs") || receiver.kind == nameNode && holdsAny(strings.ToLower(receiver.text), "proc child")
}

// commandOf spells the command line of a call. Only its first argument may be a whole one.
func commandOf(s *spelling, call []node) (line string) {
	for i, word := range s.arguments(call) {
		line += choose(i == 0, word, " "+asWord(word))
	}
	if line == "" {
		line = s.option(call, "cmd")
	}
	if dir := s.option(call, "cwd"); dir != "" && dir != unknownWord && dir[0] != '/' {
		return "cd " + asWord(dir) + " && " + line
	}
	return line
}

// withArguments fills in a command that a function runs.
func withArguments(line string, arguments []string) string {
	for i := range maxArguments {
		value := unknownWord
		if i < len(arguments) {
			isProgram := strings.Contains("&& "+line, "&& "+parameterWord(i))
			value = choose(isProgram, arguments[i], asWord(arguments[i]))
		}
		if line = strings.ReplaceAll(line, parameterWord(i), value); len(line) > maxSpeltLength {
			return ""
		}
	}
	return line
}

// commands keeps each way in which a command may be spelt, also for the callers of the function that runs it.
func (f *reachFinder) commands(spell func(*spelling) string) (kept string) {
	if f.calls++; f.calls > maxSpeltCalls {
		return ""
	}
	for _, line := range f.spellings(spell) {
		if len(line) > maxSpeltLength {
			continue
		}
		if name := f.scope.function; strings.Contains(line, "$ARGUMENT") && name != "" && len(f.wrappers[name]) < maxValues && !slices.Contains(f.wrappers[name], line) {
			f.wrappers[name] = append(f.wrappers[name], line)
		}
		if slices.Contains(f.Commands, line) {
			kept += line + "\n"
		} else if len(f.Commands) < maxCommands {
			f.Commands, kept = append(f.Commands, line), kept+line+"\n"
		}
	}
	return kept
}

func (f *reachFinder) module(name string) {
	if !strings.HasSuffix(name, ".json") && !strings.Contains(name, "$") {
		f.Files = append(f.Files, moduleFiles(JavaScript, name)...)
	}
}

func (f *reachFinder) pythonModules(from string, imported []pythonImport) {
	dots := len(from) - len(strings.TrimLeft(from, "."))
	folders := choose(dots > 0, []string{strings.Repeat("../", min(max(0, dots-1), maxDepth))}, f.folders)
	for _, i := range imported {
		for _, folder := range folders {
			for part := range strings.SplitSeq(strings.Trim(from+"."+i.name, "."), ".") {
				if len(folder) < maxEvidence && len(f.Files) < MaxReached {
					f.Files = append(f.Files, folder+part+".py", folder+part+"/__init__.py")
					folder += part + "/"
				}
			}
		}
	}
}

type pythonImport struct{ name, alias string }

// pythonImports reads `import a.b as c, d` or `from a import b as c, d`.
func pythonImports(statement []node) (from string, imported []pythonImport) {
	dotted := func(nodes []node) string {
		var name strings.Builder
		for _, n := range nodes[:min(len(nodes), maxLookahead)] {
			name.WriteString(n.text)
		}
		return name.String()
	}
	i := slices.IndexFunc(statement, func(n node) bool { return n.isName("import") })
	names := statement[i+1:]
	if len(names) == 1 && names[0].kind == groupNode {
		names = names[0].kids
	}
	for _, part := range split(names, ",") {
		if n := len(part); n > 2 && part[n-2].isName("as") {
			imported = append(imported, pythonImport{dotted(part[:n-2]), part[n-1].text})
		} else {
			imported = append(imported, pythonImport{name: dotted(part)})
		}
	}
	return dotted(statement[1:max(1, i)]), imported
}
