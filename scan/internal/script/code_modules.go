package script

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// maxModules is how many files one script is followed into.
const maxModules = 16

// imported returns what an import gives: the names of a neighbour, or else a library.
func (c *codeRun) imported(name string) value {
	if module, ok := c.neighbour(name); ok {
		return module
	}
	return c.library(name)
}

func (c *codeRun) neighbour(name string) (value, bool) {
	if c.neighbours == nil || c.nested > 0 || len(name) > maxEvidence {
		return value{}, false
	}
	for _, file := range moduleFiles(c.language, name) {
		file = path.Join(c.folder, file)
		if module, known := c.modules[file]; known {
			return module, true
		}
		if len(c.modules) == maxModules {
			continue
		}
		if text, ok := c.neighbours(file); ok {
			return c.load(file, text), true
		}
	}
	return value{}, false
}

// moduleFiles lists the files that the name of a module could mean.
func moduleFiles(language Language, name string) []string {
	if language == Python {
		dots := len(name) - len(strings.TrimLeft(name, "."))
		file := strings.Repeat("../", min(max(0, dots-1), maxDepth)) + strings.ReplaceAll(name[dots:], ".", "/")
		return []string{file + ".py", path.Join(file, "__init__.py")}
	}
	if language != JavaScript || !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
		return nil
	}
	return []string{name, name + ".js", name + "/index.js", strings.TrimSuffix(name, ".js") + ".ts", name + "/index.ts"}
}

// load follows a file's top level, and returns an object with its names.
func (c *codeRun) load(file, text string) value {
	c.modules[file] = value{text: unknown} // for a file that imports it in turn
	if text = replaceMarks(text, '\uFFFD'); path.Ext(file) == ".json" {
		text = "module.exports = " + text
	}
	c.steps, c.reserve = c.steps+stepsPerByte*len(text), c.reserve+len(text)
	outer, folder, declared, conditional := c.scope, c.folder, len(c.declared), c.conditional
	inner := newScope(nil)
	c.scope, c.folder, c.conditional = inner, path.Dir(file), 0
	c.abroad, c.loading = c.abroad+1, c.loading+1
	delete(c.fields, exported)
	l := c.newLexer(c.language, text)
	c.block(l.group("", 0))
	c.abroad, c.loading = c.abroad-1, c.loading-1
	c.scope, c.folder, c.declared, c.conditional = outer, folder, c.declared[:declared], conditional

	module := c.fields[exported]
	module.items, module.text, module.target = slices.Clone(module.items), unknown, ""
	add := func(name string, v value) {
		v.key = name
		module.items = append(module.items, v)
	}
	for _, name := range slices.Sorted(maps.Keys(inner.names)) {
		add(name, inner.names[name])
	}
	for _, target := range slices.Sorted(maps.Keys(c.fields)) {
		if name, ok := strings.CutPrefix(strings.TrimPrefix(target, "module"+fieldOf), "exports"+fieldOf); ok {
			add(name, c.fields[target])
			delete(c.fields, target)
		}
	}
	c.modules[file] = module
	return module
}

const exported = "module" + fieldOf + "exports"
