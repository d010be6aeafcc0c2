package script

import (
	"path"
	"slices"
	"strings"
)

// Imports returns the local files that a program in JavaScript or Python may
// load or start, as paths from its own folder or the working directory. Most of
// them will not exist: it lists each file that an import could mean.
func Imports(language Language, text string) []string {
	if language != JavaScript && language != Python || len(text) > MaxSize {
		return nil
	}
	a := newAnalysis(text)
	l := a.newLexer(language, a.source)
	var f importFinder
	f.search(language, l.group("", 0), false)
	return f.files
}

type importFinder struct{ files []string }

const (
	starters         = "exec execSync execFile execFileSync spawn spawnSync fork Worker run call check_call check_output Popen system run_path"
	scriptExtensions = ".sh .bash .py .js .mjs .cjs .ts .ps1"
)

// search looks through nodes. started is true where a string that names a script means to run it.
func (f *importFinder) search(language Language, nodes []node, started bool) {
	for _, statement := range split(nodes, ";") {
		beside := started || slices.ContainsFunc(statement, func(n node) bool {
			return n.isName("__dirname __file__") || n.isGroup("(") && len(n.kids) > 0 && n.kids[0].isName("__file__")
		})
		if language == Python && len(statement) > 1 && statement[0].isName("from import") {
			f.pythonModules(statement)
			continue
		}
		var last node
		for _, n := range statement {
			switch {
			case n.kind == textNode && last.isName("from import"):
				f.module(n.text)
			case n.isGroup("(") && last.isName("require import") && len(n.kids) > 0 && n.kids[0].kind == textNode:
				f.module(n.kids[0].text)
			case n.kind == textNode && beside:
				for word := range strings.FieldsSeq(withoutMarks(n.text)) {
					if among(path.Ext(word), scriptExtensions) {
						f.files = append(f.files, strings.TrimPrefix(word, "/"))
					}
				}
			case len(n.kids) > 0:
				f.search(language, n.kids, !n.isGroup("{") && !n.isGroup(":") && (beside || last.isName(starters)))
			}
			last = n
		}
	}
}

func (f *importFinder) module(name string) {
	if !strings.HasSuffix(name, ".json") {
		f.files = append(f.files, moduleFiles(JavaScript, name)...)
	}
}

func (f *importFinder) pythonModules(statement []node) {
	from, imported := pythonImports(statement)
	dots := len(from) - len(strings.TrimLeft(from, "."))
	for _, i := range imported {
		folder := strings.Repeat("../", min(max(0, dots-1), maxDepth))
		for part := range strings.SplitSeq(strings.Trim(from+"."+i.name, "."), ".") {
			if len(folder) < maxEvidence {
				f.files = append(f.files, folder+part+".py", folder+part+"/__init__.py")
				folder += part + "/"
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
