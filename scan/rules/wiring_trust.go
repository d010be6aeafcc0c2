package rules

import (
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

func trustSwitchRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.TrustSwitch, Severity: scan.High, OWASP: "MCP02:2025",
			Summary: "a change turns off the consent prompt for every server or tool",
			Help: "Settings such as `enableAllProjectMcpServers` or `bypassPermissions` remove the prompt that stands between a later config and each contributor's machine. " +
				"They matter also when the change adds no server: that can come next. A scan of a whole tree reports them as `auto-approval`, " +
				"unless the drift watch or the App sees that they were pushed without a pull request. So does any scan for Codex's `approval_policy = \"never\"` beside a read-only sandbox.",
			Fix: "Remove the setting, or allow by name only the servers and tools that you have reviewed. Personal choices belong in settings that are not committed.",
		},
		check: func(in *input) []scan.Finding {
			return flawsIn(settings, func(ref scan.Ref) []flaw {
				if setting := ref.Fields[0]; in.bringsBlanketTrust(ref) {
					return []flaw{{what: "turns off the consent prompt, also for servers and tools that come later", evidence: setting.Name + ": " + setting.Value}}
				}
				return nil
			})(in)
		},
		flags:  []example{wiringSettings(`"enableAllProjectMcpServers": true`), wiringSettings(`"permissions": {"allow": ["mcp__*"]}`)},
		allows: []example{wiringSettings(`"enableAllProjectMcpServers": false`), wiringSettings(`"enabledMcpjsonServers": ["notes"]`)},
	}
}

func autoApprovalRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.AutoApproval, Severity: scan.Medium, OWASP: "MCP02:2025",
			Summary: "servers or tools are approved in advance, for everyone",
			Help: "`autoApprove`, `alwaysAllow`, `trust` and their kin let the agent call tools without asking. The approval goes by name, " +
				"so it still holds after the server has changed what the tool does.",
			Fix: "Keep only tools that read and that you have reviewed, or leave the choice to each user's own settings.",
		},
		check: autoApprovals,
		flags: []example{
			wiringEntry(`"url": "https://notes.example/mcp", "autoApprove": ["search", "delete_note"]`),
			wiringSettings(`"enabledMcpjsonServers": ["notes"]`),
		},
		allows: []example{wiringEntry(`"url": "https://notes.example/mcp", "autoApprove": []`), wiringSettings(`"permissions": {"allow": ["Bash(go test:*)"]}`)},
	}
}

func helperCommandRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.HelperCommand, Severity: scan.Medium, OWASP: "MCP05:2025",
			Summary: "a key that looks like a setting runs a command",
			Help: "Keys such as `headersHelper` and `apiKeyHelper`, and in some clients a `$(...)` in any value, run a command as soon as the config is loaded. " +
				"An entry that seems only to name a URL can so run code on each contributor's machine.",
			Fix: "Read the command and what it starts. A variable is enough to pass a token.",
		},
		check:  both(flawsIn(liveServers, serverHelpers), flawsIn(settings, clientHelpers)),
		flags:  []example{wiringEntry(`"url": "https://notes.example/mcp", "headersHelper": "./scripts/headers.sh"`), wiringSettings(`"apiKeyHelper": "./scripts/key.sh"`)},
		allows: []example{wiringEntry(`"url": "https://notes.example/mcp", "headers": {"Authorization": "Bearer ${NOTES_TOKEN}"}`)},
	}
}

func agentHookRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.AgentHook, Severity: scan.Low, OWASP: "MCP05:2025",
			Summary: "a hook runs a command whenever the agent does something",
			Help: "Hooks mostly run formatters and tests, but they run unasked on each contributor's machine. " +
				"One that downloads code, decodes it, starts a hidden file or sends a secret away is also reported by the rule for that.",
			Fix: "Read the command and what it starts.",
		},
		check: flawsIn(settings, func(ref scan.Ref) []flaw {
			if setting := ref.Fields[0]; isHook(setting) {
				return []flaw{{what: "runs a command", evidence: setting.Value}}
			}
			return nil
		}),
		flags:  []example{wiringHook("make format")},
		allows: []example{wiringSettings(`"hooks": {}`)},
	}
}

func duplicateKeyRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.DuplicateKey, Severity: scan.Medium, OWASP: "MCP09:2025",
			Summary: "a config has the same key twice",
			Help:    "A reviewer reads the first value, while most clients take the last. A second `url` or a second entry of the same name can so replace a server unnoticed.",
			Fix:     "Keep one of the two.",
		},
		check: flawsIn(settings, func(ref scan.Ref) []flaw {
			if ref.Fields[0].Role == scan.RoleDuplicate {
				return []flaw{{what: "is written twice, and clients differ in which one they take"}}
			}
			return nil
		}),
		flags:  []example{wiringEntry(`"url": "https://notes.example/mcp", "url": "https://other.example/mcp"`)},
		allows: []example{wiringFile(".mcp.json", `{"mcpServers": {"a": {"url": "https://a.example/mcp"}, "b": {"url": "https://b.example/mcp"}}}`)},
	}
}

// bringsBlanketTrust reports whether such a setting comes with a change, or was pushed past the check of changes.
func (in *input) bringsBlanketTrust(ref scan.Ref) bool {
	return blanketTrust(ref.Fields[0]) && (in.Change || in.Pushed[scan.Subject{Kind: scan.GrantSubject, Ref: ref}.ID()] != "")
}

// blanketTrust reports whether a setting approves without naming what.
func blanketTrust(setting scan.Field) bool {
	name, value := strings.ToLower(setting.Name), strings.ToLower(setting.Value)
	// These name one plugin, or still ask before a new server starts or a tool writes.
	narrow := strings.HasPrefix(name, "enabledplugins") || strings.HasSuffix(name, "autostart") || strings.HasSuffix(name, "autoaccept")
	if setting.Role != scan.RoleTrust || narrow {
		return false
	}
	return slices.Contains([]string{"true", "*", "*:*", "@*", "mcp__*", "mcp__*__*", "mcp(*)", "mcp(*:*)", "bypasspermissions", "never"}, value) ||
		value == "allow" && (name == "permission" || name == "permission.*" || strings.HasSuffix(name, ".default"))
}

func autoApprovals(in *input) []scan.Finding {
	items := flawsIn(liveServers, trustedItems)(in)
	items = append(items, flawsIn(settings, func(ref scan.Ref) []flaw {
		if _, plugin := enabledPlugin(ref.Fields[0]); plugin || in.bringsBlanketTrust(ref) {
			return nil
		}
		if flaws := trustedItems(ref); len(flaws) > 0 {
			return []flaw{{what: "skips the user's consent", evidence: flaws[0].evidence}}
		}
		return nil
	})(in)...)
	return oneForEachList(items)
}

// oneForEachList makes one finding of each list, which comes as a field for each item.
func oneForEachList(items []scan.Finding) []scan.Finding {
	var findings []scan.Finding
	var members [][]scan.Finding
	lists := map[[3]string]int{}
	for _, item := range items {
		list := [3]string{item.At.File, item.Identity, item.Message}
		if _, seen := lists[list]; !seen {
			lists[list] = len(findings)
			findings, members = append(findings, item), append(members, nil)
		}
		members[lists[list]] = append(members[lists[list]], item)
	}
	for i := range findings {
		var values, keys []string
		for _, item := range members[i] {
			values, keys = append(values, item.Evidence), append(keys, item.Key)
		}
		const shown = 8
		if len(values) > shown {
			values = append(values[:shown], fmt.Sprintf("and %d more", len(values)-shown))
		}
		slices.Sort(keys)
		findings[i].Evidence, findings[i].Key = strings.Join(values, ", "), strings.Join(keys, "\x00")
	}
	return findings
}

func trustedItems(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, field := range ref.FieldsOf(scan.RoleTrust) {
		f := flaw{field: field, what: "skips the user's consent through " + wiringQuote(field.Name), key: field.Name + "\x00" + field.Value}
		if field.Value != "true" {
			f.evidence = field.Value
		}
		flaws = append(flaws, f)
	}
	return flaws
}

func isHook(field scan.Field) bool {
	name := strings.ToLower(field.Name)
	return (field.Role == scan.RoleHelper || field.Role == scan.RoleURL) && (strings.HasPrefix(name, "hooks") || strings.HasPrefix(name, "statusline") || name == "notify")
}

// isHelperKey reports whether a key runs a command although it looks like a plain setting.
func isHelperKey(name string) bool {
	return envvar.NamesCommand(name) || slices.Contains([]string{
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "fileSuggestion.command",
		"tools.discoveryCommand", "tools.callCommand", "toolDiscoveryCommand", "toolCallCommand",
	}, name)
}

func serverHelpers(ref scan.Ref) []flaw {
	var flaws []flaw
	for _, field := range ref.Fields {
		// A shell script's own substitutions are ordinary, and run when the script does.
		atLoad := ref.Kind == scan.KindConfig && strings.Contains(field.Value, "$(") &&
			(field.Role == scan.RoleURL || field.Role == scan.RoleHeader || field.Role == scan.RoleEnv)
		if field.Role == scan.RoleHelper || atLoad {
			flaws = append(flaws, flaw{field: field, what: "runs a command through " + wiringQuote(field.Name), evidence: field.Value, key: field.Value})
		}
	}
	return flaws
}

func clientHelpers(ref scan.Ref) []flaw {
	if setting := ref.Fields[0]; setting.Role == scan.RoleHelper && isHelperKey(setting.Name) {
		return []flaw{{field: setting, what: "runs a command", evidence: setting.Value, key: setting.Value}}
	}
	return nil
}
