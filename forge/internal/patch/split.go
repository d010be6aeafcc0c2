package patch

import (
	"strconv"
	"strings"
)

// A File is one file's part of a diff.
type File struct {
	Path  string
	Hunks string
	Added bool
}

// Split returns the files to which a diff from git gives new text. It leaves out those that are
// deleted, binary or only renamed.
func Split(diff string) (files []File) {
	// Every line of a file's text has a mark before it, so it cannot pass for a header.
	for part := range strings.SplitSeq("\n"+diff, "\ndiff --git ") {
		header, hunks, found := strings.Cut(part, "\n@@ ")
		_, name, _ := strings.Cut(header, "\n+++ ")
		name = strings.TrimSuffix(name, "\t") // git adds one after a name with a blank
		if strings.HasPrefix(name, `"`) {
			name, _ = strconv.Unquote(name)
		}
		if path, kept := strings.CutPrefix(name, "b/"); found && kept {
			files = append(files, File{Path: path, Hunks: "@@ " + strings.TrimSuffix(hunks, "\n"), Added: strings.Contains(header, "\n--- /dev/null\n")})
		}
	}
	return files
}
