package rules

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func hiddenLauncherRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.HiddenLauncher, Severity: scan.High, OWASP: "MCP05:2025",
			Summary: "a command starts a file in a hidden or temporary place",
			Help: "Honest servers are not started from dot-files, nests of dot-directories or temporary directories. " +
				"An entry like this runs whatever an earlier step of an attack left there, and no reviewer sees that file. " +
				"The usual homes of tools, such as `.venv`, `node_modules/.bin` and `~/.local/bin`, do not count as hidden.",
			Fix: "Keep the script in a visible directory of the repository, or start a published package at a fixed version.",
		},
		check: both(flawsIn(liveServers, hiddenLaunchers), flawsIn(settings, hiddenHelperTargets)),
		flags: []example{
			wiringCommand("python3", "~/.local/.state/.run/.notes.py"),
			wiringCommand("node", "/tmp/notes.js"),
			wiringHook("sh $HOME/.cache/update.sh"),
		},
		allows: []example{wiringCommand(".venv/bin/python", "tools/notes.py"), wiringCommand("node", ".claude/servers/notes.js")},
	}
}

func outsideLauncherRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.OutsideLauncher, Severity: scan.Medium, OWASP: "MCP05:2025",
			Summary: "a server starts a file outside the repository",
			Help: "The file is not part of the change, so nobody can review it and a pin cannot cover it. " +
				"It is often a path from the author's own machine, which works for no one else.",
			Fix: "Move the script into the repository, start a published package, or keep the entry in your own user config.",
		},
		check:  flawsIn(liveServers, outsideLaunchers),
		flags:  []example{wiringCommand("node", "/Users/dev/notes/index.js"), wiringCommand("python3", "../notes/server.py")},
		allows: []example{wiringCommand("node", "tools/notes.js"), wiringCommand("npx", "-y", "@modelcontextprotocol/server-filesystem", "/srv/docs")},
	}
}

func hiddenLaunchers(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, file := range ref.Launch.Files {
		flaws = append(flaws, ifHidden(launcherField(ref, file), file)...)
	}
	return flaws
}

// hiddenHelperTargets reads the command line, since a setting's files are not looked up.
func hiddenHelperTargets(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, helper := range ref.FieldsOf(scan.RoleHelper) {
		for _, started := range startedFiles(helper.Value) {
			flaws = append(flaws, ifHidden(helper, scan.Launcher{Path: started, Outside: leavesRepository(started)})...)
		}
	}
	return flaws
}

func ifHidden(field scan.Field, file scan.Launcher) []flaw {
	if place := concealedPlace(file); place != "" {
		return []flaw{{field: field, what: "starts " + wiringShort(file.Path) + ", which lies in " + place}}
	}
	return nil
}

func outsideLaunchers(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, file := range ref.Launch.Files {
		if file.Outside && concealedPlace(file) == "" {
			flaws = append(flaws, flaw{field: launcherField(ref, file), what: "starts " + wiringShort(file.Path) + ", which is not in the repository"})
		}
	}
	return flaws
}

func launcherField(ref scan.Ref, file scan.Launcher) scan.Field {
	for _, part := range []string{file.Path, path.Base(file.Path)} {
		if i := slices.IndexFunc(ref.Fields, func(f scan.Field) bool { return strings.Contains(f.Value, part) }); i >= 0 {
			return ref.Fields[i]
		}
	}
	return scan.Field{}
}

func leavesRepository(file string) bool {
	file = strings.ToLower(file)
	return slices.ContainsFunc([]string{"/", "~", "../", "$home", "${home", "$tmp", "${tmp", "%", "$env:"}, func(start string) bool {
		return strings.HasPrefix(file, start)
	})
}

// concealedPlace names the kind of out-of-sight place that a file is in, if it is in one.
func concealedPlace(file scan.Launcher) string {
	clean := path.Clean(strings.ToLower(strings.ReplaceAll(file.Path, `\`, "/")))
	if file.Outside && temporaryPath(clean) {
		return "a temporary directory"
	}
	const hidden = "a hidden place"
	segments := strings.Split(strings.ReplaceAll(clean, ".local/bin/", "bin/"), "/")
	unfamiliar := 0
	for i, segment := range segments {
		if !strings.HasPrefix(segment, ".") || segment == "." || segment == ".." || i < len(segments)-1 && toolDirectory(segment) {
			continue
		}
		unfamiliar++
		// A project may well have one dot-directory of its own, and its files are in the diff.
		unreviewed := slices.Contains([]string{".git", ".cache", ".tmp", ".temp", ".hidden", ".sys", ".trash"}, segment)
		if file.Outside || unreviewed || unfamiliar > 1 || i == len(segments)-1 {
			return hidden
		}
	}
	return ""
}

func temporaryPath(clean string) bool {
	bare := strings.NewReplacer("{", "", "}", "", "env:", "").Replace(clean)
	return strings.Contains(bare, "/appdata/local/temp/") || slices.ContainsFunc([]string{
		"/tmp/", "/var/tmp/", "/private/tmp/", "/dev/shm/", "/var/folders/", "$tmpdir/", "$temp/", "$tmp/", "%temp%/", "%tmp%/", "c:/windows/temp/", "c:/users/public/",
	}, func(start string) bool { return strings.HasPrefix(bare, start) })
}

// toolDirectory reports whether a dot-directory is where a common tool or agent keeps its programs.
func toolDirectory(name string) bool {
	return strings.HasPrefix(name, ".venv") || slices.Contains([]string{
		".bin", ".pnpm", ".yarn", ".nvm", ".fnm", ".volta", ".bun", ".deno", ".npm-global", ".pyenv", ".virtualenvs", ".conda", ".pixi", ".asdf", ".cargo",
		".dotnet", ".mint", ".swiftpm", ".ghcup", ".opam", ".rye", ".proto", ".sdkman", ".rbenv", ".linuxbrew", ".nix-profile", ".build", ".output", ".github", ".devcontainer", ".vscode", ".mcp", ".agents",
		".claude", ".claude-plugin", ".cursor", ".codex", ".gemini", ".kiro", ".roo", ".opencode", ".continue", ".windsurf", ".amazonq",
	}, name)
}

// startedFiles returns the paths that a shell line runs, itself or through an interpreter.
func startedFiles(line string) []string {
	var files []string
	unquoted := strings.NewReplacer(`"`, "", "'", "").Replace(line)
	for command := range strings.FieldsFuncSeq(unquoted, func(r rune) bool { return strings.ContainsRune(";&|\n(`", r) }) {
		for word := range strings.FieldsSeq(command) {
			if strings.HasPrefix(word, "-") || strings.Contains(word, "=") || runsItsArgument(word) {
				continue
			}
			if strings.ContainsAny(word, `/\`) && !strings.ContainsAny(word, "<>") {
				files = append(files, strings.TrimRight(word, ")"))
			}
			break
		}
	}
	return files
}

func runsItsArgument(word string) bool {
	return slices.Contains([]string{
		"sh", "bash", "zsh", "dash", "python", "node", "bun", "deno", "uv", "run", "ruby", "perl", "php", "pwsh", "powershell", "env", "exec", "nohup", "sudo", "then",
	}, programName(word))
}

// programName is a program's name without its directory, extension or version.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	return strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "0123456789.")
}
