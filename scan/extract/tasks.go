package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// moduleFiles lists where a Python module may lie.
func moduleFiles(module string) (names []string) {
	name := strings.ReplaceAll(module, ".", "/")
	for _, dir := range []string{"", "src/"} {
		names = append(names, dir+name+".py", dir+name+"/__init__.py", dir+name+"/__main__.py")
	}
	return names
}

// packageScript digests only the script's own lines, so that a new dependency
// in package.json does not make the server a changed one.
func (s *search) packageScript(file scan.File, start launch.Start) {
	p := s.program(file)
	if p.root.Get("scripts", start.Name) == nil && len(p.root.Pairs()) > 0 && start.Name == "start" {
		s.all([]launch.Start{{Target: launch.MaybeFile, Name: "server.js"}}, start.Dir, "")
	}
	for _, name := range []string{"pre" + start.Name, start.Name, "post" + start.Name} {
		s.scriptLine(file, p.root.Get("scripts", name).Str(), start.Dir)
	}
}

// scriptsInTurn follows the scripts of package.json that a helper such as run-s is given, by name or by wildcard.
func (s *search) scriptsInTurn(tool launch.Tool) {
	patterns, lines := tool.ScriptsInTurn()
	for _, line := range lines {
		s.command(launch.Script(line, shell.POSIX), tool.Dir, "")
	}
	if len(patterns) == 0 {
		return
	}
	asPath := strings.NewReplacer(":", "/").Replace
	for _, file := range s.filesAt(joinPath(tool.Dir, "package.json")) {
		for _, script := range s.program(file).root.Get("scripts").Pairs() {
			if s.spend(len(patterns)) && slices.ContainsFunc(patterns, func(pattern string) bool {
				start, _, wide := strings.Cut(pattern, "**")
				matches, _ := path.Match(asPath(pattern), asPath(script.Key))
				return matches || wide && strings.HasPrefix(script.Key, start)
			}) {
				s.all([]launch.Start{{Target: launch.PackageScript, Name: script.Key}}, tool.Dir, "")
			}
		}
	}
}

// scriptLine follows a command line that a manifest holds.
func (s *search) scriptLine(manifest scan.File, line, cwd string) {
	if line != "" && s.spend(len(line)) {
		s.add(scan.Launcher{Path: manifest.Path, Digest: digest([]byte(line)), Content: line})
		s.command(launch.Script(line, shell.POSIX), cwd, "")
	}
}

func (s *search) recipes(files []scan.File, start launch.Start) {
	for _, file := range files {
		if !s.frozen || s.indirect {
			s.target(file, start)
			continue
		}
		s.targets = append(s.targets, func() { s.target(file, start) })
		s.addFiles([]scan.File{file}, start.Dir)
		if text := s.repo.program(file).text; s.spend(len(text)) {
			s.command(launch.Script(recipe(text, start.Name), shell.POSIX), start.Dir, path.Dir(file.Path))
		}
	}
}

// recipe returns the commands of a target in a Makefile or justfile, or of the first one.
func recipe(makefile, target string) string {
	var commands strings.Builder
	inside := false
	for line := range strings.Lines(makefile) {
		command := strings.TrimLeft(line, " \t")
		if indented := command != line; indented && inside {
			commands.WriteString(strings.TrimLeft(command, "@-+"))
		} else if names, _, isRule := strings.Cut(line, ":"); !indented && isRule && line[0] != '#' {
			inside = slices.Contains(strings.Fields(strings.TrimPrefix(names, "@")), target) || target == "" && commands.Len() == 0
		}
	}
	return commands.String()
}
