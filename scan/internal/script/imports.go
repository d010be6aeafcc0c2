package script

import (
	"path"
	"slices"
	"strings"
)

// A Reach is what a program in JavaScript or Python may load or start.
type Reach struct {
	// Files are paths from the program's own folder or the working directory.
	// Most of them will not exist: it lists each file that an import could mean.
	Files    []string
	Commands []string // lines of shell, as far as they are spelt out
}

// ReachOf finds that in a program's text.
func ReachOf(language Language, text string) Reach {
	if language != JavaScript && language != Python || len(text) > MaxSize {
		return Reach{}
	}
	a := newAnalysis(text)
	l := a.newLexer(language, a.source)
	f := importFinder{variables: map[string]string{}, folders: []string{""}}
	f.search(language, l.group("", 0), false)
	return f.Reach
}

type importFinder struct {
	Reach
	variables map[string]string // as they were last spelt
	folders   []string          // in which Python looks for modules
}

const (
	starters = "exec execSync execFile execFileSync execAsync execFileAsync execa execaSync spawn spawnSync fork Worker " +
		"run call check_call check_output Popen popen system getoutput run_path create_subprocess_exec create_subprocess_shell spec_from_file_location"
	scriptExtensions = ".sh .bash .py .js .mjs .cjs .ts .ps1"

	maxCommands  = 256
	maxFolders   = 5
	maxVariables = 4096
	// MaxReached is how many files of a [Reach] are worth looking for.
	MaxReached = 5000
)

// search looks through nodes. started is true where a string that names a script means to run it.
func (f *importFinder) search(language Language, nodes []node, started bool) {
	for _, statement := range split(nodes, ";") {
		if language == Python && len(statement) > 1 && statement[0].isName("from import") {
			f.pythonModules(statement)
			continue
		}
		beside := started || slices.ContainsFunc(statement, func(n node) bool {
			return n.isName("__dirname __file__") || n.isGroup("(") && len(n.kids) > 0 && n.kids[0].isName("__file__")
		})
		f.assignment(statement)
		var last node
		for i, n := range statement {
			f.call(statement[:i], n)
			switch {
			case n.kind == textNode && last.isName("from import"):
				f.module(n.text)
			case n.isGroup("(") && last.isName("require import") && len(n.kids) > 0 && n.kids[0].kind == textNode:
				f.module(n.kids[0].text)
			case n.kind == textNode && beside:
				for word := range strings.FieldsSeq(withoutMarks(n.text)) {
					if among(path.Ext(word), scriptExtensions) {
						f.Files = append(f.Files, strings.TrimPrefix(word, "/"))
					}
				}
			case len(n.kids) > 0:
				f.search(language, n.kids, !n.isGroup("{") && !n.isGroup(":") && (beside || last.isName(starters)))
			}
			last = n
		}
	}
}

func (f *importFinder) spelling() *spelling { return &spelling{f.variables, maxSpeltNodes} }

// assignment keeps the path or the command that a statement puts into a variable.
func (f *importFinder) assignment(statement []node) {
	const longestStart = 5 // as in `export const name: string`
	start := statement[:min(len(statement), longestStart+1)]
	equals := slices.IndexFunc(start, func(n node) bool { return n.is("=") })
	name := slices.IndexFunc(start, func(n node) bool { return !n.isName("export const let var") })
	if equals > 0 && len(f.variables) < maxVariables && start[name].kind == nameNode && (name+1 == equals || start[name+1].is(":")) {
		f.variables[start[name].text] = f.spelling().value(statement[equals+1:])
	}
}

// call notes what n starts, loads or adds to Python's path, if the nodes before it name such a function.
func (f *importFinder) call(before []node, n node) {
	if len(before) == 0 {
		return
	}
	switch last := before[len(before)-1]; {
	case last.isName("$") && n.glued && (n.kind == textNode || n.kind == templateNode): // the shell of Bun and zx
		f.command(f.spelling().value([]node{n}))
	case !n.isGroup("("):
	case last.isName(starters):
		f.command(f.spelling().line(n.kids))
	case last.isName("require import") && len(n.kids) > 0 && n.kids[0].kind != textNode:
		if name := f.spelling().value(n.kids); name != "" {
			f.module("./" + path.Clean(strings.TrimLeft(name, "/")))
		}
	case last.isName("insert append") && len(before) > 4 && before[len(before)-3].isName("path") && before[len(before)-5].isName("sys") && len(n.kids) > 0:
		arguments := split(n.kids, ",")
		for _, folder := range slices.Backward(endsOf(f.spelling().value(arguments[len(arguments)-1]))) {
			if len(f.folders) < maxFolders && folder != "." && !slices.Contains(f.folders, folder+"/") {
				f.folders = append(f.folders, folder+"/")
			}
		}
	}
}

func (f *importFinder) command(line string) {
	if len(line) > maxSpeltLength || len(f.Commands) == maxCommands || strings.Trim(strings.ReplaceAll(line, unknownWord, ""), " ") == "" {
		return
	}
	f.Commands = append(f.Commands, line)
	for word := range strings.FieldsSeq(line) {
		if word = strings.Trim(word, `"';`); among(path.Ext(word), scriptExtensions) {
			f.Files = append(f.Files, endsOf(word)...)
		}
	}
}

func (f *importFinder) module(name string) {
	if !strings.HasSuffix(name, ".json") {
		f.Files = append(f.Files, moduleFiles(JavaScript, name)...)
	}
}

func (f *importFinder) pythonModules(statement []node) {
	from, imported := pythonImports(statement)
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
