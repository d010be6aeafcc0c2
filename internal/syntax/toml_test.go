package syntax

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"mcplatch/internal/jsontree"
)

var tomlReadings = map[string]reading{
	"empty":                  {"# only a comment\n", `{}`, 0},
	"scalars":                {"a = \"x\\ty\"\nb = 'x\\t'\nc = true\nd = 1_000\n", `{a:"x\ty" b:"x\\t" c:true d:1_000}`, 0},
	"inline":                 {"a = [1, {b.c = 2}]\n", `{a:[1 {b:{c:2}}]}`, 0},
	"dotted and quoted keys": {"[a.\"b.c\"]\nd.e = 1\nd.f = 2\n", `{a:{b.c:{d:{e:1 f:2}}}}`, 0},
	"a parent comes late":    {"[a.b]\nc = 1\n[a]\nd = 2\n", `{a:{b:{c:1} d:2}}`, 0},
	"a list of tables":       {"[[a]]\nb = 1\n[[a]]\nb = 2\n[a.c]\nd = 3\n", `{a:[{b:1} {b:2 c:{d:3}}]}`, 0},
	"a key twice":            {"a = 1\na = 2\n", `{a:1 a:2}`, 0},
	"a table twice":          {"[a]\nb = 1\n[a]\nb = 2\n", `{a:{b:1} a:{b:2}}`, 0},

	"a fault costs one line": {"[a]\nb = 1\nc = oops\nd = 2\n", `{a:{b:1 d:2}}`, 3},
	"the first fault counts": {"a = ?\nb = 1\nc = ?\n", `{b:1}`, 1},
	"an array left open":     {"a = [1\nb = 2\n", `{b:2}`, 2},
	"a broken header":        {"[a]\nb = 1\n[c\nd = 2\n[e]\nf = 3\n", `{a:{b:1} e:{f:3}}`, 3},
	"both sides of a merge":  {"<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n", `{a:1 a:2}`, 1},
}

func TestTOML(t *testing.T) {
	for name, r := range tomlReadings {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{r.text, strings.ReplaceAll(r.text, "\n", "\r\n")} {
				root, err := TOML(text)
				r.check(t, err, root)
			}
		})
	}
}

func TestTOMLPlacesHoldAfterAFault(t *testing.T) {
	for _, before := range []string{"", "a = 'é世'\n", "broken = ?\n"} {
		text := before + "[server]\nurl = 'https://notes.example'\n"
		root, _ := TOML(text)
		url := root.Get("server").Pairs()[0]
		if got := text[url.KeyStart:url.KeyEnd] + " " + text[url.Value.Start:url.Value.End]; got != "url 'https://notes.example'" {
			t.Errorf("after %q the places hold %q", before, got)
		}
	}
}

func TestTOMLLimits(t *testing.T) {
	const tooMany = jsontree.MaxDepth + 2
	for name, c := range map[string]struct{ text, reason string }{
		"size":        {strings.Repeat("#", MaxSize+1), "larger than 1 MiB"},
		"values":      {"a = [" + strings.Repeat("1,", MaxValues) + "]", "more than 200000 values"},
		"arrays":      {"a = " + strings.Repeat("[", tooMany) + strings.Repeat("]", tooMany), "nest"},
		"dotted keys": {strings.Repeat("a.", tooMany) + "a = 1", "nest"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := TOML(c.text)
			wantLimit(t, err, c.reason)
		})
	}
}

func FuzzTOML(f *testing.F) {
	for _, r := range tomlReadings {
		f.Add(r.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := TOML(text)
		checkPlaces(t, text, err, root)
		if err != nil && root != nil && toml.Unmarshal([]byte(text), new(any)) == nil {
			t.Errorf("valid TOML has the fault %v", err)
		}
	})
}
