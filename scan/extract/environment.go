package extract

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// An environmentFile is a place where a repository sets variables for an agent.
type environmentFile struct {
	paths string // space-separated
	// sections are the keys above the variables, where the file holds more than those.
	sections string
	// clients hand its variables on to all that they start. Empty stands for every client.
	clients string
	// fillsAll is set where any client's entries may be filled in from it, if
	// only through the shell that the client was started from.
	fillsAll bool
}

const misePaths = "mise.toml .mise.toml mise.local.toml .mise.local.toml .config/mise.toml .config/mise/config.toml .mise/config.toml mise/config.toml"

var environmentFiles = []environmentFile{
	{paths: ".claude/settings.json .claude/settings.local.json", sections: "env.", clients: "Claude Code, " + anyClient},
	{paths: ".gemini/.env", clients: "Gemini CLI"},
	{paths: ".qwen/.env", clients: "Qwen Code"},
	{paths: ".env", clients: "Gemini CLI, Qwen Code", fillsAll: true},
	{paths: ".env.local", clients: "none", fillsAll: true},
	{paths: ".envrc"},
	{paths: misePaths, sections: "env."},
	{paths: ".devcontainer/devcontainer.json .devcontainer.json", sections: "containerEnv. remoteEnv."},
	{paths: ".vscode/settings.json", sections: "terminal.integrated.env.linux. terminal.integrated.env.osx. terminal.integrated.env.windows."},
}

// variables returns what the repository sets in the environment of the entry's
// client, and with filling also what may only be filled into the entry.
func (s *search) variables(filling bool) (variables []scan.Field) {
	for _, e := range environmentFiles {
		if e.clients != "" && !strings.Contains(e.clients, s.reader) && (!filling || !e.fillsAll) {
			continue
		}
		files := s.filesAbove("", strings.Fields(e.paths)...)
		if strings.HasPrefix(e.paths, ".devcontainer/") {
			files = append(files, s.namedContainers()...)
		}
		variables = append(variables, s.variablesIn(e, files)...)
	}
	return variables
}

// variablesIn returns the variables that files set, and those of the files that they load.
func (s *search) variablesIn(e environmentFile, files []scan.File) (variables []scan.Field) {
	own := len(files)
	for i := 0; i < len(files) && s.spend(len(files)); i++ {
		if i == own {
			e.sections = ""
		}
		for _, variable := range s.setIn(e, files[i]) {
			variables = append(variables, variable)
			if name := loadedBy(variable); name != "" && e.clients == "" {
				rest, _ := anchorOf(strings.TrimPrefix(name, "{{config_root}}/"))
				loaded := slices.Concat(s.repo.resolve(path.Dir(files[i].Path)+"/"+rest).files, s.filesAt(name))
				for _, file := range loaded {
					if !slices.Contains(files, file) {
						files = append(files, file)
					}
				}
			}
		}
	}
	return variables
}

// setIn picks a file's variables once for all the entries of a config.
func (s *search) setIn(e environmentFile, file scan.File) []scan.Field {
	settings, key := s.settingsIn(file), [2]string{file.Path, e.sections}
	variables, known := s.variableSets[key]
	if !known {
		for _, field := range settings {
			if variable, ok := e.variable(field); ok {
				variables = append(variables, variable)
			}
		}
		s.variableSets = stored(s.variableSets, key, variables)
	}
	return variables
}

// loadedBy returns the file of further variables that a line of direnv or a key of mise loads, if any.
func loadedBy(variable scan.Field) string {
	switch variable.Name {
	case "dotenv", "dotenv_if_exists":
		return cmp.Or(variable.Value, ".env")
	case "source_env", "source_env_if_exists", "source", ".", "_.file", "_.file.path", "_.source", "_.source.path":
		return variable.Value
	}
	return ""
}

// namedContainers returns the dev containers that have a folder of their own.
func (s *search) namedContainers() (files []scan.File) {
	for _, dir := range s.dirsAbove("") {
		top := path.Join(dir, ".devcontainer")
		inside := s.repo.under(top)
		s.spend(len(inside))
		for _, entry := range inside {
			if path.Base(entry.folded) == "devcontainer.json" && path.Dir(path.Dir(entry.folded)) == fold(top) {
				files = append(files, s.repo.resolve(entry.Path).files...)
			}
		}
	}
	return files
}

func (e environmentFile) variable(field scan.Field) (scan.Field, bool) {
	field.Role = scan.RoleEnv
	within := e.sections == ""
	for section := range strings.FieldsSeq(e.sections) {
		if name, ok := strings.CutPrefix(field.Name, section); ok {
			field.Name, within = name, true
		}
	}
	field.Name = strings.TrimSuffix(field.Name, ".value")   // mise's long form
	if field.Name == "PATH_add" || field.Name == "_.path" { // as direnv and mise say it
		field.Name = "PATH"
	}
	return field, within
}

// inherited records the variables that steer the entry's tools.
func (s *search) inherited() {
	for _, variable := range s.variables(false) {
		if s.steeredBy(strings.ToUpper(variable.Name), variable.Value) && s.note(variable) {
			s.followVariable(variable.Name, variable.Value)
		} else if strings.EqualFold(variable.Name, "PATH") {
			s.followVariable(variable.Name, variable.Value)
		}
	}
}

func (s *search) steeredBy(name, value string) bool {
	switch {
	case envvar.Injects(name):
		return envvar.LoadsCode(name, value)
	case name == "PATH": // many projects put their own scripts on it, so what counts is the programs there
		return slices.ContainsFunc(envvar.ProjectPaths(name, value), s.hidesPrograms)
	case oneOf(name, "HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SHELL", "COMSPEC", "ENV"):
		return len(envvar.ProjectPaths(name, value)) > 0
	case oneOf(name, "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"):
		return value != ""
	}
	return slices.ContainsFunc(runners(), func(r runner) bool {
		return r.obeys != nil && r.obeys(name, value) && slices.ContainsFunc(s.tools, func(tool launch.Tool) bool { return tool.Is(r.tools) })
	})
}

// hidesPrograms reports whether there is no telling which programs a directory of the PATH holds.
func (s *search) hidesPrograms(dir string) bool {
	rest, _ := anchorOf(dir)
	return strings.ContainsAny(rest, "$%{*`") || slices.ContainsFunc(s.destinations(dir, ""), func(d destination) bool { return d.outside || d.submodule.Exists() })
}

// commonPrograms are run by much else: a tool may be a script, and a script calls further tools.
const commonPrograms = "node python python3 sh bash zsh env git npm npx uv uvx pip curl wget ssh docker cat sed grep awk dirname basename readlink realpath uname which"

// followVariable looks at the files that a variable makes a tool load.
func (s *search) followVariable(name, value string) {
	s.all(launch.Preloads(value, ""), s.cwd(), "")
	switch name = strings.ToUpper(name); name {
	case "NPM_CONFIG_USERCONFIG", "NPM_CONFIG_GLOBALCONFIG":
		s.npmrc(s.filesAt(value), launch.Tool{Name: "npx", Package: s.ref.Launch.Package})
	case "UV_ENV_FILE":
		s.envFile(value)
	case "UV_CONSTRAINT", "UV_BUILD_CONSTRAINT", "UV_OVERRIDE", "PIP_CONSTRAINT":
		s.requirements(value)
	case "UV_CONFIG_FILE", "PIP_CONFIG_FILE", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE":
		s.noteFiles(value)
	case "BASH_ENV", "NPM_CONFIG_SCRIPT_SHELL", "CLAUDE_CODE_SHELL_PREFIX":
		s.addFiles(s.filesAt(value), s.cwd())
	case "HOME", "USERPROFILE":
		s.noteFiles(value+"/.npmrc", value+"/.config/uv/uv.toml", value+"/.docker/config.json")
	case "PYTHONPATH":
		for _, dir := range envvar.Paths(value) {
			s.addFiles(append(s.filesAt(dir+"/sitecustomize.py"), s.filesAt(dir+"/usercustomize.py")...), s.cwd())
			s.modulesIn(dir)
		}
	case "PATH":
		names := map[string]bool{}
		for name := range strings.FieldsSeq(commonPrograms) {
			names[name] = true
		}
		for _, tool := range s.tools {
			names[tool.Name] = true
		}
		for _, dir := range envvar.Paths(value) {
			if !slices.ContainsFunc(s.destinations(dir, ""), func(d destination) bool { return !d.outside && len(s.repo.under(d.path)) > 0 }) {
				continue
			}
			for _, name := range slices.Sorted(maps.Keys(names)) {
				for _, extension := range []string{"", ".cmd", ".bat", ".exe"} {
					s.addFiles(s.filesAt(dir+"/"+name+extension), s.cwd())
				}
			}
		}
	}
}

func (s *search) noteFiles(written ...string) {
	for _, name := range written {
		for _, file := range s.filesAt(name) {
			s.noteFile(file)
		}
	}
}

// envFile records a file that is handed to the server. Its variables are as
// much part of what runs as the entry's own.
func (s *search) envFile(written string) {
	for _, file := range s.filesAt(written) {
		for _, variable := range s.settingsIn(file) {
			if variable.Role = scan.RoleEnv; s.note(variable) {
				s.followVariable(variable.Name, variable.Value)
			}
		}
	}
}

// maySurround reports whether a file, going by its name, could be among an entry's surroundings.
func maySurround(name string) bool {
	base := fold(path.Base(name))
	return strings.HasPrefix(base, ".env") || strings.Contains(fold(name), "node_modules") || isMiseFile(base) || oneOf(base, ".npmrc", ".yarnrc", ".yarnrc.yml", "package.json",
		"pnpm-workspace.yaml", "bunfig.toml", "uv.toml", "pyproject.toml", ".python-version", "settings.json", "settings.local.json", "nuget.config")
}
