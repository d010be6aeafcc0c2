package extract_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

func TestWhatRunsTestDataWakesIt(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	scripts := func(name, line string) files {
		return files{"package.json": fmt.Sprintf(`{"scripts": {%q: %q}}`, name, line)}
	}
	steps := func(step string) files { return files{workflow: "jobs:\n  a:\n    steps:\n      - " + step + "\n"} }
	dormant := files{
		"tests/setup.sh": addLine, "tests/outer.sh": `sh "$(dirname "$0")/setup.sh"`, "tests/e2e/.mcp.json": server(remote), "tests/e2e/go.sh": "claude -p hi",
		"tests/e2e/package.json": `{"scripts": {"start": "claude"}}`, "tests/other/.mcp.json": server(remote), "tests/test_a.py": sdkClient, "examples/a.py": sdkClient,
		"testdata/home/config.toml": "[mcp_servers.n]\ncommand = 'a'\n",
	}
	const script, config, example, home = "tests/setup.sh", "tests/e2e/.mcp.json", "examples/a.py", "testdata/home/config.toml"
	for name, c := range map[string]struct {
		files
		live string
	}{
		"install hook":          {scripts("postinstall", "sh tests/setup.sh"), script},
		"install hook's test":   {scripts("prepare", "python tests/test_a.py"), "tests/test_a.py"},
		"through another":       {scripts("setup", "./tests/outer.sh"), script},
		"start script":          {scripts("start", "uv run examples/a.py"), example},
		"git hook":              {files{".husky/post-merge": ". tests/setup.sh"}, script},
		"Makefile":              {files{"Makefile": "a:\n\tcd docs\n\t@bash tests/setup.sh\n"}, script},
		"Dockerfile":            {files{"Dockerfile": "FROM a\nRUN sh tests/setup.sh\n"}, script},
		"dev container":         {files{".devcontainer/devcontainer.json": `{"postCreateCommand": ["sh", "tests/setup.sh"]}`}, script},
		"module":                {steps("run: python -m examples.a"), example},
		"working directory":     {steps("{run: claude -p hi, working-directory: tests/e2e}"), config},
		"job's directory":       {files{workflow: "jobs:\n  a:\n    defaults: {run: {working-directory: ./tests/e2e/sub}}\n    steps: [{run: npx @anthropic-ai/claude-code}]\n"}, config},
		"cd":                    {steps("run: cd tests/e2e && claude -p hi"), config},
		"cd, then a script":     {steps("run: cd tests/e2e && ./go.sh"), config},
		"cd, then a task":       {steps("run: npm --prefix tests/e2e start"), config},
		"plugin directory":      {files{"dev.sh": "claude --plugin-dir tests/e2e"}, config},
		"editor":                {files{"a.code-workspace": `{"folders": [{"path": "."}, {"path": "tests/e2e"}]}`}, config},
		"editor's task":         {files{".vscode/tasks.json": `{"tasks": [{"command": "claude", "options": {"cwd": "${workspaceFolder}/tests/e2e"}}]}`}, config},
		"copied out":            {files{"dev.sh": "cp -r tests/e2e/. ."}, config},
		"home in a script":      {files{"dev.sh": "export CODEX_HOME=$PWD/testdata/home\ncodex"}, home},
		"home in .env":          {files{".env": "CODEX_HOME=./testdata/home"}, home},
		"test job":              {steps("{run: npm ci && npm test && pytest, working-directory: tests/e2e}"), ""},
		"test runner":           {steps("run: pytest tests/test_a.py; python tests/test_a.py; go test ./tests/..."), ""},
		"task that runs sample": {scripts("example:a", "python examples/a.py"), ""},
		"linter":                {steps("run: shellcheck tests/setup.sh && ruff check examples/a.py"), ""},
		"agent elsewhere":       {steps("run: claude -p 'mend tests/e2e'"), ""},
		"docs":                  {files{"README.md": "```sh\nsh tests/setup.sh\n```\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			all := maps.Clone(dormant)
			maps.Copy(all, c.files)
			tree := all.tree()
			listed, _ := tree.Files(t.Context())
			only := func(some files) []scan.File {
				return slices.DeleteFunc(slices.Clone(listed), func(file scan.File) bool { return some[file.Path] == "" })
			}
			// The live file and the data may arrive in different changes.
			for asked, read := range map[string][]scan.File{"both": listed, "the live file": only(c.files), "the data": only(dormant)} {
				inventory, err := extract.Read(t.Context(), tree, read)
				var live []string
				for _, ref := range inventory.Refs {
					if ref.Live() {
						live = append(live, ref.At.File)
					}
				}
				if got := strings.Join(live, " "); got != c.live || err != nil || len(inventory.Gaps) > 0 {
					t.Errorf("reading %s: live are %q, want %q; %v %v", asked, got, c.live, err, inventory.Gaps)
				}
			}
		})
	}
}

func TestAServersLauncherIsLive(t *testing.T) {
	got := summary(files{".mcp.json": server(`{"command": "python", "args": ["examples/a.py"]}`), "examples/a.py": sdkClient}.read(t))
	if want := "1 config s=python examples/a.py; 2 code =https://n.example/mcp"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// linkLists makes pages of 250 KB that hold nothing but addresses of servers.
func linkLists(count int) files {
	lists := files{}
	for i := range count {
		var page strings.Builder
		for j := 0; page.Len() < 250_000; j++ {
			fmt.Fprintf(&page, "https://s%d-%d.example/mcp\n", i, j)
		}
		lists[fmt.Sprintf("list%d.md", i)] = page.String()
	}
	return lists
}

func TestAReadKeepsOnlySoMuch(t *testing.T) {
	if inventory := linkLists(1).read(t); len(inventory.Refs) < 8000 || len(inventory.Gaps) > 0 {
		t.Errorf("one list gives %d references and %v", len(inventory.Refs), inventory.Gaps)
	}
	flood := linkLists(2)
	flood[".mcp.json"] = server(remote)
	launchers := files{".mcp.json": server(`{"command": "sh", "args": ["-c", "node 0.js; node 1.js; node 2.js; node 3.js"]}`)}
	for i := range 4 {
		launchers[fmt.Sprint(i, ".js")] = strings.Repeat(fmt.Sprint(i), 13<<20)
	}
	checkReadings(t, map[string]reading{
		"links":     {flood, "1 config s=https://n.example/mcp; gap :0"},
		"launchers": {launchers, "gap :0"},
	})
}

func BenchmarkListsOfLinks(b *testing.B) {
	for _, count := range []int{1, 10, 40} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			tree := linkLists(count).tree()
			var before, after runtime.MemStats
			var inventory scan.Inventory
			runtime.GC()
			runtime.ReadMemStats(&before)
			b.ReportAllocs()
			for b.Loop() {
				inventory = readTree(b, tree)
			}
			runtime.GC()
			runtime.ReadMemStats(&after)
			b.ReportMetric((float64(after.HeapAlloc)-float64(before.HeapAlloc))/(1<<20), "MiB-kept")
			runtime.KeepAlive([]any{tree, inventory})
		})
	}
}

func TestStartersThatAreLeftOutAreListed(t *testing.T) {
	edits := []scan.Edit{{After: scan.File{Path: "serve.js"}}}
	var scripts []scan.File
	for i := range 70 {
		scripts = append(scripts, scan.File{Path: fmt.Sprint(i, ".sh")})
	}
	if _, gaps := extract.StartersAndGaps(scripts[:64], edits); gaps != nil {
		t.Errorf("all were read: %v", gaps)
	}
	if _, gaps := extract.StartersAndGaps(scripts, edits); len(gaps) != 1 || gaps[0].What != "6 further scripts and workflows" || !gaps[0].Expected {
		t.Errorf("got %v", gaps)
	}
}
