package extract

import (
	"regexp"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// An allowList is a key whose items run without a prompt. Only the items that
// cover far more than they name are grants.
type allowList struct {
	keys string // space-separated and dotted
	// on is set where the items are the keys of a map, and lists the values that count.
	on string
	// reach says how far an item goes, and is empty for a narrow one.
	reach func(item string) scan.Role
}

var allowLists = []allowList{
	{keys: "permissions.allow permissions.allowed_tools tools.allowed allowedTools", reach: toolReach},
	{keys: "chat.tools.terminal.autoApprove chat.agent.terminal.autoApprove chat.agent.terminal.allowList", on: "true", reach: terminalReach},
	{keys: "roo-cline.allowedCommands zoo-code.allowedCommands kilo-code.allowedCommands", reach: prefixReach},
	{keys: "toolsSettings.shell.allowedCommands toolsSettings.execute_bash.allowedCommands", reach: wholeRegexpReach},
	{keys: "permission.bash", on: "allow", reach: globReach},
	{keys: "chat.tools.edits.autoApprove chat.tools.urls.autoApprove", on: "true", reach: everything(scan.RoleWide)},
	{keys: "permissions.additionalDirectories", reach: everything(scan.RoleWide)},
	{keys: "sandbox.excludedCommands", reach: excludedReach},
	{keys: "sandbox.network.allowedDomains sandbox.filesystem.allowWrite sandbox_workspace_write.writable_roots", reach: everything(scan.RoleSandbox)},
}

// switches are the keys of which one value takes a protection away.
var switches = []struct {
	keys, values string
	role         scan.Role
}{
	{"sandbox.enabled tools.sandbox chat.tools.terminal.sandbox.enabled", "false", scan.RoleSandbox},
	{"sandbox_mode default_permissions", "danger-full-access :danger-full-access", scan.RoleSandbox},
	{"general.defaultApprovalMode tools.approvalMode", "yolo", scan.RoleAnyCommand},
	{"permissions.defaultMode general.defaultApprovalMode", "acceptEdits auto_edit", scan.RoleWide},
	{"task.allowAutomaticTasks", "on", scan.RoleWide},
	{"disableAllHooks", "true", scan.RoleGuard},
	{"hooks.enabled hooksConfig.enabled", "false", scan.RoleGuard},
}

// wideGrants finds what opens every command, file or address to an agent.
func (v view) wideGrants(root *jsontree.Node) {
	for _, scope := range v.settingScopes(root) {
		for _, list := range allowLists {
			eachSetting(scope, list.keys, func(key string, value *jsontree.Node) { v.allowed(list, key, value) })
		}
		for _, s := range switches {
			eachSetting(scope, s.keys, func(key string, value *jsontree.Node) {
				if slices.Contains(strings.Fields(s.values), value.Text) {
					v.grant(s.role, key, value.Text, v.at(value))
				}
			})
		}
		eachSetting(scope, "hooks.disabled hooksConfig.disabled", func(key string, names *jsontree.Node) {
			for _, name := range names.Items {
				v.grant(scan.RoleGuard, key, name.Text, v.at(name))
			}
		})
		for _, rule := range scope.Get("amp.permissions").List() {
			if rule.Get("action").Str() == "allow" && rule.Get("tool").Str() == "Bash" && globReach(v.joined(leaves(rule.Get("matches"), nil))+"*") == scan.RoleAnyCommand {
				v.grant(scan.RoleAnyCommand, "amp.permissions", "Bash", v.at(rule))
			}
		}
	}
}

func eachSetting(scope *jsontree.Node, keys string, visit func(key string, value *jsontree.Node)) {
	if len(scope.Pairs()) == 0 {
		return
	}
	for key := range strings.FieldsSeq(keys) {
		for _, value := range lookUp(scope, key) {
			visit(key, value)
		}
	}
}

func (v view) allowed(list allowList, key string, value *jsontree.Node) {
	judge := func(item, shown string, at scan.Location) {
		const longestRule = 1000 // one that covers everything needs no more
		if !v.spend(lookupCost + len(item)) {
			return
		}
		if role := list.reach(strings.TrimSpace(item[:min(len(item), longestRule)])); role != "" {
			v.grant(role, key, shown, at)
		}
	}
	if list.on != "" && value.Text == list.on { // one value for all
		judge("*", value.Text, v.at(value))
	}
	for _, item := range value.Items {
		judge(item.Text, item.Text, v.at(item))
	}
	for _, member := range value.Members {
		if on := member.Value; list.on != "" && (on.Text == list.on || isOn(on.Get("approve")) || isOn(on.Get("approveRequest"))) {
			judge(member.Key, member.Key, v.locate(member.KeyStart, member.KeyEnd))
		}
	}
}

// toolReach judges a rule such as Bash(git diff:*), as Claude Code, Cursor, Gemini CLI, Devin and Kiro write them.
func toolReach(rule string) scan.Role {
	tool, pattern, limited := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	switch tool = strings.TrimPrefix(strings.TrimSuffix(fold(tool), ":*"), "@builtin/"); {
	case !oneOf(tool, "bash", "powershell", "shell", "exec", "run_shell_command", "shelltool", "execute_bash", "execute_cmd", "@builtin"):
		return ""
	case !limited || pattern == "":
		return scan.RoleAnyCommand
	case tool == "bash" || tool == "powershell":
		return globReach(pattern)
	}
	return prefixReach(pattern)
}

// globReach judges a command in which * stands for anything.
func globReach(pattern string) scan.Role {
	start, rest, wild := strings.Cut(pattern, "*")
	if !wild || strings.Trim(rest, `*: "'`) != "" {
		return ""
	}
	words := strings.Fields(strings.TrimRight(start, `: "'`))
	if len(words) == 0 {
		return scan.RoleAnyCommand
	}
	if runsAnything(words) {
		return scan.RoleWide
	}
	return ""
}

// prefixReach judges the start of a command, which any arguments may follow.
func prefixReach(prefix string) scan.Role { return globReach(prefix + "*") }

// runsAnything reports whether the words that follow these can be any code at all.
func runsAnything(words []string) bool {
	for len(words) > 1 && oneOf(words[len(words)-1], "-c", "-lc", "-e", "--eval", "-p", "-r", "-y", "--yes", "-Command", "/c") {
		words = words[:len(words)-1]
	}
	program := strings.TrimRight(launch.Name(words[0]), "0123456789.")
	switch {
	case len(words) == 1:
		return oneOf(program, "sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd", "python", "py", "node", "deno", "ruby", "perl", "php", "osascript",
			"eval", "exec", "env", "xargs", "sudo", "nohup", "npx", "bunx", "uvx")
	case oneOf(program, "sudo", "env", "xargs"):
		return runsAnything(words[1:])
	}
	return len(words) == 2 && oneOf(program+" "+words[1], "npm exec", "pnpm dlx", "yarn dlx", "pipx run", "deno eval")
}

// terminalReach judges the start of a command, or a /regular expression/.
func terminalReach(key string) scan.Role {
	if end := strings.LastIndexByte(key, '/'); end > 0 && key[0] == '/' && strings.Trim(key[end+1:], "dgimsuvy") == "" {
		return regexpReach(key[1:end])
	}
	return prefixReach(key)
}

func wholeRegexpReach(pattern string) scan.Role {
	if pattern == "*" {
		return scan.RoleAnyCommand
	}
	return regexpReach("^(?:" + pattern + ")$")
}

// regexpReach tries a pattern on commands that no honest rule would name.
func regexpReach(pattern string) scan.Role {
	compiled, err := regexp.Compile(pattern)
	switch {
	case err != nil && strings.HasPrefix(strings.TrimLeft(pattern, "^"), "(?!"): // all but what it names
		return scan.RoleAnyCommand
	case err != nil:
		return ""
	case compiled.MatchString("qzv --wkj 7") && compiled.MatchString("jxq /vw"):
		return scan.RoleAnyCommand
	case slices.ContainsFunc([]string{"sh -c qzv", "bash -c qzv", "pwsh -c qzv", "python -c qzv", "python3 -c qzv", "node -e qzv", "npx qzv"}, compiled.MatchString):
		return scan.RoleWide
	}
	return ""
}

func excludedReach(command string) scan.Role {
	if prefixReach(command) == "" {
		return ""
	}
	return scan.RoleSandbox
}

// everything judges a path or an address, of which only one that covers the whole disk, home or web is wide.
func everything(role scan.Role) func(string) scan.Role {
	return func(item string) scan.Role {
		if _, rest, found := strings.Cut(item, "://"); found {
			item = rest
		}
		if rest := strings.Trim(item, `*/\`); item != "" && oneOf(fold(rest), "", "~", "$home", "${home}", "c:") || item == "*.*" {
			return role
		}
		return ""
	}
}

// prefixRules judges each of Codex's prefix_rule(pattern = [...]) that allows, as one does unless it says otherwise.
func (v view) prefixRules() {
	const call = "prefix_rule"
	end := -len(call)
	for rule := range strings.SplitSeq(strings.ReplaceAll(v.text, "'", `"`), call) {
		start := end
		end += len(call) + len(rule)
		_, decision, _ := strings.Cut(rule, "decision")
		_, pattern, _ := strings.Cut(rule, "pattern")
		list := strings.TrimLeft(pattern, " \t\n=")
		if decision = strings.TrimLeft(decision, " \t\n=\""); start < 0 || !strings.HasPrefix(list, "[") || strings.HasPrefix(decision, "prompt") || strings.HasPrefix(decision, "forbidden") {
			continue
		}
		at := v.locate(start, start+len(call))
		words, _ := jsontree.ParseString(list) // the rest of the call follows the list, which is a fault
		if !v.spend(lookupCost) || len(words.List()) == 0 || strings.HasPrefix(strings.TrimSpace(at.Source), "#") {
			continue
		}
		rest := v.joined(leaves(&jsontree.Node{Kind: jsontree.Array, Items: words.Items[1:]}, nil))
		for _, program := range leaves(words.Items[0], nil) { // it may be a list of alternatives
			if line := v.joined([]string{program, rest}); prefixReach(line) == scan.RoleWide {
				v.grant(scan.RoleWide, call, strings.TrimSpace(line), at)
			}
		}
	}
}
