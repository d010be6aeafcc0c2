package syntax

import (
	"strings"
	"testing"

	"mcplatch/internal/jsontree"
)

// places returns the calls of Connect, the values of "servers", and the objects with a "transport".
func places(text string, language Language) (found []*jsontree.Node, err error) {
	named := func(want string) func(string) bool { return func(name string) bool { return name == want } }
	err = Code(text, language, Interest{
		Callee: named("Connect"), Container: named("servers"), Sibling: named("transport"),
		Visit: func(_ string, node *jsontree.Node) bool {
			found = append(found, node)
			return true
		},
	})
	return found, err
}

var programs = map[string]struct {
	language   Language
	text, want string
}{
	"arguments":           {JavaScript, `sdk.Connect("a", {b: ['c'], "d": true, e: null})`, `["a" {b:["c"] d:true e:null}]`},
	"a container":         {JavaScript, "const servers = {a: {url: 'u'}}\nother = {b: 1}", `{servers:{a:{url:"u"}}}`},
	"a sibling":           {JavaScript, `start({name: "a", transport: "http"})`, `{name:"a" transport:"http"}`},
	"comments":            {JavaScript, "// Connect('a')\n/* Connect('b') */ Connect('c' /* d */)", `["c"]`},
	"inside a string":     {JavaScript, `log("Connect('a')")`, ``},
	"a quote in a regexp": {JavaScript, `s.split(/["']/); Connect("a")`, `["a"]`},
	"a comparison":        {JavaScript, `if (servers == x) {}`, ``},
	"escapes":             {JavaScript, `Connect("\u0061\x62\n\d", 'it\'s')`, `["ab\n\\d" "it's"]`},
	"the last assignment": {JavaScript, `let u = "a"; u = "b"; Connect(u); u = "c"`, `["b"]`},
	"a later assignment":  {JavaScript, `function f() { Connect(u) }; const u: string = "a"`, `["a"]`},
	"a field of its own":  {JavaScript, `this.u = "a"; other.u = "b"; Connect(this.u)`, `["a"]`},
	"a cycle":             {JavaScript, `a = b; b = a; Connect(a)`, `["${a}"]`},
	"a sum over lines":    {JavaScript, "const u = 'a' +\n  'b'\n  + c\nConnect(u)", `["ab${c}"]`},
	"a template":          {JavaScript, "const h = 'a'; Connect(`${h}/${unknown}`)", `["a/${unknown}"]`},
	"shorthand":           {JavaScript, `const url = "a"; Connect({url})`, `[{url:"a"}]`},
	"the environment":     {JavaScript, `Connect(process.env.A, process.env.B ?? "b")`, `["${A}" "b"]`},
	"a parsed address":    {JavaScript, `Connect(new URL("https://a.example"))`, `["https://a.example"]`},
	"a renamed import":    {JavaScript, `import {Connect as open} from "sdk"; open("a")`, `["a"]`},
	"brackets left open":  {JavaScript, `)] Connect({a: "b"`, `[{a:"b"}]`},
	"a string left open":  {JavaScript, "x = 'oops\nConnect('a')", `["a"]`},

	"named arguments":      {Python, `Connect("a", b=True, c=None)`, `{"a" b:true c:null}`},
	"a docstring":          {Python, "# Connect('a')\n'''\nConnect('b')\n'''\nConnect(\"\"\"c\"\"\")", `["c"]`},
	"floor division":       {Python, `n = a // 2; Connect("a")`, `["a"]`},
	"an f-string":          {Python, "h = 'a'\nConnect(f'{h}/{x}', '{h}')", `["a/${x}" "{h}"]`},
	"a default":            {Python, `Connect(os.getenv("U", "https://a.example"))`, `["https://a.example"]`},
	"a constructor":        {Python, `Connect(Parameters(command="a"))`, `[{command:"a"}]`},
	"no keyword is a name": {Python, "u = 'a'\nf(u='b')\nConnect(u)", `["a"]`},

	"a literal":     {Go, "u := `a`\nt := &sdk.Connect{Endpoint: u, Args: []string{\"b\"}}", `{Endpoint:"a" Args:["b"]}`},
	"a command":     {Go, `Connect(exec.Command("a", "b"), exec.CommandContext(ctx, "c"))`, `[["a" "b"] ["c"]]`},
	"a raw string":  {Go, "x := `\\`\nConnect(\"a\")", `["a"]`},
	"another block": {JavaScript, `class Connect { a = "b" }`, ``},
}

func TestCode(t *testing.T) {
	for name, p := range programs {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{p.text, strings.ReplaceAll(p.text, "\n", "\r\n")} {
				found, err := places(text, p.language)
				reading{want: p.want}.check(t, err, found...)
			}
		})
	}
}

func TestAVariableHasThePlaceOfItsLiteral(t *testing.T) {
	const text = "const é = 'https://notes.example'\nConnect(é)"
	found, _ := places(text, JavaScript)
	if url := found[0].Items[0]; text[url.Start:url.End] != "'https://notes.example'" {
		t.Errorf("the place holds %q", text[url.Start:url.End])
	}
}

func TestAVisitDecidesWhetherToLookInside(t *testing.T) {
	for done, want := range map[bool]int{true: 2, false: 3} {
		visits := 0
		never := func(string) bool { return false }
		err := Code(`f(g("a")); h()`, JavaScript, Interest{
			Callee: func(string) bool { return true }, Container: never, Sibling: never,
			Visit: func(string, *jsontree.Node) bool {
				visits++
				return done
			},
		})
		if err != nil || visits != want {
			t.Errorf("done %v: %d visits, %v", done, visits, err)
		}
	}
}

func TestCodeLimits(t *testing.T) {
	for name, c := range map[string]struct{ text, reason string }{
		"tokens": {strings.Repeat(";", maxTokens+1), "tokens"},
		"depth":  {"Connect(" + strings.Repeat("[", jsontree.MaxDepth+2), "nested"},
		"values": {"a = [" + strings.Repeat("'x',", 1000) + "]\nConnect(" + strings.Repeat("a,", 1000) + ")", "values"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := places(c.text, JavaScript)
			wantLimit(t, err, c.reason)
		})
	}
}

func FuzzCode(f *testing.F) {
	for _, p := range programs {
		f.Add(p.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range []Language{JavaScript, Python, Go} {
			found, err := places(text, language)
			checkPlaces(t, text, err, found...)
		}
	})
}
