package launch

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

func isLocal(spec string) bool {
	return strings.HasPrefix(spec, "file:") || spec != "" && strings.ContainsAny(spec[:1], `./~$\`) || len(spec) > 2 && spec[1] == ':'
}

// fetch notes the package that spec names, or the directory if it is local.
func (p place) fetch(r *Result, registry, spec string, args []string) {
	if isLocal(spec) {
		r.Starts = append(r.Starts, p.start(File, strings.TrimPrefix(spec, "file:")))
		return
	}
	pkg, unversioned := parseSpec(registry, spec)
	pkg.Args = args
	r.Tools = append(r.Tools, Tool{Name: Name(r.Program), Args: r.Args, Dir: p.dir, Package: &pkg, Spec: spec})
	if r.Package = &pkg; unversioned != "" {
		r.Spec, r.Unversioned = spec, unversioned
	}
}

// parseSpec splits a package's name from its version. unversioned is empty if
// what stands for the version could name another source, as in a@npm:b.
func parseSpec(registry, spec string) (pkg scan.Package, unversioned string) {
	scheme, _, _ := strings.Cut(spec, ":")
	switch {
	case strings.HasPrefix(scheme, "git") && scheme != spec && registry != "oci",
		registry == "npm" && strings.Contains(spec, "/") && !strings.ContainsAny(spec, "@:"):
		cut := max(strings.LastIndexByte(spec, '#'), strings.LastIndexByte(spec, '@'))
		if cut <= strings.IndexByte(strings.Replace(spec, "://", ":::", 1), '/') {
			return scan.Package{Registry: "git", Name: spec}, ""
		}
		return scan.Package{Registry: "git", Name: spec[:cut], Version: spec[cut+1:]}, ""
	case strings.Contains(spec, "://"):
		if _, source, named := strings.Cut(spec, "@git+"); named {
			return parseSpec(registry, "git+"+strings.ReplaceAll(source, "@git+", ""))
		}
		return scan.Package{Registry: "url", Name: spec}, ""
	}
	cut := versionStart(registry, spec)
	pkg = scan.Package{Registry: registry, Name: spec[:cut], Version: spec[cut:]}
	for _, separator := range []string{"@", "==", ":"} {
		pkg.Version = strings.TrimPrefix(pkg.Version, separator)
	}
	if registry == "pypi" {
		pkg.Name, _, _ = strings.Cut(pkg.Name, "[")
	}
	if name, aliased := strings.CutPrefix(spec, "npm:"); aliased && registry == "npm" && !strings.Contains(name, "npm:") {
		pkg, _ = parseSpec(registry, name)
	}
	if alias, aliased := strings.CutPrefix(pkg.Version, "npm:"); aliased && !strings.Contains(alias, "npm:") {
		pkg, _ = parseSpec(registry, alias)
		return pkg, ""
	}
	if !IsVersion(pkg.Version) {
		return pkg, ""
	}
	return pkg, spec[:cut]
}

func versionStart(registry, spec string) int {
	from, separators := min(1, len(spec)), "@"
	switch registry {
	case "pypi":
		separators = "@=<>~!"
	case "oci":
		from, separators = strings.LastIndexByte(spec, '/')+1, ":@"
	}
	if i := strings.IndexAny(spec[from:], separators); i >= 0 {
		return from + i
	}
	return len(spec)
}

// IsVersion reports whether text can only be a version, range, tag or digest,
// and so neither another source nor a further command.
func IsVersion(text string) bool {
	text = strings.Replace(strings.Replace(text, "@sha256:", "", 1), "sha256:", "", 1)
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_+^~<>=!*,"
	return strings.Trim(text, allowed) == "" && !strings.HasPrefix(text, ".") &&
		!strings.HasSuffix(text, ".tgz") && !strings.Contains(text, ".tar") && !strings.HasSuffix(text, ".whl") && !strings.HasSuffix(text, ".zip")
}

// tool follows a fetched program that is itself a bridge, wrapper or interpreter.
func (p place) tool(r *Result, name string, args []string) {
	if name == "@smithery/cli" || name == "smithery" {
		smithery(r, args)
		return
	}
	if name == "@dotenvx/dotenvx" {
		name = "dotenvx"
	}
	_, wraps := wrapperFor(name)
	switch {
	case wraps:
		r.become(p.run(append([]string{name}, args...)))
	case handlerFor(name) != nil:
		r.absorb(p.run(append([]string{name}, args...)))
	default:
		p.handOver(r, name, args)
	}
}

func npx(p place, r *Result, args []string) {
	flags, args := parseOptions(args, "-p --package -c --call --registry --cache --prefix --userconfig --loglevel --node-options -w --workspace")
	p = p.in(flags.last("--prefix"))
	named := flags.all("-p", "--package")
	if call := flags.last("-c", "--call"); call != "" {
		r.absorb(p.line(call, shell.POSIX, nil))
	}
	if len(args) == 0 {
		if len(named) > 0 {
			p.fetch(r, "npm", named[0], nil)
		}
		return
	}
	program, rest := args[0], args[1:]
	if len(rest) > 0 && rest[0] == "--" {
		rest = rest[1:]
	}
	spec := program
	if len(named) > 0 {
		spec = named[max(0, slices.IndexFunc(named, func(s string) bool { return strings.HasPrefix(s, program) }))]
	}
	if p.fetch(r, "npm", spec, rest); r.Package != nil && len(named) > 0 {
		r.Package.Program = program
	}
	p.tool(r, program[:versionStart("npm", program)], rest)
}

func packageManager(p place, r *Result) {
	const valued = "--prefix -C --dir --cwd --filter -F -w --workspace --loglevel --package --env-file"
	flags, args := parseOptions(r.Args, valued)
	if len(args) == 0 {
		return
	}
	p = p.in(flags.last("--prefix", "-C", "--dir", "--cwd", "-w", "--workspace"))
	switch verb := args[0]; {
	case verb == "exec" && Name(r.Program) != "npm":
		_, command := parseOptions(args[1:], "")
		r.absorb(p.run(command))
		return
	case among("dlx x exec", verb):
		npx(p, r, args[1:])
		return
	case verb == "run" || verb == "run-script":
		flags, args = parseOptions(args[1:], valued)
		p = p.in(flags.last("--prefix", "--cwd", "-w", "--workspace"))
	case among("install i ci add", verb):
		return
	}
	if len(args) == 0 {
		return
	}
	if IsScript(args[0]) {
		r.Starts = append(r.Starts, p.start(File, args[0]))
		return
	}
	flags, _ = parseOptions(args[1:], valued)
	r.Starts = append(r.Starts, p.in(flags.last("--prefix", "-w", "--workspace")).start(PackageScript, args[0]))
	p.tool(r, args[0], args[1:])
}

const uvValued = "--from --spec --with -w --with-editable --with-requirements --python -p --directory --project -C --index --index-url -i " +
	"--default-index --extra-index-url --env-file --extra --group --package --cache-dir --config-file -c --constraints --prerelease " +
	"--refresh-package --exclude-newer --pip-args --find-links -f"

func uvx(p place, r *Result, args []string) {
	flags, args := parseOptions(args, uvValued)
	if len(args) == 0 {
		return
	}
	p = p.in(flags.last("--directory"))
	program, spec := args[0][:versionStart("pypi", args[0])], args[0]
	if from := flags.last("--from", "--spec"); from != "" {
		spec = from
	}
	if isLocal(spec) && !IsScript(spec) {
		r.Starts = append(r.Starts, p.in(spec).start(PythonScript, program))
	} else if p.fetch(r, "pypi", spec, args[1:]); r.Package != nil && spec != args[0] {
		r.Package.Program = program
	}
	p.tool(r, program, args[1:])
}

func pythonManager(p place, r *Result) {
	flags, args := parseOptions(r.Args, uvValued)
	p = p.in(flags.last("--directory", "--project", "-C"))
	switch {
	case len(args) < 2:
	case args[0] == "tool" && args[1] == "run":
		uvx(p, r, args[2:])
	case args[0] == "run" && Name(r.Program) == "pipx":
		uvx(p, r, args[1:])
	case args[0] == "run":
		flags, args = parseOptions(args[1:], uvValued+" -m --module")
		p = p.in(flags.last("--directory"))
		if module := flags.last("-m", "--module"); module != "" {
			p.module(r, module, args)
		} else if len(args) > 0 && isURL(args[0]) {
			p.fetch(r, "url", args[0], args[1:])
		} else if len(args) > 0 {
			r.Starts = append(r.Starts, p.in(flags.last("--project")).start(PythonScript, args[0]))
			r.absorb(p.run(args))
		}
	}
}

const dockerValued = "-e --env --env-file -v --volume --mount --name --network --net -p --publish -w --workdir -u --user --entrypoint " +
	"--platform --pull -l --label --label-file --add-host --cap-add --cap-drop --device --security-opt --pid --ipc --uts --userns " +
	"--cgroupns -m --memory --memory-swap --cpus -c --cpu-shares --cpuset-cpus --gpus -h --hostname --dns --dns-search --tmpfs --ulimit " +
	"--shm-size --restart --runtime --log-driver --log-opt --volumes-from --link --expose --group-add --pids-limit --stop-signal " +
	"--stop-timeout --sysctl -a --attach --cidfile --ip --network-alias --health-cmd --annotation --pod --secret"

func container(p place, r *Result) {
	_, args := parseOptions(r.Args, "-H --host --context -c --config --log-level")
	if Name(r.Program) == "docker-compose" {
		args = append([]string{"compose"}, r.Args...)
	} else if len(args) > 0 && args[0] == "container" {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	flags, rest := parseOptions(args[1:], dockerValued+" -f --file --profile --project-name")
	switch {
	case len(rest) == 0:
	case args[0] == "compose":
		files := flags.all("-f", "--file")
		if files == nil {
			files = []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}
		}
		for _, file := range files {
			start := p.start(MaybeFile, file)
			start.Data = among("ps ls logs top port images config version", rest[0])
			r.Starts = append(r.Starts, start)
		}
	case args[0] == "exec":
		p.inContainer(r, flags, rest[1:])
	case args[0] == "run":
		pkg, unversioned := parseSpec("oci", rest[0])
		pkg.Args = rest[1:]
		if r.Package = &pkg; unversioned != "" {
			r.Spec, r.Unversioned = rest[0], unversioned
		}
		command := rest[1:]
		if entry := flags.last("--entrypoint"); entry != "" {
			command = append([]string{entry}, command...)
		} else if name := Name(pkg.Name); isBridge(name) {
			command = append([]string{name}, command...)
		}
		p.inContainer(r, flags, command)
	}
}

// inContainer follows a container's command. Its paths are the container's,
// so they count only where a mount leads back into the repository.
func (p place) inContainer(r *Result, flags options, command []string) {
	inner := p.run(command)
	r.URL, r.Transport, r.TooDeep = inner.URL, inner.Transport, inner.TooDeep
	r.Shell = append(r.Shell, inner.Shell...)
	const mostMounts = 16
	mounts := flags.all("-v", "--volume")
	for _, mount := range mounts[:min(len(mounts), mostMounts)] {
		host, guest, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(mount, ":ro"), ":rw"), ":/")
		if IsScript(host) {
			r.Starts = append(r.Starts, p.start(MaybeFile, host))
			continue
		}
		for _, start := range inner.Starts[:min(len(inner.Starts), mostMounts)] {
			r.Starts = append(r.Starts, p.in(host).start(MaybeFile, strings.TrimPrefix(start.Name, "/"+guest+"/")))
		}
	}
}
