package script

import (
	"path"
	"slices"
)

// A Folder is the texts of files that may import each other, by their paths.
type Folder map[string]string

// A script is followed into so many bytes, and so many more for each of its own. So small scripts cannot multiply the cost of a large one.
const leastImported, importedPerByte = 8 << 10, 16

// Read is like the function [Read], and follows values and calls into the files that a program in
// JavaScript or Python imports. What those do by themselves is left to their own reading.
func (f Folder) Read(file string, language Language, text string) Result {
	a, left := newAnalysis(text), min(MaxSize, leastImported+importedPerByte*len(text))
	a.neighbours = func(name string) (string, bool) {
		for _, candidate := range placesOf(file, name) {
			if text, ok := f[candidate]; ok && candidate != file && len(text) <= left {
				left -= len(text)
				return text, true
			}
		}
		return "", false
	}
	return a.read(language, len(text))
}

// ImportsAny reports whether a script may import one of some files.
func ImportsAny(file, text string, files map[string]bool) bool {
	return slices.ContainsFunc(ReachOf(LanguageOf(file, text), text).Files, func(name string) bool {
		return slices.ContainsFunc(placesOf(file, name), func(place string) bool { return files[place] })
	})
}

// placesOf returns where a file that a script imports may lie: beside it, or in the folder above, from which it is often run.
func placesOf(file, name string) []string {
	return []string{path.Join(path.Dir(file), name), path.Join(path.Dir(file), "..", name)}
}
