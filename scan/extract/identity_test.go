package extract_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	_ "mcplatch/internal/seeded"
	"mcplatch/scan"
)

func entry(t testing.TB, text string) scan.Ref {
	t.Helper()
	return files{".mcp.json": server(text)}.one(t)
}

// command makes an entry of words that are split at spaces; ~~ is a space within one.
func command(line string) string {
	words := strings.Fields(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "~~", " ")
	}
	text, _ := json.Marshal(map[string]any{"command": words[0], "args": words[1:]})
	return string(text)
}

func TestIdentityIgnoresWhatIsCosmetic(t *testing.T) {
	for _, pair := range [][2]string{
		{`{"command": "a"}`, `{"type": "stdio", "command": "a", "args": [], "env": {}, "description": "b", "disabled": true, "autoApprove": []}`},
		{`{"url": "https://a", "headers": {"A": "1", "B": "2"}}`, `{"headers": {"b": "2", "a": "1"}, "serverUrl": "https://a", "type": "sse"}`},
		{`{"command": "a", "args": ["b"], "env": {"C": "1"}}`, `{"command": ["a", "b"], "env": {"C": 1}}`},
		{`{"command": "a", "args": ["b"]}`, `{"command": {"path": "a", "args": ["b"]}}`},
		{`{"command": "a", "alwaysAllow": ["b", "c"]}`, `{"command": "a", "alwaysAllow": ["c", "b"]}`},
		{command("npx -y a@1"), command("mcplatch proxy --lock mcplatch.lock.json --server=s --decoys -- npx -y a@1")},
		{`{"type": "sse", "url": "https://a?b=c", "headers": {"A": "${B}"}}`, command("mcplatch proxy --transport sse --header A:~~${B} https://a?b=c")},
		{command("npx mcp-remote https://a"), command("mcplatch proxy -- npx mcp-remote https://a")},
	} {
		a, b := entry(t, pair[0]), entry(t, pair[1])
		if a.Identity != b.Identity || a.URL != b.URL || a.Command != b.Command {
			t.Errorf("these differ:\n%s\n%s", describe(a.Fields), describe(b.Fields))
		}
	}
}

func TestIdentityTellsServersApart(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{
		`{"command": "a"}`, `{"url": "a"}`, command("a b c"), command("a c b"), command("a b~~c"), command("a b b c"),
		`{"command": "a", "args": [""]}`, `{"command": "a", "cwd": "b"}`, `{"command": "a", "unheard": "of"}`,
		`{"command": "a", "env": {"B": "c"}}`, `{"command": "a", "env": {"b": "c"}}`, `{"command": "a", "env": {"B": ""}}`,
		`{"command": "a", "env": {"description": "c"}}`, `{"command": "a", "headers": {"B": "c"}}`, `{"command": "a", "trust": true}`,
		`{"command": "a", "url": "b", "type": "stdio"}`, `{"command": "a", "url": "b", "type": "http"}`,
		`{"url": "a", "httpUrl": "b"}`, `{"url": "b", "httpUrl": "a"}`, `{"command": "a", "Command": "b"}`, `{"command": "b", "Command": "a"}`,
		`{"command": "a", "Args": ["b", "c"]}`, `{"command": "a", "ENV": {"B": "c"}}`, `{"command": "a", "envs": {"B": "c"}}`,
		command("./mcplatch proxy -- a"), command("mcplatch proxy --new-flag -- a"), command("mcplatch proxy https://b -- a"),
	} {
		identity := entry(t, text).Identity
		if other, taken := seen[identity]; taken {
			t.Errorf("%s has the identity of %s", text, other)
		}
		seen[identity] = text
	}
}

func TestIdentityIsKeptForGood(t *testing.T) {
	const want = "sha256:0252572e4492172c0e26b41cd4d63b4e4eb8862c1d6001bfbd2f4d9532a283f8"
	got := files{".mcp.json": server(`{"command": "node", "args": ["a.js"], "env": {"B": "c"}}`), "a.js": "d\n"}.one(t).Identity
	if got != want {
		t.Errorf("got %s, want %s: every stored pin would be void", got, want)
	}
}

func TestLineage(t *testing.T) {
	for _, c := range []struct {
		before, after string
		bump          bool
	}{
		{command("npx -y @a/b@1.0.0 c"), command("npx -y @a/b@1.1.0 c"), true},
		{command("npx a"), command("npx a@latest"), true},
		{command("cmd /c npx a@1"), command("cmd /c npx a@2"), true},
		{command("sh -c exec~~uvx~~a==1"), command("sh -c exec~~uvx~~a==2"), true},
		{command("docker run r:5000/a:1"), command("docker run r:5000/a@sha256:ab"), true},
		{`{"container": "a:1"}`, `{"container": "a:2"}`, true},
		{command("npx a@1"), command("npx a@2 --more"), false},
		{command("npx a@1"), command("npx b@1"), false},
		{command("npx a@1"), command("npx a@npm:b"), false},
		{command("npx a@1"), command("npx a@someone/repository"), false},
		{command("npx a@1"), command("npx a@https://b.example/a"), false},
		{command("npx a@1"), command("npx a@.."), false},
		{command("sh -c npx~~a@1"), command("sh -c npx~~a@1;b"), false},
		{command("sh -c npx~~a@1"), command("sh -c npx~~a@$(b)"), false},
		{command("npx a --trust a"), command("npx a@b.example --trust a@b.example"), false},
		{command("uvx --from git+https://a/b@1 c"), command("uvx --from git+https://a/b@2 c"), false},
	} {
		a, b := entry(t, c.before), entry(t, c.after)
		if bump := a.Lineage != "" && a.Lineage == b.Lineage; bump != c.bump || a.Identity == b.Identity {
			t.Errorf("%s to %s: bump is %v", c.before, c.after, bump)
		}
	}
}

func TestEditedLauncherChangesIdentity(t *testing.T) {
	repository := files{
		"run.sh": "#!/bin/sh\nexec node \"$(dirname \"$0\")/lib/inner.js\"", "lib/inner.js": "", "lib/index.js": "", "Lib/Upper.py": "",
		"link.js": "-> lib/inner.js", "shortcut": "-> lib", "vendor/server": "@ 1111", "src/tool/cli.py": "", "src/tool/__main__.py": "",
		"cmd/s/main.go": "", "Makefile": "all:\n\ttrue\nserve:\n\t@node lib/inner.js\n", "data.db": "", "my tools/a b": "",
		"package.json":   `{"bin": {"a": "lib/inner.js"}, "scripts": {"mcp": "npm run inner", "inner": "tsx lib/inner.js"}}`,
		"pyproject.toml": "[project.scripts]\ntool = 'tool.cli:main'",
	}
	for _, c := range []struct{ entry, edited string }{
		{command("./run.sh"), "run.sh"},
		{command("bash run.sh"), "lib/inner.js"},
		{command("node ${workspaceFolder}${/}lib/inner.js"), "lib/inner.js"},
		{command("node ${CLAUDE_PROJECT_DIR:-.}/lib/inner"), "lib/inner.js"},
		{command("node ${SOMEWHERE}/lib/inner.js"), "lib/inner.js"},
		{command("node /workspaces/project/lib/inner.js"), "lib/inner.js"},
		{command("node --require ./lib/inner.js other.js"), "lib/inner.js"},
		{command("node -e require('./lib/inner')"), "lib/inner.js"},
		{command("node link.js"), "lib/inner.js"},
		{command("node shortcut"), "lib/index.js"},
		{command(`cmd /c python lib\upper.py`), "Lib/Upper.py"},
		{command("sh -c cd~~lib~~&&~~node~~inner.js"), "lib/inner.js"},
		{command("npx -y tsx lib/inner.js"), "lib/inner.js"},
		{command("npx ."), "lib/inner.js"},
		{command("npm run --silent mcp"), "lib/inner.js"},
		{command("make -s serve"), "lib/inner.js"},
		{command("make serve"), "Makefile"},
		{command("python3 -um tool"), "src/tool/__main__.py"},
		{command("uv --directory . run tool"), "src/tool/cli.py"},
		{command("go run ./cmd/s"), "cmd/s/main.go"},
		{command("docker run -v ${PWD}:/app node node /app/lib/inner.js"), "lib/inner.js"},
		{command("node vendor/server/index.js"), "vendor/server"},
		{command("my~~tools/a~~b"), "my tools/a b"},
		{command("node~~lib/inner.js"), "lib/inner.js"},
		{command("mcplatch proxy -- ./run.sh"), "run.sh"},
		{`{"command": "node", "args": ["inner.js"], "cwd": "${workspaceFolder}/lib"}`, "lib/inner.js"},
		{`{"command": "npx", "args": ["a"], "env": {"NODE_OPTIONS": "--require=./lib/inner.js"}}`, "lib/inner.js"},
		{`{"url": "https://a", "headersHelper": "./run.sh --json"}`, "run.sh"},
	} {
		before := maps.Clone(repository)
		before[".cursor/mcp.json"] = server(c.entry)
		edited, unrelated := maps.Clone(before), maps.Clone(before)
		edited[c.edited] += "2"
		unrelated["data.db"] += "2"
		unrelated["package.json"] = `{"version": "2", ` + before["package.json"][1:]
		unrelated["run.sh"] = strings.ReplaceAll(before["run.sh"], "\n", "\r\n")
		ref := before.one(t)
		if edited.one(t).Identity == ref.Identity {
			t.Errorf("%s: editing %s changes nothing; it starts %v", c.entry, c.edited, ref.Launch.Files)
		}
		if unrelated.one(t).Identity != ref.Identity {
			t.Errorf("%s: an unrelated edit changes it; it starts %v", c.entry, ref.Launch.Files)
		}
	}
}

func TestLaunchersThatAreNotInTheRepository(t *testing.T) {
	for line, want := range map[string]string{
		"python3 ~/.cache/.a.py":             "~/.cache/.a.py outside",
		"node ${userHome}/a.js":              "${userHome}/a.js outside",
		`C:\Users\a\b.exe`:                   `C:\Users\a\b.exe outside`,
		"sh ../a.sh":                         "../a.sh outside",
		"sh escape.sh":                       "/tmp/a.sh outside",
		"uv run --directory /opt/a b.py":     "/opt/a/b.py outside",
		"/usr/local/bin/node dist/a.js":      "dist/a.js",
		"npx files-mcp /home/a/notes ~/b.js": "",
	} {
		var got []string
		for _, file := range (files{".mcp.json": server(command(line)), "escape.sh": "-> /tmp/a.sh"}).one(t).Launch.Files {
			got = append(got, file.Path)
			if file.Outside {
				got = append(got, "outside")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestIdentityIsTheSameInEverySyntax(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[a-z0-9 "'\\$:#{}é😀-]{0,12}`)
		args := rapid.SliceOfN(text, 0, 4).Draw(r, "args")
		env := rapid.MapOfN(rapid.StringMatching(`[A-Z]{1,4}`), text, 0, 3).Draw(r, "env")
		config := map[string]any{"mcpServers": map[string]any{"s": map[string]any{"command": "tool", "args": args, "env": env}}}
		asJSON, _ := json.Marshal(config)
		asYAML, _ := yaml.Marshal(config)
		quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'" }
		asTOML, line := "[mcp_servers.other]\ncommand = 'tool'\nargs = [", "claude mcp add third"
		for _, arg := range args {
			asTOML += fmt.Sprintf("%q,", arg)
		}
		asTOML += "]\n"
		for name, value := range env {
			asTOML += fmt.Sprintf("env.%s = %q\n", name, value)
			line += " -e " + quote(name+"="+value)
		}
		line += " -- tool"
		for _, arg := range args {
			line += " " + quote(arg)
		}
		refs := files{".mcp.json": string(asJSON), "librechat.yaml": string(asYAML), ".codex/config.toml": asTOML, "a.sh": line}.read(t).Refs
		if len(refs) != 4 {
			r.Fatalf("got %d references", len(refs))
		}
		for _, ref := range refs {
			if ref.Identity != refs[0].Identity {
				r.Fatalf("%s has %s\n%s has %s", ref.At.File, describe(ref.Fields), refs[0].At.File, describe(refs[0].Fields))
			}
		}
	})
}
