package launch

import (
	"slices"
	"strings"

	"mcplatch/scan"
)

// A Tool is one program that a command runs. Files that the command does not
// name may steer it, as .npmrc does npx.
type Tool struct {
	Name string // as [Name] gives it
	Args []string
	Dir  string
	// Package is set where the tool fetches one, and Spec is that as written.
	Package *scan.Package
	Spec    string
}

// Is reports whether the tool has one of the space-separated names, at any version.
func (t Tool) Is(names string) bool { return among(names, strings.TrimRight(t.Name, "0123456789.")) }

// Option returns the values of the given flags, wherever they stand among the arguments.
func (t Tool) Option(flags ...string) (values []string) {
	for i, arg := range t.Args {
		if flag, value, attached := strings.Cut(arg, "="); attached && slices.Contains(flags, flag) {
			values = append(values, value)
		} else if slices.Contains(flags, arg) && i+1 < len(t.Args) {
			values = append(values, t.Args[i+1])
		}
	}
	return values
}

// EnvFiles returns the files whose variables the tool hands to what it starts.
func (t Tool) EnvFiles() []string {
	files := t.Option("--env-file", "--env-file-if-exists")
	switch {
	case t.Is("dotenv dotenv-cli dotenvx env-cmd"):
		own := t
		if end := slices.Index(t.Args, "--"); end >= 0 {
			own.Args = t.Args[:end]
		}
		if files = append(files, own.Option("-e", "-f", "--file")...); len(files) == 0 {
			return []string{".env"}
		}
	case t.Is("node tsx") && slices.Contains(t.Option("-r", "--require", "--import"), "dotenv/config"):
		return append(files, ".env")
	}
	return files
}

// WorkspaceScript reads a command that runs a script in other packages of a
// workspace. Without selectors, it runs the script in all of them.
func (t Tool) WorkspaceScript() (script string, selectors []string) {
	if !t.Is("npm pnpm yarn bun turbo lerna") {
		return "", nil
	}
	everywhere := t.Is("turbo lerna")
	var operands []string
	for i := 0; i < len(t.Args) && t.Args[i] != "--"; i++ {
		flag, value, attached := strings.Cut(t.Args[i], "=")
		selects := among("--filter -F --scope --workspace", flag) || flag == "-w" && t.Is("npm") || flag == "workspace" && t.Is("yarn")
		if !attached && (selects || among("--prefix -C --dir --cwd --loglevel", flag)) && i+1 < len(t.Args) {
			i++
			value = t.Args[i]
		} else if among("-r --recursive -ws --workspaces workspaces", flag) {
			everywhere = true
		} else if !strings.HasPrefix(flag, "-") && !among("run run-script foreach", flag) {
			operands = append(operands, flag)
		}
		if selects {
			selectors = append(selectors, value)
		}
	}
	if len(operands) == 0 || !everywhere && len(selectors) == 0 {
		return "", nil
	}
	return operands[0], selectors
}

// Installs reports whether the tool installs the project's dependencies, which runs the project's own install scripts.
func (t Tool) Installs() bool {
	if !t.Is("npm pnpm yarn bun") || slices.Contains(t.Args, "--ignore-scripts") {
		return false
	}
	operands := slices.DeleteFunc(slices.Clone(t.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return len(operands) == 1 && among("install i ci", operands[0]) || len(t.Args) == 0 && t.Is("yarn")
}

// ScriptsInTurn reads a command that runs several of a package's scripts. It returns the
// patterns of their names, and the whole command lines that it is given.
func (t Tool) ScriptsInTurn() (patterns, lines []string) {
	const byName, byLine = "run-s run-p npm-run-all", "concurrently conc"
	if t.Is("npx pnpx bunx npm pnpm yarn bun") {
		i := slices.IndexFunc(t.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !among("run exec dlx x", arg) })
		if i < 0 {
			return nil, nil
		}
		t.Name, t.Args = t.Args[i][:versionStart("npm", t.Args[i])], t.Args[i+1:]
	}
	if !t.Is(byName + " " + byLine) {
		return nil, nil
	}
	for _, arg := range t.Args {
		first, _, _ := strings.Cut(arg, " ")
		switch manager, script, short := strings.Cut(first, ":"); {
		case strings.HasPrefix(arg, "-"):
		case t.Is(byName):
			patterns = append(patterns, first)
		case short && among("npm pnpm yarn bun", manager):
			patterns = append(patterns, strings.Replace(script, "*", "**", 1))
		default:
			lines = append(lines, arg)
		}
	}
	return patterns, lines
}
