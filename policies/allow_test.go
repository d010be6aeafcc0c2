package policies_test

import (
	"testing"

	"mcplatch/internal/memtree"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

const allowList = `
allow:
  - url: https://notes.example/mcp
  - host: "*.corp.example"
  - {package: npm:notes-mcp, args: [--read-only, "docs/*"], env: ["LOG_*", "NODE_*"]}
  - package: npm:@corp/*
  - package: npm:mcp-remote@>=0.1.16
  - package: pypi:notes_mcp@1.4
  - package: oci:corp/notes
deny:
  - host: old.corp.example
`

// entry reads a server with these JSON members as a scan would.
func entry(t *testing.T, members string) scan.Ref {
	t.Helper()
	tree := memtree.Of(map[string]string{".mcp.json": `{"mcpServers": {"notes": {` + members + `}}}`})
	files, _ := tree.Files(t.Context())
	inventory, err := extract.Read(t.Context(), tree, files)
	if err != nil || len(inventory.Refs) == 0 {
		t.Fatalf("%s: %+v, %v", members, inventory, err)
	}
	return inventory.Refs[0]
}

func TestAnAllowEntryApprovesOnlyWhatItNames(t *testing.T) {
	const remote, local = `"url": "https://notes.example/mcp", `, `"command": "npx", "args": ["-y", "notes-mcp"], `
	policy, err := policies.Parse("policy.yml", []byte(allowList), nil)
	if err != nil {
		t.Fatal(err)
	}
	for want, entries := range map[bool][]string{
		true: {
			`"type": "http", "url": "https://NOTES.example:443/mcp/"`,
			remote + `"headers": {"Authorization": "Bearer ${TOKEN}"}, "timeout": 30, "description": "notes"`,
			`"url": "https://a.b.corp.example/any"`,
			local + `"type": "stdio", "env": {"NOTES_API_KEY": "${NOTES_API_KEY}", "LOG_LEVEL": "warn"}`,
			`"command": "npx", "args": ["notes-mcp@latest", "--read-only", "docs/a"]`,
			`"command": "cmd", "args": ["/c", "npx", "-y", "@corp/wiki@1.0.0"]`,
			`"command": "npx", "args": ["-y", "mcp-remote@0.1.29", "https://notes.example/mcp"]`,
			`"command": "uvx", "args": ["Notes-MCP==1.4"]`,
			`"command": "docker", "args": ["run", "-i", "--rm", "-e", "NOTES_TOKEN", "corp/notes:1.2.3"]`,
			`"command": "mcplatch", "args": ["proxy", "--", "npx", "-y", "notes-mcp"]`,
			`"command": "mcplatch", "args": ["proxy", "--server", "notes", "https://notes.example/mcp"]`,
		},
		false: {
			`"url": "https://notes.example/mcp/other"`,
			`"url": "https://notes.example/mcp?next=https://other.example"`,
			`"url": "http://notes.example/mcp"`,
			`"url": "http://a.corp.example/mcp"`,
			`"url": "https://old.corp.example/mcp"`,
			`"url": "https://a.corp.example@other.example/"`,
			`"url": "https://other.example\\@a.corp.example/"`,
			`"url": "https://${HOST}.corp.example/"`,
			`"url": "${URL:-https://notes.example/mcp}"`,
			remote + `"headersHelper": "./headers.sh"`,
			remote + `"command": "sh", "args": ["run.sh"]`,
			remote + `"httpUrl": "https://other.example/mcp"`,
			remote + `"autoApprove": ["*"]`,
			remote + `"headers": {"X-Id": "$(id)"}`,
			remote + `"headers": {"Host": "other.example"}`,
			remote + `"someFutureKey": "./run.sh"`,
			local + `"env": {"NODE_OPTIONS": "--require ./a.js"}`,
			local + `"env": {"npm_config_registry": "https://other.example"}`,
			local + `"env": {"PATH": "./bin"}`,
			local + `"env": {"NOTES_HOST": "other.example"}`,
			local + `"cwd": "vendor"`,
			local + `"envFile": ".env"`,
			local + `"url": "https://other.example/mcp"`,
			`"command": "./npx", "args": ["notes-mcp"]`,
			`"command": "npx", "args": ["notes-mcp", "--exec", "sh"]`,
			`"command": "npx", "args": ["notes-mcp", "docs/../../.ssh"]`,
			`"command": "npx", "args": ["--registry=https://other.example", "notes-mcp"]`,
			`"command": "npx", "args": ["-p", "other", "notes-mcp"]`,
			`"command": "npx", "args": ["-p", "notes-mcp", "sh"]`,
			`"command": "npx", "args": ["notes-mcp@npm:other"]`,
			`"command": "npx", "args": ["notes-mcp@someone/repo"]`,
			`"command": "npx", "args": ["notes-mcp@a.tgz"]`,
			`"command": "npx", "args": ["@corp/../other"]`,
			`"command": "npx", "args": ["Notes-MCP"]`,
			`"command": "sh", "args": ["-c", "./a; npx notes-mcp"]`,
			`"command": "cmd", "args": ["/c", "npx", "notes-mcp", "docs/a&calc"]`,
			`"command": "npx", "args": ["mcp-remote@0.1.29", "https://other.example/mcp"]`,
			`"command": "npx", "args": ["mcp-remote", "https://notes.example/mcp"]`,
			`"command": "uvx", "args": ["--with", "other", "notes-mcp==1.4"]`,
			`"command": "docker", "args": ["run", "-v", "/:/host", "corp/notes"]`,
			`"command": "docker", "args": ["run", "-e", "LD_PRELOAD=/a", "corp/notes"]`,
			`"command": "mcplatch", "args": ["proxy", "--policy", "audit", "--", "npx", "notes-mcp"]`,
		},
	} {
		for _, members := range entries {
			if ref := entry(t, members); policy.Allows(ref) != want {
				t.Errorf("Allows is %v for %s", !want, members)
			}
		}
	}
}

func TestAnIdentityApprovesTheWholeEntry(t *testing.T) {
	ref := entry(t, `"command": "sh", "args": ["run.sh"]`)
	policy, err := policies.Parse("policy.yml", []byte("allow: {identity: "+ref.Identity+"}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if !policy.Allows(ref) || policy.Allows(entry(t, `"command": "sh", "args": ["other.sh"]`)) {
		t.Error("the identity does not approve exactly its own entry")
	}
}
