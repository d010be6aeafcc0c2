package extract

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

const folderOpen = "tasks.folderOpen"

var taskSystems = []string{"windows", "linux", "osx"}

// folderOpenTasks finds the tasks that an editor starts when the folder is
// opened, and those that they depend on. Other tasks wait for a person.
func (v view) folderOpenTasks(root *jsontree.Node) {
	if v.reader != "VS Code" || v.depth > 0 {
		return
	}
	if root.Get("tasks").Is(jsontree.Object) { // a workspace file
		root = root.Get("tasks")
	}
	var due []*jsontree.Node
	byLabel := map[string][]*jsontree.Node{}
	for _, list := range withOverrides(root) {
		for _, task := range list.Get("tasks").List() {
			for _, label := range labelsOf(task) {
				byLabel[label] = append(byLabel[label], task)
			}
			if slices.ContainsFunc(withOverrides(task), runsOnOpening) {
				due = append(due, task)
			}
		}
	}
	seen := map[*jsontree.Node]bool{}
	for i := 0; i < len(due) && v.spend(lookupCost); i++ {
		task := due[i]
		if seen[task] {
			continue
		}
		seen[task] = true
		v.task(root, task)
		for _, layer := range withOverrides(task) {
			needs := layer.Get("dependsOn")
			for _, need := range append([]*jsontree.Node{needs}, needs.List()...) {
				switch defined := byLabel[need.Str()]; {
				case need.Is(jsontree.Object):
					due = append(due, need)
				case len(defined) > 0 && v.spend(lookupCost*len(defined)):
					due = append(due, defined...)
				case strings.HasPrefix(need.Str(), "npm: "): // the editor makes these up from package.json
					v.commandAutorun(folderOpen, []string{"npm", "run", need.Text[len("npm: "):]}, v.at(need)).finishAutorun()
				}
			}
		}
	}
}

// withOverrides returns an object, and what it says otherwise for each system.
func withOverrides(node *jsontree.Node) []*jsontree.Node {
	layers := []*jsontree.Node{node}
	for _, system := range taskSystems {
		layers = append(layers, node.Get(system))
	}
	return layers
}

func runsOnOpening(task *jsontree.Node) bool {
	return strings.EqualFold(task.Get("runOptions", "runOn").Str(), "folderOpen")
}

func labelsOf(task *jsontree.Node) []string {
	labels := []string{task.Get("label").Str(), task.Get("taskName").Str(), task.Get("identifier").Str()}
	if script := task.Get("script").Str(); script != "" {
		labels = append(labels, "npm: "+script)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == "" })
}

// task records what a task runs in general, and on each system for which the task or its file differs.
func (v view) task(file, task *jsontree.Node) {
	v.taskOn("", task, file)
	for _, system := range taskSystems {
		if task.Get(system) != nil || file.Get(system, "command") != nil || file.Get(system, "options") != nil {
			v.taskOn(system, task.Get(system), task, file.Get(system), file)
		}
	}
}

// taskOn takes each key from the first of layers that has it.
func (v view) taskOn(system string, layers ...*jsontree.Node) {
	get := func(keys ...string) (value *jsontree.Node) {
		for _, layer := range layers {
			value = cmp.Or(value, layer.Get(keys...))
		}
		return value
	}
	var d *draft
	switch command, kind := get("command"), get("type"); {
	case kind.Str() == "npm" && get("script") != nil:
		d = v.commandAutorun(folderOpen, leaves(get("script"), []string{"npm", "run"}), v.at(get("script")))
		if dir := get("path"); dir.Str() != "" {
			d.add(scan.RoleDir, "cwd", dir.Text, v.at(dir))
		}
	case !oneOf(kind.Str(), "", "shell", "process"): // an extension, such as cargo's or gulp's, runs it
		words := leaves(kind, nil)
		for _, key := range []string{"command", "task", "file", "tsconfig", "option", "args"} {
			words = leaves(get(key), words)
		}
		d = v.commandAutorun(folderOpen, words, v.at(kind))
	case command != nil:
		d = v.commandAutorun(folderOpen, taskWords(get("args"), taskWords(command, nil)), v.at(command))
	default:
		return // it only gathers others
	}
	if system != "" {
		d.add(scan.RoleOther, "system", system, d.ref.At)
	}
	for _, layer := range slices.Backward(layers) {
		d.options(layer.Get("options"))
	}
	if shell := get("options", "shell"); shell != nil {
		words := leaves(shell.Get("args"), leaves(shell.Get("executable"), nil))
		for i, word := range words {
			if strings.ContainsAny(word, " \t\n") { // so that the line after -c stays one word
				words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
		}
		d.add(scan.RoleHelper, "shell", v.joined(words), v.at(shell))
	}
	d.finishAutorun()
}

// taskWords appends a word, or a list of words. Each may be an object that says how to quote it.
func taskWords(node *jsontree.Node, words []string) []string {
	if !node.Is(jsontree.Array) {
		return leaves(cmp.Or(node.Get("value"), node), words)
	}
	for _, item := range node.Items {
		words = taskWords(item, words)
	}
	return words
}
