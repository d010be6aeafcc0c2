package extract

// A client is a program that loads MCP servers, with the files that it reads.
// Servers are found by the keys around them, so a row only adds what content
// cannot tell: who reads the file, and how strictly to take it.
type client struct {
	name string
	// paths are matched at any depth, in any letter case. * stands for part of
	// a name and ** for any directories.
	paths  string
	traits trait
	urlKey string // the key that wins when an entry has several URLs, if not "url"
	ownKey string // its name for "env" or "headers", if it has another
}

type trait uint16

const (
	// dedicated files hold nothing but servers, so a plain "servers" key counts.
	dedicated trait = 1 << iota
	// bare files may be a map of servers with no key around it.
	bare
	// steering files hold a client's trust switches, hooks and environment.
	steering
	// shared files mostly serve other ends, and count only with a sign of MCP.
	shared
	// plugin files point at further files, from the plugin's root.
	plugin
	// unattended clients call the tools that an entry allows without asking.
	unattended
	// numerous files are too many to read for every change: only edited ones are.
	numerous
	// substituting clients fill {env:NAME} and {file:PATH} into the raw text, keys included.
	substituting
	// onlyHooks files need no "hooks" key around their hooks.
	onlyHooks
	// module and executable files are themselves the program: JavaScript that is
	// loaded, or any file that is started. Those of a plugin count only beside its manifest.
	module
	executable
	// page files are Markdown, with hooks in their front matter or shell in their text.
	page
	// prefixRules files say which commands run without a prompt.
	prefixRules
)

func (c *client) is(traits trait) bool { return c != nil && c.traits&traits != 0 }

// The first row that matches a path wins, so general patterns come last.
var clients = []client{
	{name: "Claude Code", paths: ".claude/settings.json .claude/settings.local.json", traits: steering},
	{name: "Claude Code", paths: ".claude/agents/**/*.md", traits: steering | shared},
	{name: "Claude Code", paths: ".claude-plugin/plugin.json .claude-plugin/marketplace.json", traits: steering | plugin},
	{name: "Claude Code", paths: ".lsp.json monitors/monitors.json", traits: shared},
	{name: "Claude Code", paths: "hooks/hooks.json", traits: steering | shared},
	{name: "Claude Desktop", paths: "claude_desktop_config*.json", traits: dedicated},
	{name: "Cursor", paths: ".cursor/mcp.json", traits: dedicated},
	{name: "Cursor", paths: ".cursor/hooks.json .cursor/cli.json .cursor/permissions.json", traits: steering},
	{name: "Cursor", paths: ".cursor/environment.json .cursor/worktrees.json", traits: shared},
	{name: "Cursor", paths: ".cursor-plugin/plugin.json .cursor-plugin/marketplace.json", traits: steering | plugin},
	{name: "VS Code", paths: ".vscode/mcp.json", traits: dedicated},
	{name: "VS Code", paths: ".vscode/settings.json .vscode/tasks.json *.code-workspace", traits: shared},
	{name: "Dev container", paths: ".devcontainer/**/devcontainer.json .devcontainer.json", traits: shared},
	{name: "Visual Studio", paths: ".vs/mcp.json", traits: dedicated},
	{name: "GitHub Copilot", paths: ".github/agents/**/*.md *.agent.md", traits: shared | unattended},
	{name: "GitHub Copilot", paths: ".github/mcp.json .copilot/mcp-config.json", traits: dedicated | bare},
	{name: "GitHub Copilot", paths: ".github/plugin/plugin.json .github/plugin/marketplace.json .plugin/plugin.json .plugin/marketplace.json", traits: steering | plugin},
	{name: "GitHub Copilot", paths: ".github/hooks/*.json .github/copilot/settings*.json", traits: steering},
	{name: "Windsurf", paths: ".windsurf/mcp_config.json .windsurf/mcp.json", traits: dedicated, urlKey: "serverUrl"},
	{name: "Windsurf", paths: ".windsurf/hooks.json", traits: steering},
	{name: "Gemini CLI", paths: ".gemini/settings.json gemini-extension.json", traits: steering, urlKey: "httpUrl"},
	{name: "Gemini CLI", paths: ".gemini/agents/**/*.md", traits: shared, urlKey: "http_url"},
	{name: "Qwen Code", paths: ".qwen/settings.json qwen-extension.json", traits: steering, urlKey: "httpUrl"},
	{name: "Codex", paths: ".codex/config.toml .codex/hooks.json .codex/agents/*.toml", traits: steering, ownKey: "http_headers"},
	{name: "Codex", paths: ".codex/environments/*.toml", traits: shared},
	{name: "Codex", paths: ".codex-plugin/plugin.json", traits: steering | plugin},
	{name: "OpenCode", paths: ".opencode/opencode.json .opencode/opencode.jsonc opencode.json opencode.jsonc .opencode.json", traits: steering | substituting, ownKey: "environment"},
	{name: "OpenCode", paths: ".opencode/package.json", traits: shared},
	{name: "Zed", paths: ".zed/settings.json", traits: shared},
	{name: "Continue", paths: ".continue/mcpServers/**/*.json", traits: dedicated | bare},
	{name: "Continue", paths: ".continue/**/*.yaml .continue/**/*.yml .continue/config.json", traits: shared},
	{name: "Cline", paths: "cline_mcp_settings.json", traits: dedicated},
	{name: "Roo Code", paths: ".roo/mcp.json", traits: dedicated},
	{name: "Kilo Code", paths: ".kilocode/mcp.json", traits: dedicated},
	{name: "Kilo Code", paths: ".kilo/kilo.json .kilo/kilo.jsonc kilo.json kilo.jsonc", traits: steering | substituting, ownKey: "environment"},
	{name: "Kiro", paths: ".kiro/settings/mcp.json", traits: dedicated},
	{name: "Kiro", paths: ".kiro/agents/*.json", traits: steering},
	{name: "Kiro", paths: ".kiro/hooks/*.json *.kiro.hook", traits: steering | onlyHooks},
	{name: "Amazon Q", paths: ".amazonq/mcp.json", traits: dedicated},
	{name: "Amazon Q", paths: ".amazonq/cli-agents/*.json .amazonq/agents/*.json .amazonq/default.json", traits: steering},
	{name: "Amp", paths: ".amp/settings.json .amp/settings.jsonc", traits: steering},
	{name: "Goose", paths: "goose/config.yaml .goose/**/*.yaml", traits: shared, ownKey: "envs"},
	{name: "JetBrains", paths: ".junie/mcp/mcp.json .ai/mcp/mcp.json", traits: dedicated},
	{name: "LibreChat", paths: "librechat*.yaml librechat*.yml", traits: shared},
	{name: "Crush", paths: "crush.json .crush.json crushrc .crushrc", traits: steering},
	{name: "fast-agent", paths: "fast-agent.yaml fastagent.config.yaml", traits: shared},
	{name: "Factory", paths: ".factory/mcp.json", traits: dedicated},
	{name: "Factory", paths: ".factory/settings.json .factory/settings.local.json .factory/hooks.json", traits: steering},
	{name: "Antigravity", paths: ".agents/mcp_config.json .antigravity/mcp_config.json", traits: dedicated, urlKey: "serverUrl"},
	{name: "Devin", paths: ".devin/mcp_config.json .devin/mcp_config.local.json", traits: dedicated},
	{name: "Devin", paths: ".devin/config.json .devin/config.local.json", traits: steering},
	{name: "Devin", paths: ".devin/hooks.v1.json .devin/hooks.json", traits: steering | onlyHooks},
	{name: "Warp", paths: ".warp/.mcp.json", traits: dedicated | bare},
	{name: "Deep Agents", paths: ".deepagents/.mcp.json", traits: dedicated | bare},
	{name: "Rovo Dev", paths: ".rovodev/mcp.json", traits: dedicated},
	{name: "Kimi Code", paths: ".kimi-code/mcp.json", traits: dedicated},
	{name: "CodeGeeX", paths: ".codegeex/mcp.json", traits: dedicated},
	{name: "Rulesync", paths: ".rulesync/mcp.json .rulesync/mcp.jsonc", traits: dedicated},
	{name: skillsCLI, paths: "skills-lock.json", traits: shared | numerous},
	{name: "Trae", paths: ".trae/mcp.json", traits: dedicated},
	{name: "Grok", paths: ".grok/config.toml", traits: steering},
	{name: "Mistral Vibe", paths: ".vibe/config.toml", traits: steering},
	{name: reasonix, paths: "reasonix.toml", traits: steering},
	{name: registry, paths: ".mcp/server.json", traits: dedicated},
	{name: "Agentic Workflows", paths: ".github/workflows/**/*.md", traits: shared | unattended},
	{name: actions, paths: ".github/workflows/*claude*.y*ml .github/workflows/*gemini*.y*ml .github/workflows/*codex*.y*ml .github/workflows/*mcp*.y*ml", traits: shared},
	{name: actions, paths: ".github/workflows/*.y*ml action.y*ml", traits: shared | numerous},
	{name: "Claude Code", paths: ".mcp.json", traits: dedicated | bare},
	{name: anyClient, paths: "mcp.json mcp.jsonc mcp_config.json mcp-config.json mcp_settings.json", traits: dedicated | bare},
}

// The clients that the readers name.
const (
	actions    = "GitHub Actions"
	claudeCode = "Claude Code"
	anyClient  = "any client"
	reasonix   = "Reasonix"
	registry   = "MCP Registry"
	skillsCLI  = "Skills CLI"
)
