package jsontree

import (
	"encoding/json"
	"maps"
	"testing"
)

const commented = "// one\r\n" + `{"a\"//": [1/* "two */,], "/*": 2, }// three`

func TestComments(t *testing.T) {
	want := map[int]string{0: "// one", 20: `/* "two */`, 44: "// three"}
	if got := maps.Collect(Comments(commented)); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestStandard(t *testing.T) {
	for text, want := range map[string]string{
		commented:    "      \r\n" + `{"a\"//": [1           ], "/*": 2  }        `,
		"[1,,] // x": "[1,,] // x",
	} {
		if got := string(Standard([]byte(text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzStandardIsJSON(f *testing.F) {
	f.Add([]byte(commented))
	f.Fuzz(func(t *testing.T, data []byte) {
		standard := Standard(data)
		if root, err := Parse(data); len(standard) != len(data) || json.Valid(standard) != (root != nil && err == nil) && !json.Valid(data) {
			t.Errorf("got %q, with the fault %v", standard, err)
		}
	})
}
