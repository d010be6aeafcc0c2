package extract

import (
	"cmp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// A commandKey is a key whose value a client runs by itself.
type commandKey struct {
	// in is the end of the paths of the files that have the key. Without it, any
	// client's settings do, since clients copy each other's keys.
	in string
	// keys are space-separated and dotted. * stands for any one key, and lists on
	// the way are entered.
	keys string
	// under is the manifest's key for what the file holds. It starts the name of each command.
	under string
	// lines is set where a list holds one shell line an item, not one command's words.
	lines bool
	// aside is set where the command runs in a container, or only for those who install it.
	aside bool
}

var commandKeys = []commandKey{
	{keys: "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper"},
	{keys: "statusLine.command subagentStatusLine.command fileSuggestion.command"},
	{keys: "tools.discoveryCommand tools.callCommand toolDiscoveryCommand toolCallCommand"},
	{keys: "lsp.*.command formatter.*.command lspServers.*.command monitors.command experimental.monitors.command"},
	{in: "marketplace.json", keys: "plugins.lspServers.*.command", aside: true},
	{in: "lsp.json", keys: "*.command", under: "lspServers."},
	{in: "monitors.json", keys: "command", under: "monitors."},
	{in: ".toml", keys: "notify setup.script setup.*.script"},
	{in: ".zed/settings.json", keys: "lsp.*.binary.path lsp.*.initialization_options.*.overrideCommand languages.*.formatter.external.command agent_servers.*.command"},
	{in: ".opencode/package.json", keys: "scripts.preinstall scripts.install scripts.postinstall scripts.prepare"},
	{in: ".cursor/environment.json", keys: "install start terminals.command"},
	{in: ".cursor/worktrees.json", keys: "setup-worktree setup-worktree-unix setup-worktree-windows", lines: true},
	{in: "devcontainer.json", keys: "initializeCommand"},
	{in: "devcontainer.json", keys: "onCreateCommand updateContentCommand postCreateCommand postStartCommand postAttachCommand", aside: true},
	{in: "copilot-setup-steps.yml", keys: "jobs.copilot-setup-steps.steps.run", aside: true},
}

func (v view) commandKeys(root *jsontree.Node) {
	name := strings.TrimSuffix(fold(v.as), ".tmpl")
	for _, row := range commandKeys {
		scopes := v.settingScopes(root)
		if row.in != "" {
			if !strings.HasSuffix(name, row.in) && v.standsFor != row.in || v.depth > 0 || v.client == nil && !v.pointed && !v.recognised {
				continue
			}
			scopes = []*jsontree.Node{root}
		}
		inner := v
		inner.aside = v.aside || row.aside
		for key := range strings.FieldsSeq(row.keys) {
			for _, scope := range scopes {
				v.eachAt(scope, key, row.under, func(name string, holder, value *jsontree.Node) {
					if holder == scope { // its neighbours are other settings, not its options
						holder = nil
					}
					inner.keyedCommand(name, holder, value, row.lines)
				})
			}
		}
	}
	if strings.HasSuffix(name, ".opencode/package.json") && v.depth == 0 {
		v.installedAtStart(root)
	}
}

// eachAt visits the values at a dotted key, with the key as written and the object that holds each.
func (v view) eachAt(node *jsontree.Node, key, above string, visit func(name string, holder, value *jsontree.Node)) {
	if node == nil || !v.spend(len(node.Items)+len(node.Members)) {
		return
	}
	for _, item := range node.Items {
		v.eachAt(item, key, above, visit)
	}
	first, rest, nested := strings.Cut(key, ".")
	for _, member := range node.Members {
		switch {
		case member.Key == key:
			visit(above+key, node, member.Value)
		case nested && (first == "*" || first == member.Key) && v.spend(len(above)+len(member.Key)):
			v.eachAt(member.Value, rest, above+member.Key+".", visit)
		}
	}
}

// keyedCommand reads a shell line, a list, or a dev container's map of either.
func (v view) keyedCommand(name string, holder, value *jsontree.Node, lines bool) {
	for _, member := range value.Members {
		v.keyedCommand(name, holder, member.Value, lines)
	}
	switch {
	case value.Is(jsontree.Array) && lines:
		for _, item := range value.Items {
			v.keyedCommand(name, holder, item, false)
		}
	case value.Is(jsontree.Array) || value.Is(jsontree.String) && isOn(value):
		d := v.commandAutorun(name, leaves(cmp.Or(holder.Get("args"), holder.Get("arguments")), leaves(value, nil)), v.at(value))
		d.options(holder)
		if isOn(holder.Get("disabled")) {
			d.ref.Disabled, d.ref.DisabledBy = true, "disabled"
		}
		d.finishAutorun()
	}
}

func holdsSamples(dir string) bool {
	return namesSample(dir) || oneOf(strings.TrimSuffix(dir, "s"), "template", "doc", "reference")
}

func looksLikeSettings(root *jsontree.Node) bool {
	hasHooks := func(group *jsontree.Node) bool {
		return slices.ContainsFunc(group.Get("hooks").List(), func(hook *jsontree.Node) bool { return hook.Get("type") != nil })
	}
	namesShell := func(rule *jsontree.Node) bool { return rule.Text == "Bash" || strings.HasPrefix(rule.Text, "Bash(") }
	return strings.Contains(root.Get("$schema").Str(), "claude-code-settings") || root.Get("apiKeyHelper").Str() != "" ||
		root.Get("statusLine", "type").Str() == "command" ||
		slices.ContainsFunc(slices.Concat(root.Get("permissions", "allow").List(), root.Get("permissions", "deny").List()), namesShell) ||
		slices.ContainsFunc(root.Get("hooks").Pairs(), func(event jsontree.Member) bool { return slices.ContainsFunc(event.Value.Items, hasHooks) })
}

// mayBeSettings is the cheap test for [looksLikeSettings].
func mayBeSettings(has func(...string) bool) bool {
	return has(`"hooks"`) && has(`"type"`) || has(`"permissions"`) && has(`"Bash`) || has(`"statusLine"`, `"apiKeyHelper"`, "claude-code-settings")
}
