package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// A step is a place where a live file runs commands.
type step struct {
	view
	cwd string // as written
	// testing is set in a task that is there to run tests or samples, and
	// installing in one that a package manager runs unasked.
	testing, installing bool
}

// wakeWhatRuns finds the dormant files that a live file runs or opens.
func (v view) wakeWhatRuns() {
	base, s := fold(path.Base(v.as)), step{view: v, cwd: v.cwd}
	switch {
	case v.format.isData():
		documents, err := parse(v.text, v.format)
		v.refuseLimit(err)
		for _, root := range documents {
			s.openFolders(root)
			s.walk(root, "", false)
		}
	case containsAny(base, "makefile", "justfile") || oneOf(path.Ext(base), ".mk", ".just"):
		s.recipes()
	case strings.Contains(base, "dockerfile") || base == "containerfile":
		s.run(strings.NewReplacer("\nRUN ", "\n", "\nWORKDIR ", "\ncd ").Replace(v.text))
	case v.format == scriptFormat || v.format == batchFormat:
		s.run(v.text)
	}
}

// runsThings reports whether a text is worth wakeWhatRuns.
func (j job) runsThings(text []byte) bool {
	return !j.fixture && !j.template && mayRun(j.as, j.form) && (j.via != "" || mentionsSample(string(text)))
}

// walk runs the texts under keys such as "run", each in the directory that is set nearest to it.
func (s step) walk(node *jsontree.Node, key string, runs bool) {
	if node == nil || !s.spend(1) {
		return
	}
	if runs && node.Text != "" {
		s.run(node.Text)
	}
	if runs && strings.HasSuffix(key, "command") && len(node.Items) > 1 { // a program and its arguments
		s.run(s.joined(leaves(node, nil)))
	}
	for _, item := range node.Items {
		s.walk(item, key, runs)
	}
	s.cwd = cmp.Or(node.Get("working-directory").Str(), node.Get("defaults", "run", "working-directory").Str(),
		node.Get("options", "cwd").Str(), node.Get("cwd").Str(), node.Get("dir").Str(), s.cwd)
	if command := node.Get("command").Str(); command != "" && node.Get("args") != nil {
		s.run(s.joined(leaves(node.Get("args"), []string{command})))
	}
	for _, member := range node.Members {
		inner, name := s, plainKey(member.Key)
		if oneOf(key, "scripts", "tasks", "jobs") && !oneOf(name, "command", "args") {
			if inner = s.named(member.Key); !inner.isAskedFor(member.Key) {
				continue
			}
		}
		describes := oneOf(name, "name", "label", "description", "desc", "env", "defaults")
		inner.walk(member.Value, name, !describes && (runs || isRunKey(name) || name == "entry"))
	}
}

// isAskedFor reports whether a task may run. Of a package among samples or test
// data, only the one that something live names does, and the install hooks.
func (s step) isAskedFor(name string) bool {
	if s.only != "" {
		return oneOf(name, s.only, "pre"+s.only, "post"+s.only) || s.installing && s.only == "install"
	}
	return s.installing || s.via != "" || !isExample(strings.Split(fold(s.root), "/"), "", s.format)
}

// named is the step under a name of package.json, a Makefile or a workflow.
func (s step) named(name string) step {
	name = strings.ReplaceAll(fold(name), ":", "-")
	s.installing = oneOf(name, "preinstall", "install", "postinstall", "prepare", "preprepare", "postprepare", "prepublish", "dependencies")
	s.testing = namesSample(name) || oneOf(name, "pretest", "posttest", "check", "coverage", "bench", "benchmark")
	return s
}

// recipes runs each line of a Makefile or justfile, which starts in a shell of its own.
func (s step) recipes() {
	target := s
	for line := range strings.Lines(unwrapped(s.text)) {
		if command := strings.TrimLeft(line, " \t"); command != line {
			target.run(strings.ReplaceAll(strings.TrimLeft(command, "@-+"), "$(MAKE)", "make"))
		} else if name, _, isRule := strings.Cut(line, ":"); isRule && line[0] != '#' {
			target = s.named(strings.TrimSpace(name))
		}
	}
}

func (s step) run(script string) {
	if s.cwd == "" && s.via == "" && !mentionsSample(script) || !s.spend(len(script)) {
		return
	}
	dialect := shell.Dialect(s.format == batchFormat)
	runs := launch.Script(script, dialect)
	if runs.TooDeep && strings.Contains(strings.TrimSpace(script), "\n") { // a long script changes its directory too often to follow
		for line := range strings.Lines(script) {
			s.run(line)
		}
	} else if runs.TooDeep {
		s.refuse("a command in it has more than %d wrappers or %d words", launch.MaxWrappers, shell.MaxWords)
	}
	sourced := map[string]bool{}
	for command := range shell.Commands(script, dialect) {
		words := shell.Texts(command.Words)
		s.moveHomes(words)
		if len(words) > 1 && (oneOf(words[0], ".", "source") || words[0] == "cat" && command.Piped) {
			sourced[words[1]] = true
		}
		for _, input := range command.Inputs {
			sourced[input.Text] = true
		}
	}
	for _, tool := range runs.Tools {
		s.tool(tool)
	}
	for _, start := range runs.Starts {
		// A file that is only handed to a program, such as a linter or a test runner, is not run by it.
		if start.Target != launch.Pattern && (start.Target != launch.MaybeFile || sourced[start.Name]) {
			s.start(start)
		}
	}
}

func (s step) start(start launch.Start) {
	names := []string{start.Name}
	switch start.Target {
	case launch.PythonModule:
		names = moduleFiles(start.Name)
	case launch.PackageScript, launch.DenoTask:
		names = []string{"package.json", "deno.json"}
	case launch.MakeTarget, launch.JustRecipe:
		names = []string{"Makefile", "justfile"}
	}
	if isTask(start) && s.named(start.Name).testing {
		return
	}
	for _, name := range names {
		for _, d := range s.places(start.Dir, name) {
			for _, file := range d.files {
				s.runFile(file, start)
			}
		}
	}
}

func isTask(start launch.Start) bool {
	return start.Target != launch.File && start.Target != launch.MaybeFile && start.Target != launch.PythonModule
}

func (s step) runFile(file scan.File, start launch.Start) {
	dir := joinPath(s.cwd, start.Dir)
	if len(dir) > prefixLength { // scripts that start each other must not lengthen it for ever
		dir = ""
	}
	j, dormant := wake(file, cmp.Or(s.via, s.file.Path), dir)
	if isTask(start) {
		j.cwd, j.only = "", start.Name
	}
	merelyTests := j.format == codeFormat && !s.installing && (s.testing || isTestCode(fold(path.Base(file.Path))))
	if (dormant || isTask(start) && isExample(strings.Split(fold(j.root), "/"), "", j.format)) && !merelyTests && (file != s.file || isTask(start)) {
		s.further = append(s.further, j)
	}
}

// places resolves a path that could lead to a dormant file, from the file's own
// directory and from the root.
func (s step) places(dir, name string) (all []destination) {
	written := joinPath(joinPath(s.cwd, dir), name)
	rest, start := anchorOf(written)
	if start == outside && rest == "" {
		return nil
	}
	bases := []string{s.root, ""}
	if written == name && name == "." {
		bases = bases[:1]
	}
	var candidates []string
	for _, base := range bases {
		candidates = append(candidates, path.Join(base, rest))
	}
	if dir != "" && name != "." && !strings.HasPrefix(name, "-") { // the script may have left that directory with a subshell
		candidates = append(candidates, path.Join(s.root, name))
	}
	for _, candidate := range slices.Compact(candidates) {
		if mentionsSample(candidate) && s.spend(lookupCost+len(candidate)) {
			if d := s.repo.resolve(candidate); !d.outside && !d.tangled {
				all = append(all, d)
			}
		}
	}
	return all
}

// unwrapped joins the lines that end in a backslash to the next.
func unwrapped(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\\\r\n", " "), "\\\n", " ")
}
