package dump

import (
	"encoding/json"
	"strings"
	"testing"

	"mcplatch/internal/jsontree"
)

const add = `{"name":"add","description":"Adds\u200b.","inputSchema":{"maximum":9007199254740993}}`

func TestEveryFormGivesTheSameTool(t *testing.T) {
	answer := `{"jsonrpc":"2.0","id":2,"result":{"tools":[` + add + `]}}`
	for name, saved := range map[string]string{
		"one tool":   add,
		"bare list":  "[" + add + "]",
		"result":     `{"tools": [` + add + `], "nextCursor": null}`,
		"answer":     answer,
		"batch":      "[" + answer + "]",
		"transcript": `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n" + answer + "\n",
		"stream":     "event: message\r\ndata: " + answer + "\r\n\r\n",
		"edited":     "\ufeff// saved\r\n[" + strings.Replace(add, `,"input`, `, /* c */ "input`, 1) + ",]",
		"repeated":   `{"tools": [` + add + `], "tools": []}`,
	} {
		got, err := Read("f", []byte(saved))
		if err != nil || len(got) != 1 || got[0].Name != "add" || string(got[0].Raw) != add {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAToolIsLocatedAtItsDescription(t *testing.T) {
	got, _ := Read("f", []byte("[{\n  \"name\": \"é\", \"description\": \"x\"\n}]"))
	if at := got[0].At; at.Line != 2 || at.Column != 31 || at.EndColumn != 34 {
		t.Errorf("got %+v", at)
	}
}

func TestWhatIsNoDumpSaysWhy(t *testing.T) {
	for saved, want := range map[string]string{
		``:                     "no tool list",
		`{"mcpServers": {}}`:   "no tool list",
		`{"tools": [1]}`:       "line 1: a tool has no name",
		"[" + add + "\n" + add: "line 2",
		`{"jsonrpc":"2.0","error":{"message":"sign in"}}`: "sign in",
	} {
		if _, err := Read("f", []byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", saved, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[" + add + "]")
	f.Add(`data: {"result":{"instructions":"x","tools":[{name: 'a', "b": tru}]}}`)
	f.Fuzz(func(t *testing.T, saved string) {
		definitions, _ := Read("f", []byte(saved))
		for _, definition := range definitions {
			if !json.Valid(definition.Raw) {
				t.Errorf("not JSON: %s", definition.Raw)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	tool := `{
   "name": "search",
   "description": "` + strings.Repeat(`Finds the notes that match a query.\n`, 8) + `",
   "inputSchema": {
    "type": "object",
    "properties": {
     "query": {"type": "string", "description": "The words to look for."},
     "limit": {"type": "integer", "minimum": 1, "default": 10}
    },
    "required": ["query"]
   }
  }`
	saved := []byte(`{"tools": [` + strings.Repeat(tool+",\n  ", 19) + tool + `]}`)
	b.SetBytes(int64(len(saved)))
	for b.Loop() {
		if _, err := Read("f", saved); err != nil {
			b.Fatal(err)
		}
	}
}

func TestNestingIsCountedFromTheTopOfTheFile(t *testing.T) {
	const enclosing = 3 // the result, its list and the tool
	for _, key := range []string{"inputSchema", "other"} {
		for levels, refused := range map[int]bool{jsontree.MaxDepth - enclosing: false, jsontree.MaxDepth - enclosing + 1: true} {
			_, err := Read("f", []byte(`{"tools":[{"name":"a","`+key+`":`+strings.Repeat("[", levels)+strings.Repeat("]", levels)+`}]}`))
			if refused != (err != nil) {
				t.Errorf("%d levels under %s: got %v", levels, key, err)
			}
		}
	}
}
