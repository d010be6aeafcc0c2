package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// A search gathers the files that one entry starts, and its surroundings.
type search struct {
	*draft
	files   []scan.Launcher
	visited map[launch.Start]bool
	tools   []launch.Tool // that the entry and its scripts run
	around  []scan.Field
	// indirect is set once the entry itself has been followed, and its surroundings are.
	indirect bool
	// frozen is set for a server. Pins hold its identity, so the files in that stay as they are.
	frozen bool
	// targets are those of make and just, which a frozen identity follows only in part, and wildcards.
	targets     []func()
	targetsRead int
	// filesFollowed counts the files whose imports are in, and mostFiles is where those end.
	filesFollowed, mostFiles int
	moduleDirs               []string // of PYTHONPATH
}

// followLaunch finds what a command comes to in the repository. For a reference
// that nothing loads, it only notes what lies outside.
func (d *draft) followLaunch(kind scan.SubjectKind, started launch.Result) {
	for _, field := range d.ref.Fields {
		switch {
		case field.Role != scan.RoleEnv && (field.Role != scan.RoleHelper || field.Name == "code"):
		case field.Role == scan.RoleEnv:
			started.Starts = append(started.Starts, launch.Preloads(field.Value, "")...)
		case len(field.Value) > maxCommand:
			d.refuse("a command in it is longer than %d KiB", maxCommand>>10)
		default:
			helper := launch.Script(field.Value, shell.POSIX)
			started.Starts, started.Tools = append(started.Starts, helper.Starts...), append(started.Tools, helper.Tools...)
		}
	}
	s := search{draft: d, visited: map[launch.Start]bool{}, frozen: kind == scan.ServerSubject}
	s.command(started, s.cwd(), "")
	if d.ref.Live() {
		s.surround()
	}
	d.ref.Launch.Files, d.ref.Surroundings = s.files, s.around
}

func (d *draft) cwd() string { return d.chosen(scan.RoleDir, "cwd").Value }

// command follows what a command or script starts, and notes the tools that it runs.
func (s *search) command(runs launch.Result, cwd, script string) {
	if runs.TooDeep {
		s.refuse("a script that it starts has a command with more than %d wrappers or %d words", launch.MaxWrappers, shell.MaxWords)
	}
	for _, tool := range runs.Tools {
		if tool.Dir = joinPath(cwd, tool.Dir); s.spend(len(tool.Dir) + len(tool.Name)) {
			s.tools = append(s.tools, tool)
		}
	}
	s.all(runs.Starts, cwd, script)
}

// program reads a file for the entry, and lists it if that fails.
func (s *search) program(file scan.File) program {
	p := s.repo.program(file)
	if p.problem != nil {
		unread := unreadProgram(file, p)
		// A large compiled program is ordinary, and its digest still shows any change.
		f := formatOf(fold(path.Base(file.Path)))
		unread.Expected = p.text == "" && p.digest != "" && !maySurround(file.Path) && (f == unreadFormat || f == unnamedFormat)
		s.gaps = append(s.gaps, unread)
	}
	return p
}

func unreadProgram(file scan.File, p program) scan.Gap {
	return gap(file.Path, "it decides what an agent runs, and could not be read: "+p.problem.Error())
}

// all follows starts from a working directory. script is the directory of the
// script that holds them, if one does; what it starts counts only if it is there.
func (s *search) all(starts []launch.Start, cwd, script string) {
	for _, start := range starts {
		if start.Data && (!s.frozen || s.indirect) {
			continue
		}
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
			root := s.program(file).root
			if entry := cmp.Or(root.Get("project", "scripts", start.Name), root.Get("tool", "poetry", "scripts", start.Name)).Str(); entry != "" {
				module, _, _ := strings.Cut(entry, ":")
				s.add(scan.Launcher{Path: file.Path, Digest: digest([]byte(entry)), Content: entry})
				s.addFiles(in(moduleFiles(module)...), start.Dir)
			}
		}
	case launch.PackageScript:
		for _, file := range in("package.json") {
			s.packageScript(file, start)
		}
	case launch.DenoTask:
		for _, file := range in("deno.json", "deno.jsonc") {
			task := s.program(file).root.Get("tasks", start.Name)
			s.scriptLine(file, cmp.Or(task.Str(), task.Get("command").Str()), start.Dir)
		}
		for _, file := range in("package.json") {
			s.packageScript(file, start)
		}
	case launch.Pattern:
		s.matching(start, script)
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
	s.addFiles(s.keptCopies(written, script), start.Dir)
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
		root := s.program(manifest).root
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
		p := s.program(file)
		if s.add(scan.Launcher{Path: file.Path, Digest: p.digest, Content: p.text, Own: s.repo.isOwnProgram(file.Path) || s.isOwnTest(file.Path)}) {
			s.command(p.runs, cwd, path.Dir(file.Path))
		}
	}
}

func (s *search) add(file scan.Launcher) (isNew bool) {
	same := func(f scan.Launcher) bool {
		return f.Path == file.Path && f.Outside == file.Outside && f.Digest == file.Digest
	}
	if file.Indirect = s.indirect; slices.ContainsFunc(s.files, same) || file.Indirect && file.Digest == "" {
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
