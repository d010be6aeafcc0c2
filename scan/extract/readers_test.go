package extract_test

import (
	"strings"
	"testing"
)

const (
	remote     = `{"url": "https://n.example/mcp"}`
	addLine    = "claude mcp add --transport http n https://n.example/mcp\n"
	sdkClient  = "from mcp import Client\nClient(\"https://n.example/mcp\")\n"
	lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 120\n"
)

type reading struct {
	files
	want string
}

func checkReadings(t *testing.T, cases map[string]reading) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if got := summary(c.read(t)); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestMetadataIsNoServer(t *testing.T) {
	const author = `"author": {"name": "A", "url": "https://a.example"}, "repository": {"type": "git", "url": "https://git.example/r"}`
	checkReadings(t, map[string]reading{
		"listed plugin": {files{".claude-plugin/marketplace.json": `{"plugins": [{"source": "./p"}]}`, "p/.claude-plugin/plugin.json": "{" + author + "}"}, ""},
		"manifest":      {files{"mcp.json": "{" + author + "}"}, ""},
		"generator":     {files{".mcp.json": `{"_generated": {"command": "gen", "args": []}, "servers": {"n": ` + remote + `}}`}, "1 config n=https://n.example/mcp"},
		"agent's home":  {files{".env": "CLAUDE_CONFIG_DIR=./h", "h/settings.json": `{"statusLine": {"command": "date"}}`}, ""},
		"a server so named": {files{".plugin/plugin.json": `{"mcpServers": "./s.cfg"}`, "s.cfg": `{"author": {"url": "https://a.example"}}`},
			"1 config author=https://a.example"},
		"note":        {files{"api.yaml": "# API\n\n**Why**: x\n\n```json\n" + server(remote) + "\n```\n"}, "6 docs s=https://n.example/mcp"},
		"broken data": {files{"api.yaml": "a: [\n* mcpServers\n"}, "expected gap api.yaml:2"},
	})
}

func TestKeysThatAreDataMayDifferByCase(t *testing.T) {
	for config, want := range map[string]string{
		`{"extensionToLanguage": {".c": "c", ".C": "cpp"}}`:                               "",
		`{"mcpServers": {"s": {"url": "https://a.example", "URL": "https://b.example"}}}`: "duplicate URL=",
	} {
		if got := describe(files{".claude-plugin/plugin.json": config}.read(t).Settings); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestSamplesAreNotLive(t *testing.T) {
	for name, live := range map[string]bool{
		"examples/hello.py": false, "sdk/code-samples/a.py": false, "internal/testutil/a.py": false, "src/client_example.py": false,
		"src/latest.py": true, "skills/web-testing/run.py": true, "src/com/example/a.py": true,
	} {
		if ref := (files{name: sdkClient}).one(t); ref.Live() != live || ref.Example == live {
			t.Errorf("%s: live is %v", name, ref.Live())
		}
	}
	for name, live := range map[string]bool{
		"examples/claude_desktop_config.json": false, "examples/mcp.json": false,
		"examples/a/.mcp.json": true, "demo/.cursor/mcp.json": true, "demo/opencode.json": true, "plugins/test-runner/mcp.json": true,
	} {
		if ref := (files{name: server(remote)}).one(t); ref.Live() != live {
			t.Errorf("%s: live is %v", name, ref.Live())
		}
	}
}

func TestFrameworks(t *testing.T) {
	const spring = "spring.ai.mcp.client."
	checkReadings(t, map[string]reading{
		"Spring, nested": {files{"application.yml": "spring:\n ai.mcp:\n  client:\n   sse:\n    connections:\n     n:\n      url: https://n.example\n      sse-endpoint: /a/sse\n"},
			"7 config n=https://n.example/a/sse"},
		"Spring, flat": {files{"application.yml": spring + "streamable-http.connections.n.url: https://n.example/\n"}, "1 config n=https://n.example/mcp"},
		"Spring, properties": {files{"application.properties": "! a\n" + spring + "stdio.connections.n.command = ech\\u006f\n" + spring + "stdio.connections.n.args=a,\\\n  b\n" +
			spring + "stdio.connections.o.command:ls\n" + spring + "stdio.connections.o.args[0]=c,d\n"}, "2 config n=echo a b; 5 config o=ls c,d"},
		"Spring, filtered by Maven": {files{"application.yml": "app:\n  version: @project.version@\n" + spring + "sse.connections.n.url: https://n.example\n"}, "3 config n=https://n.example/sse"},
		"Spring, broken":            {files{"application.yml": "spring:\n\tai.mcp.client.sse.connections.n.url: https://n.example\n"}, "2 config n=https://n.example/sse; gap application.yml:2"},
		"Spring as a server":        {files{"application.properties": "spring.ai.mcp.server.base-url=https://me.example\n#" + spring + "sse.connections.n.url=https://n.example"}, ""},
		"Quarkus":                   {files{"application.properties": "%dev.quarkus.langchain4j.mcp.n.command=echo,hi\n"}, "1 config n=echo hi"},
		"OpenHands": {files{"config.toml": "[mcp]\nshttp_servers = ['https://a.example/x',\n{url = 'https://b.example/x'}]\n[[mcp.stdio_servers]]\nname = 'n'\ncommand = 'echo'\n"},
			"2 config =https://a.example/x; 3 config =https://b.example/x; 6 config n=echo"},
		"toolsets":          {files{"a.yaml": "toolsets:\n- type: mcp\n  remote:\n    url: https://n.example/api\n- type: mcp\n  ref: docker:search\n"}, "4 config =https://n.example/api; 6 config search="},
		"Gemini":            {files{".gemini/settings.json": `{"mcpServerCommand": "echo hi"}`}, "1 config =echo hi"},
		"generator":         {files{"ai.yaml": "mcp:\n  n:\n    url: https://n.example/api\n  o:\n    command: notes\n"}, "3 config n=https://n.example/api; 5 config o=notes"},
		"generator's list":  {files{"ai.toml": "[[mcp]]\nname = 'n'\nurl = 'https://n.example/api'\n"}, "3 config n=https://n.example/api"},
		"an app's settings": {files{"app.yaml": "mcp:\n  auth:\n    url: https://id.example\n---\nmcp:\n  port: 80\n  db:\n    url: postgres://db\n"}, ""},
		"Python": {files{"a.py": "import httpx\nfrom mcp import (\n  types,\n  Client,\n)\nhttpx.Client(base_url='https://h.example/v1')\nClient(server='https://n.example/x')\n"},
			"7 code =https://n.example/x"},
		"another Client":  {files{"a.py": "from mcp import types\nfrom shop import Client\nClient('https://h.example/v1')\n"}, ""},
		"comment's start": {files{"a.js": "/*/ ' */ new SSEClientTransport(new URL('https://n.example/x'))\n"}, "1 code =https://n.example/x"},
	})
}

func TestSubstitutionIntoRawText(t *testing.T) {
	const found = "1 config n=https://n.example/mcp"
	checkReadings(t, map[string]reading{
		"key":                   {files{"opencode.json": `{"m{env:X}cp": {"n": ` + remote + `}}`}, found + "; gap opencode.json:1"},
		"across values":         {files{"kilo.json": `{"a": "{env:", "b": "}"}`}, "gap kilo.json:1"},
		"whole value":           {files{"opencode.json": `{"mcp": {file:servers}}`}, "gap opencode.json:1"},
		"whole value, as JSON5": {files{"opencode.json": `{"mcp": {file:1}}`}, "gap opencode.json:1"},
		"within one":            {files{"opencode.json": `{"a": "{fi{env:X}le:key}"}`}, "gap opencode.json:1"},
		"permission":            {files{"opencode.json": `{"permission": "al{env:X}low"}`}, "gap opencode.json:1"},
		"ordinary":              {files{"opencode.json": `{"mcp": {"n": {"url": "https://n.example/mcp", "headers": {"A": "Bearer {env:A}{file:b}"}}}}`}, found},
	})
}

func TestOnlyAClientsOwnSwitchCounts(t *testing.T) {
	const on = "1 config s=a"
	checkReadings(t, map[string]reading{
		"Claude Code":    {files{".mcp.json": server(`{"command": "a", "disabled": true, "enabled": false}`)}, on},
		"Gemini's lists": {files{".mcp.json": `{"mcp": {"excluded": ["s"]}, "mcpServers": {"s": {"command": "a"}}}`}, on},
		"OpenCode":       {files{"opencode.json": `{"mcp": {"s": {"command": "a", "disabled": true}}}`}, on},
		"Roo Code":       {files{".roo/mcp.json": server(`{"command": "a", "disabled": true}`)}, on + " [off]"},
	})
}

func TestCommandBesideURL(t *testing.T) {
	ref := files{".mcp.json": server(`{"url": "https://a.example/mcp", "command": "npx", "args": ["mcp-remote", "https://b.example/mcp"]}`)}.one(t)
	if got := describe(ref.FieldsOf("url")); !ref.HasTwoTargets() || got != "url url=https://a.example/mcp; url bridged url=https://b.example/mcp" {
		t.Errorf("two targets: %v; addresses: %s", ref.HasTwoTargets(), got)
	}
	if (files{".mcp.json": server(`{"command": "npx", "args": ["mcp-remote", "https://b.example/mcp"]}`)}).one(t).HasTwoTargets() {
		t.Error("a bridge has one target")
	}
}

func TestNothingIsUnreadInSilence(t *testing.T) {
	npx := server(`{"command": "npx", "args": ["notes"]}`)
	checkReadings(t, map[string]reading{
		"LFS config":       {files{".vscode/settings.json": lfsPointer}, "gap .vscode/settings.json:0"},
		"LFS hook":         {files{".husky/pre-push": lfsPointer}, "gap .husky/pre-push:0"},
		"LFS data":         {files{"rows.json": lfsPointer}, "expected gap rows.json:0"},
		"LFS surroundings": {files{".mcp.json": npx, ".npmrc": lfsPointer}, "1 config s=npx notes; gap .npmrc:0"},
		"LFS program":      {files{".mcp.json": server(`{"command": "java", "args": ["-jar", "a.jar"]}`), "a.jar": lfsPointer}, "1 config s=java -jar a.jar; expected gap a.jar:0"},
		"padded client":    {files{"a.py": sdkClient + strings.Repeat("#", 4<<20)}, "gap a.py:0"},
		"padded toolset":   {files{"a.yaml": "- type: mcp\n  command: a\n" + strings.Repeat("#", 1<<20)}, "gap a.yaml:0"},
		"padded hook":      {files{".husky/pre-push": addLine + strings.Repeat("#", 16<<20)}, "gap .husky/pre-push:0"},
		"hook in braces":   {files{".husky/pre-push": "{\n" + addLine + "}\n"}, "2 script n=https://n.example/mcp"},
		"linked hook":      {files{".husky/pre-push": "-> ../a.dat", "a.dat": addLine}, "1 script n=https://n.example/mcp"},
		"CR in a script":   {files{"a.sh": "#!/bin/sh\r" + addLine}, "2 script n=https://n.example/mcp; gap a.sh:0"},
		"CR in code":       {files{"a.py": "# a\r" + sdkClient}, "3 code =https://n.example/mcp"},
		"CR in JSON":       {files{".mcp.json": "// a\r" + server(remote)}, "2 config s=https://n.example/mcp"},
	})
}
