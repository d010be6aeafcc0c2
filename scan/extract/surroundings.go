package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// surround finds whatever else in the repository decides what the entry runs.
// What it finds may start further tools, which have surroundings of their own.
func (s *search) surround() {
	s.indirect = true
	for _, follow := range s.targets {
		follow()
	}
	s.filledIn()
	s.imported()
	if len(s.tools) == 0 {
		return
	}
	for _, field := range s.ref.Fields {
		if field.Role == scan.RoleEnv {
			s.followVariable(field.Name, field.Value)
		} else if field.Role == scan.RoleForward && plainKey(field.Name) == "envfile" {
			s.envFile(joinPath(s.cwd(), field.Value))
		}
	}
	seen := map[string]bool{}
	for i := 0; i < len(s.tools) && s.refusal == ""; i++ {
		tool := s.tools[i]
		// A script may run one tool a thousand times.
		if key := toolKey(tool); !seen[key] && s.spend(len(key)) {
			seen[key] = true
			s.aroundTool(tool)
			s.imported()
		}
	}
	s.inherited()
}

func (s *search) aroundTool(tool launch.Tool) {
	for _, name := range tool.EnvFiles() {
		s.envFile(joinPath(tool.Dir, name))
	}
	for _, arg := range tool.Args {
		if name, value, assigns := strings.Cut(arg, "="); assigns && tool.Is("env cross-env") {
			s.followVariable(name, value)
		}
	}
	if script, selectors := tool.WorkspaceScript(); script != "" {
		s.workspaceScript(script, selectors)
	}
	if tool.Is(pythons) {
		s.inlineImports(tool)
	}
	s.scriptsInTurn(tool)
	s.tasksOf(tool)
	if tool.Installs() {
		s.all([]launch.Start{{Target: launch.PackageScript, Name: "install"}, {Target: launch.PackageScript, Name: "prepare"}}, tool.Dir, "")
	}
	for _, runner := range runners() {
		if tool.Is(runner.tools) {
			runner.surround(s, tool)
		}
	}
}

// note records one setting that decides what the entry runs, and reports whether it is new.
func (s *search) note(field scan.Field) bool {
	if !s.spend(len(s.around)) || slices.Contains(s.around, field) || !s.count(field.Name, field.Value) {
		return false
	}
	s.around = append(s.around, field)
	return true
}

// noteFile records all of a file, where any line of it could matter.
func (s *search) noteFile(file scan.File) {
	s.note(scan.Field{Role: scan.RoleOther, Name: "content", Value: s.program(file).digest, At: scan.Location{File: file.Path}})
}

// filesAt returns the repository's files at a path as an entry writes it.
func (s *search) filesAt(written string) (files []scan.File) {
	if written != "" && s.spend(lookupCost+len(written)) {
		for _, d := range s.destinations(written, "") {
			files = append(files, d.files...)
		}
	}
	return files
}

// dirsAbove returns the directories in which a tool that starts in dir looks
// for its settings, nearest first.
func (s *search) dirsAbove(dir string) (dirs []string) {
	start := s.root
	if found := s.destinations(joinPath(dir, "."), ""); len(found) > 0 && !found[0].outside {
		start = found[0].path
	}
	return slices.Collect(ancestors(start))
}

// filesAbove returns the files of the given names in those directories.
func (s *search) filesAbove(dir string, names ...string) (files []scan.File) {
	for _, above := range s.dirsAbove(dir) {
		for _, name := range names {
			if !s.spend(lookupCost + len(above)) {
				return nil
			}
			d := s.repo.resolve(above + "/" + name)
			if d.outside || d.tangled || d.submodule.Exists() {
				s.note(scan.Field{Role: scan.RoleOther, Name: "link", Value: d.obstacle(), At: scan.Location{File: path.Join(above, name)}})
			}
			files = append(files, d.files...)
		}
	}
	return files
}

// filledIn records the values that the repository gives to the variables of the
// entry and of its scripts' command lines, and follows the command as filled in.
func (s *search) filledIn() {
	wanted := map[string]bool{}
	want := func(value string) {
		for _, name := range envvar.In(value) {
			wanted[strings.ToUpper(name)] = true
		}
	}
	for _, field := range s.ref.Fields {
		want(field.Value)
		// Codex's env_vars and `docker run -e NAME` pass a variable on by its bare name.
		if field.Role == scan.RoleForward || field.Role == scan.RoleArg && field.Value == leadingName(field.Value) && field.Value == strings.ToUpper(field.Value) {
			wanted[strings.ToUpper(field.Value)] = true
		}
		s.filledFromFiles(field.Value)
	}
	for _, tool := range s.tools {
		want(tool.Name + " " + tool.Spec)
	}
	if len(wanted) == 0 {
		return
	}
	variables := s.variables(true)
	for grew := true; grew && s.spend(len(variables)); { // a value may name further variables
		grew = false
		for _, variable := range variables {
			if wanted[strings.ToUpper(variable.Name)] && s.note(variable) {
				want(variable.Value)
				s.followFilled(variable)
				grew = true
			}
		}
	}
}

func (s *search) followFilled(variable scan.Field) {
	argv, filled := slices.Concat([]string{s.ref.Command}, s.ref.Args), false
	for i, word := range argv {
		if slices.Contains(envvar.In(word), variable.Name) {
			argv[i], filled = envvar.Fill(word, variable.Name, variable.Value), true
		}
	}
	if filled && len(variable.Value) <= maxCommand {
		s.command(launch.Command(argv), s.cwd(), "")
	}
}

// filledFromFiles records OpenCode's {file:PATH} and VS Code's ${config:KEY}.
func (s *search) filledFromFiles(value string) {
	for _, rest := range strings.Split(value, "{file:")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		for _, file := range s.filesAt(name) {
			s.noteFile(file)
		}
	}
	for _, rest := range strings.Split(value, "${config:")[1:] {
		key, _, _ := strings.Cut(rest, "}")
		s.noteSettings(s.filesAbove("", ".vscode/settings.json"), func(field scan.Field) bool { return field.Name == key })
	}
}

// noteSettings records the settings of the files that count.
func (s *search) noteSettings(files []scan.File, counts func(scan.Field) bool) {
	for _, file := range files {
		for _, field := range s.settingsIn(file) {
			if counts(field) && s.note(field) {
				s.all(launch.Preloads(field.Value, path.Dir(file.Path)), "", "")
			}
		}
	}
}
