package decode_test

import (
	"testing"
	"unicode/utf8"

	"mcplatch/internal/decode"
)

func TestText(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                 "",
		"aé\r\n":                           "aé\r\n",
		"\xef\xbb\xbfaé":                   "aé",
		"\xff\xfea\x00\xe9\x00":            "aé",
		"\xfe\xff\x00a\x00\xe9":            "aé",
		"a\x00\xe9\x00":                    "aé",
		"\x00a":                            "a",
		"\xff\xfe\x3d\xd8\x00\xde":         "😀",
		"\xff\xfe\x00\x00\xe9\x00\x00\x00": "é",
		"\x00\x00\x00a":                    "a",
		"\x93é\x94":                        "“é”",
	} {
		if got, err := decode.Text([]byte(saved)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", saved, got, err, want)
		}
	}
}

func TestTextRefuses(t *testing.T) {
	for _, saved := range []string{"\xff\xfea\x00b", "\x7fELF\x02\x00\x00"} {
		if got, err := decode.Text([]byte(saved)); err == nil {
			t.Errorf("%q was read as %q", saved, got)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := decode.Text(data); err == nil && !utf8.Valid(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}
