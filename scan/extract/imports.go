package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/script"
	"mcplatch/scan/internal/shell"
)

// maxImported bounds the files that are followed from the scripts of one entry.
const maxImported = 64

// imported adds the files that the entry's JavaScript and Python load or start,
// and those that they do. The imports of the project's own program are all its
// source, so they are not followed. A further call goes on with the files found since.
func (s *search) imported() {
	if s.mostFiles == 0 {
		s.mostFiles = min(len(s.files)+maxImported, maxLaunchers)
	}
	for ; s.filesFollowed < len(s.files) && s.refusal == ""; s.filesFollowed++ {
		from := s.files[s.filesFollowed]
		if from.Own || from.Content == "" {
			continue
		}
		if !s.addImports(from, s.importsOf(from)) {
			return
		}
		s.command(s.repo.reachOf(from).runs, s.cwd(), path.Dir(from.Path))
	}
}

// addImports reports whether there was room for all the files.
func (s *search) addImports(from scan.Launcher, files []scan.File) bool {
	for _, file := range files {
		if slices.ContainsFunc(s.files, func(known scan.Launcher) bool { return known.Path == file.Path }) {
			continue
		}
		if len(s.files) >= s.mostFiles {
			unread := gap(from.Path, fmt.Sprintf("it is one of more than %d scripts that load each other, and what it loads was not read", maxImported))
			unread.Expected = true
			s.gaps, s.filesFollowed = append(s.gaps, unread), maxLaunchers
			return false
		}
		s.addFiles([]scan.File{file}, s.cwd())
	}
	return true
}

// A reach is what one script loads and runs.
type reach struct {
	names []string // that its imports could mean
	runs  launch.Result
}

func (r *repository) reachOf(from scan.Launcher) reach {
	return once(&r.scripts, from.Path+"\x00"+from.Digest, func() (reached reach) {
		found := script.ReachOf(script.LanguageOf(from.Path, from.Content), from.Content)
		reached.names = found.Files[:min(len(found.Files), script.MaxReached)]
		for _, line := range found.Commands {
			runs := launch.Script(line, shell.POSIX)
			reached.runs.Starts, reached.runs.Tools = append(reached.runs.Starts, runs.Starts...), append(reached.runs.Tools, runs.Tools...)
		}
		reached.runs.Tools = distinctTools(reached.runs.Tools)
		return reached
	})
}

// importsOf finds the files that a script's imports mean, which depends on the entry that starts it.
func (s *search) importsOf(from scan.Launcher) []scan.File {
	entry := path.Dir(from.Path)
	if i := slices.IndexFunc(s.files, func(file scan.Launcher) bool { return path.Ext(file.Path) == ".py" }); i >= 0 && path.Ext(from.Path) == ".py" {
		entry = path.Dir(s.files[i].Path) // Python looks there from every module
	}
	return once(&s.repo.imports, s.root+"\x00"+entry+"\x00"+from.Path, func() (imports []scan.File) {
		for _, name := range s.repo.reachOf(from).names {
			dirs := []string{path.Dir(from.Path), entry, s.root}
			// A module of a package names the others from where the package lies.
			if top, _, nested := strings.Cut(name, "/"); nested && path.Ext(name) == ".py" && strings.Contains(from.Path, "/"+top+"/") {
				dirs = append(dirs, from.Path[:strings.LastIndex(from.Path, "/"+top+"/")])
			}
			for _, dir := range slices.Compact(dirs) {
				if files := s.repo.resolve(dir + "/" + name).files; len(files) > 0 {
					imports = append(imports, files...)
					break
				}
			}
		}
		return imports
	})
}

// inlineImports follows the modules that Python loads for code on its command line.
func (s *search) inlineImports(tool launch.Tool) {
	for _, code := range tool.Option("-c") {
		if !s.spend(len(code)) {
			return
		}
		for _, name := range script.ReachOf(script.Python, code).Files {
			s.addFiles(s.filesAt(joinPath(tool.Dir, name)), tool.Dir)
		}
	}
}

// modulesIn follows the modules that the entry names or imports into a folder of PYTHONPATH.
func (s *search) modulesIn(dir string) {
	const most = 8 // folders, since each is searched for every import
	script := ""
	if len(s.files) > 0 {
		script = path.Dir(s.files[0].Path)
	}
	for _, d := range s.destinations(dir, script) {
		if d.outside || len(s.moduleDirs) == most || slices.Contains(s.moduleDirs, d.path) || len(s.repo.under(d.path)) == 0 {
			continue
		}
		s.moduleDirs = append(s.moduleDirs, d.path)
		among := func(names []string) (files []scan.File) {
			for _, name := range names {
				if s.spend(len(name)) {
					files = append(files, s.repo.resolve(d.path+"/"+name).files...)
				}
			}
			return files
		}
		for _, tool := range s.tools {
			if modules := tool.Option("-m"); tool.Is(pythons) && len(modules) > 0 {
				s.addFiles(among(moduleFiles(modules[0])), s.cwd())
			}
		}
		for i := 0; i < len(s.files) && s.refusal == ""; i++ {
			if from := s.files[i]; !from.Own && path.Ext(from.Path) == ".py" && !s.addImports(from, among(s.repo.reachOf(from).names)) {
				return
			}
		}
	}
}

const pythons = "python pythonw py pypy"
