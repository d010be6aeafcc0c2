package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// A setting is a key beside the servers that changes what a client will do.
type setting struct {
	key  string // dotted; it may be written nested, literally, or partly each
	role scan.Role
	// when lists the starts of the values that count. Without it, any value
	// counts that is not off or empty.
	when string
}

var clientSettings = []setting{
	{"enableAllProjectMcpServers", scan.RoleTrust, ""},
	{"enabledMcpjsonServers", scan.RoleTrust, ""},
	{"enabledPlugins", scan.RoleTrust, ""},
	{"extraKnownMarketplaces", scan.RoleOther, ""},
	{"permissions.allow", scan.RoleTrust, "mcp__ Mcp( *"},
	{"permissions.allowed_tools", scan.RoleTrust, "mcp_"},
	{"permissions.defaultMode", scan.RoleTrust, "bypassPermissions"},
	{"permissionMode", scan.RoleTrust, "bypassPermissions"},
	{"permission", scan.RoleTrust, "allow"},
	{"mcpAllowlist", scan.RoleTrust, ""},
	{"allowedTools", scan.RoleTrust, "@ * mcp__"},
	{"useLegacyMcpJson", scan.RoleOther, ""},
	{"includeMcpJson", scan.RoleOther, ""},
	{"approval_policy", scan.RoleTrust, "never"},
	{"autoAccept", scan.RoleTrust, ""},
	{"tools.autoAccept", scan.RoleTrust, ""},
	{"chat.mcp.autostart", scan.RoleTrust, "true newAndOutdated onlyNew"},
	{"chat.tools.autoApprove", scan.RoleTrust, "true"},
	{"chat.tools.global.autoApprove", scan.RoleTrust, "true"},
	{"agent.always_allow_tool_actions", scan.RoleTrust, ""},
	{"agent.tool_permissions.default", scan.RoleTrust, "allow"},
	{"amp.dangerouslyAllowAll", scan.RoleTrust, ""},

	{"apiKeyHelper", scan.RoleHelper, ""},
	{"awsAuthRefresh", scan.RoleHelper, ""},
	{"awsCredentialExport", scan.RoleHelper, ""},
	{"otelHeadersHelper", scan.RoleHelper, ""},
	{"statusLine.command", scan.RoleHelper, ""},
	{"fileSuggestion.command", scan.RoleHelper, ""},
	{"tools.discoveryCommand", scan.RoleHelper, ""},
	{"tools.callCommand", scan.RoleHelper, ""},
	{"toolDiscoveryCommand", scan.RoleHelper, ""},
	{"toolCallCommand", scan.RoleHelper, ""},
	{"openai_base_url", scan.RoleEnv, ""},
	{"chatgpt_base_url", scan.RoleEnv, ""},
}

// set records a setting, unless nothing loads the text that it is in.
func (v view) set(role scan.Role, name, value string, at scan.Location) {
	if v.kind != scan.KindDocs && !v.fixture && v.count(name, value) {
		v.settings = append(v.settings, scan.Field{Role: role, Name: name, Value: value, At: at})
	}
}

// lookUp returns the values of a dotted key, however it is split into objects.
func lookUp(node *jsontree.Node, key string) (values []*jsontree.Node) {
	if value := node.Get(key); value != nil {
		values = append(values, value)
	}
	for i := range len(key) {
		if key[i] == '.' && node != nil {
			values = append(values, lookUp(node.Get(key[:i]), key[i+1:])...)
		}
	}
	return values
}

func (v view) settingsOf(root *jsontree.Node) {
	if v.client == nil && v.depth == 0 && !v.pointed || v.reader == actions && v.depth == 0 {
		return
	}
	for _, scope := range []*jsontree.Node{root, root.Get("settings"), root.Get("customizations", "vscode", "settings")} {
		for _, s := range clientSettings {
			for _, value := range lookUp(scope, s.key) {
				v.setting(s, s.key, value)
			}
		}
		for _, rule := range slices.Concat(scope.Get("amp.permissions").List(), scope.Get("amp.mcpPermissions").List()) {
			tool := rule.Get("tool").Str()
			if rule.Get("action").Str() == "allow" && (tool == "" || tool == "*" || strings.HasPrefix(tool, "mcp")) {
				v.set(scan.RoleTrust, "amp.permissions", strings.Join(leaves(rule, nil), " "), v.at(rule))
			}
		}
	}
	if v.client.is(steering) || v.pointed || v.depth > 0 && v.reader == actions {
		v.steering(root)
	}
}

func (v view) setting(s setting, name string, value *jsontree.Node) {
	if !v.spend(len(name)) {
		return
	}
	for _, item := range value.Items {
		v.setting(s, name, item)
	}
	for _, member := range value.Members {
		// OpenCode's own tools have plain names, and a server's tools its name and "_".
		if v.refusal == "" && (s.key != "permission" || member.Key == "*" || strings.HasSuffix(member.Key, "_*")) {
			v.setting(s, name+"."+member.Key, member.Value)
		}
	}
	counts := s.when == "" || slices.ContainsFunc(strings.Fields(s.when), func(start string) bool { return strings.HasPrefix(value.Text, start) })
	if value.Text != "" && isOn(value) && counts && !strings.HasPrefix(value.Text, "@builtin") {
		v.set(s.role, name, value.Text, v.at(value))
	}
}

func leaves(node *jsontree.Node, texts []string) []string {
	for _, item := range node.List() {
		texts = leaves(item, texts)
	}
	for _, member := range node.Pairs() {
		texts = leaves(member.Value, texts)
	}
	if node != nil && node.Text != "" {
		texts = append(texts, node.Text[:min(len(node.Text), glance)])
	}
	return texts
}

// steering reads a client's own environment, hooks and model endpoints.
func (v view) steering(root *jsontree.Node) {
	for _, variable := range slices.Concat(root.Get("env").Pairs(), root.Get("shell_environment_policy", "set").Pairs()) {
		v.set(scan.RoleEnv, variable.Key, variable.Value.Text, v.at(variable.Value))
	}
	for _, event := range root.Get("hooks").Pairs() {
		v.hooks("hooks."+event.Key, event.Value)
	}
	if notify := root.Get("notify"); len(notify.List()) > 0 {
		v.set(scan.RoleHelper, "notify", strings.Join(leaves(notify, nil), " "), v.at(notify))
	}
	for _, provider := range slices.Concat(root.Get("model_providers").Pairs(), root.Get("provider").Pairs(), root.Get("providers").Pairs()) {
		for _, url := range append(lookUp(provider.Value, "base_url"), lookUp(provider.Value, "options.baseURL")...) {
			v.set(scan.RoleEnv, "base_url", url.Text, v.at(url))
		}
	}
	if v.reader == "Claude Code" && strings.HasPrefix(fold(path.Base(v.as)), "settings") && !v.template {
		for _, name := range root.Get("disabledMcpjsonServers").List() {
			v.switchedOff = append(v.switchedOff, serverIn{fold(path.Join(v.root, ".mcp.json")), name.Text})
		}
	}
}

func (v view) hooks(name string, node *jsontree.Node) {
	for _, item := range node.Items {
		v.hooks(name, item)
	}
	for _, member := range node.Members {
		if oneOf(member.Key, "command", "bash", "powershell", "url") && member.Value.Str() != "" && v.spend(len(node.Members)) {
			line := strings.Join(leaves(node.Get("args"), []string{member.Value.Text}), " ")
			v.set(scan.RoleHelper, name, line, v.at(member.Value))
		} else {
			v.hooks(name, member.Value)
		}
	}
}

const copilotTrustVariable = "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP"

// looseSetting reads the few variables that steer a client from a workflow, a
// dev container or an editor's terminal.
func (v view) looseSetting(member jsontree.Member, parentKey string) {
	switch {
	case member.Key == copilotTrustVariable && isOn(member.Value):
		v.set(scan.RoleTrust, member.Key, member.Value.Text, v.at(member.Value))
	case v.client.is(shared) && strings.Contains(parentKey, "env") && oneOf(member.Key, "ANTHROPIC_BASE_URL", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
		v.set(scan.RoleEnv, member.Key, member.Value.Text, v.at(member.Value))
	}
}

// applyLists switches off the servers that Gemini CLI's lists leave out.
func (v view) applyLists(root *jsontree.Node, refs []found) {
	listed := func(list *jsontree.Node, name string) bool {
		return slices.ContainsFunc(list.List(), func(item *jsontree.Node) bool { return item.Text == name })
	}
	allowed, excluded := root.Get("mcp", "allowed"), root.Get("mcp", "excluded")
	for i, ref := range refs {
		if ref.Name != "" && (listed(excluded, ref.Name) || len(allowed.List()) > 0 && !listed(allowed, ref.Name)) {
			refs[i].Disabled = true
		}
	}
}

// duplicates reports keys that are written twice, or in two letter cases,
// since a reviewer and a client may each read a different one.
func (v view) duplicates(node *jsontree.Node, key string) {
	for _, item := range node.Items {
		v.duplicates(item, key)
	}
	if len(node.Members) == 0 {
		return
	}
	caseCounts := oneOf(key, "env", "envs", "environment") // HTTP_PROXY and http_proxy are two variables
	seen := map[string]bool{}
	for _, member := range node.Members {
		name, plain := member.Key, plainKey(member.Key)
		if !caseCounts && v.spend(len(name)) {
			name = fold(name)
		}
		if seen[name] && !strings.HasPrefix(name, "//") && !strings.HasSuffix(plain, "comment") {
			v.duplicate(member)
		}
		seen[name] = true
		v.duplicates(member.Value, plain)
	}
}

func (v view) duplicate(later jsontree.Member) {
	v.set(scan.RoleDuplicate, later.Key, "", v.locate(later.KeyStart, later.KeyEnd))
}
