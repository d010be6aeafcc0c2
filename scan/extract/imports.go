package extract

import (
	"fmt"
	"path"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
)

// maxImported bounds the files that are followed from the scripts of one entry.
const maxImported = 64

// imported adds the files that the entry's JavaScript and Python load or start,
// and those that they do. The imports of the project's own program are all its
// source, so they are not followed.
func (s *search) imported() {
	direct := len(s.files)
	for i := 0; i < len(s.files) && s.refusal == ""; i++ {
		from := s.files[i]
		if from.Own || from.Content == "" {
			continue
		}
		for _, file := range s.repo.importsOf(from, s.root) {
			if slices.ContainsFunc(s.files, func(known scan.Launcher) bool { return known.Path == file.Path }) {
				continue
			}
			if len(s.files) >= min(direct+maxImported, maxLaunchers) {
				unread := gap(from.Path, fmt.Sprintf("it is one of more than %d scripts that load each other, and what it loads was not read", maxImported))
				unread.Expected = true
				s.gaps = append(s.gaps, unread)
				return
			}
			s.addFiles([]scan.File{file}, s.cwd())
		}
	}
}

// maxImportNames bounds the paths that are looked up for one script.
const maxImportNames = 5000

func (r *repository) importsOf(from scan.Launcher, root string) []scan.File {
	return once(&r.imports, root+"\x00"+from.Path, func() (files []scan.File) {
		names := script.Imports(script.LanguageOf(from.Path, from.Content), from.Content)
		for _, name := range names[:min(len(names), maxImportNames)] {
			found := r.resolve(path.Dir(from.Path) + "/" + name).files
			if len(found) == 0 {
				found = r.resolve(root + "/" + name).files
			}
			files = append(files, found...)
		}
		return files
	})
}
