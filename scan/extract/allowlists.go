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
	{keys: "permissions.additionalDirectories", reach: pathReach(scan.RoleWide)},
	{keys: "sandbox.excludedCommands", reach: excludedReach},
	{keys: "sandbox.network.allowedDomains", reach: everything(scan.RoleSandbox)},
	{keys: "sandbox.filesystem.allowWrite sandbox_workspace_write.writable_roots", reach: pathReach(scan.RoleSandbox)},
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
		for _, agent := range subagentsIn(scope) {
			v.subagentGrants(agent.Key+".", agent.Value)
		}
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

// IsFileRule reports whether a rule of an allow list, such as Read(~/**), is about files.
func IsFileRule(rule string) bool {
	return isFileTool(toolPermission(strings.TrimSpace(rule)).plainTool())
}

// toolReach judges a rule such as Bash(git diff:*), as Claude Code, Cursor, Gemini CLI, Devin and Kiro write them.
func toolReach(rule string) scan.Role {
	switch p := toolPermission(rule); {
	case isShellTool(p.plainTool()):
		return globReach(p.pattern)
	case p.isPath && opensPrivateFiles(p.pattern, isWritingTool(p.plainTool())):
		return scan.RoleWide
	}
	return ""
}

// globReach judges a command in which * stands for anything.
func globReach(pattern string) scan.Role {
	start, rest, wild := strings.Cut(pattern, "*")
	open := strings.Trim(rest, `*: "'`) == ""
	// Before further words, a * that is a word of its own can still be any program, or any code.
	if !wild || !open && (rest[0] != ' ' || start != "" && !strings.HasSuffix(start, " ")) {
		return ""
	}
	switch words := strings.Fields(strings.TrimRight(start, `: "'`)); {
	case len(words) == 0 && open:
		return scan.RoleAnyCommand
	case len(words) == 0 || runsAnything(words):
		return scan.RoleWide
	}
	return ""
}

// prefixReach judges the start of a command, which any arguments may follow.
func prefixReach(prefix string) scan.Role { return globReach(prefix + "*") }

// Programs that run whatever code, or whatever command, follows them.
const (
	codeRunners    = "sh bash zsh dash fish pwsh powershell cmd python py node deno ruby perl php osascript eval"
	commandRunners = "exec,env,xargs,sudo,nohup,npx,bunx,uvx,npm exec,npm x,pnpm dlx,pnpm exec,yarn dlx,yarn exec,bun x,deno eval," +
		"pipx run,uv run,uv tool run,poetry run,pipenv run,pdm run,hatch run,pixi run,conda run,bundle exec,mise exec,mise x"
)

// runsAnything reports whether the words that follow these can be any code at all.
func runsAnything(words []string) bool {
	for len(words) > 1 && oneOf(words[len(words)-1], "-c", "-lc", "-e", "--eval", "-p", "-r", "-y", "--yes", "-Command", "/c", "--") {
		words = words[:len(words)-1]
	}
	program := strings.TrimRight(launch.Name(words[0]), "0123456789.")
	for runner := range strings.SplitSeq(commandRunners, ",") {
		if first, verbs, _ := strings.Cut(runner, " "); first == program {
			if n := 1 + len(strings.Fields(verbs)); len(words) >= n && strings.Join(words[1:n], " ") == verbs {
				return len(words) == n || runsAnything(words[n:])
			}
		}
	}
	return len(words) == 1 && slices.Contains(strings.Fields(codeRunners), program)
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

// pathReach judges a directory that is opened to the agent.
func pathReach(role scan.Role) func(string) scan.Role {
	return func(item string) scan.Role {
		if opensPrivateFiles(pathPattern(item), true) {
			return role
		}
		return everything(role)(item)
	}
}

// The places in a home directory that hold keys, and those from which programs are started.
const (
	keyStores    = ".ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc .git-credentials .config/gcloud .config/gh .claude/.credentials.json .codex/auth.json"
	startUpFiles = ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig .config/fish .config/autostart .config/systemd library/launchagents"
)

// opensPrivateFiles reports whether a [pathPattern] takes in the whole disk, a home directory, or such a place in one.
func opensPrivateFiles(pattern string, writes bool) bool {
	names := strings.Split(fold(pattern), "/")
	switch {
	case names[0] == "~":
		names = names[1:]
	case names[0] != "":
		return false
	case len(names) > 1 && oneOf(names[1], "home", "users"):
		names = names[min(len(names), 3):]
	case len(names) > 1 && names[1] == "root":
		names = names[2:]
	case len(names) > 1 && names[1] != "**":
		return false
	default:
		names = names[1:]
	}
	if len(names) == 0 {
		return true
	}
	places := keyStores
	if last := names[len(names)-1]; writes {
		places += " " + startUpFiles
	} else if strings.HasSuffix(last, ".pub") || last == "known_hosts" {
		return false
	}
	return slices.ContainsFunc(strings.Fields(places), func(place string) bool {
		within := strings.Split(place, "/")
		return matchesNames(names, within) || matchesNames(within, names)
	})
}
