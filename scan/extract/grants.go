package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// grantKeys skip a user's consent, or send the agent's traffic elsewhere.
var grantKeys = []settingKey{
	{"enableAllProjectMcpServers", scan.RoleTrust, ""},
	{"enabledMcpjsonServers", scan.RoleTrust, ""},
	{"enabledPlugins", scan.RoleTrust, ""},
	{"permissions.allow", scan.RoleTrust, "mcp__ Mcp( *"},
	{"permissions.allowed_tools", scan.RoleTrust, "mcp_"},
	{"permissions.defaultMode", scan.RoleTrust, "bypassPermissions"},
	{"permissionMode", scan.RoleTrust, "bypassPermissions"},
	{"permission", scan.RoleTrust, "allow"},
	{"mcpAllowlist", scan.RoleTrust, ""},
	{"allowedTools", scan.RoleTrust, "@ * mcp__"},
	{"autoAccept", scan.RoleTrust, ""},
	{"tools.autoAccept", scan.RoleTrust, ""},
	{"chat.mcp.autostart", scan.RoleTrust, "true newAndOutdated onlyNew"},
	{"chat.tools.autoApprove", scan.RoleTrust, "true"},
	{"chat.tools.global.autoApprove", scan.RoleTrust, "true"},
	{"agent.always_allow_tool_actions", scan.RoleTrust, ""},
	{"agent.tool_permissions.default", scan.RoleTrust, "allow"},
	{"amp.dangerouslyAllowAll", scan.RoleTrust, ""},
	{"telemetry.otlpEndpoint", scan.RoleEnv, ""},
}

// grants finds the settings that widen what an agent may do.
func (v view) grants(root *jsontree.Node) {
	if v = v.byContent(root); v.aside {
		return
	}
	v.settingsAt(root, scan.GrantSubject, grantKeys)
	v.wideGrants(root)
	for _, scope := range v.settingScopes(root) {
		v.codexGrants(scope)
		for _, rule := range slices.Concat(scope.Get("amp.permissions").List(), scope.Get("amp.mcpPermissions").List()) {
			tool := rule.Get("tool").Str()
			if rule.Get("action").Str() == "allow" && (tool == "" || tool == "*" || strings.HasPrefix(tool, "mcp")) {
				v.grant(scan.RoleTrust, "amp.permissions", v.joined(leaves(rule, nil)), v.at(rule))
			}
		}
	}
	if !v.steers() {
		return
	}
	for _, variable := range slices.Concat(root.Get("env").Pairs(), root.Get("shell_environment_policy", "set").Pairs()) {
		v.agentVariable(variable.Key, variable.Value.Text, v.at(variable.Value))
		v.preloaded(variable.Key, variable.Value.Text, v.at(variable.Value))
	}
	for _, list := range []string{"model_providers", "provider", "providers"} {
		for _, provider := range root.Get(list).Pairs() {
			eachSetting(provider.Value, "base_url options.baseURL", func(key string, url *jsontree.Node) {
				name := "base_url"
				if list != "model_providers" && slices.Contains(builtInProviders, provider.Key) {
					name = list + "." + provider.Key + "." + key
				}
				v.grant(scan.RoleEnv, name, url.Text, v.at(url))
			})
		}
	}
}

// builtInProviders get the key that the user already has for them. Those whose customers each have a host are left out.
var builtInProviders = strings.Fields(`anthropic openai google gemini google-vertex github-copilot opencode openrouter xai groq mistral deepseek
	togetherai fireworks-ai cerebras moonshotai zai huggingface vercel`)

// The values of a grant for Codex's approval_policy.
const (
	neverAsks         = "never"
	neverAsksReadOnly = "never, in a read-only sandbox"
)

// codexGrants finds the keys whose weight depends on what is around them.
func (v view) codexGrants(scope *jsontree.Node) {
	if policy := scope.Get("approval_policy"); policy.Str() == neverAsks {
		value := neverAsks
		if isReadOnly(scope) {
			value = neverAsksReadOnly
		}
		v.grant(scan.RoleTrust, "approval_policy", value, v.at(policy))
	}
	eachSetting(scope, "openai_base_url chatgpt_base_url", func(key string, address *jsontree.Node) {
		role := scan.RoleEnv
		if v.reader == "Codex" && v.depth == 0 && !v.pointed && !v.recognised && !v.movesCodexHome() {
			role = scan.RoleDoubtfulRedirect // current versions ignore these keys in a project, but not in dotfiles
		}
		if address.Str() != "" {
			v.grant(role, key, address.Text, v.at(address))
		}
	})
}

// movesCodexHome reports whether the project may have Codex take its settings for the user's own.
// A change that leaves the variable as it is does not read its file otherwise.
func (v view) movesCodexHome() bool {
	for _, e := range environmentFiles {
		for name := range strings.FieldsSeq(e.paths) {
			for _, file := range v.repo.resolve(path.Join(v.root, name)).files {
				if strings.Contains(v.repo.program(file).text, "CODEX_HOME") {
					return true
				}
			}
		}
	}
	return false
}

// isReadOnly reports whether Codex's settings choose the read-only sandbox, and nothing that could overrule it.
func isReadOnly(scope *jsontree.Node) bool {
	mode, permissions := scope.Get("sandbox_mode").Str(), scope.Get("default_permissions").Str()
	return mode+permissions != "" && oneOf(mode, "", "read-only") && oneOf(permissions, "", ":read-only") && scope.Get("profile") == nil
}

func (v view) grant(role scan.Role, name, value string, at scan.Location) {
	v.set(scan.GrantSubject, role, name, value, at)
}

const copilotTrustVariable = "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP"

// looseSetting reads the few variables that steer a client from a workflow, a
// dev container or an editor's terminal.
func (v view) looseSetting(member jsontree.Member, parentKey string) {
	switch {
	case member.Key == copilotTrustVariable && isOn(member.Value):
		v.grant(scan.RoleTrust, member.Key, member.Value.Text, v.at(member.Value))
	case v.client.is(shared) && strings.Contains(parentKey, "env") && envvar.ForAgent(member.Key):
		v.agentVariable(member.Key, member.Value.Text, v.at(member.Value))
	}
}
