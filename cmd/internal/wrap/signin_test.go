package wrap

import (
	"strings"
	"testing"
)

func TestAnEntryWhoseCredentialWouldBeLostIsLeftAlone(t *testing.T) {
	for _, credential := range []string{"requestOptions: {headers: {Authorization: Bearer t}}", "apiKey: t"} {
		content := "mcpServers:\n  - name: a\n    url: https://a.example/mcp\n    " + credential + "\n"
		if once, results := roundTrip(t, put(t.TempDir(), ".continue/mcpServers/a.yaml", content)); once != content || results[0].Note != errOwnSignIn.Error() {
			t.Errorf("%v\n%s", results, once)
		}
	}
}

func TestAnEntrysOAuthKeysMoveIntoFlags(t *testing.T) {
	for name, c := range map[string]struct{ content, flags string }{
		".mcp.json": {
			`{"mcpServers":{"a":{"type":"http","url":"https://a.example/mcp","oauth":{"clientId": "c", "callbackPort": 8080}}}}`,
			`"--oauth","{\"clientId\":\"c\",\"callbackPort\":8080}"`,
		},
		".cursor/mcp.json":      {`{"mcpServers":{"a":{"url":"https://a.example/mcp","auth":{"CLIENT_ID":"${env:C}","scopes":["a","b"]}}}}`, `"--auth","{\"CLIENT_ID\"`},
		"opencode.json":         {`{"mcp":{"a":{"type":"remote","url":"https://a.example/mcp","oauth":false}}}`, `"--oauth","false"`},
		".gemini/settings.json": {`{"mcpServers":{"a":{"oauth":{},"httpUrl":"https://a.example/mcp"}}}`, `"--oauth","{}"`},
		".codex/config.toml":    {"[mcp_servers.a]\nurl = \"https://a.example/mcp\"\nscopes = [\"read\"]\n", `"--scopes"`},
	} {
		if once, results := roundTrip(t, put(t.TempDir(), name, c.content)); !strings.Contains(once, c.flags) {
			t.Errorf("%s: %v\n%s", name, results, once)
		}
	}
}
