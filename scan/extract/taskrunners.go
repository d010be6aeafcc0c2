package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

// A taskRunner is a tool whose tasks are the keys of a file of settings.
type taskRunner struct {
	tools   string // space-separated, as are files, verbs and shared
	files   string
	verbs   string // that may stand before the task's name
	section string // the key above the tasks
	shared  string // the keys that bear on every task
	folders string // in which a script is a task of its name
}

var taskRunners = []taskRunner{
	{tools: "task go-task", files: "Taskfile.yml Taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml", section: "tasks.", shared: "vars env dotenv includes"},
	{tools: "mise", files: "mise.toml .mise.toml .config/mise.toml", verbs: "run r", section: "tasks.", shared: "vars task_config", folders: "mise-tasks .mise-tasks .mise/tasks mise/tasks"},
	{tools: "composer", files: "composer.json", verbs: "run run-script", section: "scripts."},
	{tools: "poe", files: "pyproject.toml", section: "tool.poe.tasks."},
	{tools: "pixi", files: "pixi.toml", verbs: "run", section: "tasks."},
}

// tasksOf follows the tasks that a tool is told to run.
func (s *search) tasksOf(tool launch.Tool) {
	i := slices.IndexFunc(taskRunners, func(r taskRunner) bool { return tool.Is(r.tools) })
	if i < 0 {
		return
	}
	runner := taskRunners[i]
	own := tool.Args
	if end := slices.Index(own, "--"); end >= 0 {
		own = own[:end]
	}
	names := slices.DeleteFunc(slices.Clone(own), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || slices.Contains(strings.Fields(runner.verbs), arg)
	})
	if len(names) == 0 {
		names = []string{"default"}
	}
	files := s.filesAbove(tool.Dir, strings.Fields(runner.files)...)
	for _, name := range tool.Option("-t", "--taskfile") {
		files = append(files, s.filesAt(joinPath(tool.Dir, name))...)
	}
	for _, file := range files {
		s.tasksIn(runner, file, names, tool.Dir)
	}
	for folder := range strings.FieldsSeq(runner.folders) {
		s.addFiles(s.filesAbove(tool.Dir, folder+"/"+strings.ReplaceAll(names[0], ":", "/")), tool.Dir)
	}
}

// tasksIn counts a file without its other tasks, so that an edit to one of those changes nothing.
// A task that a counted one names counts too, whatever the key.
func (s *search) tasksIn(runner taskRunner, file scan.File, names []string, cwd string) {
	visit := launch.Start{Name: file.Path, Dir: "tasks " + strings.Join(names, " ")}
	if s.visited[visit] {
		return
	}
	s.visited[visit] = true
	tasks, included := map[string][]scan.Field{}, map[string]string{}
	var counted []scan.Field
	for _, field := range s.settingsIn(file) {
		top, below, _ := strings.Cut(field.Name, ".")
		if rest, isTask := strings.CutPrefix(field.Name, runner.section); isTask {
			name, key, _ := strings.Cut(rest, ".")
			if !oneOf(key, "desc", "description", "summary", "help") {
				tasks[name] = append(tasks[name], field)
			}
		} else if slices.Contains(strings.Fields(runner.shared), top) {
			counted = append(counted, field)
			if prefix, key, _ := strings.Cut(below, "."); top == "includes" && oneOf(key, "", "taskfile") {
				included[prefix] = field.Value
			}
		}
	}
	wanted, shared := slices.Clone(names), len(counted)
	for i := 0; i < len(wanted) && s.spend(1); i++ {
		for _, field := range tasks[wanted[i]] {
			counted = append(counted, field)
			wanted = append(wanted, strings.Fields(strings.TrimPrefix(field.Value, "@"))...)
		}
		delete(tasks, wanted[i])
		if prefix, name, _ := strings.Cut(wanted[i], ":"); included[prefix] != "" {
			at := path.Dir(file.Path) + "/" + included[prefix]
			for _, inner := range slices.Concat(s.repo.resolve(at).files, s.repo.resolve(at+"/Taskfile.yml").files, s.repo.resolve(at+"/Taskfile.yaml").files) {
				s.tasksIn(runner, inner, []string{name}, cwd)
			}
		}
	}
	var keys, lines strings.Builder
	for _, field := range counted {
		keys.WriteString(field.Name + "\n")
		lines.WriteString(field.Value + "\n")
	}
	if len(counted) == shared && len(included) == 0 || !s.spend(lines.Len()) {
		return
	}
	s.add(scan.Launcher{Path: file.Path, Digest: digest([]byte(keys.String() + lines.String())), Content: lines.String()})
	for _, field := range counted {
		if !containsAny(field.Name, ".sources", ".generates") {
			s.command(launch.Script(field.Value, shell.POSIX), cwd, path.Dir(file.Path))
		}
	}
}
