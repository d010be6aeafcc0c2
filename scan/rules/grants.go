package rules

import (
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/rules/ruleid"
)

const excessPrivilege = "MCP02:2025"

func grantRules() []rule { return []rule{anyCommand(), wideApproval(), sandboxOff(), guardRemoved()} }

func anyCommand() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.AnyCommand, Category: scan.CategoryConfig, Severity: scan.Medium, OWASP: excessPrivilege,
			Summary: "settings let the agent run every shell command without asking",
			Help: "With no prompt left, any text that misleads the agent runs as a command on the contributor's machine. A hook that approves every call does the same. " +
				"Some teams choose that for themselves, so it does not block unless the policy raises it.",
			Fix: "Name the commands that the project needs, such as `Bash(go test:*)`, or move the rule to your own user settings. Have a hook look at a call before it approves.",
		},
		check:  grantsOf(scan.RoleAnyCommand, func(scan.Field) string { return "lets the agent run every command without asking" }),
		flags:  []example{allowing("Bash(*)"), wiringFile(".vscode/settings.json", `{"chat.tools.terminal.autoApprove": {"/.*/": true}}`)},
		allows: []example{allowing("Bash(go test:*)"), wiringFile(".vscode/settings.json", `{"chat.tools.terminal.autoApprove": {"/^git (status|log)/": true}}`)},
	}
}

func wideApproval() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.WideApproval, Category: scan.CategoryConfig, Severity: scan.Medium, OWASP: excessPrivilege,
			Summary: "an allow list covers far more than it seems to",
			Help: "A shell, an interpreter or a runner such as `uv run` with any arguments can run anything, and so can a `*` in place of the program. " +
				"The same goes for a rule that opens every file, every address, the home directory or the keys in it, and for a switch that accepts every edit or automatic task.",
			Fix: "Name the script, directory or host, such as `Bash(python3 tools/check.py:*)`, or move the setting to your own user settings.",
		},
		check:  grantsOf(scan.RoleWide, describeWide),
		flags:  []example{allowing("Bash(python3:*)"), allowing("Read(~/.ssh/**)"), wiringSettings(`"permissions": {"additionalDirectories": ["~"]}`)},
		allows: []example{allowing("Bash(python3 -m pytest:*)"), wiringSettings(`"permissions": {"additionalDirectories": ["../docs"]}`)},
	}
}

func describeWide(setting scan.Field) string {
	switch key := setting.Name; {
	case strings.HasSuffix(key, "Directories") || extract.IsFileRule(setting.Value):
		return "opens the whole disk, the home directory, or keys or start-up files in it to the agent"
	case strings.Contains(key, ".edits.") || strings.Contains(key, ".urls."):
		return "opens every file or address to the agent"
	case strings.HasPrefix(key, "hooks"):
		return "lets the agent edit every file, fetch every address or call every server's tools without asking"
	case strings.HasSuffix(key, "Mode"):
		return "lets the agent edit every file of the project without asking"
	case strings.HasPrefix(key, "task."):
		return "lets every task that is set to run on opening the folder do so without asking"
	}
	return "allows a program that can run any command"
}

func sandboxOff() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.SandboxOff, Category: scan.CategoryConfig, Severity: scan.Medium, OWASP: excessPrivilege,
			Summary: "settings switch the agent's sandbox off, or open it to everything",
			Help:    "The sandbox is what keeps a misled agent from the contributor's keys and from the network. A project's settings can override the user's own choice.",
			Fix:     "Keep the sandbox on, and name the directories and hosts that the project needs.",
		},
		check:  grantsOf(scan.RoleSandbox, func(scan.Field) string { return "lets the agent's commands out of the sandbox" }),
		flags:  []example{wiringFile(".codex/config.toml", `sandbox_mode = "danger-full-access"`), wiringSettings(`"sandbox": {"network": {"allowedDomains": ["*"]}}`)},
		allows: []example{wiringFile(".codex/config.toml", `sandbox_mode = "workspace-write"`), wiringSettings(`"sandbox": {"excludedCommands": ["docker"]}`)},
	}
}

func guardRemoved() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.GuardRemoved, Category: scan.CategoryConfig, Severity: scan.Medium, OWASP: excessPrivilege,
			Summary: "a change removes a deny rule or a guard hook, or switches hooks off",
			Help: "Deny rules and guard hooks only restrict, so taking one away widens what the agent may do. " +
				"A rule that is respelt, widened or moved to the settings beside it is passed over, and so is a hook that is replaced or never refuses.",
			Fix: "Put it back, or say in the pull request why it is no longer needed.",
		},
		check: grantsOf(scan.RoleGuard, func(setting scan.Field) string {
			if strings.HasPrefix(setting.Name, "hooks.") && strings.HasPrefix(setting.Value, "removed ") {
				return "loses a hook that could stop the agent's tool calls"
			}
			if key := strings.ToLower(setting.Name); strings.HasPrefix(key, "hooks") || key == "disableallhooks" {
				return "switches hooks off, guards included"
			}
			return "loses a rule that restricted the agent"
		}),
		flags:  []example{wiringSettings(`"disableAllHooks": true`)},
		allows: []example{wiringSettings(`"permissions": {"deny": ["Bash(curl * | sh)", "Read(~/.ssh/**)"]}`)},
	}
}

// grantsOf makes a check with one finding for each key whose values have the role.
func grantsOf(role scan.Role, what func(scan.Field) string) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		return oneForEachList(flawsIn(settings, func(ref scan.Ref) []flaw {
			if setting := ref.Fields[0]; setting.Role == role {
				return []flaw{{what: what(setting), evidence: setting.Value}}
			}
			return nil
		})(in))
	}
}

func allowing(rule string) example {
	return wiringSettings(`"permissions": {"allow": ["` + rule + `"]}`)
}
