package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
	"mcplatch/scan/internal/shell"
)

const inlineName = "inline shell"

// commandTemplates reads the inline shell of the commands that OpenCode's settings hold. It never asks.
func (v view) commandTemplates(root *jsontree.Node) {
	if !v.client.is(substituting) {
		return
	}
	for _, command := range root.Get("command").Pairs() {
		template := command.Value.Get("template")
		texts := []string{template.Str()}
		for _, rest := range strings.Split(template.Str(), "{file:")[1:] {
			if name, _, _ := strings.Cut(rest, "}"); !isAbsolute(name) && v.spend(lookupCost) {
				for _, file := range v.repo.resolve(dirOf(v.as) + "/" + name).files {
					texts = append(texts, v.repo.program(file).text)
				}
			}
		}
		for _, text := range texts {
			if !v.spend(len(text)) {
				return
			}
			for start, end := range inlineShell(text) {
				v.commandAutorun(inlineName, []string{strings.TrimSpace(text[start:end])}, v.at(template)).finishAutorun()
			}
		}
	}
}

// allowedBySettings records inline shell with which the project's settings let a page run
// the repository's code. Whoever allowed the command has not seen that code's later edits.
func (v view) allowedBySettings(line string, at scan.Location) {
	lists := v.repo.allowedAbove(v.root)
	if len(lists) == 0 || len(line) > maxCommand {
		return
	}
	for command := range shell.Commands(line, shell.POSIX) {
		words := shell.Texts(command.Words)
		if !v.allows(lists, permission{pattern: strings.Join(words, " ")}) ||
			!slices.ContainsFunc(launch.Command(words).Starts, func(start launch.Start) bool { return start.Target != launch.MaybeFile }) {
			continue
		}
		v.commandAutorun(inlineName, []string{line}, at).finishIfItStartsAFile()
		return
	}
}

func (v view) allows(lists []permissionList, command permission) bool {
	for _, list := range lists {
		for rule := range list.mayCover(command) {
			if !v.spend(len(command.pattern)) {
				return false
			}
			if rule.covers(command) {
				return true
			}
		}
	}
	return false
}

// allowedAbove returns the commands that Claude Code's settings allow in a directory: a list for each level that has any.
func (r *repository) allowedAbove(dir string) []permissionList {
	return once(&r.allowed, dir, func() (lists []permissionList) {
		var rules permissionList
		if above := dirOf(dir); dir != "" {
			lists = slices.Clip(r.allowedAbove(above))
		}
		for _, name := range []string{"settings.json", "settings.local.json"} {
			for _, file := range r.resolve(dir + "/.claude/" + name).files {
				text := r.program(file).text
				root, _ := parseLeniently(text[:min(len(text), maxParse)], jsonFormat) // its faults are reported where it is read as a config
				for _, rule := range root.Get("permissions", "allow").List() {
					if p := toolPermission(rule.Str()); oneOf(p.tool, "Bash", "PowerShell") {
						rules.add(permission{pattern: withoutQuotes(p.pattern)})
					}
				}
			}
		}
		if rules.byStart == nil {
			return lists
		}
		return append(lists, rules)
	})
}
