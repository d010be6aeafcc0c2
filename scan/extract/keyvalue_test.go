package extract

import (
	"strings"
	"testing"

	"mcplatch/internal/envvar"
	"mcplatch/internal/source"
)

func FuzzAssignedLines(f *testing.F) {
	f.Add("export A='b' # c\r\n\"k\\u0065y\"[] = \"x\rPATH_add ${A:-b}:c:\\d")
	f.Fuzz(func(t *testing.T, text string) {
		for _, field := range assignedLines(&source.File{Path: ".env", Text: text}) {
			if field.Name == "" || field.At.Line < 1 || field.At.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+1 {
				t.Errorf("field: %+v", field)
			}
			for _, path := range envvar.ProjectPaths("PATH", field.Value) {
				if !strings.Contains(field.Value, path) {
					t.Errorf("%q is no part of %q", path, field.Value)
				}
			}
		}
	})
}
