package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// isOwnProgram reports whether a started file is source that the project builds
// or ships, as its nearest manifest shows. Editing that is the project's daily
// work. Any other file exists to start something, and is a launcher.
func (r *repository) isOwnProgram(name string) bool {
	name = fold(name)
	manifests := manifestsFor(path.Ext(name))
	if len(manifests) == 0 || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part[0] == '.' || part == "node_modules" }) {
		return false
	}
	for dir := range ancestors(path.Dir(name)) {
		inside := strings.TrimPrefix(name, dir+"/")
		for _, manifest := range manifests {
			if files := r.resolve(dir + "/" + manifest).files; len(files) > 0 {
				return r.ships(dir, manifest, r.program(files[0]).root, inside)
			}
		}
	}
	return false
}

func manifestsFor(extension string) []string {
	switch extension {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return []string{"package.json", "deno.json", "deno.jsonc"}
	case ".py":
		return []string{"pyproject.toml", "setup.py", "setup.cfg"}
	case ".go":
		return []string{"go.mod"}
	case ".rs":
		return []string{"Cargo.toml"}
	case ".rb":
		return []string{"Gemfile"}
	case ".php":
		return []string{"composer.json"}
	}
	return nil
}

// ancestors yields a directory and those above it. The root comes last, as "".
func ancestors(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for dir = path.Clean(dir); dir != "." && dir != "/" && dir != ".."; dir = path.Dir(dir) {
			if !yield(dir) {
				return
			}
		}
		yield("")
	}
}

// ships reports whether the package in dir builds or ships the file at inside.
func (r *repository) ships(dir, manifest string, root *jsontree.Node, inside string) bool {
	top, _, nested := strings.Cut(inside, "/")
	switch {
	case nested && oneOf(top, "src", "lib", "source"), slices.ContainsFunc(shippedPaths(root), func(shipped string) bool {
		shipped = path.Clean(fold(shipped))
		return inside == shipped || strings.HasPrefix(inside, shipped+"/")
	}):
		return true
	case nested && oneOf(top, "scripts", "script", "tools", "hack", "hooks", "ci", "docs", "test", "tests", "testdata", "examples", "vendor"):
		return false
	case manifest == "go.mod":
		return true
	case path.Ext(inside) == ".py":
		return nested && len(r.resolve(dir+"/"+top+"/__init__.py").files) > 0
	}
	return false
}

// shippedPaths returns the files and directories that a manifest names as its program.
func shippedPaths(root *jsontree.Node) (paths []string) {
	for _, key := range []string{"main", "module", "bin", "exports", "files"} {
		paths = leaves(root.Get(key), paths)
	}
	modules := leaves(root.Get("project", "scripts"), leaves(root.Get("tool", "poetry", "scripts"), leaves(root.Get("tool", "setuptools", "py-modules"), nil)))
	for _, entry := range modules {
		module, _, _ := strings.Cut(entry, ":")
		paths = append(paths, moduleFiles(module)...)
	}
	return paths
}
