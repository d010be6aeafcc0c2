package policies

import (
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/endpoint"
	"mcplatch/internal/envvar"
	"mcplatch/scan"
)

// Allows reports whether the allow list approves the server. An identity
// approves the whole entry. An address or a package approves only itself, so
// every other part of the entry must be harmless or approved too. A denied
// server is never allowed.
func (p *Policy) Allows(ref scan.Ref) bool {
	var list allowList
	for layer := p; layer != nil; layer = layer.floor {
		list = append(list, layer.allow...)
	}
	if !list.allows(ref) {
		return false
	}
	_, denied := p.Denies(ref)
	return !denied
}

type allowList []entry

func (list allowList) allows(ref scan.Ref) bool {
	if slices.ContainsFunc(list, func(e entry) bool { return e.identity != "" && e.identity == ref.Identity }) {
		return true
	}
	if ref.URL != "" && !list.allowsAddress(ref.URL) {
		return false
	}
	if ref.Command == "" && ref.Launch.Package == nil {
		return ref.URL != "" && list.coversFields(entry{}, ref)
	}
	return slices.ContainsFunc(list, func(e entry) bool {
		return e.pkg.alwaysMatches(ref.Launch.Package) && list.coversLaunch(e, ref) && list.coversFields(e, ref)
	})
}

func (list allowList) allowsAddress(raw string) bool {
	address, ok := endpoint.Parse(raw)
	if !ok || !address.Plain {
		return false
	}
	encrypted := address.Scheme == "https" || address.Scheme == "wss"
	return slices.ContainsFunc(list, func(e entry) bool {
		return e.url == address || e.host.match(address.Host) && (encrypted || address.Local())
	})
}

func (list allowList) coversFields(e entry, ref scan.Ref) bool {
	return !slices.ContainsFunc(ref.Fields, func(field scan.Field) bool { return !list.coversField(e, ref, field) })
}

func (list allowList) coversField(e entry, ref scan.Ref, field scan.Field) bool {
	// Some clients run a command substitution, or read a file, as they load a value.
	if strings.Contains(field.Value, "$(") || strings.Contains(field.Value, "`") ||
		strings.Contains(field.Value, "{file:") || strings.Contains(field.Value, "${command:") {
		return false
	}
	switch field.Role {
	case scan.RoleURL:
		return list.allowsAddress(field.Value)
	case scan.RoleCommand:
		return field.Value == ref.Command
	case scan.RoleArg:
		return slices.Contains(ref.Args, field.Value)
	case scan.RoleHeader:
		return !slices.Contains([]string{"host", ":authority", "x-forwarded-host"}, strings.ToLower(field.Name))
	case scan.RoleEnv:
		return e.permitsVariable(field.Name)
	case scan.RoleForward:
		return consistsOf(field.Value, alphanumeric+"_") && e.permitsVariable(field.Value)
	case scan.RoleOther:
		name := strings.ToLower(field.Name)
		assigned := ref.Kind == scan.KindScript && strings.HasPrefix(name, "$") // a variable that the other fields name
		return assigned || name == "type" || name == "transport" || name == "transporttype" || strings.Contains(name, "timeout")
	}
	return false
}

func (e entry) permitsVariable(name string) bool {
	return !envvar.Steers(name) &&
		(envvar.Credential(name) || slices.ContainsFunc(e.env, func(pattern string) bool { return wildcard(pattern, name) }))
}

// coversLaunch reports whether the command does nothing but start the package,
// with arguments that the entry permits.
func (list allowList) coversLaunch(e entry, ref scan.Ref) bool {
	pkg := ref.Launch.Package
	words := append([]string{ref.Command}, ref.Args...)
	if len(words) > 2 && ref.Command == "cmd" && strings.EqualFold(words[1], "/c") {
		words = words[2:]
		if strings.ContainsAny(strings.Join(words, " "), "&|<>^%!\"\r\n") {
			return false
		}
	}
	spec := len(words) - len(pkg.Args) - 1
	if spec < 1 || !slices.Equal(words[spec+1:], pkg.Args) || !namesOnly(words[spec], *pkg) || !e.plainRunner(pkg.Registry, words[:spec]) {
		return false
	}
	for _, arg := range pkg.Args {
		if !list.allowsAddress(arg) && !e.permitsArgument(arg) {
			return false
		}
	}
	return true
}

// permitsArgument does not let a * match "..", which would leave the directory before it.
func (e entry) permitsArgument(arg string) bool {
	return slices.ContainsFunc(e.args, func(pattern string) bool {
		return pattern == "*" || pattern == arg || wildcard(pattern, arg) && !strings.Contains(arg, "..")
	})
}

// namesOnly reports whether word is the package's name and version and nothing
// else: npm reads name@npm:other and name@user/repo as other packages.
func namesOnly(word string, pkg scan.Package) bool {
	name, ok := strings.CutSuffix(word, pkg.Version)
	version := strings.Replace(pkg.Version, "sha256:", "", 1)
	archive := strings.HasPrefix(version, ".") || strings.HasSuffix(version, ".tgz") || strings.Contains(version, ".tar") ||
		strings.HasSuffix(version, ".whl") || strings.HasSuffix(version, ".zip")
	// npm tells letter case apart, and reads a name with more slashes as a path.
	otherName := pkg.Registry == "npm" && (name != strings.ToLower(name) || strings.Count(name, "/") > 1) || strings.Contains(name, "..")
	return ok && !archive && !otherName && strings.Trim(strings.ToLower(version), alphanumeric+".-+_^~=<>@*") == "" &&
		artifact.Name(pkg.Registry, strings.TrimRight(name, "@=:")) == artifact.Name(pkg.Registry, pkg.Name)
}

// plainRunner reports whether words call a registry's usual runner by its bare
// name, with no option that changes what is fetched or what it can reach.
func (e entry) plainRunner(registry string, words []string) bool {
	var runners, options []string
	switch registry {
	case "npm":
		runners, options = []string{"npx", "npx.cmd", "bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx", "npm exec"}, []string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}
	case "pypi":
		runners, options = []string{"uvx", "uv tool run", "pipx run"}, []string{"-q", "--quiet"}
	case "oci":
		runners, options = []string{"docker run", "podman run"}, []string{"-i", "--interactive", "--rm", "--init", "--read-only", "--pull=always"}
	case "go":
		runners = []string{"go run"}
	case "nuget":
		runners, options = []string{"dnx"}, []string{"-y", "--yes"}
	}
	for _, runner := range runners {
		if start := strings.Fields(runner); len(words) >= len(start) && slices.Equal(words[:len(start)], start) {
			return e.plainOptions(words[len(start):], options, registry == "oci")
		}
	}
	return false
}

func (e entry) plainOptions(words, options []string, container bool) bool {
	for i := 0; i < len(words); i++ {
		if container && (words[i] == "-e" || words[i] == "--env") && i+1 < len(words) {
			i++
			if name, _, _ := strings.Cut(words[i], "="); !e.permitsVariable(name) {
				return false
			}
		} else if !slices.Contains(options, words[i]) {
			return false
		}
	}
	return true
}
