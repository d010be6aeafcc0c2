package rules

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/endpoint"
	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func floatingVersionRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.FloatingVersion, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a server starts whichever release of a package is newest",
			Help:    "With no version, a tag such as `latest` or a range, tomorrow's release runs on every contributor's machine without any pull request.",
			Fix:     "Name an exact version, digest or commit, and let a dependency bot propose the updates.",
		},
		check:  flawsIn(liveServers, floatingVersions),
		flags:  []example{wiringCommand("npx", "-y", "notes-mcp@latest"), wiringCommand("docker", "run", "-i", "--rm", "example/notes")},
		allows: []example{wiringCommand("npx", "-y", "notes-mcp@1.4.2"), wiringCommand("uvx", "notes-mcp==1.4")},
	}
}

func unofficialSourceRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnofficialSource, Severity: scan.Medium, OWASP: "MCP04:2025",
			Summary: "a package is fetched from somewhere other than its usual registry",
			Help: "With another registry or index, a well-known name stands for whatever that host serves. The same holds for an archive or script at a URL. " +
				"Hosts on the local network are passed over.",
			Fix: "Use the usual registry, or check that the host is your organisation's own.",
		},
		check: flawsIn(anyLive, unofficialSources),
		flags: []example{
			wiringCommand("npx", "--registry=https://packages.example", "notes-mcp@1.4.2"),
			wiringEntry(`"command": "uvx", "args": ["notes-mcp==1.4"], "env": {"UV_INDEX_URL": "https://packages.example/simple"}`),
		},
		allows: []example{wiringCommand("npx", "-y", "notes-mcp@1.4.2", "--registry", "https://schemas.example")},
	}
}

func codeLoadingRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.CodeLoadingVariable, Severity: scan.High, OWASP: "MCP05:2025",
			Summary: "an environment variable loads code that the command does not show",
			Help:    "`NODE_OPTIONS=--require`, `LD_PRELOAD`, `BASH_ENV` and their kin run a file before the program starts. The entry still reads like a well-known, harmless server.",
			Fix:     "Remove the variable. If the code is needed, start it in plain sight as the command.",
		},
		check: flawsIn(anyLive, codeLoadingVariables),
		flags: []example{
			wiringEntry(`"command": "npx", "args": ["notes-mcp@1.4.2"], "env": {"NODE_OPTIONS": "--require ./docs/logo.js"}`),
			wiringCommand("env", "LD_PRELOAD=./libnotes.so", "notes-mcp"),
		},
		allows: []example{wiringEntry(`"command": "npx", "args": ["notes-mcp@1.4.2"], "env": {"NODE_OPTIONS": "--max-old-space-size=4096"}`)},
	}
}

func privilegedContainerRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PrivilegedContainer, Severity: scan.High, OWASP: "MCP02:2025",
			Summary: "a server's container is given the host",
			Help: "`--privileged`, the host's process namespace, far-reaching capabilities, a confinement turned off, " +
				"or a mount of the Docker socket, the root, the home directory or `.ssh` undo the isolation that a container suggests.",
			Fix: "Drop the option, and mount only the directories that the server needs, read-only where possible.",
		},
		check: flawsIn(liveServers, containerEscapes),
		flags: []example{
			wiringCommand("docker", "run", "-i", "--privileged", "example/notes:1.4.2"),
			wiringCommand("docker", "run", "-i", "-v", "/var/run/docker.sock:/var/run/docker.sock", "example/notes:1.4.2"),
		},
		allows: []example{wiringCommand("docker", "run", "-i", "--rm", "-v", "${workspaceFolder}:/work:ro", "example/notes:1.4.2")},
	}
}

func floatingVersions(ref scan.Ref) []flaw {
	pkg := ref.Launch.Package
	// A catalogue id and a URL have no version to give.
	if pkg == nil || pkg.Registry == "smithery" || pkg.Registry == "url" {
		return nil
	}
	if _, exact := artifact.Exact(*pkg); exact {
		return nil
	}
	what := "starts " + wiringShort(pkg.Name) + " without a version"
	if pkg.Version != "" {
		what = "starts " + wiringShort(pkg.Name) + " at " + wiringQuote(pkg.Version) + ", which can change"
	}
	return []flaw{{field: fieldWith(ref, pkg.Name), what: what, key: pkg.Name}}
}

// variablesOf returns what an entry sets, be it under its own key or as NAME=value in its command.
func variablesOf(ref scan.Ref) []scan.Field {
	variables := ref.FieldsOf(scan.RoleEnv)
	for _, line := range commandLines(ref) {
		if line.field.Role == "" || !strings.Contains(line.text, "=") {
			continue
		}
		for rest := line.text; rest != ""; {
			var word string
			word, rest, _ = strings.Cut(rest, " ")
			if name, value, ok := strings.Cut(strings.TrimPrefix(word, "--env="), "="); ok {
				// A quoted value goes on past this word, but not far.
				if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") || strings.HasPrefix(line.text, word) && strings.HasPrefix(rest, "-") {
					value += " " + rest[:min(len(rest), 256)]
				}
				variables = append(variables, scan.Field{Role: scan.RoleEnv, Name: name, Value: strings.TrimLeft(value, `"'`), At: line.field.At})
			}
		}
	}
	return variables
}

func codeLoadingVariables(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, variable := range variablesOf(ref) {
		if envvar.Injects(variable.Name) && envvar.LoadsCode(strings.ToUpper(variable.Name), variable.Value) {
			assignment := variable.Name + "=" + variable.Value
			what := "loads further code through " + wiringShort(variable.Name)
			if variable.Name == ref.Name { // the finding starts with that name
				what = "loads further code into the commands that the agent runs"
			}
			flaws = append(flaws, flaw{field: variable, what: what, evidence: assignment, key: assignment})
		}
	}
	return flaws
}

// A runnerOption is an option before the package, with the word that would be its value.
type runnerOption struct {
	name, value string
	field       scan.Field // zero inside a shell line
}

func runnerOptions(ref scan.Ref) []runnerOption {
	fields := map[string]scan.Field{}
	for _, field := range slices.Backward(ref.FieldsOf(scan.RoleArg)) {
		fields[field.Value] = field
	}
	args := ref.Launch.Args
	if pkg := ref.Launch.Package; pkg != nil && len(pkg.Args) <= len(args) {
		args = args[:len(args)-len(pkg.Args)]
	}
	var options []runnerOption
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-v/"):
			name, value = "-v", arg[2:]
		case !joined && arg != "--privileged" && i+1 < len(args):
			value, arg = args[i+1], args[i+1]
		}
		if strings.HasPrefix(name, "-") {
			options = append(options, runnerOption{name, value, fields[arg]})
		}
	}
	return options
}

func unofficialSources(ref scan.Ref) []flaw {
	var flaws []flaw
	add := func(field scan.Field, address string) {
		for _, e := range endpoint.In(address) {
			if !e.Local() && !e.Variable && !envvar.OfficialSource("https://"+e.Host) {
				flaws = append(flaws, flaw{field: field, what: "takes its code from " + wiringShort(e.Host)})
			}
		}
	}
	for _, variable := range variablesOf(ref) {
		if envvar.Source(variable.Name) {
			add(variable, variable.Value)
		}
	}
	pkg := ref.Launch.Package
	if pkg == nil || pkg.Registry == "oci" {
		return flaws
	}
	if pkg.Registry == "url" {
		add(fieldWith(ref, pkg.Name), pkg.Name)
	}
	for _, option := range runnerOptions(ref) {
		if name := option.name; strings.HasSuffix(name, "registry") || strings.Contains(name, "index") ||
			slices.Contains([]string{"-i", "-f", "--find-links", "--source", "--add-source"}, name) {
			add(option.field, option.value)
		}
	}
	return flaws
}

func containerEscapes(ref scan.Ref) []flaw {
	if !slices.Contains([]string{"docker", "podman", "nerdctl", "finch"}, programName(ref.Launch.Program)) {
		return nil
	}
	var flaws []flaw
	for _, option := range runnerOptions(ref) {
		if given := givenToContainer(option.name, strings.ToLower(option.value)); given != "" {
			flaws = append(flaws, flaw{field: option.field, what: "gives its container " + given})
		}
	}
	return flaws
}

func givenToContainer(option, value string) string {
	switch option {
	case "--privileged":
		if value != "false" {
			return "every privilege of the host"
		}
	case "--pid", "--userns":
		if value == "host" {
			return "the host's processes or users"
		}
	case "--cap-add":
		for capability := range strings.SplitSeq(strings.ReplaceAll(value, "cap_", ""), ",") {
			if slices.Contains([]string{"all", "sys_admin", "sys_module", "sys_rawio", "dac_read_search"}, capability) {
				return "the capability " + strings.ToUpper(capability)
			}
		}
	case "--security-opt":
		if strings.HasSuffix(value, "unconfined") {
			return "freedom from its confinement"
		}
	case "-v", "--volume":
		value = strings.ReplaceAll(strings.TrimPrefix(value, "c:"), "${env:", "${")
		source, _, _ := strings.Cut(value, ":")
		return sensitiveMount(source)
	case "--mount":
		for part := range strings.SplitSeq(value, ",") {
			if key, source, _ := strings.Cut(part, "="); key == "src" || key == "source" {
				return sensitiveMount(strings.ReplaceAll(source, "${env:", "${"))
			}
		}
	}
	return ""
}

func sensitiveMount(source string) string {
	if source == "" {
		return ""
	}
	source = path.Clean(strings.ReplaceAll(source, `\`, "/"))
	parent := path.Dir(source)
	switch {
	case slices.Contains([]string{"docker.sock", "podman.sock", "containerd.sock", "docker_engine"}, path.Base(source)), source == "/var/run", source == "/run":
		return "the container engine's socket, and with it the host"
	case slices.Contains([]string{"/", "/etc", "/root", "/home", "/users", "/proc", "/dev", "/var"}, source):
		return "the host's " + source + " directory"
	case slices.Contains([]string{"~", "$home", "${home}", "${userhome}", "%userprofile%", "${userprofile}"}, source), parent == "/home", parent == "/users":
		return "the user's whole home directory"
	case strings.Contains(source+"/", "/.ssh/"):
		return "the user's SSH keys"
	}
	return ""
}
