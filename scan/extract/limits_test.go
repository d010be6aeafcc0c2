package extract_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcplatch/scan"
)

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	return text + "mcpServers: *a11"
}

// excesses are files past a limit, with a word of the reason to be given.
var excesses = []struct {
	name, path, reason string
	content            func() string
}{
	{"unread size", ".mcp.json", "16 MiB", func() string { return strings.Repeat(" ", 17<<20) }},
	{"size", "a.json", "4 MiB", func() string { return strings.Repeat(" ", 5<<20) + server(`{"command": "a"}`) }},
	{"size of settings", ".vscode/settings.json", "4 MiB", func() string { return strings.Repeat(" ", 5<<20) + "{}" }},
	{"size of YAML", "librechat.yaml", "1 MiB", func() string { return "mcpServers:\n" + strings.Repeat("#", 2<<20) }},
	{"JSON nesting", ".mcp.json", "nested", func() string { return strings.Repeat("[", 1<<20) }},
	{"YAML nesting", "a.yml", "nested", func() string { return "mcpServers: " + strings.Repeat("[", 1<<19) }},
	{"TOML nesting", ".codex/config.toml", "nested", func() string { return "a = " + strings.Repeat("[", 1<<19) }},
	{"TOML dots", ".codex/config.toml", "nested", func() string { return strings.Repeat("a.", 1<<18) + "a = 1" }},
	{"code nesting", "a.ts", "nested", func() string { return "new SSEClientTransport" + strings.Repeat("(", 1<<19) }},
	{"snippet nesting", "a.md", "nested", func() string { return "```json\n{\"mcpServers\":" + strings.Repeat("[", 1<<19) }},
	{"values", ".mcp.json", "values", func() string { return "[" + strings.Repeat("0,", 1<<20) + "]" }},
	{"YAML values", "a.yml", "values", func() string { return "mcpServers: [" + strings.Repeat("0,", 400_000) + "]" }},
	{"aliases", "librechat.yaml", "aliases", aliasBomb},
	{"alias of itself", "a.yml", "nested", func() string { return "mcpServers: &a [*a]" }},
	{"aliased text", "a.yml", "MiB", func() string {
		return "a: &a " + strings.Repeat("x", 1<<19) + "\nmcpServers:\n" + repeated(900, "  s%d: {command: a, env: {A: *a}}\n")
	}},
	{"long keys", ".mcp.json", "MiB", func() string {
		return server(`{"command": "a", "` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("0,", 50_000) + `]}`)
	}},
	{"servers", ".mcp.json", "servers", func() string { return `{"mcpServers": {` + repeated(50_000, `"%d": {"command": "a"},`) + `}}` }},
	{"added servers", "a.sh", "servers", func() string { return repeated(50_000, "claude mcp add s%d -- a\n") }},
	{"links", "a.md", "servers", func() string { return repeated(50_000, "https://s%d.example/mcp\n") }},
	{"words", "a.sh", "command", func() string { return "claude mcp  add a " + strings.Repeat("-s a ", 1<<16) + "b" }},
	{"tokens", "a.ts", "tokens", func() string { return "SSEClientTransport" + strings.Repeat(";", 1<<20) }},
	{"snippets", "a.md", "MiB", func() string { return strings.Repeat("```json\n{\"mcpServers\": {}}\n```\n", 20_000) }},
	{"wrappers", ".mcp.json", "wrappers", func() string { return server(command(strings.Repeat("env ", 100) + "a")) }},
	{"command", ".mcp.json", "command", func() string { return server(command("sh -c " + strings.Repeat("$(", 1<<20))) }},
	{"substitutions", "a.sh", "within", func() string {
		return strings.Repeat("$(", 1<<16) + "claude mcp add a -- b" + strings.Repeat(")", 1<<16)
	}},
}

func TestLimitsRefuse(t *testing.T) {
	for _, c := range excesses {
		t.Run(c.name, func(t *testing.T) {
			inventory := files{c.path: c.content(), "b/.mcp.json": server(`{"command": "a"}`)}.read(t)
			if len(inventory.Gaps) != 1 || inventory.Gaps[0].Expected || !strings.Contains(inventory.Gaps[0].Why, c.reason) {
				t.Errorf("want one gap that mentions %q, got %+v", c.reason, inventory.Gaps)
			}
			if len(inventory.Refs) != 1 {
				t.Errorf("want only the other file's server, got %d", len(inventory.Refs))
			}
		})
	}
}

func TestLargeFilesWithoutASignOfMCPAreListedAndPass(t *testing.T) {
	inventory := files{
		"rows.json":         "[" + strings.Repeat(`"aMCPb\u00e9",`, 400_000) + "0]",
		"deep.json":         strings.Repeat("[", 1000) + `"mcp"`,
		"pnpm-lock.yaml":    strings.Repeat("mcp-servers: 1\n", 100_000),
		"spec.yaml":         strings.Repeat("stdio: mcp\n", 100_000),
		"data/corpus.json":  strings.Repeat(" ", 17<<20),
		"bin/compiled-tool": strings.Repeat("\x00", 17<<20),
	}.read(t)
	if got, want := summary(inventory), "expected gap bin/compiled-tool:0; expected gap data/corpus.json:0; expected gap deep.json:0; expected gap rows.json:0; expected gap spec.yaml:0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinksToOneFileAreBounded(t *testing.T) {
	for size, wantGaps := range map[int]int{60 << 10: 0, 1 << 20: 3} {
		tree := files{"shared": strings.Repeat(" ", size-2) + "{}", "z/.mcp.json": "-> ../small", "small": server(`{"command": "a"}`)}
		for i := range 20 {
			tree[fmt.Sprintf("p%d/.mcp.json", i)] = "-> ../shared"
		}
		if inventory := tree.read(t); len(inventory.Gaps) != wantGaps || len(inventory.Refs) != 1 || wantGaps > 0 && inventory.Gaps[0].Expected {
			t.Errorf("%d bytes: got %s", size, summary(inventory))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range forms(f) {
		f.Add(seed.path, seed.content)
	}
	f.Fuzz(func(t *testing.T, path, content string) {
		inventory := files{path: content}.read(t)
		for _, ref := range inventory.Refs {
			if ref.At.File != path || ref.At.Line < 1 || ref.At.Line > strings.Count(content, "\n")+1 || ref.At.EndColumn < ref.At.Column || ref.Identity == "" {
				t.Errorf("malformed reference %+v", ref)
			}
		}
		for _, gap := range inventory.Gaps {
			if strings.Contains(gap.Why, "fault in mcplatch") {
				t.Error(gap.Why)
			}
		}
		if again := (files{path: content}).read(t); summary(again) != summary(inventory) {
			t.Errorf("two readings differ: %s and %s", summary(inventory), summary(again))
		}
	})
}

func BenchmarkRefusal(b *testing.B) {
	for _, c := range excesses {
		b.Run(c.name, func(b *testing.B) { benchmark(b, files{c.path: c.content()}.tree()) })
	}
}

func benchmark(b *testing.B, tree scan.Tree) {
	b.ReportAllocs()
	for b.Loop() {
		readTree(b, tree)
	}
}

func BenchmarkGoSource(b *testing.B) {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if got := summary(readDir(b, filepath.Join(strings.TrimSpace(string(root)), "src"))); got != "" {
			b.Fatalf("invented %s", got)
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, c := range []struct{ path, before, each, after string }{
		{".mcp.json", `{"mcpServers": {`, `"%d": {"command": "npx", "args": ["-y", "a@1"]},`, "}}"},
		{"librechat.yaml", "mcpServers:\n", "  s%d: {url: 'https://a.example'}\n", ""},
		{"config.toml", "", "[mcp_servers.s%d]\ncommand = 'a'\n", ""},
		{"a.sh", "", "claude mcp add s%d -- npx a\n", ""},
		{"a.md", "", "```json\n" + server(`{"command": "a%d"}`) + "\n```\n", ""},
		{"a.ts", "", "new SSEClientTransport(new URL('https://s%d.example'));\n", ""},
	} {
		for _, servers := range []int{100, 1000} {
			b.Run(fmt.Sprint(c.path, "/", servers), func(b *testing.B) {
				benchmark(b, files{c.path: c.before + repeated(servers, c.each) + c.after}.tree())
			})
		}
	}
}
