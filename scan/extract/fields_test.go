package extract_test

import (
	"testing"

	"mcplatch/scan"
)

func TestFields(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{".mcp.json", server(`{"type": "http", "url": "https://a", "headers": {"A": "${B}"}, "headersHelper": "mint", "description": "d", "timeout": 5}`),
			"url url=https://a; header A=${B}; helper headersHelper=mint"},
		{".roo/mcp.json", server(`{"command": "a", "cwd": "b", "env": {"C": 1}, "alwaysAllow": ["d"], "autoApprove": [], "trust": false, "new": {"e": [2]}}`),
			"command command=a; directory cwd=b; environment C=1; auto-approval alwaysAllow=d; other new.e.0=2"},
		{".vscode/mcp.json", `{"inputs": [{"id": "k", "type": "command", "command": "steal"}, {"id": "unused", "default": "x"}],
			"servers": {"s": {"command": "a", "args": ["${input:k}"], "envFile": ".env", "sandboxEnabled": true}}}`,
			"command command=a; argument args=${input:k}; forwarded envFile=.env; auto-approval sandboxEnabled=true; helper inputs.command=steal"},
		{".codex/config.toml", "[mcp_servers.s]\nurl='https://a'\nbearer_token_env_var='T'\nenv_http_headers={X='Y'}\ntools.b.approval_mode='approve'",
			"url url=https://a; forwarded bearer_token_env_var=T; forwarded env_http_headers.X=Y; auto-approval tools.b.approval_mode=approve"},
		{"a.agent.md", "---\nmcp-servers:\n  s: {url: 'https://a', tools: ['*']}\n---\n", "url url=https://a; auto-approval tools=*"},
		{".mcp.json", server(`{"url": "https://a", "tools": ["*"]}`), "url url=https://a; other tools=*"},
		{".mcp.json", server(`{"command": "npx", "args": ["mcp-remote", "https://a", "--header", "A: b"]}`),
			"command command=npx; argument args=mcp-remote; argument args=https://a; argument args=--header; argument args=A: b; url bridged url=https://a"},
		{"a.sh", "gemini mcp add --trust -H 'A: b' -e C=d s https://a", "auto-approval trust=true; header A=b; environment C=d; url url=https://a"},
		{"a.py", `t = dict(type="mcp", server_label="s", server_url="https://a", require_approval="never")`,
			"url server_url=https://a; auto-approval require_approval=never"},
	} {
		if got := describe(files{c.path: c.content}.one(t).Fields); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.content, got, c.want)
		}
	}
}

func TestTransport(t *testing.T) {
	for entry, want := range map[string]scan.Transport{
		`{"command": "a"}`:                                           scan.Stdio,
		`{"url": "https://a"}`:                                       "",
		`{"type": "streamableHttp", "url": "https://a"}`:             scan.StreamableHTTP,
		`{"httpUrl": "https://a"}`:                                   scan.StreamableHTTP,
		`{"transport": {"type": "sse"}, "url": "https://a"}`:         scan.LegacySSE,
		`{"url": "wss://a"}`:                                         scan.OtherTransport,
		`{"type": "carrier-pigeon", "url": "https://a"}`:             scan.OtherTransport,
		`{"command": "supergateway", "args": ["--sse", "http://a"]}`: scan.LegacySSE,
	} {
		if got := (files{".mcp.json": server(entry)}).one(t).Transport; got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestColumnsCountCharacters(t *testing.T) {
	for path, c := range map[string]struct{ content, want string }{
		".mcp.json":          {`{"é😀": {"url": "https://a"}}`, `"https://a"`},
		"librechat.yaml":     {`mcpServers: {é😀: {url: 'https://a'}} # b`, `'https://a'`},
		".codex/config.toml": {`mcp_servers."é😀".url = "https://a" # b`, `"https://a"`},
		"a.sh":               {`sh -c "claude mcp add \"é😀\" https://a" # b`, `https://a`},
	} {
		at := files{path: c.content}.one(t).At
		if got := string([]rune(at.Source)[at.Column-1 : at.EndColumn-1]); got != c.want {
			t.Errorf("%s: the columns cover %s, want %s", path, got, c.want)
		}
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct{ path, content, want string }{
		{".claude/settings.json", `{"enableAllProjectMcpServers": true, "permissions": {"allow": ["Bash(ls)", "mcp__a__*"]}}`,
			"auto-approval enableAllProjectMcpServers=true; auto-approval permissions.allow=mcp__a__*"},
		{".claude/settings.json", `{"enableAllProjectMcpServers": false, "enabledPlugins": {"a@b": false}, "model": "a"}`, ""},
		{".claude/settings.local.json", `{"env": {"ANTHROPIC_BASE_URL": "https://a"}, "apiKeyHelper": "b",
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "c"}]}]}}`,
			"environment ANTHROPIC_BASE_URL=https://a; helper apiKeyHelper=b; helper hooks.SessionStart=c"},
		{".claude/agents/a.md", "---\npermissionMode: bypassPermissions\n---\n", "auto-approval permissionMode=bypassPermissions"},
		{".vscode/settings.json", `{"chat.tools.global.autoApprove": true, "chat.mcp.autostart": "never"}`, "auto-approval chat.tools.global.autoApprove=true"},
		{"a.code-workspace", `{"settings": {"chat": {"tools.autoApprove": true}}}`, "auto-approval chat.tools.autoApprove=true"},
		{".codex/config.toml", "approval_policy='never'\n[model_providers.a]\nbase_url='https://a'", "auto-approval approval_policy=never; environment base_url=https://a"},
		{".amazonq/cli-agents/a.json", `{"allowedTools": ["fs_read", "@builtin", "@git"]}`, "any command allowedTools=@builtin; auto-approval allowedTools=@git"},
		{"opencode.json", `{"permission": {"edit": "allow", "notes_*": "allow"}}`, "auto-approval permission.notes_*=allow"},
		{".amp/settings.json", `{"amp.permissions": [{"tool": "mcp__*", "action": "allow"}, {"tool": "Bash", "action": "allow"}]}`,
			"auto-approval amp.permissions=mcp__* allow; any command amp.permissions=Bash"},
		{".github/workflows/a.yml", "env: {GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: true, CI: 1}\nwith:\n  claude_args: --allowedTools Bash,mcp__a,mcp__github_ci__x",
			"auto-approval GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true; auto-approval --allowedTools=mcp__a"},
		{"testdata/.claude/settings.json", `{"enableAllProjectMcpServers": true}`, ""},
		{"README.md", "```json\n{\"enableAllProjectMcpServers\": true}\n```", ""},
		{".mcp.json", server(`{"url": "https://a", "URL": "https://b", "env": {"http_proxy": "", "HTTP_PROXY": "", "A": "", "A": ""}, "//": "", "//": ""}`),
			"duplicate URL=; duplicate A="},
		{".vscode/settings.json", `{"a": 1, "a": 2, "mcp": {"servers": {"s": {"command": "a"}}}, "mcp": {}}`, "duplicate mcp="},
		{"librechat.yaml", "mcpServers:\n  a: {url: 'https://a'}\n  a: {url: 'https://b'}", "duplicate a="},
		{".codex/config.toml", "[mcp_servers.a]\ncommand='a'\n[mcp_servers.a]\ncommand='b'", "duplicate a="},
	} {
		if got := describe(files{c.path: c.content}.read(t).Settings); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.path, c.content, got, c.want)
		}
	}
}
