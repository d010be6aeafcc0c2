package wrap

import (
	"strings"
	"testing"

	"mcplatch/internal/jsontree"
)

// In each pair the second text is the first one wrapped.
var otherFormats = map[string][2]string{
	".codex/config.toml": {`model = "m" # ours
mcp_servers.dotted.command = 'notes'
mcp_servers.inline = { command = "a", args = ["b"], startup_timeout_ms = 10_000 }

[mcp_servers.files]
command = "npx" # from npm
args = [
  "-y", # no prompt
  "files@1.0.0",
]

[mcp_servers.files.env]
MODE = "ro"

[mcp_servers.wiki]
url = "https://wiki.example/mcp"
bearer_token_env_var = "WIKI"
env_http_headers = { X-Team = "TEAM" }

[mcp_servers.wiki.http_headers]
X-Region = "eu"
`, `model = "m" # ours
mcp_servers.dotted.command = "mcplatch"
mcp_servers.dotted.args = ["proxy", "--server", "dotted", "--", "notes"]
mcp_servers.inline = { command = "mcplatch", args = ["proxy", "--server", "inline", "--", "a", "b"], startup_timeout_ms = 10_000 }

[mcp_servers.files]
command = "mcplatch" # from npm
args = [
  "proxy",
  "--server",
  "files",
  "--",
  "npx",
  "-y", # no prompt
  "files@1.0.0",
]

[mcp_servers.files.env]
MODE = "ro"

[mcp_servers.wiki]
command = "mcplatch"
args = ["proxy", "--server", "wiki", "--header", "X-Region: eu", "--bearer-env", "WIKI", "--header-env", "X-Team=TEAM", "https://wiki.example/mcp"]
env_vars = ["WIKI", "TEAM"]
`},
	".continue/mcpServers/team.yaml": {`mcpServers:
  - name: files # ours
    command: npx
    args:
      - -y # no prompt
      - files@1.0.0
  - command: ${HOME}/bin/notes
    name: notes
  - {name: flow, command: a, args: [b]}
`, `mcpServers:
  - name: files # ours
    command: "mcplatch"
    args:
      - "proxy"
      - "--server"
      - "files"
      - "--"
      - "npx"
      - -y # no prompt
      - files@1.0.0
  - command: "mcplatch"
    args: ["proxy", "--server", "notes", "--", "${HOME}/bin/notes"]
    name: notes
  - {name: flow, command: "mcplatch", args: ["proxy", "--server", "flow", "--", "a", b]}
`},
	"librechat.yaml": {`mcpServers:
  wiki:
    type: sse
    url: https://wiki.example/sse
    headers:
      X-Key: ${KEY}
    timeout: 5
`, `mcpServers:
  wiki:
    type: "stdio"
    command: "mcplatch"
    args: ["proxy", "--server", "wiki", "--transport", "sse", "--header", "X-Key: ${KEY}", "https://wiki.example/sse"]
    timeout: 5
`},
	"goose/config.yaml": {`extensions:
  wiki:
    type: streamable_http
    uri: https://wiki.example/mcp
`, `extensions:
  wiki:
    type: "stdio"
    cmd: "mcplatch"
    args: ["proxy", "--server", "wiki", "--transport", "http", "https://wiki.example/mcp"]
`},
	// VS Code would fall back to SSE, so the proxy is left free to.
	".vscode/mcp.json": {
		`{"servers": {"wiki": {"type": "http", "url": "https://wiki.example/sse"}}}`,
		`{"servers": {"wiki": {"type": "stdio", "command": "mcplatch", "args": ["proxy", "--server", "wiki", "https://wiki.example/sse"]}}}`,
	},
}

func TestOtherFormatsWrapAndComeBack(t *testing.T) {
	for name, texts := range otherFormats {
		for _, lineBreak := range []string{"\n", "\r\n"} {
			saved := strings.NewReplacer("\n", lineBreak).Replace
			if got, results := roundTrip(t, put(t.TempDir(), name, saved(texts[0]))); got != saved(texts[1]) {
				t.Errorf("%s: %+v\n%s", name, results, got)
			}
		}
	}
}

func TestEntriesThatShareAnAnchorAreLeftAlone(t *testing.T) {
	const shared = "mcpServers:\n  a: &common\n    command: notes\n  b: *common\n"
	if got, results := roundTrip(t, put(t.TempDir(), "librechat.yaml", shared)); got != shared || !strings.Contains(results[0].Note, "anchor") {
		t.Errorf("%+v\n%s", results, got)
	}
}

// Whatever the text, an edit is refused or gives exactly the wanted entry.
func FuzzWriteBack(f *testing.F) {
	for _, texts := range otherFormats {
		f.Add(texts[0])
	}
	const wanted = `{"command": "mcplatch", "args": ["proxy", "-y"]}`
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []format{tomlFormat, yamlFormat} {
			d, _ := format.read(text)
			for i := range d.entries {
				d.written(i)
				if edited, err := d.withJSON(i, wanted); err == nil && !sameMembers(edited.entries[i].node, must(jsontree.ParseString(wanted))) {
					t.Errorf("%s: got %s", format, edited.text)
				}
			}
		}
	})
}

func TestALineOfSpacesIsRestoredOnce(t *testing.T) {
	roundTrip(t, put(t.TempDir(), ".codex/config.toml", "[mcp_servers.a]\nurl = \"https://a.example/mcp\"\n   \nhttp_headers = { A = \"b\" }\n"))
}
