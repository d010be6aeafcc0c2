package extract_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// A form is one file of testdata/*.txtar, where each file ends with a line
// "=> SUMMARY" that is not part of it.
type form struct{ path, content, want string }

func forms(t testing.TB) (all []form) {
	t.Helper()
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no forms: %v", err)
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			content, want, found := strings.Cut(strings.ReplaceAll(string(file.Data), "\r\n", "\n"), "\n=>")
			if !found {
				t.Fatalf("%s: %s has no expected summary", name, file.Name)
			}
			all = append(all, form{file.Name, content + "\n", strings.Join(strings.Fields(want), " ")})
		}
	}
	return all
}

func TestForms(t *testing.T) {
	for _, f := range forms(t) {
		t.Run(f.path, func(t *testing.T) {
			if got := summary(files{f.path: f.content}.read(t)); got != f.want {
				t.Errorf("\n got %s\nwant %s", got, f.want)
			}
		})
	}
}

func TestFormsAsEditorsSaveThem(t *testing.T) {
	wide := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"byte order mark":     func(text string) string { return "\uFEFF" + text },
		"CRLF":                func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"no final line end":   func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16":              wide(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 with no mark": wide(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for _, f := range forms(t) {
			clean, saved := files{f.path: f.content}.read(t), files{f.path: save(f.content)}.read(t)
			if got := summary(saved); got != summary(clean) {
				t.Errorf("%s with %s:\n got %s\nwant %s", f.path, name, got, summary(clean))
				continue
			}
			for i, ref := range saved.Refs {
				if ref.Identity != clean.Refs[i].Identity {
					t.Errorf("%s with %s: %q has another identity", f.path, name, ref.Name)
				}
			}
		}
	}
}

func TestANoBreakSpaceInYAMLHidesNothing(t *testing.T) {
	for _, content := range []string{
		"mcpServers:\n  notes:\n    url:\u00a0https://notes.example/mcp\n",
		"mcpServers:\n  -\u00a0name: notes\n    url: https://notes.example/mcp\n",
		"mcpServers:\u00a0\n  notes:\n    url: https://notes.example/mcp\n",
	} {
		got := summary(files{"librechat.yaml": content}.read(t))
		if !strings.HasPrefix(got, "3 config notes=https://notes.example/mcp; gap ") {
			t.Errorf("%q: got %s", content, got)
		}
	}
}
