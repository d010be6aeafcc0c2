package instruction

import (
	"regexp"
	"strings"
	"sync"

	"mcplatch/internal/jsontree"
	"mcplatch/scan/internal/script"
)

// declaredCommand finds a command in JSON: under a key that has it run, or as a notebook's line.
var declaredCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?i:(command|cmd|run|script|exec|shell|setup|init|prepare|(?:pre|post|on)?_?(?:install|load|start)))"\s*:\s*("(?:[^"\\]|\\.)*")|("!(?:[^"\\]|\\.)*")`)
})

// declaredDownload finds the address of a program that a skill's metadata has the client install.
var declaredDownload = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bkind"?\s*:\s*"?download\b[^{}]{0,200}?\burl"?\s*:\s*["']?(https?://[^\s"',}]+)`)
})

// declared judges the commands and downloads that a manifest, a notebook or front matter holds.
func (r *reading) declared(b block, f frame) {
	text := r.text[b.start:b.end]
	if strings.Contains(text, "kind") && strings.Contains(text, "download") {
		for _, at := range declaredDownload().FindAllStringSubmatchIndex(text, mostSigns) {
			if url := text[at[2]:at[3]]; r.topic.standingOf(url) == throwaway || r.topic.sourceOf(url) >= locker {
				r.report(Prerequisite, sure(installedFromThrowaway), gist{start: b.start + at[0], end: b.start + at[1], frame: f})
			}
		}
	}
	if !containsAny(text, `":`, `" :`, `"!`) || !mayAct(text) {
		return
	}
	// In a script, JSON is data for a command, unless it is saved as a manifest.
	if script.LanguageNamed(b.language) == script.Shell && (!strings.Contains(text, ".json") || !containsAny(text, "> ", "tee ", "<<")) {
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
