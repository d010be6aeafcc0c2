package extract

import (
	"slices"
	"strings"

	"mcplatch/scan"
)

// guardEvents are those on which a hook can stop what the agent is about to do, as plain keys.
var guardEvents = strings.Fields(`pretooluse permissionrequest beforetool beforeshellexecution beforemcpexecution beforereadfile
	preruncommand prereadcode prewritecode premcptooluse`)

func eventOf(hook *scan.Ref) string { return plainKey(strings.TrimPrefix(hook.Name, "hooks.")) }

// guardHooks returns the hooks of a config that run before a tool does, and are waited for. One that cannot refuse is marked as off.
func (r *repository) guardHooks(file scan.File, f form) (guards []guard) {
	if !containsAny(withoutSeparators(r.textBehind(file)), guardEvents...) {
		return nil
	}
	for _, behind := range r.resolve(file.Path).files {
		var found findings
		found.add(r.readOne(job{file: behind, as: file.Path, form: f}))
		for _, subject := range found.others {
			hook := &subject.Ref
			// A switch for all hooks is reported by itself.
			on := !hook.Disabled || oneOf(hook.DisabledBy, "disableAllHooks", "hooks.enabled")
			if subject.Kind == scan.AutorunSubject && on && slices.Contains(guardEvents, eventOf(hook)) && !slices.Contains(found.background, hook.At) {
				guards = append(guards, guard{file: file.Path, key: hook.Name, rule: hook.Fields[0].Value, hook: true, off: hook.Disabled || !mayRefuse(hook)})
			}
		}
	}
	return guards
}

// mayRefuse is false for a hook whose code is there to be read, and has no word of a refusal.
func mayRefuse(hook *scan.Ref) bool {
	texts, seen := []string{hook.Fields[0].Value}, oneOf(hook.Launch.Program, "echo", "printf", "jq", "cat", "date", "tee")
	for _, file := range hook.Launch.Files {
		texts, seen = append(texts, file.Content), seen || file.Content != "" && !file.Indirect
	}
	return !seen || slices.ContainsFunc(texts, func(text string) bool {
		return containsAny(fold(text), "exit 2", "exit(2", "exitcode", "return 2", "deny", "block", `"ask"`, "'ask'", "guard")
	})
}

// hooksLeft counts the hooks on each event of each directory. As long as there are no fewer,
// another has taken the place of one that is gone, and needs approval itself.
func hooksLeft(counts map[guard]int, guards []guard, step int) {
	for _, g := range guards {
		if g.hook {
			counts[g.event()] += step
		}
	}
}

func (g guard) event() guard { return guard{file: g.file, key: g.key}.spelt() }
