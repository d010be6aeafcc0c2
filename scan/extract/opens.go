package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// tool follows the programs that open, install, run or copy what they are given.
func (s step) tool(tool launch.Tool) {
	operands := slices.DeleteFunc(slices.Clone(tool.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case isAgent(tool.Name) || tool.Package != nil && isAgent(tool.Package.Name) || tool.Is("cursor-agent goose crush"):
		s.open(tool.Dir, ".")
		for _, dir := range tool.Option("--plugin-dir", "--add-dir", "--cd", "-C", "--cwd", "--dir", "--include-directories") {
			s.open(tool.Dir, dir)
		}
		for _, name := range tool.Option("--settings", "--config", "--recipe") {
			s.load(tool.Dir, name)
		}
	case len(operands) == 0:
	case tool.Is("code code-insiders cursor windsurf zed kiro"):
		s.open(tool.Dir, operands[len(operands)-1])
	case tool.Is("npm pnpm yarn bun") && oneOf(operands[0], "install", "i", "ci") && !s.testing:
		s.start(launch.Start{Target: launch.PackageScript, Name: "install", Dir: tool.Dir})
	case tool.Is("npx bunx pnpx") && len(operands) > 1 && oneOf(operands[0], "tsx", "ts-node", "vite-node", "zx"):
		s.start(launch.Start{Name: operands[1], Dir: tool.Dir})
	case tool.Is("go") && len(operands) > 1 && operands[0] == "run":
		s.goPackage(tool.Dir, operands[1])
	case tool.Is("cp mv ln rsync") && len(operands) == 2:
		if f := classify(operands[1]); f.client != nil && !f.client.is(numerous) && !f.fixture && !f.template && !f.client.is(dedicated) {
			s.load(tool.Dir, operands[0])
		} else if target := path.Clean(operands[1]); target == "." || isClientDir(target) {
			s.copyOut(tool.Dir, operands[0])
		}
	}
}

func (s step) goPackage(dir, name string) {
	for _, d := range s.places(dir, name) {
		inside := s.repo.under(d.path)
		s.spend(len(inside))
		for _, entry := range inside {
			if entry.Mode == scan.Regular && strings.HasSuffix(entry.folded, ".go") && path.Dir(entry.folded) == fold(d.path) {
				d.files = append(d.files, entry.File)
			}
		}
		for _, file := range d.files {
			s.runFile(file, launch.Start{Dir: dir})
		}
	}
}

// load wakes a config that a client is handed by name.
func (s step) load(dir, name string) {
	for _, d := range s.places(dir, name) {
		s.readAsLive(d.files, s.root)
	}
}

// open wakes what a client that starts in a directory finds there and above.
func (s step) open(dir, name string) {
	for _, d := range s.places(dir, name) {
		top := d.path
		for above := range ancestors(d.path) {
			if mentionsSample(above) {
				top = above
			}
		}
		s.wakeConfigs(s.repo.under(top), func(root string) bool { return strings.HasPrefix(fold(d.path)+"/", fold(root)+"/") })
	}
}

// copyOut wakes the configs that a copy brings to where clients look.
func (s step) copyOut(dir, name string) {
	for _, d := range s.places(dir, strings.TrimSuffix(name, "*")) {
		inside := slices.Concat(s.repo.between(fold(d.path), fold(d.path)+"\x00"), s.repo.under(d.path))
		s.wakeConfigs(inside, func(root string) bool { return len(root) <= len(d.path) })
	}
}

func (s step) wakeConfigs(entries []indexed, found func(root string) bool) {
	if !s.spend(len(entries) * lookupCost / 16) {
		return
	}
	for _, entry := range entries {
		if j, dormant := wake(entry.File, cmp.Or(s.via, s.file.Path), ""); dormant && j.client != nil && j.client.name != actions && found(j.root) {
			s.further = append(s.further, j)
		}
	}
}

// openFolders follows an editor's workspace or a dev container to the folders that it opens.
func (s step) openFolders(root *jsontree.Node) {
	for _, folder := range root.Get("folders").List() {
		if name := folder.Get("path").Str(); name != "" {
			s.open("", name)
		}
	}
	if name := root.Get("workspaceFolder").Str(); name != "" {
		s.open("", name)
	}
}

// moveHomes follows assignments such as CODEX_HOME=tests/home. A test that sets
// HOME only keeps out of the real one, unless it starts an agent there.
func (s step) moveHomes(words []string) {
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		if !assigns || !envvar.ForAgent(name) && (name != "HOME" || !slices.ContainsFunc(words, isAgent)) {
			continue
		}
		for _, config := range envvar.ConfigsAt(name) {
			s.load("", path.Join(value, config))
		}
	}
}
