package extract_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

func TestLinksAndPointers(t *testing.T) {
	config, bareMap := server(`{"command": "a"}`), `{"s": {"command": "a"}}`
	for name, c := range map[string]struct {
		files     files
		want, via string
	}{
		"linked file":       {files{".mcp.json": "-> testdata/a.dat", "testdata/a.dat": bareMap}, "1 config s=a", ".mcp.json"},
		"linked config":     {files{".cursor/mcp.json": "-> ../.mcp.json", ".mcp.json": config}, "1 config s=a", ".cursor/mcp.json"},
		"linked template":   {files{".mcp.json": "-> .mcp.json.example", ".mcp.json.example": config}, "1 config s=a", ".mcp.json"},
		"chain of links":    {files{".mcp.json": "-> A/b", "a": "-> fixtures", "fixtures/b": config}, "1 config s=a", ".mcp.json"},
		"linked directory":  {files{".Cursor": "-> testdata/a", "testdata/a/mcp.json": config}, "1 config s=a", ".Cursor"},
		"linked twice":      {files{".kiro": "-> a", "a/settings": "-> ../fixtures", "fixtures/mcp.json": config}, "1 config s=a", ".kiro"},
		"link to the root":  {files{".cursor": "-> .", "mcp.json": config}, "1 config s=a", ".cursor"},
		"link out":          {files{".mcp.json": "-> ../a.json"}, "gap .mcp.json:0", ""},
		"dangling link":     {files{".mcp.json": "-> node_modules/a/b.json"}, "gap .mcp.json:0", ""},
		"loop":              {files{".mcp.json": "-> a", "a": "-> .mcp.json"}, "gap .mcp.json:0", ""},
		"submodule":         {files{".cursor": "@ 11", "vendor/a": "@ 22"}, "gap .cursor:0", ""},
		"submodule as file": {files{".mcp.json": "-> a/b.json", "a": "@ 11"}, "gap .mcp.json:0", ""},
		"unrelated links":   {files{"README.md": "-> gone.md", "bin": "-> /usr/bin", ".claude/skills": "-> ../gone"}, "", ""},
		"pointer": {files{".claude-plugin/plugin.json": `{"mcpServers": "${CLAUDE_PLUGIN_ROOT}/fixtures/a.txt"}`, "fixtures/a.txt": bareMap},
			"1 config s=a", ".claude-plugin/plugin.json"},
		"two pointers": {files{".claude-plugin/plugin.json": `{"mcpServers": "./.mcp.json"}`, ".codex-plugin/plugin.json": `{"mcpServers": ["./.mcp.json"]}`, ".mcp.json": config},
			"1 config s=a", ".claude-plugin/plugin.json"},
		"pointer to itself": {files{".claude-plugin/plugin.json": `{"mcpServers": ".claude-plugin/plugin.json"}`}, "", ""},
		"marketplace": {files{".claude-plugin/marketplace.json": `{"plugins": [{"source": "./fixtures/a"}]}`, "fixtures/a/.mcp.json": config},
			"1 config s=a", ".claude-plugin/marketplace.json"},
		"flag":           {files{"run.sh": "claude --mcp-config tests/a.json", "tests/a.json": config}, "1 config s=a", "run.sh"},
		"flag in docs":   {files{"a.md": "`claude --mcp-config tests/a.json`", "tests/a.json": config}, "1 config s=a [fixture]", ""},
		"switched off":   {files{".claude/settings.json": `{"disabledMcpjsonServers": ["s"]}`, ".mcp.json": config}, "1 config s=a [off]", ""},
		"false mark":     {files{".vscode/settings.json": "\xff\xfe" + `{"mcp": {"servers": {"s": {"command": "a"}}}} `}, "gap .vscode/settings.json:0", ""},
		"NUL in config":  {files{".mcp.json": "/* \x00 */" + config}, "gap .mcp.json:0", ""},
		"NUL in script":  {files{"a.sh": "#!/bin/sh\n# \x00\nclaude mcp add s -- a"}, "3 script s=a", ""},
		"line separator": {files{".vscode/mcp.json": "{// \u2028" + config[1:]}, "1 config s=a; gap .vscode/mcp.json:1", ""},
	} {
		inventory := c.files.read(t)
		if got := summary(inventory); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		} else if len(inventory.Refs) > 0 && inventory.Refs[0].Via != c.via {
			t.Errorf("%s: via %q, want %q", name, inventory.Refs[0].Via, c.via)
		}
	}
}

func TestConfigs(t *testing.T) {
	all, _ := files{
		".MCP.json": "", "a/.vscode/settings.json": "", ".claude/agents/a/b.md": "", ".kiro": "-> a", ".gemini": "@ 1", ".claude/agents/a": "-> b",
		"README.md": "", "package.json": "", ".mcp.json.example": "", ".github/workflows/ci.yml": "", "docs": "-> a", "vendor": "@ 1", ".vscode/tasks.json": "",
	}.tree().Files(t.Context())
	var got []string
	for _, file := range extract.Configs(all) {
		got = append(got, file.Path)
	}
	if want := []string{".MCP.json", ".claude/agents/a", ".claude/agents/a/b.md", ".gemini", ".kiro", ".vscode/tasks.json", "a/.vscode/settings.json"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorth(t *testing.T) {
	for _, c := range []struct {
		before, after, patch string
		want                 bool
	}{
		{"", "logo.png", "", false},
		{"", "main.go", "", true},
		{"main.go", "main.go", "+\tmemcpy(a, b)", false},
		{"main.go", "main.go", `+const endpoint = "https://a.example"`, true},
		{"README.md", "README.md", "+See https://a.example/guide.", false},
		{"README.md", "README.md", "+- https://a.example/sse", true},
		{"a.sh", "a.sh", "+make all", false},
		{"package-lock.json", "package-lock.json", `+"mcp-remote": "1"`, false},
		{"a.json", "a.json", "+1", true},
		{".claude/agents/a.md", "", "-a", true},
		{"fixtures/a.py", "a.py", "+pass", true},
	} {
		if got := extract.Worth(scan.Edit{Before: scan.File{Path: c.before}, After: scan.File{Path: c.after}, Patch: c.patch}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// Every form that yields something must be worth reading when it is added.
func TestWorthMissesNoForm(t *testing.T) {
	for _, f := range forms(t) {
		if f.want != "" && !extract.Worth(scan.Edit{After: scan.File{Path: f.path}, Patch: "+" + strings.ReplaceAll(f.content, "\n", "\n+")}) {
			t.Errorf("adding %s is passed over", f.path)
		}
	}
}

type watchedTree struct {
	scan.Tree
	failure error
	mu      sync.Mutex
	calls   []string
}

func (w *watchedTree) note(call string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, call)
}

func (w *watchedTree) Files(ctx context.Context) ([]scan.File, error) {
	w.note("list")
	return w.Tree.Files(ctx)
}

func (w *watchedTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	if w.note(file.Path); w.failure != nil {
		return nil, w.failure
	}
	return w.Tree.Read(ctx, file, limit)
}

func TestReadAsksForNoMoreThanItNeeds(t *testing.T) {
	tree := &watchedTree{Tree: files{".mcp.json": server(command("npx -y a")), "logo.png": "", "package-lock.json": "", "other.json": ""}.tree()}
	if _, err := extract.Read(t.Context(), tree, []scan.File{{Path: ".mcp.json"}, {Path: "logo.png"}, {Path: "package-lock.json"}}); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(tree.calls, []string{".mcp.json", "list"}) {
		t.Errorf("asked for %q", tree.calls)
	}
}

func TestFailingTree(t *testing.T) {
	config, broken := []scan.File{{Path: ".mcp.json"}}, errors.New("the forge is down")
	if _, err := extract.Read(t.Context(), &watchedTree{failure: broken}, config); !errors.Is(err, broken) {
		t.Errorf("got %v, want the tree's error", err)
	}
	inventory, err := extract.Read(t.Context(), &watchedTree{failure: fs.ErrPermission}, config)
	if got := summary(inventory); err != nil || got != "gap .mcp.json:0" {
		t.Errorf("an unreadable file gave %q, %v", got, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extract.Read(cancelled, files{}.tree(), config); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
