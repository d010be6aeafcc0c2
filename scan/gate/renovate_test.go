package gate_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcplatch/scan"
)

// A regexManager is one of Renovate's. It matches with RE2, as Go does.
type regexManager struct {
	Files    []string `json:"managerFilePatterns"`
	Patterns []string `json:"matchStrings"`
	Source   string   `json:"datasourceTemplate"`
}

// bumpAll returns what the preset finds in a file, and the file with each version raised.
func bumpAll(t *testing.T, name, content string) (found []string, bumped string) {
	t.Helper()
	var preset struct{ CustomManagers []regexManager }
	data, err := os.ReadFile("../../policies/renovate.json")
	if err == nil {
		err = json.Unmarshal(data, &preset)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, manager := range preset.CustomManagers {
		if !slices.ContainsFunc(manager.Files, func(p string) bool { return regexp.MustCompile(strings.Trim(p, "/")).MatchString(name) }) {
			continue
		}
		pattern := regexp.MustCompile(manager.Patterns[0])
		content = pattern.ReplaceAllStringFunc(content, func(match string) string {
			groups := pattern.FindStringSubmatch(match)
			version := groups[pattern.SubexpIndex("currentValue")]
			found = append(found, manager.Source+" "+groups[pattern.SubexpIndex("depName")]+" "+version)
			return strings.Replace(match, version, "9.9.9", 1)
		})
	}
	return found, content
}

func TestTheRenovatePresetMakesBumpsThatPass(t *testing.T) {
	image := "ghcr.io/acme/notes:1.2.3@sha256:" + strings.Repeat("ab", 32)
	entry := func(fields string) string { return config(`"notes": {` + fields + `}`) }
	for _, c := range []struct{ file, content, want string }{
		{".mcp.json", entry(`"command": "npx", "args": ["-y", "@acme/notes@1.2.3", "other@4.5.6"]`), "npm @acme/notes 1.2.3"},
		{".cursor/mcp.json", entry(`"args": ["-y", "notes-mcp@1.2.3-rc.1"], "command": "npx"`), "npm notes-mcp 1.2.3-rc.1"},
		{"app/.mcp.json", entry(`"command": "cmd", "args": ["/c", "npx", "--package=notes-mcp@1.2.3", "notes"]`), "npm notes-mcp 1.2.3"},
		{".gemini/settings.json", entry("\"command\": \"bunx\",\r\n\"args\": [\r\n\"notes-mcp@1.2.3\"\r\n]"), "npm notes-mcp 1.2.3"},
		{"opencode.json", `{"mcp": {"notes": {"type": "local", "command": ["pnpm", "dlx", "notes-mcp@1.2.3"]}}}`, "npm notes-mcp 1.2.3"},
		{".codex/config.toml", "[mcp_servers.notes]\ncommand = 'npx'\nargs = ['notes-mcp@1.2.3']\n", "npm notes-mcp 1.2.3"},
		{".continue/mcpServers/a.yaml", "mcpServers:\n  - name: notes\n    command: uvx\n    args:\n      - notes-mcp==1.2\n", "pypi notes-mcp 1.2"},
		{".mcp.json", entry(`"command": "uvx", "args": ["notes-mcp@1.2.3"]`), "pypi notes-mcp 1.2.3"},
		{".mcp.json", entry(`"command": "uvx", "args": ["--python", "3.12", "--from", "notes[cli]==1.2.3", "notes"]`), "pypi notes 1.2.3"},
		{".mcp.json", entry(`"command": "pipx", "args": ["run", "notes==1.2.3"]`), "pypi notes 1.2.3"},
		{".mcp.json", entry(`"command": "docker", "args": ["run", "-i", "` + image + `"]`), "docker ghcr.io/acme/notes 1.2.3"},
		{".mcp.json", entry(`"command": "npx", "args": ["-y", "notes-mcp@latest", "root@10.0.0.1"]`), ""},
		{"package.json", `{"scripts": {"lint": "npx -y linter@1.2.3"}}`, ""},
	} {
		found, bumped := bumpAll(t, c.file, c.content)
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("found %q, want %q, in %s", got, c.want, c.content)
		} else if c.want != "" {
			expect(t, review{base: files{c.file: c.content}, head: files{c.file: bumped}}.run(t), scan.Pass, "version-bump")
		}
	}
}
