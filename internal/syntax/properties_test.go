package syntax_test

import (
	"strings"
	"testing"

	"mcplatch/internal/syntax"
)

func TestProperties(t *testing.T) {
	for text, want := range map[string]string{
		"a=1\nb : 2\r\n  c 3\rd":       "a=1;b=2;c=3;d=;",
		"# a=1\n! b=2\\\nc=#3":         "c=#3;",
		"a=1,\\\r\n   2\nb=\\u0041\\:": "a=1,2;b=A:;",
		"a\\ b\\=c==1\n=2\nd=\\":       "a b=c==1;=2;d=\\;",
	} {
		root, err := syntax.Properties(text)
		var got strings.Builder
		for _, member := range root.Members {
			got.WriteString(member.Key + "=" + member.Value.Text + ";")
		}
		if got.String() != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got.String(), err, want)
		}
	}
}

func FuzzProperties(f *testing.F) {
	f.Add("a.b = c\\\n d\\u00e9\n#e\n:")
	f.Fuzz(func(t *testing.T, text string) {
		root, _ := syntax.Properties(text)
		end := 0
		for _, member := range root.Members {
			if member.KeyStart < end || member.Value.Start < member.KeyEnd || member.Value.End > len(text) {
				t.Fatalf("%q lies at %d to %d, after %d", member.Key, member.KeyStart, member.Value.End, end)
			}
			end = member.Value.End
		}
	})
}
