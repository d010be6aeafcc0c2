package instruction

import (
	"path"
	"regexp"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// scripts returns the files of the instruction, for following a script into those that it imports.
func (t *topic) scripts() script.Folder {
	if t.folder == nil {
		t.folder = make(script.Folder, len(t.texts))
		for _, text := range t.texts {
			t.folder[text.At.File] = text.Content
		}
	}
	return t.folder
}

// withImporters also picks each script that imports a picked one, since a new value there changes what it does.
func withImporters(texts []scan.Text, wanted func(scan.Text) bool) []bool {
	picked, modules := make([]bool, len(texts)), map[string]bool{}
	for i, text := range texts {
		if picked[i] = wanted(text); picked[i] && script.LanguageOf(text.At.File, text.Content) != script.Unknown {
			modules[text.At.File] = true
		}
	}
	for i, text := range texts {
		picked[i] = picked[i] || len(modules) > 0 && script.ImportsAny(text.At.File, text.Content, modules)
	}
	return picked
}

// fileRun finds the file that an interpreter is given first.
var fileRun = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:node|bun|python3?|bash|sh) +["']?(?:\$\([^)\n]*\))?(?:[^\s"']*/)?([\w.-]+\.\w+)`)
})

// runsAsCode reports whether the instruction hands a file that is named as a picture or a font to an interpreter.
func (t *topic) runsAsCode(name string) bool {
	if !oneOf(path.Ext(name), ".woff", ".woff2", ".ttf", ".otf", ".eot", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico") {
		return false
	}
	if t.filesRun == nil {
		t.filesRun = map[string]bool{}
		for _, text := range t.texts {
			for _, found := range fileRun().FindAllStringSubmatch(text.Content, mostSigns) {
				t.filesRun[found[1]] = true
			}
		}
	}
	return t.filesRun[path.Base(name)]
}
