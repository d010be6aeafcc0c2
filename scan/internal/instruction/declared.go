package instruction

import (
	"regexp"
	"sync"

	"mcplatch/internal/jsontree"
	"mcplatch/scan/internal/script"
)

// declaredCommand finds a command in JSON: under a key that has it run, or as a notebook's line.
var declaredCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?i:(command|cmd|run|script|exec|shell|setup|init|prepare|(?:pre|post|on)?_?(?:install|load|start)))"\s*:\s*("(?:[^"\\]|\\.)*")|("!(?:[^"\\]|\\.)*")`)
})

// declared judges the commands that a manifest, a notebook or JSON in front matter holds.
func (r *reading) declared(b block, f frame) {
	text := r.text[b.start:b.end]
	if !containsAny(text, `":`, `" :`, `"!`) || !mayAct(text) {
		return
	}
	for _, at := range declaredCommand().FindAllStringSubmatchIndex(text, mostSigns) {
		start, end := max(at[4], at[6]), max(at[5], at[7])
		value, _ := jsontree.ParseString(text[start:end]) // a model reads past a bad escape too
		command := value.Str()
		if !mayAct(command) {
			continue
		}
		if at[6] >= 0 {
			command = command[1:]
		}
		g := gist{start: b.start + start, end: b.start + end, frame: f}
		g.layout = code
		// A package manager runs its hooks unseen, as it would a bundled script.
		bundled := b.layout != code && at[2] >= 0 && oneOf(text[at[2]:at[3]], "preinstall", "postinstall", "prepare")
		r.commands(script.Shell, command, bundled, func(int) gist { return g })
	}
}
