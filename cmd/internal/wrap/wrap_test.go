package wrap

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
	"mcplatch/scan"
	"mcplatch/scan/pin"
)

const usual = `{
  // the team's servers
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": [
        "-y", // no prompt
        "files@1.0.0"
      ]
    },
    "bare": {"command": "notes-server"},
    "wiki": {
      "type": "http",
      "url": "https://wiki.example/mcp",
      "headers": {
        "Authorization": "Bearer ${WIKI}"
      }
    }
  }
}
`

const wrapped = `{
  // the team's servers
  "mcpServers": {
    "files": {
      "command": "mcplatch",
      "args": [
        "proxy",
        "--server",
        "files",
        "--",
        "npx",
        "-y", // no prompt
        "files@1.0.0"
      ]
    },
    "bare": {"command": "mcplatch", "args": ["proxy", "--server", "bare", "--", "notes-server"]},
    "wiki": {
      "type": "stdio",
      "command": "mcplatch",
      "args": ["proxy", "--server", "wiki", "--transport", "http", "--header", "Authorization: Bearer ${WIKI}", "https://wiki.example/mcp"]
    }
  }
}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(dir, name, content string) string {
	path := filepath.Join(dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(content), 0o640))
	return path
}

func contentOf(path string) string { return string(must(os.ReadFile(path))) }

// roundTrip checks what wrapping promises of any file, and returns it wrapped.
func roundTrip(t *testing.T, path string) (string, []Result) {
	t.Helper()
	identities := func() string { c := must(readConfig(path)); return c.identities(t.Context(), c.text) }
	original, before, o := contentOf(path), identities(), Options{Originals: t.TempDir()}
	results := must(Wrap(t.Context(), path, o))
	once := contentOf(path)
	if must(Wrap(t.Context(), path, o)); contentOf(path) != once || identities() != before {
		t.Errorf("%s: a second wrapping, or an identity, differs:\n%s", path, contentOf(path))
	}
	if must(Unwrap(t.Context(), path, o)); contentOf(path) != original || len(must(os.ReadDir(o.Originals))) > 0 {
		t.Errorf("%s: not restored:\n%s", path, contentOf(path))
	}
	// On a teammate's machine there is nothing saved.
	must(Wrap(t.Context(), path, o))
	must(Unwrap(t.Context(), path, Options{Originals: t.TempDir()}))
	if identities() != before || strings.Contains(contentOf(path), program) != strings.Contains(original, program) {
		t.Errorf("%s: not the same servers:\n%s", path, contentOf(path))
	}
	return once, results
}

func TestWrappingKeepsTheRestOfTheFile(t *testing.T) {
	for _, saved := range []func(string) string{
		func(s string) string { return s },
		func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
	} {
		path := put(t.TempDir(), ".mcp.json", saved(usual))
		mode := must(os.Stat(path)).Mode()
		if got, _ := roundTrip(t, path); got != saved(wrapped) {
			t.Errorf("got %s", got)
		}
		if contentOf(path) != saved(usual) || must(os.Stat(path)).Mode() != mode {
			t.Errorf("the usual layout needs nothing saved, but became %s", contentOf(path))
		}
	}
}

func TestEachClientsForm(t *testing.T) {
	for name, c := range map[string]struct{ content, holds string }{
		"opencode.json":             {`{"mcp":{"a":{"type":"local","command":["npx","a"]},"b":{"type":"remote","url":"https://b.example/mcp"}}}`, `"type":"local","command":["mcplatch","proxy","--server","b","https`},
		".zed/settings.json":        {`{"context_servers":{"a":{"command":{"path":"npx","args":["a"]}}}}`, `"path":"mcplatch"`},
		".gemini/settings.json":     {`{"mcpServers":{"a":{"httpUrl":"https://a.example/mcp"}}}`, `"--transport","http"`},
		".windsurf/mcp_config.json": {`{"mcpServers":{"a":{"serverUrl":"https://a.example/mcp"}}}`, `"command":"mcplatch"`},
	} {
		path := put(t.TempDir(), name, c.content)
		if got, _ := roundTrip(t, path); !strings.Contains(got, c.holds) || contentOf(path) != c.content {
			t.Errorf("%s: got %s, then %s", name, got, contentOf(path))
		}
	}
}

func TestAnyLayoutComesBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		members := rapid.SampledFrom([][]string{
			{`"command"~:~"npx"`, `"args"~:~[~"a"~,~"b"~]`, `"env"~:~{"A":"//1"}`},
			{`"command"~:~"a\/b"`, `"args"~:~[~]`},
			{`"url"~:~"https://a.example/mcp"`, `"type"~:~"streamable-http"`, `"headers"~:~{~"X-A"~:~"1"~,~"X-B":"2"~}`},
		}).Draw(r, "form")
		content := `{"mcpServers":{"a":{~` + strings.Join(rapid.Permutation(members).Draw(r, "order"), "~,~") + rapid.SampledFrom([]string{"", ","}).Draw(r, "comma") + `~}}}`
		for strings.Contains(content, "~") {
			content = strings.Replace(content, "~", rapid.SampledFrom([]string{"", " ", "\n\t", `/* note, " */`, " // note\n"}).Draw(r, "gap"), 1)
		}
		got, results := roundTrip(t, put(t.TempDir(), ".mcp.json", content))
		if len(results) != 1 || !results[0].Changed || strings.Count(got, "note") != strings.Count(content, "note") || t.Failed() {
			r.Fatalf("%s\nbecame\n%s\n%v", content, got, results)
		}
	})
}

func TestWhatIsLeftAloneIsExplained(t *testing.T) {
	for name, c := range map[string]struct{ content, why string }{
		".mcp.json":           {`{"mcpServers":{"a":{"type":"ws","url":"wss://a.example/mcp"}}}`, "transport"},
		".cursor/mcp.json":    {`{"mcpServers":{"a":{"url":"https://a.example/mcp","auth":{"token":"a"}}}}`, "credentials"},
		".claude/agents/a.md": {"---\nmcpServers:\n  - a: {command: a}\n---\n", "by hand"},
	} {
		path := put(t.TempDir(), name, c.content)
		results := must(Wrap(t.Context(), path, Options{}))
		if len(results) != 1 || !strings.Contains(results[0].Note, c.why) || contentOf(path) != c.content {
			t.Errorf("%s: %v", name, results)
		}
	}
	if _, err := Wrap(t.Context(), put(t.TempDir(), ".mcp.json", usual[:150]), Options{}); err == nil {
		t.Error("a broken file was taken")
	}
}

func TestAPinnedServerIsGivenItsLock(t *testing.T) {
	dir := t.TempDir()
	put(dir, scan.LockPath, string(must((&pin.Lock{Pins: []scan.Pin{{Name: "files", Identity: "sha256:" + strings.Repeat("a", 64)}}}).Marshal())))
	for name, lock := range map[string]string{
		".mcp.json": "mcplatch.lock.json", ".cursor/mcp.json": "${workspaceFolder}/mcplatch.lock.json",
		".kiro/settings/mcp.json": "mcplatch.lock.json", "web/.junie/mcp/mcp.json": "../mcplatch.lock.json",
	} {
		path := put(dir, name, usual)
		must(Wrap(t.Context(), path, Options{DryRun: true}))
		results := must(Wrap(t.Context(), path, Options{Servers: []string{"files"}, Decoys: true}))
		words := strings.Fields(contentOf(path))
		if len(results) != 1 || !results[0].Changed || !slices.Contains(words, quote(lock)+",") || !slices.Contains(words, `"--decoys",`) {
			t.Errorf("%s: %v\n%s", name, results, contentOf(path))
		}
	}
}

func TestWrappingAgainAfterPinningAddsTheLock(t *testing.T) {
	for name, content := range map[string]string{
		".mcp.json":                   usual,
		"opencode.json":               `{"mcp":{"files":{"type":"local","command":["npx","a@1","--lock"]}}}`,
		".codex/config.toml":          "[mcp_servers.files]\ncommand = 'npx'\nargs = [\n  'a@1',\n]\n",
		".continue/mcpServers/a.yaml": "mcpServers:\n  - name: files\n    command: npx\n    args:\n      - a@1\n",
	} {
		dir, o := t.TempDir(), Options{Servers: []string{"files"}, Originals: t.TempDir()}
		put(dir, ".git/HEAD", "")
		path := put(dir, name, content)
		must(Wrap(t.Context(), path, o))
		put(dir, scan.LockPath, string(must((&pin.Lock{Pins: []scan.Pin{{Name: "files", Identity: "sha256:" + strings.Repeat("a", 64)}}}).Marshal())))
		for range 2 {
			if results := must(Wrap(t.Context(), path, o)); strings.Count(contentOf(path), scan.LockPath) != 1 {
				t.Errorf("%s: %v\n%s", name, results, contentOf(path))
			}
		}
		if must(Unwrap(t.Context(), path, o)); contentOf(path) != content {
			t.Errorf("%s: not restored:\n%s", name, contentOf(path))
		}
	}
}
