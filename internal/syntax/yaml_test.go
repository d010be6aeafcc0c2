package syntax

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/internal/jsontree"
)

var yamlReadings = map[string]reading{
	"empty":            {"# only a comment\n", ``, 0},
	"scalars":          {"a: text\nb: 'true'\nc: True\nd: 1.50\ne: ~\nf: no\n", `{a:"text" b:"true" c:true d:1.50 e:null f:"no"}`, 0},
	"lists":            {"a:\n- x\n- [y, {z: 1}]\n", `{a:["x" ["y" {z:1}]]}`, 0},
	"block scalars":    {"a: |\n  x\n  y\nb: >-\n  x\n  y\n", `{a:"x\ny\n" b:"x y"}`, 0},
	"documents":        {"a: 1\n---\nb: 2\n", `{a:1} {b:2}`, 0},
	"a key twice":      {"a: 1\na: 2\n", `{a:1 a:2}`, 0},
	"an alias":         {"a: &x [1]\nb: *x\n", `{a:[1] b:[1]}`, 0},
	"own keys win":     {"a: &x {k: 1, m: 1}\nb: {<<: *x, k: 2}\n", `{a:{k:1 m:1} b:{k:2 m:1}}`, 0},
	"first merge wins": {"a: {<<: [{k: 1}, {k: 2, m: 2}]}\n", `{a:{k:1 m:2}}`, 0},
	"a quoted <<":      {"'<<': {k: 1}\n", `{<<:{k:1}}`, 0},
	"a custom tag":     {"a: !secret name\n", `{a:"name"}`, 0},

	"a fault costs one line":  {"a: 1\nb:\n  c: x: y\n  d: 2\ne: 3\n", `{a:1 b:{c:"x: y" d:2} e:3}`, 3},
	"a fault in an item":      {"a:\n  - b: @x\n    c: 1\n  - d: 2\n", `{a:[{b:"@x" c:1} {d:2}]}`, 2},
	"a list under its key":    {"a:\n- b: @x\n- c\nd: 1\n", `{a:[{b:"@x"} "c"] d:1}`, 2},
	"tabs":                    {"a:\n\tb: 1\n", `{a:{b:1}}`, 2},
	"a no-break space":        {"a:\n  b:\u00a0x\n", `{a:{b:"x"}}`, 2},
	"a no-break space in use": {"a: 10\u00a0kg\n", `{a:"10\u00a0kg"}`, 0},
	"both sides of a merge":   {"a: 1\n<<<<<<< ours\nb: 2\n=======\nb: 3\n>>>>>>> theirs\n", `{a:1 b:2 b:3}`, 2},
	"a template":              {"a: 1\n{{- if .b }}\nb: 2\n{{- end }}\n", `{a:1 b:2}`, 2},
}

func TestYAML(t *testing.T) {
	for name, r := range yamlReadings {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{r.text, strings.ReplaceAll(r.text, "\n", "\r\n")} {
				documents, err := YAML(text)
				r.check(t, err, documents...)
			}
		})
	}
}

func TestYAMLPlacesCountBytes(t *testing.T) {
	for _, before := range []string{"", "é世: 😀\n", "a: 1\r\n", "a: 1\r", "# one\u2028", "broken: @\n"} {
		text := before + "server: {é: x, url: 'https://notes.example'}\n"
		documents, _ := YAML(text)
		url := documents[0].Get("server").Pairs()[1]
		if got := text[url.KeyStart:url.KeyEnd] + " " + text[url.Value.Start:url.Value.End]; got != "url 'https://notes.example'" {
			t.Errorf("after %q the places hold %q", before, got)
		}
	}
}

func TestYAMLLimits(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := range 40 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, c := range map[string]struct{ text, reason string }{
		"size":                    {strings.Repeat("#", MaxSize+1), "larger than 1 MiB"},
		"values":                  {"[" + strings.Repeat("1,", MaxValues+1) + "]", "more than 200000 values"},
		"aliases":                 {doubling, "aliases expanded"},
		"an alias within itself":  {"a: &a [*a]\n", "nested"},
		"depth":                   {nested(jsontree.MaxDepth + 2), "nested"},
		"depth beyond the parser": {nested(20_000), "nested"},
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := YAML(c.text)
			if wantLimit(t, err, c.reason); documents != nil {
				t.Error("a refused file gives documents")
			}
		})
	}
	for _, text := range []string{strings.Repeat("#", MaxSize), nested(jsontree.MaxDepth)} {
		if _, err := YAML(text); err != nil {
			t.Errorf("at the limit: %v", err)
		}
	}
}

func FuzzYAML(f *testing.F) {
	for _, r := range yamlReadings {
		f.Add(r.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := YAML(text)
		checkPlaces(t, text, err, documents...)
	})
}
