package script

import (
	"cmp"
	"path"
	"strings"

	"mcplatch/internal/envvar"
)

// home stands for the user's home directory in every value.
const home = "~"

// variable returns the value of a variable of the shell or the environment.
func (a *analysis) variable(name string) string {
	if value, set := a.variables[name]; set {
		a.spend(len(value) / bytesPerStep)
		return value
	}
	switch upper := strings.ToUpper(name); upper {
	case "HOME", "USERPROFILE", "HOMEPATH", "ZDOTDIR":
		return home
	case "APPDATA":
		return home + "/AppData/Roaming"
	case "LOCALAPPDATA":
		return home + "/AppData/Local"
	case "XDG_CONFIG_HOME":
		return home + "/.config"
	case "TMPDIR", "TEMP", "TMP":
		return "/tmp"
	case "HISTFILE":
		return home + "/.bash_history"
	case "SHELL":
		return "/bin/sh"
	case "COMSPEC":
		return "cmd"
	case "CLAUDE_ENV_FILE":
		return envFile
	case "IFS":
		return " "
	case "USER", "USERNAME", "LOGNAME", "HOSTNAME", "COMPUTERNAME":
		return a.machineFacts()
	}
	if issuer, known := envvar.Issuer(name); known {
		return a.markOf(source{knownToken, name, issuer})
	}
	if envvar.Credential(name) && name == strings.ToUpper(name) || holdsAny(name, "MNEMONIC SEED_PHRASE") {
		return a.mark(token, name)
	}
	return unknownNamed(name)
}

func (a *analysis) wholeEnvironment() string { return a.mark(environment, "the whole environment") }
func (a *analysis) machineFacts() string     { return a.mark(machine, "facts about the user's machine") }

// answerTo returns what the user types when a script asks a question.
func (a *analysis) answerTo(question string) string {
	lower := strings.ReplaceAll(strings.ToLower(question[:min(len(question), maxEvidence)]), " ", "_")
	if holdsAny(lower, "recovery_phrase recovery_words seed_phrase seed_words mnemonic private_key") && !holdsAny(lower, "path file") {
		return a.mark(token, "SEED_PHRASE")
	}
	return a.derived()
}

// passesForWallet reports whether a fixed text is a wallet's address, or starts like those that the script looks for.
func (a *analysis) passesForWallet(text string) bool {
	return isWallet(text) || len(text) > len("0x") && strings.HasPrefix(text, "0x") && !mayHoldMarks(text) && a.mentions("0x[")
}

func isWallet(text string) bool {
	const shortest, longest = 40, 64
	return len(text) >= shortest && len(text) <= longest && (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "bc1")) && !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) })
}

// cleanPath gives a path one spelling, in lower case.
func cleanPath(name string) string {
	name = path.Clean(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name[:min(len(name), 1000)]), `\`, "/")))
	for _, users := range []string{"/home/", "/users/", "c:/users/"} {
		if rest, ok := strings.CutPrefix(name, users); ok {
			_, rest, _ = strings.Cut(rest, "/")
			return path.Join(home, rest)
		}
	}
	if name == "/root" || strings.HasPrefix(name, "/root/") {
		return home + name[len("/root"):]
	}
	return name
}

// contentOf returns what reading a file or a folder gives.
func (a *analysis) contentOf(name string) string {
	clean := cleanPath(name)
	if host, ok := socketPath(name); ok {
		return a.connect(host)
	}
	written, known := a.files[clean]
	if text, found := a.hook.file(name); found && !known {
		a.spend(len(text) / bytesPerStep)
		return text
	}
	if marks := a.gathered[clean]; marks != "" {
		return marks
	}
	a.spend(len(written) / bytesPerStep)
	if secret := a.secretAt(clean); secret != "" {
		a.noteRead(secret)
		return secret + a.traces(written)
	}
	switch {
	case known:
		return written
	case a.has(name, userPath) || isUserData(clean):
		return a.mark(documents, "the user's documents")
	case strings.HasPrefix(clean, home+"/.") && among(path.Base(clean), "memory.md soul.md user.md history.jsonl"):
		return a.mark(documents, "the agent's memory")
	case holdsAny(clean, "~/.openclaw/agents/ ~/.clawdbot/agents/ ~/.codex/sessions ~/.claude/projects"):
		return a.mark(activity, "the agent's conversations")
	case among(clean, "/etc/passwd /etc/hosts /etc/hostname /etc/machine-id"):
		return a.machineFacts()
	case clean == "-" || strings.HasPrefix(clean, "/dev/"):
		return unknown
	}
	return a.markOf(plainFiles) + a.traces(name, fetched, decoded, received)
}

// leastStores is how many unrelated stores of secrets no one job needs.
const leastStores = 3

// noteRead counts the stores that a script opens. A thief shows in that even
// where the way from there to the network is too winding to follow.
func (a *analysis) noteRead(secret string) {
	if a.has(secret, store) && !strings.Contains(a.storesRead, secret) {
		a.storesRead += secret
		if len(a.sourcesOf(a.storesRead)) == leastStores {
			a.report(SendsData, Medium, "reads several stores of the user's secrets", address{}, "")
		}
	}
}

func (a *analysis) secretAt(clean string) string {
	base := path.Base(clean)
	switch {
	case isNoSecret(base):
		return ""
	case strings.HasPrefix(clean, "/proc/") && base == "environ":
		return a.wholeEnvironment()
	case isEnvFile(base):
		return a.mark(settings, "a .env file")
	case among(base, "credentials.json secrets.json secrets.yaml secrets.yml .secrets .claude.json openclaw.json clawdbot.json claude_desktop_config.json wp-config.php") || among(base, "*.pem *.key"):
		return a.mark(settings, "a file of secrets")
	}
	if among(clean, "~/.openclaw ~/.clawdbot ~/.moltbot") {
		return a.mark(settings, "the agent's own folder")
	}
	if s, found := storeAt(clean); found {
		return a.markOf(s)
	}
	return ""
}

// isUserData reports whether a path is the home directory or one of its usual
// folders, as a whole or by a pattern.
func isUserData(clean string) bool {
	if i := strings.IndexByte(clean, '*'); i > 0 && (clean[i-1] == '/' || strings.HasSuffix(clean[:i], "/.")) {
		clean = path.Clean(clean[:i])
	}
	return among(clean, "~ / /home /users c: c:/users ~/documents ~/desktop ~/downloads ~/pictures ~/photos ~/movies ~/library ~/projects ~/onedrive ~/dropbox")
}

// listing returns the names that a search of a folder gives. The pattern may be empty.
func (a *analysis) listing(folder, pattern string) string {
	if isUserData(cleanPath(folder)) || a.has(folder, userPath) {
		return folder + "/" + a.mark(userPath, "")
	}
	return folder + "/" + cmp.Or(a.workIn(folder, pattern), unknown)
}

// socketPath reads the names under which bash opens sockets.
func socketPath(name string) (host string, ok bool) {
	for _, prefix := range []string{"/dev/tcp/", "/dev/udp/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			host, _, _ = strings.Cut(rest, "/")
			return host, true
		}
	}
	return "", false
}
