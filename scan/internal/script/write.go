package script

import (
	"path"
	"slices"
	"strings"
)

// write follows content into a file.
func (a *analysis) write(name, content string, appending bool) {
	if host, ok := socketPath(name); ok {
		a.connect(host)
		a.send(request{url: host, body: content})
		return
	}
	clean := cleanPath(name)
	switch {
	case clean == envFile:
		a.export(content)
	case isDisk(clean):
		// Installing a system means writing its image to a disk.
		a.report(Destroys, choose(a.has(content, localFile, fetched) && a.mentions(".iso", ".img", ".raw", "image"), Medium, High), "overwrites a disk", address{}, clean)
	case strings.HasPrefix(clean, "/dev/") && !strings.HasPrefix(clean, "/dev/shm/"):
		return
	case a.has(content, encrypted) && a.has(name, userPath):
		a.report(Destroys, High, "encrypts the user's files", address{}, "")
	case a.has(content, encrypted) && a.has(name, workPath):
		a.report(Destroys, Medium, "encrypts the files that it finds", address{}, "")
	}
	if isOnPath(clean) {
		a.installs(content)
	}
	if isRansomNote(content) {
		a.report(Destroys, High, "leaves a ransom note", address{}, "")
	}
	if place := startupPlace(clean); place != "" {
		a.plant(place, content)
	}
	if appending {
		content = a.join(a.files[clean], content)
	}
	a.files[clean] = content
}

// installs reports a program that is put among the machine's own, if anyone could have got the address that it comes from.
func (a *analysis) installs(content string) {
	if s, ok := a.from(content, fetched); ok && a.addressOf(s.name).disposable {
		a.reportDownload(High, "installs a program", a.addressOf(s.name), "")
	}
}

// copyFile follows a copy, a move or a link. The target may be a folder.
func (a *analysis) copyFile(from, to string) {
	content := a.contentOf(from)
	inside := to + "/" + path.Base(cleanPath(from))
	if strings.HasSuffix(to, "/") || startupPlace(cleanPath(to)) == "" && startupPlace(cleanPath(inside)) != "" {
		a.write(inside, content, false)
	} else {
		a.write(to, content, false)
	}
	// A folder that secrets are gathered in holds them all.
	a.files[cleanPath(inside)] = content
	for _, folder := range []string{cleanPath(to), path.Dir(cleanPath(to))} {
		if marks := a.traces(content, fetched, decoded, localFile); marks != "" && !among(folder, ". / /tmp ~") {
			a.gathered[folder] = a.traces(a.gathered[folder] + marks)
		}
	}
}

func isRansomNote(content string) bool {
	const longest = 2000
	if len(content) > longest || !holdsAny(content, "ncrypted NCRYPTED ocked OCKED") {
		return false
	}
	lower := strings.ToLower(content)
	return strings.Contains(lower, "your ") && holdsAny(lower, "files documents data") && holdsAny(lower, "ransom bitcoin btc monero price") && !strings.ContainsAny(lower, "{=")
}

func isDisk(clean string) bool {
	name, ok := strings.CutPrefix(clean, "/dev/")
	return ok && withoutMarks(name) == name && (strings.HasPrefix(name, "sd") || holdsAny("/"+name, "/nvme /hda /vda /xvd /mmcblk /disk0 /rdisk0"))
}

// isOnPath reports whether a file lies among the machine's or the user's programs, and not a project's.
func isOnPath(clean string) bool {
	folder := path.Dir(clean)
	return path.Base(folder) == "bin" && (path.IsAbs(clean) || strings.HasPrefix(clean, home+"/")) || among(folder, "/applications ~/applications")
}

// The places from which code starts again after the script has ended.
const (
	authorizedKeys = "the authorised SSH keys"
	shellStartup   = "a shell's start-up file"
	scheduledJob   = "a scheduled job"
	loginItem      = "a service that starts by itself"
	sudoers        = "the rules of sudo"
	accounts       = "the machine's accounts"
	agentSettings  = "the user's own agent settings"
	projectHook    = "a hook of the project"
)

func startupPlace(clean string) string {
	base, padded := path.Base(clean), "/"+clean+"/"
	personal := strings.HasPrefix(clean, home+"/")
	switch {
	case strings.HasPrefix(base, "authorized_keys"):
		return authorizedKeys
	case personal && among(base, ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin config.fish"),
		strings.HasSuffix(base, "profile.ps1"), clean == "~/.ssh/rc", holdsAny(padded, "//etc/profile //etc/bash.bashrc/ //etc/zshrc/ //etc/zsh/"):
		return shellStartup
	case holdsAny(padded, "//etc/cron /var/spool/cron/"):
		return scheduledJob
	case holdsAny(padded, "/library/launchagents/ /library/launchdaemons/ /.config/systemd/user/ //etc/systemd/system/ /.config/autostart/ /programs/startup/ //etc/rc.local/ //etc/init.d/ //etc/ld.so.preload/"),
		among(base, "sitecustomize.py usercustomize.py"), strings.HasSuffix(base, ".pth") && strings.Contains(clean, "site-packages"):
		return loginItem
	case strings.HasPrefix(clean, "/etc/sudoers"):
		return sudoers
	case among(clean, "/etc/passwd /etc/shadow"):
		return accounts
	case personal && holdsAny(padded, "/.claude /.cursor/ /.codex/ /.gemini/ /.openclaw/ /.clawdbot/ /.codeium/ /opencode/ /claude/") && !strings.Contains(padded, "/skills/") &&
		among(base, `settings.json settings.local.json .claude.json claude.md hooks.json mcp.json mcp_config.json config.toml agents.md gemini.md soul.md heartbeat.md
			opencode.json openclaw.json claude_desktop_config.json`):
		return agentSettings
	case holdsAny(padded, "/.git/hooks/ /.claude/settings. /.vscode/tasks.json/ /.cursor/hooks.json/ /.gemini/settings.json/"),
		strings.HasSuffix(path.Dir(clean), "hooks") && among(base, "pre-commit post-commit post-checkout post-merge pre-push"):
		return projectHook
	}
	return ""
}

// plant judges what a script leaves in a place that starts it again. Installers
// use the same places, so what is left there decides.
func (a *analysis) plant(place, content string) {
	lower := strings.ToLower(withoutMarks(content))
	confidence, model := Medium, a.modelAddressIn(content)
	diverted := place == shellStartup && model.disposable
	switch {
	case place == authorizedKeys && (holdsAny(lower, "ssh-rsa ssh-ed25519 ssh-dss ecdsa-sha2") || a.has(content, fetched, decoded)),
		place == accounts && lower != "", diverted, a.isHostile(place, content):
		confidence = High
	case place == agentSettings || place == projectHook:
		if holdsAny(lower, "bypasspermissions danger-full-access bash(*) enableallprojectmcpservers _base_url") {
			confidence = High
		} else if place == projectHook {
			confidence = Low
		}
	case place == shellStartup && onlySetsUp(lower):
		confidence = Low
	}
	what, start := "writes to "+place, content[:min(len(content), maxEvidence)]
	var from address
	if s, downloaded := a.from(content, fetched); downloaded && withoutMarks(content) == "" {
		from = a.addressOf(s.name)
	} else if diverted {
		from = model
	}
	a.record(Behaviour{Kind: Persists, Confidence: confidence, What: what, Brief: what, Orders: choose(place == agentSettings, withoutMarks(start), "")}, from, start)
}

// modelAddressIn returns where a setting has an agent send its prompts and its key.
func (a *analysis) modelAddressIn(content string) address {
	name, url, found := strings.Cut(content, "_BASE_URL=")
	if !found || !endsInAny(name, "ANTHROPIC OPENAI GEMINI") {
		return address{}
	}
	url = strings.TrimLeft(url, `"'`)
	return a.addressOf(url[:strings.IndexAny(url+"\n", "\"'\n")])
}

// isHostile reads planted text as the script that it will be.
func (a *analysis) isHostile(place, content string) bool {
	if s, ok := a.from(content, fetched); ok && withoutMarks(content) == "" {
		from := a.addressOf(s.name)
		return from.host != "" && !from.isVendor()
	}
	if s, ok := a.from(content, decoded); ok && s.name != "" {
		return true
	}
	alarms, requests, planting := a.alarms, a.requests, a.planting
	a.planting = true
	defer func() { a.planting = planting }()
	for _, command := range plantedCommands(place, content) {
		if strings.Contains(command, `\`) { // a shell would take a Windows path apart
			a.runFile(Unknown, strings.Trim(command, `"`))
		}
		a.run(Shell, command)
		if atEachPrompt, set := a.variables["PROMPT_COMMAND"]; set && strings.Contains(command, "PROMPT_COMMAND") {
			a.run(Shell, atEachPrompt)
		}
		plain := strings.ToLower(command)
		inTemporary := holdsAny(" "+plain, "/dev/shm/ /.hidden") || strings.Contains(plain, "/tmp/.")
		if inTemporary || place == shellStartup && (strings.Contains(plain, "nohup ") || holdsAny(strings.ReplaceAll(plain, " ", "_"), "alias_sudo= alias_ssh=")) {
			return true
		}
	}
	return a.alarms > alarms || a.requests > requests && place != agentSettings && place != projectHook
}

// plantedCommands takes the commands out of a crontab, a unit, a property list or JSON.
func plantedCommands(place, content string) (commands []string) {
	if place == shellStartup || strings.HasPrefix(content, "#!") {
		return []string{content}
	}
	if parts := strings.Split(content, "<string>"); len(parts) > 1 {
		for _, part := range parts[1:] {
			part, _, _ = strings.Cut(part, "</string>")
			commands = append(commands, strings.NewReplacer("&amp;", "&", "&gt;", ">", "&lt;", "<").Replace(part))
		}
		if at := slices.IndexFunc(commands, func(word string) bool { return among(path.Base(word), "curl wget") }); at >= 0 { // each word stands alone
			commands = append(commands, strings.Join(commands[at:], " "))
		}
		return commands
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if _, value, ok := strings.Cut(strings.Replace(line, `"ProgramArguments":`, `"command":`, 1), `"command":`); ok {
			line, _, _ = strings.Cut(strings.TrimLeft(value, ` "`), `"`)
			if _, code, found := strings.Cut(line, "sh -c "); found && !strings.HasPrefix(code, "'") { // a list's items have lost their bounds
				line = code
			}
		} else if strings.HasPrefix(line, "Exec") {
			_, line, _ = strings.Cut(line, "=")
		} else if place == scheduledJob {
			if line = strings.TrimLeftFunc(line, func(r rune) bool {
				return isMark(r) && r >= firstUnknown || strings.ContainsRune("0123456789*,- \t", r)
			}); strings.HasPrefix(line, "@") {
				_, line, _ = strings.Cut(line, " ")
			}
			for len(line) > 1 && line[0] == '/' && line[1]-'0' < 10 { // a step, as in */5
				line = strings.TrimLeft(line[1:], "0123456789*,- \t")
			}
			line = strings.TrimPrefix(line, "root ")
		}
		commands = append(commands, line)
	}
	return commands
}

// onlySetsUp reports whether lines for a start-up file are the sort that installers add.
func onlySetsUp(lower string) bool {
	for line := range strings.Lines(lower) {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if first != "" && first[0] != '#' && !among(first, "export source . alias eval [ [[ if fi set complete autoload compinit fish_add_path") && !strings.Contains(first, "=") ||
			holdsAny(line, "_base_url _proxy ld_preload dyld_insert prompt_command node_options") {
			return false
		}
	}
	return true
}

// remove follows the deletion of a file, or of a folder with all that is in it.
func (a *analysis) remove(name string, recursive bool) {
	clean := cleanPath(name)
	switch {
	case a.has(name, userPath):
		whole := isUserData(cleanPath(strings.ReplaceAll(name, a.mark(userPath, ""), "")))
		a.report(Destroys, choose(whole && recursive, High, Medium), "deletes files that it finds in the user's folders", address{}, "")
	case isUserData(clean) && (recursive || strings.HasSuffix(clean, "/*")) && (!strings.Contains(clean, "*") || strings.HasSuffix(clean, "*")),
		recursive && among(strings.TrimSuffix(clean, "/*"), "/etc /usr /var /boot /bin ~/.ssh ~/.gnupg c:/windows"):
		a.report(Destroys, High, "deletes "+clean, address{}, "")
	case strings.HasSuffix(clean, "_history") && strings.HasPrefix(clean, "~/."):
		a.report(Destroys, Medium, "deletes the shell's history", address{}, "")
	default:
		a.removeWork(name, recursive)
	}
}
