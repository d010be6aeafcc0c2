package instruction

import (
	"path"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// neighboursOf lets a script be followed into the other files of its instruction. Each may be lent
// a few times on average, so that many small scripts cannot multiply the cost of a large one.
func (t *topic) neighboursOf(file string) script.Neighbours {
	const loans, least = 8, 256 << 10
	return func(name string) (string, bool) {
		if t.files == nil {
			t.files, t.lendable = map[string]string{}, least
			for _, text := range t.texts {
				t.files[text.At.File], t.lendable = text.Content, t.lendable+loans*len(text.Content)
			}
		}
		for _, candidate := range pathsOf(file, name) {
			if text, ok := t.files[candidate]; ok && candidate != file && len(text) <= t.lendable {
				t.lendable -= len(text)
				return text, true
			}
		}
		return "", false
	}
}

// pathsOf returns where a file that a script imports may lie: beside it, or in the folder above, from which skills are run.
func pathsOf(file, name string) []string {
	return []string{path.Join(path.Dir(file), name), path.Join(path.Dir(file), "..", name)}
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
		if !picked[i] && len(modules) > 0 {
			picked[i] = slices.ContainsFunc(script.Imports(script.LanguageOf(text.At.File, text.Content), text.Content), func(name string) bool {
				return slices.ContainsFunc(pathsOf(text.At.File, name), func(file string) bool { return modules[file] })
			})
		}
	}
	return picked
}
