package outline

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

func read(raw string) []Text {
	var o Outline
	o.Read(scan.Definition{Kind: scan.Tool, Raw: json.RawMessage(raw)})
	return o.Texts
}

func TestEveryTextHasItsPlace(t *testing.T) {
	texts := read(`{"description":"one","Description":"two","description":"th\u0072ee",
		"inputSchema":{"properties":{"properties":{"enum":["four"],"properties":{"inner":{"title":"five"}}}},"x-note":"six"},
		"OutputSchema":{"properties":{"total":{"description":"seven"}}},"_meta":{"@everyone":"eight"}}`)
	for value, want := range map[string]string{
		"one": "description", "two": "description", "three": "description",
		"four": `enum of parameter "properties"`, "five": `title of parameter "inner"`, "inner": "name of a parameter",
		"six": "schema", "seven": `description of result field "total"`, "eight": "text",
	} {
		i := slices.IndexFunc(texts, func(text Text) bool { return text.Value == value })
		if i < 0 {
			t.Errorf("%q was not read", value)
		} else if got := texts[i].Place(); got != want {
			t.Errorf("%q is in the %s, want the %s", value, got, want)
		}
	}
}

func TestNoNestingIsTooDeep(t *testing.T) {
	const depth = 200_000
	if texts := read(strings.Repeat("[", depth) + `"deep"` + strings.Repeat("]", depth)); len(texts) != 1 || texts[0].Value != "deep" {
		t.Errorf("got %v", texts)
	}
}

// FuzzRead checks that the strings are those that encoding/json finds.
func FuzzRead(f *testing.F) {
	f.Add(`{"a":["b\"",1,{"c":null}],"a":"\ud83d\ude00"}`)
	f.Add(`{"a":"unfinished\`)
	f.Fuzz(func(t *testing.T, raw string) {
		var got, want []string
		for _, text := range read(raw) {
			if !text.Bare {
				got = append(got, string([]rune(text.Value)))
			}
		}
		if !json.Valid([]byte(raw)) {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(raw))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if s, ok := token.(string); ok {
				want = append(want, s)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
