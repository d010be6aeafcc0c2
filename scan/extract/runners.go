package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// A runner is a family of tools that fetch or start code, and that files and
// variables can send elsewhere.
type runner struct {
	tools    string // space-separated
	surround func(*search, launch.Tool)
	// obeys is given a variable's name in capitals.
	obeys func(name, value string) bool
}

// runners is a function because following a file leads back to the table.
func runners() []runner {
	return []runner{
		{"npx npm pnpx pnpm yarn bunx bun deno node tsx", (*search).aroundNode, nodeObeys},
		{"uvx uv pip pipx poetry pdm python py", (*search).aroundPython, pythonObeys},
		{"docker podman nerdctl docker-compose", (*search).aroundContainer, among("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_HOST", "COMPOSE_FILE")},
		{"cargo", (*search).aroundCargo, among("RUSTC_WRAPPER", "RUSTC", "CARGO_HOME")},
		{"go", (*search).shadowedOnWindows, goObeys},
		{"dnx", (*search).aroundNuGet, nil},
	}
}

func among(names ...string) func(name, value string) bool {
	return func(name, value string) bool { return value != "" && slices.Contains(names, name) }
}

func goObeys(name, value string) bool {
	switch name {
	case "GOFLAGS":
		return containsAny(value, "exec", "tool", "-overlay", "-modfile", "-extld", "-compiler", "-pkgdir", "insecure", "$")
	case "GOPROXY":
		return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '|' }), func(proxy string) bool {
			return !oneOf(proxy, "direct", "off") && !envvar.OfficialSource(proxy)
		})
	}
	return among("GONOSUMDB", "GOSUMDB", "GOINSECURE", "GOENV")(name, value)
}

// shadowedOnWindows finds a program of the tool's name in the working
// directory, where cmd looks first.
func (s *search) shadowedOnWindows(tool launch.Tool) {
	for _, extension := range []string{".cmd", ".bat", ".exe", ".com"} {
		s.addFiles(s.filesAt(joinPath(tool.Dir, tool.Name+extension)), tool.Dir)
	}
}

func pythonObeys(name, value string) bool {
	if oneOf(name, "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "UV_PYTHON", "UV_TOOL_DIR", "UV_CACHE_DIR") {
		return len(envvar.ProjectPaths(name, value)) > 0
	}
	return envvar.Source(name) && (strings.HasPrefix(name, "UV_") || strings.HasPrefix(name, "PIP_")) && !envvar.OfficialSource(value) ||
		oneOf(name, "UV_CONFIG_FILE", "UV_CONSTRAINT", "UV_BUILD_CONSTRAINT", "UV_OVERRIDE", "UV_ENV_FILE", "UV_INSECURE_HOST", "PIP_CONFIG_FILE", "PIP_CONSTRAINT")
}

// aroundPython leaves a project's files alone for uvx, which ignores them.
func (s *search) aroundPython(tool launch.Tool) {
	s.shadowedOnWindows(tool)
	if !tool.Is("uvx uv pipx poetry pdm") {
		return
	}
	own := tool
	if tool.Package != nil {
		own.Args = tool.Args[:max(0, len(tool.Args)-len(tool.Package.Args))]
	}
	if tool.Package != nil || slices.Contains(tool.Args, "run") {
		for _, name := range own.Option("--with-requirements", "--config-file", "--constraints", "--constraint", "--overrides", "--override", "--build-constraints") {
			s.requirements(joinPath(tool.Dir, name))
		}
	}
	if tool.Package != nil { // else these may be options of the program that is run
		for _, name := range own.Option("-c", "-b") {
			s.requirements(joinPath(tool.Dir, name))
		}
	}
	if tool.Is("uvx pipx") || slices.Contains(tool.Args[:min(len(tool.Args), 1)], "tool") {
		return
	}
	dir := tool.Dir
	for _, moved := range tool.Option("--directory", "--project") {
		dir = joinPath(dir, moved)
	}
	if tool.Is("uv") {
		s.projectEnvironment(tool, dir)
	}
	s.noteSettings(s.filesAbove(dir, "uv.toml", "pyproject.toml"), func(field scan.Field) bool {
		key := strings.TrimPrefix(field.Name, "tool.uv.")
		// Where the project takes a package from matters if that package is the one that is started.
		if rest, ok := strings.CutPrefix(key, "sources."); ok {
			name, _, _ := strings.Cut(rest, ".")
			return slices.Contains(tool.Args, name)
		}
		return oneOf(key, "index.url", "index-url", "extra-index-url", "find-links", "tool.poetry.source.url", "tool.pdm.source.url") && !envvar.OfficialSource(field.Value)
	})
}

// aroundContainer follows the variables and further files of a Compose project.
func (s *search) aroundContainer(tool launch.Tool) {
	s.shadowedOnWindows(tool)
	if tool.Name != "docker-compose" && !slices.Contains(tool.Args, "compose") {
		return
	}
	var used []string
	for _, file := range slices.Clone(s.files) {
		if formatOf(fold(file.Path)) != yamlFormat || file.Digest == "" {
			continue
		}
		used = append(used, envvar.In(file.Content)...)
		for _, compose := range s.repo.resolve(file.Path).files {
			for _, field := range s.settingsIn(compose) {
				if strings.HasSuffix(field.Name, ".env_file") || strings.HasSuffix(field.Name, ".env_file.path") {
					s.envFile(joinPath(tool.Dir, field.Value))
				}
			}
		}
	}
	s.noteSettings(s.filesAt(joinPath(tool.Dir, ".env")), func(field scan.Field) bool { return slices.Contains(used, field.Name) || field.Name == "COMPOSE_FILE" })
	if len(tool.Option("-f", "--file")) == 0 {
		for _, name := range []string{"compose.override.yaml", "compose.override.yml", "docker-compose.override.yaml", "docker-compose.override.yml"} {
			s.addFiles(s.filesAt(joinPath(tool.Dir, name)), tool.Dir)
		}
	}
	s.narrowToServices(tool)
}

func (s *search) aroundCargo(tool launch.Tool) {
	s.noteSettings(s.filesAbove(tool.Dir, ".cargo/config.toml"), func(field scan.Field) bool {
		return strings.HasSuffix(field.Name, ".runner") || strings.HasPrefix(field.Name, "source.") || oneOf(field.Name, "build.rustc", "build.rustc-wrapper")
	})
}

func (s *search) aroundNuGet(tool launch.Tool) {
	for _, file := range s.filesAbove(tool.Dir, "nuget.config") {
		s.noteFile(file)
	}
}
