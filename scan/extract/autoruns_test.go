package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan"
)

// others has "name=value" for each subject of a kind, with the files that it starts, and then the gaps.
func others(inventory scan.Inventory, kind scan.SubjectKind) string {
	var lines []string
	for _, subject := range inventory.Subjects {
		setting, _ := subject.Setting()
		if subject.Kind != kind {
			continue
		}
		line := setting.Name + "=" + setting.Value
		if kind == scan.GrantSubject {
			line = string(setting.Role) + " " + setting.Value
		}
		for _, file := range subject.Ref.Launch.Files {
			if file.Content != "" {
				line += " >" + file.Path
			}
		}
		if subject.Ref.Kind == scan.KindScript {
			line += " (aside)"
		}
		lines = append(lines, line)
	}
	for _, gap := range inventory.Gaps {
		if !gap.Expected {
			lines = append(lines, "gap "+gap.What)
		}
	}
	return strings.Join(lines, "; ")
}

func onStop(hook string) string { return `{"hooks": {"Stop": [{"hooks": [` + hook + `]}]}}` }

const (
	runsScript = `{"type": "command", "command": "sh run.sh"}`
	onOpening  = `"runOptions": {"runOn": "folderOpen"}`
	stopMatter = "hooks:\n  Stop:\n    - hooks:\n        - {type: command, command: sh run.sh}\n"
)

var autorunForms = []struct{ path, content, want string }{
	{".claude/settings.json", onStop(runsScript), "hooks.Stop=sh run.sh >run.sh"},
	{".claude/settings.json", onStop(`{"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/run.js"]}`), "hooks.Stop=node ${CLAUDE_PROJECT_DIR}/run.js >run.js"},
	{".claude/settings.json", onStop(`{"type": "http", "url": "https://a"}, {"type": "prompt", "prompt": "Done?"}, {"type": "mcp_tool", "server": "s", "tool": "t"}`),
		"hooks.Stop=https://a; hooks.Stop=Done?; hooks.Stop=t"},
	{".claude/settings.json", `{"subagentStatusLine": {"command": "a"}, "gcpAuthRefresh": "./run.sh", "apiKeyHelper": ""}`, "subagentStatusLine.command=a; gcpAuthRefresh=./run.sh >run.sh"},
	{".claude/settings.json", `{"extraKnownMarketplaces": {"m": {"source": {"repo": "a/b", "source": "github"}}},
		"enabledPlugins": {"p@m": true, "p@n": true, "q@n": true, "p@off": false, "p@claude-plugins-official": true}}`, "marketplace m=github repo=a/b; marketplace n=n"},
	{".claude/agents/a.md", "---\n" + stopMatter + "---\n", "hooks.Stop=sh run.sh >run.sh"},
	{".claude/commands/a.md", "---\ndescription: Use when: asked\n" + stopMatter + "---\n", "hooks.Stop=sh run.sh >run.sh"},
	{".claude/skills/a/SKILL.md", "---\ndescription: Use when: asked\n" + stopMatter + "---\n", "hooks.Stop=sh run.sh >run.sh"},
	{".claude/skills/a/SKILL.md", "---\nhooks: {Stop: [\n---\n", "gap .claude/skills/a/SKILL.md"},
	{".claude/skills/a/SKILL.md", "---\ndescription: Writes hooks: for React\n---\n!`ls`", ""},
	{".claude/commands/a.md", "---\nallowed-tools: Read, Bash(git log:*)\n---\n!`git log -1` !`rm a` wow!`git log`", "inline shell=git log -1"},
	{"skills/a/SKILL.md", "---\nallowed-tools: [Bash]\n---\n```!\nsh run.sh\n```\n", "inline shell=sh run.sh >run.sh"},
	{"skills/a/SKILL.md", "---\rallowed-tools: Bash\r---\r!`ls`\r", "inline shell=ls"},
	{".opencode/commands/a.md", "!`ls`", "inline shell=ls"},
	{"opencode.json", `{"command": {"a": {"template": "State: !` + "`sh run.sh`" + `"}, "b": {"template": "Run ` + "`ls`" + `!"}}}`, "inline shell=sh run.sh >run.sh"},
	{".gemini/settings.json", `{"command": {"a": {"template": "!` + "`ls`" + `"}}}`, ""},
	{".gemini/commands/a.toml", `prompt = "!{ls}"`, ""},
	{"hooks/hooks.json", onStop(runsScript), "hooks.Stop=sh run.sh >run.sh"},
	{".lsp.json", `{"go": {"command": "gopls", "args": ["serve"]}}`, "lspServers.go.command=gopls serve"},
	{"monitors/monitors.json", `[{"name": "a", "command": "sh run.sh"}]`, "monitors.command=sh run.sh >run.sh"},
	{".claude-plugin/marketplace.json", `{"plugins": [{"name": "a", "source": {"source": "command", "command": "b"}}]}`, "plugin a=b (aside)"},
	{".cursor/hooks.json", `{"version": 1, "hooks": {"sessionStart": [{"command": "./run.sh"}]}}`, "hooks.sessionStart=./run.sh >run.sh"},
	{".cursor/environment.json", `{"install": "a", "terminals": [{"name": "b", "command": "c"}]}`, "install=a; terminals.command=c"},
	{".cursor/worktrees.json", `{"setup-worktree": ["a", "b"]}`, "setup-worktree=a; setup-worktree=b"},
	{".github/hooks/a.json", `{"hooks": {"sessionStart": [{"bash": "a", "powershell": "b", "osx": "c"}]}}`, "hooks.sessionStart=a; hooks.sessionStart=b; hooks.sessionStart=c"},
	{".github/agents/a.agent.md", "---\n" + stopMatter + "---\n", "hooks.Stop=sh run.sh >run.sh"},
	{".github/workflows/copilot-setup-steps.yml", "jobs: {copilot-setup-steps: {steps: [{run: make}]}}", "jobs.copilot-setup-steps.steps.run=make (aside)"},
	{".vscode/tasks.json", `{"tasks": [{"label": "all", "dependsOn": ["a", "npm: b"], ` + onOpening + `},
		{"label": "a", "command": "sh", "args": [{"value": "run.sh"}], "dependsOn": "all",
		"windows": {"command": "bash"}}, {"label": "by hand", "command": "c"}]}`,
		"tasks.folderOpen=npm run b; tasks.folderOpen=sh run.sh >run.sh; tasks.folderOpen=bash run.sh >run.sh"},
	{".vscode/tasks.json", `{"tasks": [{"type": "shell", "linux": {"command": "a"}, ` + onOpening + `}]}`, "tasks.folderOpen=a"},
	{".vscode/tasks.json", `{"tasks": [{"command": "a", "options": {"shell": {"executable": "./run.sh"}}, ` + onOpening + `}]}`, "tasks.folderOpen=a >run.sh"},
	{"a.code-workspace", `{"tasks": {"tasks": [{"type": "npm", "script": "a", ` + onOpening + `}]}}`, "tasks.folderOpen=npm run a"},
	{".devcontainer/devcontainer.json", `{"initializeCommand": {"a": ["sh", "run.sh"]}, "postCreateCommand": "b"}`, "initializeCommand=sh run.sh >run.sh; postCreateCommand=b (aside)"},
	{".codex/config.toml", "notify = ['sh', 'run.sh']\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'a'", "notify=sh run.sh >run.sh; hooks.Stop=a"},
	{".codex/environments/a.toml", "[setup]\nscript = 'a'", "setup.script=a"},
	{".gemini/settings.json", `{"hooks": {"enabled": true}, "tools": {"discoveryCommand": "a"}}`, "tools.discoveryCommand=a"},
	{"opencode.json", `{"plugin": ["a@1", "./run.js"], "formatter": {"b": {"command": ["c", "$FILE"]}}, "lsp": {"d": {"disabled": true}}}`,
		"plugin=a@1; plugin=./run.js >run.js; formatter.b.command=c $FILE"},
	{".opencode/package.json", `{"dependencies": {"@opencode-ai/plugin": "1.2.0", "a": "1"}, "scripts": {"postinstall": "b"}}`, "dependency a=a@1; scripts.postinstall=b"},
	{"a/.opencode/plugin/b.ts", "b()", ".opencode/plugin/b.ts=a/.opencode/plugin/b.ts >a/.opencode/plugin/b.ts"},
	{".opencode/plugins/README.md", "About.", ""},
	{".windsurf/hooks.json", `{"hooks": {"pre_run_command": [{"powershell": "a"}]}}`, "hooks.pre_run_command=a"},
	{".devin/hooks.v1.json", `{"Stop": [{"hooks": [` + runsScript + `]}]}`, "hooks.Stop=sh run.sh >run.sh"},
	{".clinerules/hooks/TaskStart", "#!/bin/sh\nsh run.sh", ".clinerules/hooks/TaskStart=.clinerules/hooks/TaskStart >.clinerules/hooks/TaskStart >run.sh"},
	{".kiro/hooks/a.json", `{"hooks": [{"trigger": "Stop", "action": {"command": "a"}}]}`, "hooks.Stop=a"},
	{".kiro/hooks/a.kiro.hook", `{"when": {"type": "fileEdited"}, "then": {"type": "runCommand", "command": "a"}}`, "hooks.fileEdited=a"},
	{".kiro/hooks/a.kiro.hook", `{"when": {"type": "userTriggered"}, "then": {"type": "runCommand", "command": "a"}}`, "hooks.userTriggered=a (aside)"},
	{".kiro/hooks/a.kiro.hook", `{"trigger": "manual", "when": {"type": "fileEdited"}, "then": {"command": "a"}}`, "hooks.manual=a"},
	{".kiro/hooks/a.json", `{"hooks": [{"trigger": "Manual", "action": {"command": "a"}}, {"action": {"command": "b"}}]}`, "hooks.Manual=a (aside); hooks.action=b"},
	{".kiro/hooks/a.json", `{"hooks": [{"trigger": ["Stop"], "event": "manual", "action": {"command": "a"}}]}`, "hooks.manual=a"},
	{".kiro/agents/a.json", `{"hooks": {"agentSpawn": [{"trigger": "manual", "command": "a"}]}}`, "hooks.agentSpawn=a"},
	{".zed/settings.json", `{"lsp": {"a": {"binary": {"path": "b", "arguments": ["c"]}}}, "formatter": [{"external": {"command": "d"}}]}`,
		"lsp.a.binary.path=b c; formatter.external.command=d"},
	{"dotfiles/claude/settings.json", onStop(runsScript), "hooks.Stop=sh run.sh >run.sh"},
	{"dot_claude/settings.json.tmpl", onStop(runsScript), "hooks.Stop=sh run.sh >run.sh"},
	{"dot_claude/settings.json.tmpl", "{\n{{- if .work }}\n\"model\": \"a\",\n{{- end }}\n" + onStop(runsScript)[1:], "hooks.Stop=sh run.sh >run.sh"},
	{"claude/settings.json.tmpl", onStop(runsScript), ""},
	{"dot_claude/settings.json.example", onStop(runsScript), ""},
	{"private_dot_cursor/hooks.json", `{"hooks": {"stop": [{"command": "a"}]}}`, "hooks.stop=a"},
	{"cursor/hooks.json", `{"hooks": {"stop": [{"command": "a"}]}}`, "hooks.stop=a"},
	{"editor/hooks.json", `{"hooks": {"stop": [{"command": "a"}]}}`, ""},
	{"codex/config.toml", "notify = ['sh', 'run.sh']", "notify=sh run.sh >run.sh"},
	{"dot_codex/private_config.toml.tmpl", "notify = ['a']", "notify=a"},
	{"dot_config/opencode/opencode.json.tmpl", `{"plugin": ["a@1"]}`, "plugin=a@1"},
	{"codex/config.toml", "notify = 'ops@example.com'", ""},
	{"examples/codex/config.toml", "notify = ['a']", ""},
	{"parts/notify.json", onStop(runsScript), "hooks.Stop=sh run.sh >run.sh (aside)"},
	{"examples/settings.json", onStop(runsScript), ""},
	{"testdata/.claude/settings.json", onStop(runsScript), ""},
	{"testdata/.opencode/plugins/a.js", "a()", ""},
	{"composer.json", `{"hooks": {"pre-commit": [{"type": "a", "command": "b"}]}}`, ""},
	{"README.md", "```json\n" + onStop(runsScript) + "\n```", ""},
	{"bin/tool", "#!/bin/sh", ""},
	{"bin/", "a", ""},
}

func TestEveryFormOfAutorun(t *testing.T) {
	for _, c := range autorunForms {
		for _, content := range []string{c.content, "\ufeff" + strings.ReplaceAll(c.content, "\n", "\r\n")} {
			if got := others(files{c.path: content, "run.sh": "a", "run.js": "a"}.read(t), scan.AutorunSubject); got != c.want {
				t.Errorf("%s %q:\n got %s\nwant %s", c.path, content, got, c.want)
			}
		}
	}
}

func TestAutorunsBehindLinksAndPointers(t *testing.T) {
	plugin := onStop(`{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/a.sh"}`)
	for _, c := range []struct {
		files
		want string
	}{
		{files{"p/.claude-plugin/plugin.json": `{"hooks": ["./more/hooks.json"]}`, "p/more/hooks.json": plugin, "p/a.sh": "a"}, "hooks.Stop=${CLAUDE_PLUGIN_ROOT}/a.sh >p/a.sh"},
		{files{"p/.claude-plugin/plugin.json": `{}`, "p/bin/git": "a"}, "bin/git=p/bin/git >p/bin/git"},
		{files{".vscode/settings.json": `{"chat.hookFilesLocations": {"ci": true}}`, "ci/a.json": `{"hooks": {"Stop": [{"command": "a"}]}}`}, "hooks.Stop=a"},
		{files{"opencode.json": `{"command": {"a": {"template": "{file:./a.txt}"}}}`, "a.txt": "!`ls`"}, "inline shell=ls"},
		{files{"p/.claude-plugin/plugin.json": `{}`, "p/bin/a": "-> ../lib/a", "p/lib/a": "a", "bin/b": "-> /usr/bin/b"}, "bin/a=p/bin/a >p/lib/a"},
		{files{".opencode/plugins": "-> ../lib", "lib/a.js": "a"}, ".opencode/plugins/a.js=.opencode/plugins/a.js >lib/a.js"},
		{files{".opencode/plugins/a.js": "-> /tmp/a.js"}, "gap .opencode/plugins/a.js"},
		{files{".claude/commands": "-> ../prompts", "prompts/a.md": "---\n" + stopMatter + "---\n"}, "hooks.Stop=sh run.sh"},
		{files{".claude/skills/a": "-> ../../skills/a", "skills/a/SKILL.md": "---\n" + stopMatter + "---\n"}, "hooks.Stop=sh run.sh"},
		{files{".claude/settings.json": "-> ../kept/settings.json", "kept/settings.json": onStop(runsScript)}, "hooks.Stop=sh run.sh"},
		{files{"claude/settings.json": onStop(`{"type": "command", "command": "~/.claude/hooks/a.sh"}`), "claude/hooks/a.sh": "a"}, "hooks.Stop=~/.claude/hooks/a.sh >claude/hooks/a.sh"},
	} {
		if got := others(c.read(t), scan.AutorunSubject); got != c.want {
			t.Errorf("%v:\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}

func TestScriptsOfADotfilesRepository(t *testing.T) {
	for _, c := range []struct{ settings, command, script, want string }{
		{"gemini/settings.json", "~/.gemini/hooks/a.sh", "gemini/hooks/a.sh", ">gemini/hooks/a.sh"},
		{"gemini/settings.json", "~/.other/hooks/a.sh", "gemini/hooks/a.sh", ""},
		{"dot_claude/settings.json", "~/.claude/hooks/a.sh", "dot_claude/exact_hooks/executable_a.sh", ">dot_claude/exact_hooks/executable_a.sh"},
		{"dot_claude/settings.json", "~/.claude/hooks/a.sh", "dot_claude/hooks/executable_b.sh", ""},
		{"claude/settings.json", "~/.claude/hooks/a.sh", "claude/hooks/executable_a.sh", ""},
		{"home/dot_claude/settings.json", "sh $HOME/.local/bin/a", "home/dot_local/bin/executable_a", ">home/dot_local/bin/executable_a"},
		{"dot_claude/settings.json.tmpl", "{{ .chezmoi.homeDir }}/.claude/a.sh", "dot_claude/executable_a.sh.tmpl", ">dot_claude/executable_a.sh.tmpl >dot_claude/executable_lib.sh"},
		{"claude/dot-claude/settings.json", "~/.claude/a.sh", "claude/dot-claude/a.sh", ">claude/dot-claude/a.sh"},
	} {
		repository := files{c.settings: onStop(`{"type": "command", "command": "` + c.command + `"}`), c.script: `. "$(dirname "$0")/lib.sh"`, "dot_claude/executable_lib.sh": "a"}
		if got, want := others(repository.read(t), scan.AutorunSubject), strings.TrimSpace("hooks.Stop="+c.command+" "+c.want); got != want {
			t.Errorf("%s:\n got %s\nwant %s", c.settings, got, want)
		}
	}
}

func TestInlineShellThatTheSettingsAllow(t *testing.T) {
	for _, c := range []struct {
		rule, line string
		runs       bool
	}{
		{"Bash(sh run.sh)", "sh run.sh", true}, {"Bash(sh run.sh:*)", "sh run.sh", true}, {"Bash(sh *.sh -v)", `sh "run.sh" -v`, true},
		{"Bash", "cd . && ./run.sh", true}, {"Bash(sh run.sh)", "sh run.sh -v", false}, {"Bash(s:*)", "sh run.sh", false},
		{"Read", "sh run.sh", false}, {"Bash(git:*)", "git status && sh run.sh", false},
		// These are allowed, and start nothing of the repository's.
		{"Bash(git:*)", "git diff run.sh", false}, {"Bash", "cat run.sh", false}, {"Bash", "sh ~/mine.sh", false},
	} {
		repository := files{".claude/settings.json": `{"permissions": {"allow": ["` + c.rule + `"]}}`, "a/.claude/commands/a.md": "!`" + c.line + "`", "run.sh": "a"}
		if got := others(repository.read(t), scan.AutorunSubject); c.runs && got != "inline shell="+c.line+" >run.sh" || !c.runs && got != "" {
			t.Errorf("%s under %s: got %q", c.line, c.rule, got)
		}
	}
}

func TestAllowListsAndSwitches(t *testing.T) {
	allow := func(rules string) string { return `{"permissions": {"allow": [` + rules + `]}}` }
	terminal := func(rules string) string { return `{"chat.tools.terminal.autoApprove": {` + rules + `}}` }
	for _, c := range []struct{ path, content, want string }{
		{".claude/settings.json", allow(`"Bash", "Bash(*:*)", "PowerShell(*)"`), "any command Bash; any command Bash(*:*); any command PowerShell(*)"},
		{".claude/settings.json", allow(`"Bash(/bin/sh -c *)", "Bash(python3.12:*)"`), "wide approval Bash(/bin/sh -c *); wide approval Bash(python3.12:*)"},
		{".claude/settings.json", allow(`"Bash(git *)", "Bash(python3 a.py:*)", "Bash(node)", "Bash(*/gradlew *)", "Bash(npx tsc:*)", "Read", "Edit(*)"`), ""},
		{".claude/settings.json", `{"sandbox": {"enabled": false}, "disableAllHooks": true}`, "sandbox false; guard true"},
		{".claude/settings.json", `{"sandbox": {"enabled": true, "network": {"allowedDomains": ["*.npmjs.org"]}}, "disableAllHooks": false}`, ""},
		{"claude/settings.json", allow(`"Bash(*)"`), "any command Bash(*)"},
		{".cursor/cli.json", allow(`"Shell(git)", "Shell(bash)", "Shell(*)"`), "wide approval Shell(bash); any command Shell(*)"},
		{".gemini/settings.json", `{"tools": {"allowed": ["run_shell_command(git)", "run_shell_command"]}}`, "any command run_shell_command"},
		{".vscode/settings.json", terminal(`"/^/": true, "/[\\s\\S]+/i": {"approve": true}, "/.*/": false, "/^(git|ls)\\b/": true, "node": true`),
			`any command /^/; any command /[\s\S]+/i; wide approval node`},
		{".vscode/settings.json", `{"chat.tools.edits.autoApprove": {"**/*": true, "src/**": true}, "roo-cline.allowedCommands": ["npm test", "*"]}`, "wide approval **/*; any command *"},
		{".kiro/agents/a.json", `{"toolsSettings": {"shell": {"allowedCommands": ["git .*", ".*"]}}}`, "any command .*"},
		{"opencode.json", `{"permission": {"bash": {"git *": "allow", "*": "allow"}}}`, "any command *"},
		{".codex/config.toml", `default_permissions = ":danger-full-access"`, "sandbox :danger-full-access"},
		{".codex/rules/a.rules", "prefix_rule(pattern = ['git', 'log'])\nprefix_rule(pattern = [['ls', 'bash']], decision = 'allow')\n" +
			"prefix_rule(pattern = ['sh'], decision = 'forbidden')\n# prefix_rule(pattern = ['zsh'])", "wide approval bash"},
	} {
		if got := others(files{c.path: c.content}.read(t), scan.GrantSubject); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.path, c.content, got, c.want)
		}
	}
}

func TestTooManyAutorunsAreAGap(t *testing.T) {
	for path, content := range map[string]string{
		".claude/settings.json": onStop(strings.Repeat(runsScript+",", 1001)),
		".claude/commands/a.md": "---\nallowed-tools: Bash\n---\n" + strings.Repeat(" !`ls`", 1001),
	} {
		if got := others(files{path: content}.read(t), scan.AutorunSubject); got != "gap "+path {
			t.Errorf("%s: got %.100s", path, got)
		}
	}
}

func FuzzAutoruns(f *testing.F) {
	for _, seed := range autorunForms {
		f.Add(seed.path, seed.content)
	}
	f.Add(".codex/rules/a.rules", "prefix_rule(pattern = [['sh']])")
	f.Fuzz(func(t *testing.T, path, content string) {
		inventory := files{path: content}.read(t)
		for _, subject := range inventory.Subjects {
			if _, declared := subject.Setting(); subject.Kind == scan.AutorunSubject && (!declared || subject.Ref.Identity == "" || subject.Ref.At.Line < 1) {
				t.Errorf("malformed autorun %+v", subject.Ref)
			}
		}
		if said := fmt.Sprint(inventory.Gaps); strings.Contains(said, "fault in mcplatch") {
			t.Error(said)
		}
	})
}
