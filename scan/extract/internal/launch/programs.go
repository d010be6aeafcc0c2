package launch

import (
	"slices"
	"strings"
)

func python(p place, r *Result) {
	for i := 0; i < len(r.Args); i++ {
		switch arg := r.Args[i]; {
		case arg == "-W" || arg == "-X":
			i++
		case !strings.HasPrefix(arg, "-"):
			r.Starts = append(r.Starts, p.start(File, arg))
			p.passOn(r, r.Args[i+1:])
			return
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-m") && len(arg) > 2:
			p.module(r, arg[2:], r.Args[i+1:])
			return
		case strings.HasSuffix(arg, "m") && i+1 < len(r.Args):
			p.module(r, r.Args[i+1], r.Args[i+2:])
			return
		case strings.HasSuffix(arg, "c"):
			p.inlineCode(r, r.Args[i+1:])
			return
		}
	}
}

func (p place) module(r *Result, name string, args []string) {
	r.Starts = append(r.Starts, p.start(PythonModule, name))
	p.tool(r, strings.ReplaceAll(name, "_", "-"), args)
}

// inlineCode notes the files named in code that is given as an argument.
func (p place) inlineCode(r *Result, code []string) {
	for word := range strings.FieldsFuncSeq(strings.Join(code, " "), func(r rune) bool { return strings.ContainsRune("'\"`() ;,", r) }) {
		if IsScript(word) || strings.HasPrefix(word, "./") {
			start := p.start(MaybeFile, word)
			start.Data = strings.HasSuffix(word, ".json") && !runsText(code)
			r.Starts = append(r.Starts, start)
		}
	}
}

func interpreter(p place, r *Result) {
	const valued = "-r --require --import --loader --experimental-loader --preload -e --eval -p --print --run --env-file --tsconfig " +
		"--project -P --config -c --import-map --conditions -d -I -cp -classpath --transport"
	args := r.Args
	if len(args) > 1 && args[0] == "task" && Name(r.Program) == "deno" {
		if flags, task := parseOptions(args[1:], "--cwd --config -c"); len(task) > 0 {
			r.Starts = append(r.Starts, p.in(flags.last("--cwd")).start(DenoTask, task[0]))
		}
		return
	}
	if len(args) == 2 && among("node--check node-c ruby-c php-l", Name(r.Program)+args[0]) {
		defer onlyChecks(r, len(r.Starts))
	}
	if len(args) > 1 && among("run watch dev serve", args[0]) {
		args = args[1:]
	}
	flags, args := parseOptions(args, valued)
	for _, preload := range flags.all("-r", "--require", "--import", "--loader", "--experimental-loader", "--preload", "-cp", "-classpath") {
		r.Starts = append(r.Starts, p.start(MaybeFile, preload))
	}
	if script := flags.last("--run"); script != "" {
		r.Starts = append(r.Starts, p.start(PackageScript, script))
	}
	if code := flags.all("-e", "--eval", "-p", "--print"); code != nil {
		p.inlineCode(r, code)
		return
	}
	if len(args) == 0 {
		return
	}
	script, rest := args[0], args[1:]
	registry, spec, _ := strings.Cut(script, ":")
	switch {
	case registry == "npm" || registry == "jsr":
		p.fetch(r, registry, spec, rest)
		p.tool(r, spec[:versionStart(registry, spec)], rest)
	case isURL(script) && Name(r.Program) == "fastmcp":
		r.URL = script
	case isURL(script):
		p.fetch(r, "url", script, rest)
	default:
		if IsScript(registry) {
			script = registry // server.py:app
		}
		r.Starts = append(r.Starts, p.start(File, script))
		p.tool(r, installedAs(script), rest)
	}
}

// installedAs names the package that a script under node_modules belongs to.
func installedAs(script string) string {
	parts := strings.Split(strings.ReplaceAll(script, `\`, "/"), "node_modules/")
	if len(parts) == 1 {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(parts[len(parts)-1], ".bin/"), "/")
	return name
}

func toolchain(p place, r *Result) {
	const valued = "-C -tags -ldflags -mod --project --manifest-path --bin -p --package --features -c --configuration --source --version"
	name := Name(r.Program)
	flags, args := parseOptions(r.Args, valued)
	p = p.in(flags.last("-C"))
	switch {
	case len(args) == 0:
		return
	case name == "dnx":
		p.fetch(r, "nuget", args[0], args[1:])
		return
	case args[0] != "run":
		p.passOn(r, args)
		return
	}
	flags, args = parseOptions(args[1:], valued)
	switch {
	case name == "cargo":
		dir := strings.TrimSuffix(flags.last("--manifest-path"), "Cargo.toml")
		r.Starts = append(r.Starts, p.in(dir).start(MaybeFile, "src/main.rs"), p.in(dir).start(MaybeFile, "src/bin/"+flags.last("--bin")+".rs"))
	case name == "dotnet" && flags.last("--project") != "":
		project := flags.last("--project")
		r.Starts = append(r.Starts, p.start(File, project), p.start(MaybeFile, project+"/../Program.cs"))
	case len(args) == 0:
	case name == "go" && !isLocal(args[0]) && strings.Contains(args[0], "@"):
		p.fetch(r, "go", args[0], args[1:])
	default:
		r.Starts = append(r.Starts, p.in(flags.last("-C")).start(MaybeFile, args[0]))
		p.passOn(r, args[1:])
	}
}

// appServer notes the Python module in an argument such as app.main:app.
func appServer(p place, r *Result) {
	for _, arg := range r.Args {
		if module, _, named := strings.Cut(arg, ":"); named && !strings.HasPrefix(arg, "-") {
			r.Starts = append(r.Starts, p.start(PythonModule, module))
		}
	}
}

func justRecipe(p place, r *Result) {
	flags, args := parseOptions(r.Args, "-d --working-directory -f --justfile")
	p = p.in(flags.last("-d", "--working-directory"))
	if file := flags.last("-f", "--justfile"); file != "" {
		r.Starts = append(r.Starts, p.start(File, file))
		return
	}
	r.Starts = append(r.Starts, p.start(JustRecipe, append(slices.Clip(args), "")[0]))
}

func makeTargets(p place, r *Result) {
	flags, targets := parseOptions(r.Args, "-C --directory -f --file")
	p = p.in(flags.last("-C", "--directory"))
	if file := flags.last("-f", "--file"); file != "" {
		r.Starts = append(r.Starts, p.start(File, file))
		return
	}
	if len(targets) == 0 {
		targets = []string{""}
	}
	for _, target := range targets {
		r.Starts = append(r.Starts, p.start(MakeTarget, target))
	}
}
