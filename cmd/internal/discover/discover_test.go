package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcplatch/scan"
)

func discoverIn(t *testing.T, system string, files map[string]string) scan.Inventory {
	t.Helper()
	home := filepath.Join(t.TempDir(), "a [user]")
	for name, content := range files {
		file := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found, err := read(t.Context(), places(system, home, func(string) string { return "" }))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEveryClientOnEverySystem(t *testing.T) {
	for system, settings := range map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"} {
		found := discoverIn(t, system, map[string]string{
			settings + "/Claude/claude_desktop_config.json":   "\ufeff{\r\n\"mcpServers\": {\"desktop\": {\"command\": \"notes\"}}}",
			settings + "/Code/User/mcp.json":                  "// mine\n" + `{"servers": {"code": {"url": "https://a.example/mcp"},}}`,
			settings + "/Code/User/profiles/1f/settings.json": `{"mcp": {"servers": {"profile": {"command": "notes"}}}}`,
			settings + "/Code/User/settings.json":             `{"editor.fontSize": 12}`,
			".cursor/mcp.json":                                `{"mcpServers": {"cursor": {"url": "https://b.example/mcp"}}}`,
			".codeium/windsurf/mcp_config.json":               `{"mcpServers": {"windsurf": {"serverUrl": "https://c.example/mcp"}}}`,
			".claude.json": `{"history": ["claude mcp add old https://d.example/mcp"],
				"mcpServers": {"user": {"command": "notes"}},
				"projects": {"/a": {"mcpServers": {}}, "/b": {"disabledMcpServers": ["local"],
				"mcpServers": {"local": {"command": "notes"}}}}}`,
		})
		var got []string
		for _, ref := range found.Refs {
			line := fmt.Sprintf("%s %s %s:%d %s%s", ref.Client, ref.Name, filepath.Base(ref.At.File), ref.At.Line, ref.URL, ref.Command)
			for _, dir := range ref.FieldsOf(scan.RoleDir) {
				line += fmt.Sprint(" in ", dir.Value, ", off: ", ref.Disabled)
			}
			got = append(got, line)
		}
		want := []string{
			"Claude Desktop desktop claude_desktop_config.json:2 notes",
			"Claude Code user .claude.json:2 notes",
			"Claude Code local .claude.json:4 notes in /b, off: true",
			"Cursor cursor mcp.json:1 https://b.example/mcp",
			"Windsurf windsurf mcp_config.json:1 https://c.example/mcp",
			"VS Code code mcp.json:2 https://a.example/mcp",
			"VS Code profile settings.json:1 notes",
		}
		if !slices.Equal(got, want) || len(found.Gaps) > 0 {
			t.Errorf("%s: got %q, gaps %v", system, got, found.Gaps)
		}
	}
}

func TestBrokenConfigIsAGap(t *testing.T) {
	found := discoverIn(t, "linux", map[string]string{".cursor/mcp.json": `{"mcpServers": {"notes": {"command": "notes"}}, oops`})
	if len(found.Refs) != 1 || len(found.Gaps) != 1 || found.Gaps[0].Expected {
		t.Errorf("got %+v", found)
	}
}
