package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// isOwnProgram reports whether a started file is source that the project builds
// or ships, as its nearest manifest shows. Editing that is the project's daily
// work. Any other file exists to start something, and is a launcher.
func (r *repository) isOwnProgram(name string) bool {
	name = fold(name)
	manifests := manifestsFor(path.Ext(name))
	dotnet := oneOf(path.Ext(name), ".cs", ".csproj")
	if len(manifests) == 0 && !dotnet || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part[0] == '.' || part == "node_modules" }) {
		return false
	}
	if dotnet { // a project builds all that lies beside it
		top, _, _ := strings.Cut(name, "/")
		return !isSideDir(top) && slices.ContainsFunc(r.under(strings.TrimSuffix(path.Dir(name), ".")), func(e indexed) bool {
			return path.Ext(e.folded) == ".csproj" && path.Dir(e.folded) == path.Dir(name)
		})
	}
	for dir := range ancestors(path.Dir(name)) {
		inside := strings.TrimPrefix(name, dir+"/")
		for _, manifest := range manifests {
			if files := r.resolve(dir + "/" + manifest).files; len(files) > 0 {
				// A list of requirements may lie inside a package whose manifest is further up.
				if own := r.ships(dir, manifest, r.program(files[0]).root, inside); own || manifest != "requirements.txt" {
					return own
				}
			}
		}
	}
	return false
}

// isOwnTest reports whether a file is one of the project's tests, which a hook hands
// to a test runner. The runner would run it just the same if it were not named.
func (s *search) isOwnTest(name string) bool {
	if f := classify(name); s.frozen || f.format != codeFormat || !f.fixture || f.example || strings.Contains("/"+name, "/.") {
		return false
	}
	return slices.ContainsFunc(s.tools, func(tool launch.Tool) bool {
		i := slices.IndexFunc(tool.Args, func(arg string) bool { return path.Base(arg) == path.Base(name) })
		return i >= 0 && slices.ContainsFunc(append([]string{tool.Name}, tool.Args[:i]...), func(word string) bool {
			return oneOf(word, "pytest", "vitest", "jest", "mocha", "ava", "tap", "--test") || word == "test" && tool.Is("bun deno")
		})
	})
}

func manifestsFor(extension string) []string {
	switch extension {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return []string{"package.json", "deno.json", "deno.jsonc"}
	case ".py":
		return []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"}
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
	case nested && oneOf(top, "dist", "build") && isServerPackage(root):
		return true
	case nested && isSideDir(top):
		return false
	case !nested && oneOf(strings.TrimSuffix(top, path.Ext(top)), "main", "index", "server", "app", "mcp_server", "mcp-server") &&
		(isServerPackage(root) || r.requiresSDK(dir, manifest)):
		return true
	case manifest == "go.mod":
		return true
	case path.Ext(inside) == ".py":
		project := strings.ReplaceAll(fold(root.Get("project", "name").Str()), "-", "_")
		return nested && (top == project || len(r.resolve(dir+"/"+top+"/__init__.py").files) > 0)
	}
	return false
}

// isSideDir reports whether a directory holds what helps with a project, and is no part of its program.
func isSideDir(name string) bool {
	return oneOf(name, "scripts", "script", "tools", "hack", "hooks", "ci", "docs", "test", "tests", "testdata", "examples", "vendor")
}

// isServerPackage reports whether a manifest depends on an SDK for writing MCP servers.
func isServerPackage(root *jsontree.Node) bool {
	names := leaves(root.Get("project", "dependencies"), nil)
	for _, dependency := range root.Get("dependencies").Pairs() {
		names = append(names, dependency.Key)
	}
	return slices.ContainsFunc(names, isSDK)
}

// requiresSDK is isServerPackage for a Python project that has only a list of requirements.
func (r *repository) requiresSDK(dir, manifest string) bool {
	return manifest == "requirements.txt" && slices.ContainsFunc(r.resolve(dir+"/"+manifest).files, func(file scan.File) bool {
		return slices.ContainsFunc(strings.Fields(r.program(file).text), isSDK)
	})
}

func isSDK(dependency string) bool {
	return strings.HasPrefix(dependency, "@modelcontextprotocol/") || oneOf(dependency[:strings.IndexAny(dependency+" ", " [<>=~!")], "mcp", "fastmcp")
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
