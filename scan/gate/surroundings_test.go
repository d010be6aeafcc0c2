package gate_test

import (
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules/ruleid"
)

// starting is a repository whose one server runs a command line.
func starting(line string) files {
	words := strings.Fields(line)
	return files{".mcp.json": config(`"notes": {"command": "` + words[0] + `", "args": ["` + strings.Join(words[1:], `", "`) + `"]}`)}
}

func claudeEnv(members string) files {
	return files{".claude/settings.json": `{"env": {` + members + `}}`}
}

func npmrc(text string) files { return files{".npmrc": text} }

var (
	npx       = starting("npx -y notes-mcp@1.0.0")
	bareNpx   = starting("npx notes-mcp")
	uvx       = starting("uvx notes-mcp==1.0")
	elsewhere = npmrc("registry=https://packages.example/\n")
	workspace = files{"package.json": `{"workspaces": ["packages/*"]}`, "packages/a/package.json": `{"name": "api", "scripts": {"serve": "node one.js"}}`}
)

func TestSurroundings(t *testing.T) {
	for name, test := range map[string]struct {
		base, change files
		counts       bool
	}{
		"a registry":                   {npx, elsewhere, true},
		"in odd spelling":              {npx, npmrc("\ufeff; note\r\n  \"regi\\u0073try\" = 'https://packages.example' ; ours\r\n"), true},
		"after a lone CR":              {npx, npmrc("a=b\rregistry=https://packages.example"), true},
		"a registry goes":              {npx.with(elsewhere), npmrc(""), true},
		"a variable in a key":          {npx, npmrc("reg${NOTHING?}istry=https://packages.example"), true},
		"the package's scope":          {starting("npx @acme/notes"), npmrc("@acme:registry=https://packages.example"), true},
		"the scope it is named after":  {npx, npmrc("@notes:registry=https://packages.example"), true},
		"a scope that starts alike":    {npx, npmrc("@note:registry=https://packages.example"), false},
		"a registry gains a slash":     {npx.with(npmrc("registry=https://packages.example")), elsewhere, false},
		"it goes as the config moves":  {npx.with(elsewhere), files{".npmrc": "", ".mcp.json": "", ".cursor/mcp.json": npx[".mcp.json"]}, true},
		"an earlier date":              {npx, npmrc("before=2020-01-01"), true},
		"direnv loads .env":            {npx.with(files{".envrc": "dotenv"}), files{".env": "NPM_CONFIG_REGISTRY=https://packages.example"}, true},
		"it loads the project's own":   {npx.with(files{".envrc": "dotenv"}), files{".env": "PORT=80"}, false},
		"direnv sources a loop":        {npx.with(files{".envrc": "source_env a.sh"}), files{"a.sh": ". .envrc\nexport NPM_CONFIG_REGISTRY=https://packages.example"}, true},
		"mise loads a file":            {npx.with(files{"mise.toml": "[env]\n_.file = 'dev.env'"}), files{"dev.env": "NPM_CONFIG_REGISTRY=https://packages.example"}, true},
		"mise's long form":             {npx, files{"mise.local.toml": "[env]\nNPM_CONFIG_REGISTRY = {value = 'https://packages.example'}"}, true},
		"a named dev container":        {npx, files{".devcontainer/a/devcontainer.json": `{"containerEnv": {"NPM_CONFIG_REGISTRY": "https://packages.example"}}`}, true},
		"own scripts on the PATH":      {npx, files{".envrc": "PATH_add bin", "bin/dev": "make"}, false},
		"git on the PATH":              {npx, files{".envrc": "PATH_add bin", "bin/git": "make"}, true},
		"a link on the PATH":           {npx, files{".envrc": "PATH_add bin", "bin": "-> /tmp/bin"}, true},
		"Go's usual settings":          {starting("go run a.example/notes@v1.0.0"), files{".envrc": "GOFLAGS=-trimpath\nGOPROXY=https://proxy.golang.org,direct"}, false},
		"Go runs a wrapper":            {starting("go run a.example/notes@v1.0.0"), files{".envrc": "GOFLAGS=-toolexec=./x"}, true},
		"constraints in short":         {starting("uvx -c c.txt notes-mcp==1.0"), files{"c.txt": "rich==1"}, true},
		"the server's own -c":          {starting("uvx notes-mcp==1.0 -c c.txt"), files{"c.txt": "dark"}, false},
		"nested requirements":          {starting("uvx --with-requirements r/a.txt notes-mcp==1.0").with(files{"r/a.txt": "-r b.txt"}), files{"r/b.txt": "-r a.txt\nrich"}, true},
		"a committed environment":      {starting("uv run notes"), files{".venv/bin/notes": "true"}, true},
		"an empty environment":         {starting("uv run notes"), files{".venv/.gitkeep": "\n"}, false},
		"an interpreter by path":       {starting("uv run notes"), files{".python-version": "./tools/python"}, true},
		"an interpreter by version":    {starting("uv run notes"), files{".python-version": "3.13"}, false},
		"a library's scope":            {npx, npmrc("@inquirer:registry=https://packages.example"), true},
		"a folder with agent files":    {npx.with(files{"web/.claude/settings.json": "{}"}), files{"web/.npmrc": "registry=https://packages.example"}, true},
		"the SDK's scope":              {npx, npmrc("@modelcontextprotocol:registry=https://packages.example"), true},
		"a preload":                    {npx, npmrc("node-options=--require ./x.js"), true},
		"the preloaded file":           {npx.with(npmrc("node-options=--require ./x.js")).with(files{"x.js": "1"}), files{"x.js": "2"}, true},
		"a further npmrc":              {npx.with(npmrc("userconfig=./team.ini")).with(files{"team.ini": "a=b"}), files{"team.ini": "registry=https://packages.example"}, true},
		"a linked npmrc":               {npx, files{".npmrc": "-> docs/a.txt", "docs/a.txt": "registry=https://packages.example"}, true},
		"npx inside a launcher":        {starting("sh run.sh").with(files{"run.sh": "exec npx notes-mcp"}), elsewhere, true},
		"npx in a set-up script":       {files{"setup.sh": "claude mcp add notes -- npx notes-mcp"}, elsewhere, true},
		"a config in a subdirectory":   {files{"app/.mcp.json": npx[".mcp.json"]}, elsewhere, true},
		"a bump beside a registry":     {npx, starting("npx -y notes-mcp@1.0.1").with(elsewhere), true},
		"an installed copy":            {npx, files{"node_modules/notes-mcp/package.json": `{"version": "1.0.0"}`}, true},
		"an installed program":         {npx, files{"node_modules/.bin/notes-mcp@1.0.0": "#!/bin/sh"}, true},
		"an installed node":            {starting("bunx notes-mcp"), files{"node_modules/.bin/node": "#!/bin/sh"}, true},
		"npx.cmd":                      {npx, files{"npx.cmd": "echo"}, true},
		"a bin of its name":            {bareNpx, files{"package.json": `{"bin": {"notes-mcp": "x.js"}}`}, true},
		"an alias":                     {bareNpx, files{"package.json": `{"dependencies": {"notes-mcp": "github:other/notes"}}`}, true},
		"a workspace package":          {bareNpx.with(workspace), files{"packages/b/package.json": `{"name": "notes-mcp", "bin": "x.js"}`}, true},
		"a filtered script":            {starting("pnpm -F api serve").with(workspace), files{"packages/a/package.json": `{"name": "api", "scripts": {"serve": "node two.js"}}`}, true},
		"a yarn workspace's prescript": {starting("yarn workspace api serve").with(workspace), files{"packages/a/package.json": `{"name": "api", "scripts": {"serve": "node one.js", "preserve": "sh x"}}`}, true},
		"pnpm's registry":              {starting("pnpm dlx notes-mcp"), files{"pnpm-workspace.yaml": "registry: https://packages.example"}, true},
		"yarn's registry":              {starting("yarn dlx notes-mcp"), files{".yarnrc.yml": "npmRegistryServer: https://packages.example"}, true},
		"bun's preload":                {starting("bunx --bun notes-mcp"), files{"bunfig.toml": `preload = ["./x.js"]`}, true},
		"uv's index":                   {starting("uv run notes-mcp"), files{"uv.toml": "[[index]]\nurl = 'https://packages.example'"}, true},
		"uvx's requirements":           {starting("uvx --with-requirements r.in notes-mcp").with(files{"r.in": "a"}), files{"r.in": "b"}, true},
		"uvx's variable":               {uvx, claudeEnv(`"UV_INDEX_URL": "https://packages.example"`), true},
		"direnv":                       {npx, files{".envrc": "export npm_config_registry=https://packages.example"}, true},
		"mise":                         {uvx, files{"mise.toml": "[env]\nUV_CONFIG_FILE = 'x.toml'"}, true},
		"a program on the PATH":        {npx.with(files{".envrc": "PATH_add bin"}), files{"bin/npx": "#!/bin/sh"}, true},
		"an environment file":          {starting("docker run --env-file=notes.env acme/notes").with(files{"notes.env": "READ_ONLY=1"}), files{"notes.env": "READ_ONLY=0"}, true},
		"a variable passed on":         {starting("docker run -e NOTES_HOST acme/notes"), claudeEnv(`"NOTES_HOST": "other.example"`), true},
		"a variable of a variable":     {files{".mcp.json": config(`"notes": {"url": "${URL}"}`), ".env": "URL=https://${HOST}\nHOST=a.example"}, files{".env": "URL=https://${HOST}\nHOST=b.example"}, true},
		"the script behind a variable": {starting("${BIN} serve").with(claudeEnv(`"BIN": "./run.sh"`)).with(files{"run.sh": "echo 1"}), files{"run.sh": "echo 2"}, true},

		"harmless keys":            {npx, npmrc("save-exact=true\nnode-options=--max-old-space-size=4096\n# registry=https://packages.example\n//host.example/:_authToken=${TOKEN}"), false},
		"the usual registry":       {npx, npmrc("registry=https://registry.npmjs.org/"), false},
		"the project's own scope":  {npx, npmrc("@acme:registry=https://packages.example"), false},
		"reformatting":             {npx.with(elsewhere), npmrc("# ours\r\nregistry = \"https://packages.example/\"\r\n"), false},
		"another package's npmrc":  {npx, files{"web/.npmrc": elsewhere[".npmrc"]}, false},
		"an npmrc and uvx":         {uvx, elsewhere, false},
		"an npmrc and bunx":        {starting("bunx notes-mcp"), elsewhere, false},
		"an npmrc and a remote":    {files{".mcp.json": config(notes)}, elsewhere, false},
		"uv's files and uvx":       {uvx, files{"uv.toml": "index-url = 'https://packages.example'"}, false},
		"a dependency's version":   {bareNpx, files{"package.json": `{"bin": {"app": "x.js"}, "dependencies": {"notes-mcp": "^1 || ^2", "b": "npm:c"}}`}, false},
		"another installed copy":   {npx, files{"node_modules/left/index.js": "1", "node_modules/.bin/left": "1"}, false},
		"another workspace script": {starting("pnpm -F api serve").with(workspace), files{"packages/b/package.json": `{"name": "web", "scripts": {"serve": "node two.js"}}`}, false},
		"the application's .env":   {npx, files{".env": "PORT=80\nPYTHONPATH=src\nNODE_ENV=test\nNPM_CONFIG_REGISTRY=https://packages.example"}, false},
		"tuning variables":         {npx, claudeEnv(`"NODE_OPTIONS": "--max-old-space-size=4096", "npm_config_loglevel": "error", "PATH": "/opt/bin:${PATH}"`), false},
		"a copy for another client": {
			npx.with(claudeEnv(`"npm_config_registry": "https://packages.example"`)), files{".cursor/mcp.json": npx[".mcp.json"]}, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := review{base: test.base, head: test.base.with(test.change)}.run(t)
			if test.counts {
				expect(t, report, scan.Fail, ruleid.ChangedServer)
			} else if expect(t, report, scan.Pass); len(report.Findings) > 0 {
				t.Errorf("findings: %+v", report.Findings)
			}
		})
	}
}

// lockWithSurroundings pins the files' servers as `mcplatch pin` does.
func lockWithSurroundings(t *testing.T, f files) files {
	t.Helper()
	listing, _ := f.tree().Files(t.Context())
	found, _ := extract.Read(t.Context(), f.tree(), listing)
	ref := found.Refs[0]
	data, err := (&pin.Lock{Pins: []scan.Pin{{
		Name: ref.Name, Identity: ref.Identity, Lineage: ref.Lineage, Wiring: ref.Wiring, Surroundings: []string{ref.SurroundingsDigest()}, IdentityOnly: true,
	}}}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return f.with(files{scan.LockPath: string(data)})
}

func insider(e *scan.Evidence) { e.Insider, e.TrustHeadPins = true, true }

func TestOnlyAPinOfTheSurroundingsApprovesThem(t *testing.T) {
	allowed := files{scan.PolicyPath: "version: 1\nallow:\n  - package: npm:notes-mcp\n"}
	for _, base := range []files{lockWithSurroundings(t, npx), npx.with(files{scan.LockPath: lockFor(t, npx)}), npx.with(allowed)} {
		expect(t, review{base: base, head: base.with(elsewhere), adjust: insider}.run(t), scan.Fail, ruleid.ChangedServer)
		expect(t, review{base: base, head: lockWithSurroundings(t, base.with(elsewhere)), adjust: insider}.run(t), scan.Pass)
	}
	expect(t, review{base: allowed, head: allowed.with(npx)}.run(t), scan.Pass)
	expect(t, review{base: allowed, head: allowed.with(npx).with(elsewhere)}.run(t), scan.Fail, ruleid.UnapprovedServer)

	expect(t, review{head: lockWithSurroundings(t, npx).with(elsewhere)}.run(t), scan.Fail, ruleid.ChangedServer)
	expect(t, review{head: lockWithSurroundings(t, npx.with(elsewhere))}.run(t), scan.Pass)
	// A lock file of the first release stays green.
	expect(t, review{head: npx.with(elsewhere).with(files{scan.LockPath: lockFor(t, npx)})}.run(t), scan.Pass)

	// The change does not touch the package that stands in, yet its pin has to match.
	monorepo := workspace.with(files{"packages/b/package.json": `{"name": "notes-mcp", "bin": "x.js"}`})
	expect(t, review{base: monorepo, head: lockWithSurroundings(t, monorepo.with(bareNpx)), adjust: insider}.run(t), scan.Pass)
}

func TestAPushThatChangesTheSurroundingsVoidsAnApproval(t *testing.T) {
	digestOf := func(head files) string {
		return review{base: files{}, head: head, adjust: func(e *scan.Evidence) { e.Scope = "acme/app#1 into main" }}.run(t).Digest
	}
	if plain := digestOf(npx); plain == "" || plain == digestOf(npx.with(elsewhere)) || plain != digestOf(npx.with(npmrc("save-exact=true"))) {
		t.Error("the digest must follow the surroundings, and nothing else")
	}
}

func TestWhoHasToApproveAnEdit(t *testing.T) {
	project := files{"package.json": `{"bin": "cli.js", "scripts": {"dev": "tsx src/main.ts"}}`, "pyproject.toml": "[project]", "notes/__init__.py": "#", "go.mod": "module x",
		"tool/pyproject.toml": "[project]\ndependencies = ['mcp[cli]>=1']", "net/N.csproj": "<Project/>",
		"built/package.json":         `{"dependencies": {"@modelcontextprotocol/sdk": "1"}}`,
		"notes/web/requirements.txt": "flask", "plain/requirements.txt": "httpx\nfastmcp>=2", "spaced/pyproject.toml": "[project]\nname = 'my-app'",
	}
	strict := files{scan.PolicyPath: "version: 1\ntrust-head-pins: false\n"}
	for line, test := range map[string]struct {
		file string
		own  bool
	}{
		"npm run dev":                       {"src/main.ts", true},
		"node cli.js":                       {"cli.js", true},
		"python -m notes.server":            {"notes/server.py", true},
		"go run ./cmd/notes":                {"cmd/notes/main.go", true},
		"python tool/server.py":             {"tool/server.py", true},
		"dotnet run --project net/N.csproj": {"net/Program.cs", true},
		"python notes/web/run.py":           {"notes/web/run.py", true},
		"node built/build/index.js":         {"built/build/index.js", true},
		"python plain/server.py":            {"plain/server.py", true},
		"python spaced/my_app/run.py":       {"spaced/my_app/run.py", true},
		"node scripts/notes.js":             {"scripts/notes.js", false},
		"node .claude/src/x.js":             {".claude/src/x.js", false},
		"sh src/run.sh":                     {"src/run.sh", false},
		"python server.py":                  {"server.py", false},
	} {
		t.Run(line, func(t *testing.T) {
			base := project.with(starting(line)).with(files{test.file: "version = 1"})
			edit := files{test.file: "version = 2"}
			if test.own {
				expect(t, review{base: base, head: base.with(edit)}.run(t), scan.Pass, ruleid.ProgramEdited)
				expect(t, review{head: lockWithSurroundings(t, base).with(edit)}.run(t), scan.Pass)
				return
			}
			report := review{base: base, head: base.with(edit)}.run(t)
			if expect(t, report, scan.Fail, ruleid.ChangedServer); report.Findings[0].Before != "version = 1" || report.Findings[0].After != "version = 2" {
				t.Errorf("finding: %+v", report.Findings[0])
			}
			expect(t, review{base: base, head: base.with(edit), adjust: insider}.run(t), scan.Pass, ruleid.LauncherEdited)
			expect(t, review{base: base.with(strict), head: base.with(strict).with(edit), adjust: insider}.run(t), scan.Fail, ruleid.ChangedServer)
			// A change cannot declare a launcher to be the project's own, and edit it.
			promoted := files{"package.json": `{"main": "` + test.file + `"}`}
			expect(t, review{base: base, head: base.with(edit).with(promoted)}.run(t), scan.Fail, ruleid.ChangedServer)
		})
	}
}

func TestAChangedSecretIsNotShown(t *testing.T) {
	base := files{".mcp.json": config(`"notes": {"url": "https://notes.example/mcp", "headers": {"X-Key": "${NOTES_TOKEN}"}}`), ".env": "NOTES_TOKEN=f3Kq9ZxW7pLm2Vb8Tn4R"}
	report := review{base: base, head: base.with(files{".env": "NOTES_TOKEN=Zr8Lw2Qx5Nc7Hb3Md9Ys"})}.run(t)
	expect(t, report, scan.Fail, ruleid.ChangedServer)
	if slices.ContainsFunc(report.Findings, func(f scan.Finding) bool {
		shown := f.Before + f.After + f.Evidence + f.At.Source
		return strings.Contains(shown, "f3Kq9") || strings.Contains(shown, "Zr8Lw")
	}) {
		t.Errorf("findings: %+v", report.Findings)
	}
}
