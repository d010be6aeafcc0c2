package extract

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/extract/internal/shell"
)

// longestFollowed is how much of a started script is searched for what it starts in turn.
const longestFollowed = 256 << 10

// A program is a repository file that an entry starts.
type program struct {
	digest  string
	problem error          // why there is no digest
	starts  []launch.Start // of a shell script
	text    string         // of a Makefile or justfile
	root    *jsontree.Node // of a package.json, deno.json or pyproject.toml
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func (r *repository) program(file scan.File) program {
	return once(&r.programs, file.Path, func() (p program) {
		data, err := r.content(file)
		if err != nil && file.ID != "" {
			return program{digest: "git:" + file.ID}
		} else if err != nil {
			return program{problem: err}
		}
		if bytes.IndexByte(data, 0) < 0 { // a checkout on Windows has other line ends
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		p.digest = digest(data)
		text, err := decode.Text(data[:min(len(data), longestFollowed)])
		if err != nil {
			return p
		}
		base := fold(path.Base(file.Path))
		switch f := formatOf(base); {
		case oneOf(base, "package.json", "deno.json", "deno.jsonc", "pyproject.toml"):
			documents, _ := parse(string(text), f) // what a broken one still says is enough
			p.root = documents[0]
		case strings.HasSuffix(base, "makefile") || strings.HasSuffix(base, "justfile"):
			p.text = string(text)
		case f == scriptFormat || f == batchFormat || f == unnamedFormat && sniffUnnamed(base, text) == scriptFormat:
			p.starts = launch.Script(string(text), f == batchFormat).Starts
		}
		return p
	})
}

// A search gathers the files that one entry starts.
type search struct {
	*draft
	files   []scan.Launcher
	visited map[launch.Start]bool
}

// launchers finds what starts stand for in the repository. For a reference
// that nothing loads, it only notes what lies outside.
func (d *draft) launchers(starts []launch.Start) []scan.Launcher {
	for _, field := range d.ref.Fields {
		switch {
		case len(field.Value) > maxCommand:
		case field.Role == scan.RoleEnv:
			starts = append(starts, launch.Preloads(field.Value, "")...)
		case field.Role == scan.RoleHelper && field.Name != "code":
			starts = append(starts, launch.Script(field.Value, shell.POSIX).Starts...)
		}
	}
	s := search{draft: d, visited: map[launch.Start]bool{}}
	s.all(starts, d.chosen(scan.RoleDir, "cwd").Value, "")
	return s.files
}

// all follows starts from a working directory. script is the directory of the
// script that holds them, if one does; what it starts counts only if it is there.
func (s *search) all(starts []launch.Start, cwd, script string) {
	for _, start := range starts {
		start.Dir = joinPath(cwd, start.Dir)
		if script != "" && start.Target == launch.File {
			start.Target = launch.MaybeFile
		}
		key := launch.Start{Target: start.Target, Name: start.Name, Dir: script + "\x00" + start.Dir}
		if s.visited[key] || !s.spend(lookupCost+len(start.Dir)+len(start.Name)) {
			continue
		}
		s.visited[key] = true
		s.one(start, script)
	}
}

func (s *search) one(start launch.Start, script string) {
	in := func(names ...string) (found []scan.File) {
		for _, name := range names {
			for _, d := range s.destinations(joinPath(start.Dir, name), script) {
				found = append(found, d.files...)
				s.addSubmodule(d)
			}
		}
		return found
	}
	switch start.Target {
	case launch.PythonModule:
		s.addFiles(in(moduleFiles(start.Name)...), start.Dir)
	case launch.PythonScript:
		for _, file := range in("pyproject.toml") {
			root := s.repo.program(file).root
			if entry := cmp.Or(root.Get("project", "scripts", start.Name), root.Get("tool", "poetry", "scripts", start.Name)).Str(); entry != "" {
				module, _, _ := strings.Cut(entry, ":")
				s.add(scan.Launcher{Path: file.Path, Digest: digest([]byte(entry))})
				s.addFiles(in(moduleFiles(module)...), start.Dir)
			}
		}
	case launch.PackageScript:
		for _, file := range in("package.json") {
			s.packageScript(file, start)
		}
	case launch.DenoTask:
		for _, file := range in("deno.json", "deno.jsonc") {
			task := s.repo.program(file).root.Get("tasks", start.Name)
			s.scriptLine(file, cmp.Or(task.Str(), task.Get("command").Str()), start.Dir)
		}
		for _, file := range in("package.json") {
			s.packageScript(file, start)
		}
	case launch.MakeTarget:
		s.recipes(in("GNUmakefile", "Makefile"), start)
	case launch.JustRecipe:
		s.recipes(in("justfile", ".justfile"), start)
	default:
		s.file(start, script)
	}
}

func (s *search) file(start launch.Start, script string) {
	written := joinPath(start.Dir, start.Name)
	before := len(s.files)
	all := s.destinations(written, script)
	for _, d := range all {
		s.addSubmodule(d)
		s.addFiles(d.files, start.Dir)
		if len(d.files) == 0 && !d.outside && !d.tangled {
			s.addFiles(s.entryPoints(d.path), start.Dir)
		}
	}
	name, anchor := anchorOf(written)
	switch {
	case anchor == outside && start.Target == launch.File:
		s.add(scan.Launcher{Path: written, Outside: true})
	case len(all) > 0 && all[0].outside && (start.Target == launch.File || !strings.Contains(written, "..")):
		s.add(scan.Launcher{Path: all[0].path, Outside: true, Digest: s.linkDigest(written, all[0])})
	case len(s.files) > before || start.Target != launch.File || len(all) > 0 && len(all[0].files) > 0:
	case len(all) > 0 && anchor != unknownVariable:
		s.add(scan.Launcher{Path: cmp.Or(all[0].path, ".")})
	default:
		s.add(scan.Launcher{Path: name, Outside: strings.HasPrefix(path.Join(s.root, name), "../")})
	}
}

// linkDigest makes the target of a symlink that leaves the repository part of
// the identity, as a path written in the entry already is.
func (s *search) linkDigest(written string, d destination) string {
	if strings.HasSuffix(path.Clean(written), strings.TrimLeft(d.path, "./")) {
		return ""
	}
	return digest([]byte(d.path))
}

// entryPoints returns the files that run when a directory, or a script named
// without its extension, is started.
func (s *search) entryPoints(dir string) (files []scan.File) {
	names := []string{".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts", "/__main__.py", "/Program.cs"}
	for _, manifest := range s.repo.resolve(dir + "/package.json").files {
		root := s.repo.program(manifest).root
		names = append(names, "/"+root.Get("main").Str(), "/"+root.Get("bin").Str())
		for _, bin := range root.Get("bin").Pairs() {
			names = append(names, "/"+bin.Value.Str())
		}
	}
	for _, name := range names {
		if s.spend(lookupCost + len(dir)) {
			files = append(files, s.repo.resolve(dir+name).files...)
		}
	}
	if launch.Name(s.ref.Launch.Program) == "go" || slices.ContainsFunc(s.ref.Launch.Shell, func(line string) bool { return strings.Contains(line, "go run") }) || len(s.files) > 0 {
		inside := s.repo.under(dir)
		s.spend(len(inside))
		for _, entry := range inside {
			if strings.HasSuffix(entry.folded, ".go") && !isTestCode(path.Base(entry.folded)) && path.Dir(entry.folded) == path.Clean(fold(dir)) {
				files = append(files, s.repo.resolve(entry.Path).files...)
			}
		}
	}
	return files
}

func (s *search) addSubmodule(d destination) {
	if d.submodule.Exists() {
		s.add(scan.Launcher{Path: d.path, Digest: d.submodule.ID})
	}
}

func (s *search) addFiles(files []scan.File, cwd string) {
	for _, file := range files {
		if s.refusal != "" {
			return
		}
		p := s.repo.program(file)
		if p.problem != nil {
			s.gaps = append(s.gaps, gap(file.Path, "a server starts this file, and it could not be read: "+p.problem.Error()))
		}
		if s.add(scan.Launcher{Path: file.Path, Digest: p.digest}) {
			s.all(p.starts, cwd, path.Dir(file.Path))
		}
	}
}

func (s *search) add(file scan.Launcher) (isNew bool) {
	if slices.Contains(s.files, file) {
		return false
	}
	if len(s.files) == maxLaunchers {
		s.refuse("a server in it starts more than %d files", maxLaunchers)
		return false
	}
	s.files = append(s.files, file)
	return true
}

// destinations resolves a path from each directory that a client might start
// in, the likeliest first.
func (s *search) destinations(written, script string) (all []destination) {
	name, anchor := anchorOf(written)
	if !s.ref.Live() || anchor == outside && name == "" {
		return nil
	}
	bases := []string{s.root, "", strings.TrimSuffix(path.Dir(s.as), ".")}
	if script != "" {
		bases = append(bases, script)
	}
	for i, base := range slices.Compact(bases) {
		d := s.repo.resolve(base + "/" + name)
		if d.tangled {
			s.refuse("a server in it starts a file behind %s", d.obstacle())
		}
		if i == 0 || !d.outside && !slices.ContainsFunc(all, func(seen destination) bool { return seen.path == d.path }) {
			all = append(all, d)
		}
	}
	return all
}
