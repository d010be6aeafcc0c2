// Package launch works out what a command comes to: the program under its
// wrappers, the package that it fetches, the files that it starts and the
// remote that it bridges to. It runs and expands nothing.
package launch

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

// MaxWrappers is how many programs may be wrapped around one another.
const MaxWrappers = 24

// longestDir bounds what a chain of cd commands comes to.
const longestDir = 1024

// A Result describes one command. The Files of its Launch are left for the
// caller, who has the repository, to find from Starts.
type Result struct {
	scan.Launch
	Starts    []Start
	Tools     []Tool // every program on the way, wrappers included
	URL       string // of the remote behind a bridge
	Transport scan.Transport
	// Spec is the package as written and Unversioned the same without its
	// version. Both are empty unless it comes from a registry.
	Spec, Unversioned string
	TooDeep           bool // it has more than MaxWrappers, or a command of more than shell.MaxWords
}

// Target says what the name of a [Start] stands for.
type Target uint8

// The sorts of thing that a command starts.
const (
	File          Target = iota // a file, or the directory of a program
	MaybeFile                   // an argument that counts only if the repository has such a file
	PythonModule                // as after python -m
	PythonScript                // an entry of pyproject.toml
	PackageScript               // an entry of package.json
	MakeTarget
	JustRecipe
	Pattern  // the files that a wildcard or a loop runs
	DenoTask // an entry of deno.json, or else of package.json
)

// A Start is something that a command starts, as written.
type Start struct {
	Target Target
	Name   string
	Dir    string // where the command has moved to by then
	Data   bool   // it is only read, as by a linter
}

// Command describes a program and its arguments. The program may be a whole
// command line, as many configs have it.
func Command(argv []string) Result {
	if len(argv) == 0 {
		return Result{}
	}
	if !isLine(argv[0]) {
		return place{}.run(argv)
	}
	dialect := shell.Dialect(strings.Contains(argv[0], `\`))
	var result Result
	if strings.ContainsAny(argv[0], ";&|`") || strings.Contains(argv[0], "$(") {
		result = place{}.line(argv[0]+" "+join(argv[1:]), dialect, nil)
	} else {
		result = place{}.run(append(shell.Split(argv[0], dialect), argv[1:]...))
		result.Starts = append(result.Starts, loops{}.patterns(place{}, append([]string{result.Program}, result.Args...), result.Starts)...)
	}
	result.Starts = append(result.Starts, Start{Target: MaybeFile, Name: argv[0]})
	return result
}

// Script describes a shell script or line.
func Script(text string, dialect shell.Dialect) Result { return place{}.line(text, dialect, nil) }

// isLine reports whether a string is a whole command line, and not a path with spaces in it.
func isLine(command string) bool {
	first, rest, spaced := strings.Cut(strings.TrimSpace(command), " ")
	return spaced && (!strings.ContainsAny(first, `/\`) || strings.ContainsAny(first, `"'`) ||
		strings.Contains(" "+rest, " -") || IsScript(first) || handlerFor(Name(first)) != nil)
}

func join(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		if strings.ContainsAny(word, " \t") {
			quoted[i] = `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// Name is a program's name without directory, letter case or Windows suffix.
func Name(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	switch ext := path.Ext(name); ext {
	case ".exe", ".cmd", ".bat", ".ps1":
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// IsScript reports whether a word is named like a file of code.
func IsScript(word string) bool {
	switch strings.ToLower(path.Ext(word)) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py", ".pyz", ".pyc", ".sh", ".bash", ".zsh", ".ps1",
		".bat", ".cmd", ".exe", ".rb", ".php", ".pl", ".lua", ".jar", ".dll", ".wasm", ".go", ".exs", ".cs", ".java", ".kts",
		".r", ".jl", ".dart", ".swift", ".groovy", ".scala", ".clj", ".fsx", ".csx", ".awk", ".tcl", ".vbs", ".fish":
		return !strings.Contains(word, "://")
	}
	return false
}

// A place is where in a nest of wrappers a command stands.
type place struct {
	dir   string
	depth int
}

func (p place) in(dir string) place {
	if p.dir == "" || dir != "" && strings.ContainsAny(dir[:1], `/\~$%`) {
		p.dir = dir
	} else if dir != "" && len(p.dir) <= longestDir {
		p.dir += "/" + dir
	}
	return p
}

func (p place) start(target Target, name string) Start {
	return Start{Target: target, Name: name, Dir: p.dir}
}

// A handler fills in what is special about one sort of program.
type handler func(p place, r *Result)

func (p place) run(argv []string) Result {
	if len(argv) == 0 {
		return Result{}
	}
	r := Result{Launch: scan.Launch{Program: argv[0], Args: argv[1:]}}
	if p.depth++; p.depth > MaxWrappers || len(p.dir) > longestDir {
		r.TooDeep = true
		return r
	}
	r.Tools = []Tool{{Name: Name(r.Program), Args: r.Args, Dir: p.dir}}
	handle := handlerFor(Name(r.Program))
	switch {
	case handle != nil && strings.ContainsAny(r.Program, `/\`) && !isHiddenAway(r.Program):
		r.Starts = append(r.Starts, p.start(MaybeFile, r.Program))
	case strings.ContainsAny(r.Program, `/\`) || IsScript(r.Program) && handle == nil:
		r.Starts = append(r.Starts, p.start(File, r.Program))
	}
	if handle == nil {
		handle = unknown
	}
	handle(p, &r)
	return r
}

// isHiddenAway reports whether a program that is named like a well-known one
// lies where no installer puts it.
func isHiddenAway(program string) bool {
	dir := strings.ToLower(path.Dir(strings.ReplaceAll(program, `\`, "/"))) + "/"
	return !slices.ContainsFunc([]string{"bin/", "/scripts/", "/shims/", "program files", "/windows/", "nodejs/", "/python", "/npm/"},
		func(usual string) bool { return strings.Contains(dir, usual) })
}

func handlerFor(name string) handler {
	switch strings.TrimRight(name, "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "fish":
		return posixShell
	case "cmd":
		return windowsShell
	case "pwsh", "powershell":
		return powerShell
	case "npx", "bunx", "pnpx":
		return func(p place, r *Result) { npx(p, r, r.Args) }
	case "npm", "pnpm", "yarn", "bun":
		return packageManager
	case "uvx":
		return func(p place, r *Result) { uvx(p, r, r.Args) }
	case "uv", "pipx", "poetry", "pipenv", "pdm", "hatch", "rye":
		return pythonManager
	case "docker", "podman", "nerdctl", "docker-compose":
		return container
	case "python", "pythonw", "py", "pypy":
		return python
	case "node", "nodejs", "tsx", "ts-node", "vite-node", "nodemon", "deno", "ruby", "perl", "php", "java", "fastmcp", "source",
		"lua", "luajit", "rscript", "julia", "elixir", "groovy", "tclsh":
		return interpreter
	case "uvicorn", "gunicorn", "hypercorn":
		return appServer
	case "just":
		return justRecipe
	case "go", "cargo", "dotnet", "dnx":
		return toolchain
	case "make", "gmake":
		return makeTargets
	}
	if w, ok := wrapperFor(name); ok {
		return w.unwrap
	}
	if isBridge(name) {
		return func(p place, r *Result) { bridge(p, r, name, r.Args) }
	}
	return nil
}

// unknown handles a program that may be anything, a wrapper included.
func unknown(p place, r *Result) { p.handOver(r, Name(r.Program), r.Args) }

// handOver notes what a program that has no handler is given.
func (p place) handOver(r *Result, name string, args []string) {
	from := len(r.Starts)
	if p.passOn(r, args); readsOnly(name, args) {
		markData(r.Starts[from:], args)
	}
}

// passOn looks for a command or a script among a program's arguments.
func (p place) passOn(r *Result, args []string) {
	for i, arg := range args {
		if i+1 < len(args) && isCommand(arg) || i > 0 && args[i-1] == "--" && !strings.HasPrefix(arg, "-") {
			r.absorb(p.run(args[i:]))
			return
		}
		if first, _, spaced := strings.Cut(arg, " "); spaced && isCommand(first) {
			r.absorb(p.line(arg, shell.POSIX, nil))
		} else if value := arg[strings.LastIndexByte(arg, '=')+1:]; IsScript(value) {
			r.Starts = append(r.Starts, p.start(MaybeFile, value))
		}
	}
}

// isCommand is stricter than handlerFor, since "go" or "env" among arguments
// is likelier a word than a program.
func isCommand(word string) bool {
	switch name := Name(word); name {
	case "npx", "bunx", "uvx", "uv", "pipx", "docker", "podman", "node", "python", "python3", "sh", "bash", "cmd", "pwsh":
		return !strings.Contains(word, "://")
	default:
		return isBridge(name) && !strings.HasPrefix(word, "@")
	}
}

// absorb takes in what a further command adds, keeping the program.
func (r *Result) absorb(inner Result) {
	r.Starts = append(r.Starts, inner.Starts...)
	r.Tools = append(r.Tools, inner.Tools...)
	r.Shell = append(r.Shell, inner.Shell...)
	r.TooDeep = r.TooDeep || inner.TooDeep
	if r.URL == "" {
		r.URL, r.Transport = inner.URL, inner.Transport
	}
	if r.Package == nil && inner.Package != nil {
		r.Program, r.Args = inner.Program, inner.Args
		r.Package, r.Spec, r.Unversioned = inner.Package, inner.Spec, inner.Unversioned
	}
}

// become takes a wrapper off.
func (r *Result) become(inner Result) {
	if inner.Program != "" {
		r.Program, r.Args = inner.Program, inner.Args
	}
	if inner.Package != nil {
		r.Package = nil
	}
	r.absorb(inner)
}

// options holds the flags before a program's first operand.
type options map[string][]string

// parseOptions reads flags up to the first operand or "--". valued lists the
// flags that take the next word, between spaces.
func parseOptions(args []string, valued string) (options, []string) {
	found := options{}
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		flag, value, attached := strings.Cut(args[0], "=")
		if args = args[1:]; flag == "--" {
			break
		}
		if !attached && len(args) > 0 && among(valued, flag) {
			value, args = args[0], args[1:]
		}
		found[flag] = append(found[flag], value)
	}
	return found, args
}

func (o options) all(flags ...string) (values []string) {
	for _, flag := range flags {
		values = append(values, o[flag]...)
	}
	return values
}

func (o options) last(flags ...string) string {
	if values := o.all(flags...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func among(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
