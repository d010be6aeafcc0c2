package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan/extract/internal/launch"
)

// requirements records a list of requirements or constraints, and the lists that it takes in.
func (s *search) requirements(written string) {
	for _, file := range s.filesAt(written) {
		visit := launch.Start{Name: file.Path, Dir: "requirements"}
		text := s.program(file).text
		if s.visited[visit] || !s.spend(len(text)) {
			continue
		}
		s.visited[visit] = true
		s.noteFile(file)
		for line := range strings.Lines(text) {
			words := strings.Fields(strings.Replace(line, "=", " ", 1))
			if len(words) > 1 && oneOf(words[0], "-r", "-c", "--requirement", "--constraint") {
				s.requirements("${workspaceFolder}/" + path.Join(path.Dir(file.Path), words[1]))
			}
		}
	}
}

// projectEnvironment finds what `uv run` takes from the project in place of an
// installed program: a committed virtual environment, or an interpreter named by its path.
func (s *search) projectEnvironment(tool launch.Tool, dir string) {
	for _, above := range s.dirsAbove(dir) {
		venv := path.Join(above, ".venv")
		// A placeholder such as .gitkeep runs nothing.
		s.noteCopy(venv, slices.DeleteFunc(slices.Clone(s.repo.under(venv)), func(entry indexed) bool { return strings.HasPrefix(path.Base(entry.Path), ".git") }))
	}
	for _, file := range s.filesAbove(dir, ".python-version") {
		for line := range strings.Lines(s.program(file).text) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && strings.ContainsAny(line, `/\`) {
				s.noteFile(file)
				s.addFiles(s.filesAt(joinPath(dir, line)), tool.Dir)
			}
		}
	}
}
