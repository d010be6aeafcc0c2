package jsontree_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"mcplatch/internal/jsontree"
)

func plain(node *jsontree.Node) any {
	switch {
	case node == nil || node.Is(jsontree.Null):
		return nil
	case node.Is(jsontree.Bool):
		return node.Text == "true"
	case node.Is(jsontree.Number):
		return json.Number(node.Text)
	case node.Is(jsontree.Array):
		items := []any{}
		for _, item := range node.Items {
			items = append(items, plain(item))
		}
		return items
	case node.Is(jsontree.Object):
		members := map[string]any{}
		for _, member := range node.Members {
			members[member.Key] = plain(member.Value)
		}
		return members
	}
	return node.Text
}

var documents = []struct{ text, want, fault string }{
	{"", `null`, ""},
	{"// a\n{/* b */\"c\": [1, -2e3,], \"d\": \"\\ud83d\\ude00\\n\",}", `{"c":[1,-2e3],"d":"😀\n"}`, ""},
	{"{\"a\": 1\n\"b\": 2}", `{"a":1,"b":2}`, "line 2: a comma is missing"},
	{"{\"a\": [1},", `{"a":[1]}`, "line 1: the brackets do not match"},
	{"{\"a\": \"b,\n\"c\": 1}", `{"a":"b","c":1}`, "line 1: the string that opens"},
	{`"a": {b: 'c'}`, `{"a":{"b":"c"}}`, "line 1: the outer braces"},
	{`{"a": 1}, "b": 2}`, `{"a":1,"b":2}`, "line 1: there is more text"},
	{"{...\n\"a\": ${{ b }}}", `{"a":"${{ b }}"}`, "line 1: there is text without quotes"},
	{`{"a": "C:\dir"}`, `{"a":"C:\\dir"}`, "line 1: a string holds an unknown escape"},
	{"[\n<<<<<<< a\n1,\n=======\n2\n>>>>>>> b\n]", `[1,2]`, "line 2: it holds an unresolved merge conflict"},
	{`{"a":`, `{}`, "line 1: the bracket that opens here"},
}

func TestParse(t *testing.T) {
	for _, c := range documents {
		root, err := jsontree.ParseString(c.text)
		if got, _ := json.Marshal(plain(root)); string(got) != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
		if (err == nil) != (c.fault == "") || err != nil && !strings.HasPrefix(err.Error(), c.fault) {
			t.Errorf("%q: got fault %v, want %q", c.text, err, c.fault)
		}
	}
}

func TestDuplicateKeysAreKeptAndTheLastWins(t *testing.T) {
	const text = `{"a": {"b": 1}, "a": {"b": "é"}, "A": 3}`
	root, _ := jsontree.Parse([]byte(text))
	if last := root.Get("a", "b"); len(root.Members) != 3 || text[last.Start:last.End] != `"é"` || root.Get("a", "c", "d") != nil {
		t.Errorf("got %+v of %d members", last, len(root.Members))
	}
}

func TestLimits(t *testing.T) {
	for _, text := range []string{"{oops " + strings.Repeat("[", jsontree.MaxDepth), "[" + strings.Repeat("0,", jsontree.MaxValues) + "]"} {
		if _, err := jsontree.ParseString(text); !pastLimit(err) {
			t.Errorf("%.10s: got %v", text, err)
		}
	}
}

func FuzzParseAgreesWithStandardLibrary(f *testing.F) {
	for _, c := range documents {
		f.Add(c.text)
		f.Add(c.want)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := jsontree.ParseString(text)
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || pastLimit(err) {
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err = errors.Join(err, decoder.Decode(&want)); err != nil || !reflect.DeepEqual(plain(root), want) {
			t.Errorf("got %v, %v; want %v", plain(root), err, want)
		}
	})
}

func pastLimit(err error) bool {
	fault, ok := errors.AsType[*jsontree.Error](err)
	return ok && fault.Limit
}
