package extract

import (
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
	{"approval_policy", scan.RoleTrust, "never"},
	{"autoAccept", scan.RoleTrust, ""},
	{"tools.autoAccept", scan.RoleTrust, ""},
	{"chat.mcp.autostart", scan.RoleTrust, "true newAndOutdated onlyNew"},
	{"chat.tools.autoApprove", scan.RoleTrust, "true"},
	{"chat.tools.global.autoApprove", scan.RoleTrust, "true"},
	{"agent.always_allow_tool_actions", scan.RoleTrust, ""},
	{"agent.tool_permissions.default", scan.RoleTrust, "allow"},
	{"amp.dangerouslyAllowAll", scan.RoleTrust, ""},
	{"openai_base_url", scan.RoleEnv, ""},
	{"chatgpt_base_url", scan.RoleEnv, ""},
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
	}
	for _, provider := range slices.Concat(root.Get("model_providers").Pairs(), root.Get("provider").Pairs(), root.Get("providers").Pairs()) {
		for _, url := range append(lookUp(provider.Value, "base_url"), lookUp(provider.Value, "options.baseURL")...) {
			v.grant(scan.RoleEnv, "base_url", url.Text, v.at(url))
		}
	}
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
