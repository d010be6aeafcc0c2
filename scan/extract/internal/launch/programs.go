package launch

import (
	"slices"
	"strings"

	"mcplatch/scan"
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
			r.Starts = append(r.Starts, p.start(MaybeFile, word))
		}
	}
}

func interpreter(p place, r *Result) {
	const valued = "-r --require --import --loader --experimental-loader --preload -e --eval -p --print --run --env-file --tsconfig " +
		"--project -P --config -c --import-map --conditions -d -I -cp -classpath --transport"
	args := r.Args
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
		r.Starts = append(r.Starts, p.start(File, flags.last("--project")))
	case len(args) == 0:
	case name == "go" && !isLocal(args[0]) && strings.Contains(args[0], "@"):
		p.fetch(r, "go", args[0], args[1:])
	default:
		r.Starts = append(r.Starts, p.in(flags.last("-C")).start(MaybeFile, args[0]))
		p.passOn(r, args[1:])
	}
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

func isURL(word string) bool {
	scheme, _, found := strings.Cut(word, "://")
	return found && among("http https ws wss", strings.ToLower(scheme))
}

func isBridge(name string) bool {
	return among("mcp-remote mcp-remote-client supergateway mcp-proxy mcp-proxy-for-aws", name)
}

// bridge finds the remote that a program turns into a stdio server.
func bridge(p place, r *Result, name string, args []string) {
	const valued = "--header -H --transport --host --resource --ignore-tool --auth-timeout --static-oauth-client-metadata " +
		"--static-oauth-client-info --sse --streamableHttp --stdio --baseUrl --port --sse-port --sse-host --allow-origin --cwd " +
		"--client-id --client-secret --token-url --service --region --profile --metadata --log-level --oauth2Bearer"
	flags, operands := options{}, []string(nil)
	for len(args) > 0 {
		if name == "mcp-proxy" && among("--headers -H --env -e", args[0]) {
			args = args[min(3, len(args)):]
			continue
		}
		flag, value, attached := strings.Cut(args[0], "=")
		switch {
		case args[0] == "--":
			operands, args = append(operands, args[1:]...), args[len(args)-1:]
		case !strings.HasPrefix(flag, "-"):
			operands = append(operands, args[0])
		case !attached && len(args) > 1 && among(valued, flag):
			flags[flag], args = append(flags[flag], args[1]), args[1:]
		default:
			flags[flag] = append(flags[flag], value)
		}
		args = args[1:]
	}
	remote := slices.IndexFunc(operands, func(word string) bool { return isURL(word) || strings.IndexAny(word, "${%<") == 0 && !IsScript(word) })
	switch {
	case name == "supergateway":
		r.URL = flags.last("--sse", "--streamableHttp")
		if flags["--streamableHttp"] == nil && r.URL != "" {
			r.Transport = scan.LegacySSE
		}
		if local := flags.last("--stdio"); local != "" {
			p.passOn(r, []string{local})
		}
	case remote == 0 || remote > 0 && name != "mcp-proxy":
		r.URL = operands[remote]
	default:
		r.absorb(p.run(operands))
	}
}

// smithery names the hosted server as the package, since no URL is written.
func smithery(r *Result, args []string) {
	if _, args = parseOptions(args, ""); len(args) > 1 && args[0] == "run" {
		r.Package = &scan.Package{Registry: "smithery", Name: args[1], Args: args[2:]}
		r.Spec, r.Unversioned = "", ""
	}
}
