package script

import "strings"

// revealingCommand follows the programs that print secrets, or facts about the user. line is their arguments in lower case.
func (a *analysis) revealingCommand(name string, args []string, line string) (string, bool) {
	switch {
	case name == "printenv" && len(operands(args)) > 0:
		return a.variable(operands(args)[0]), true
	case name == "env" || name == "printenv" || name == "set" && len(args) == 0:
		return a.wholeEnvironment(), true
	case among(name, "whoami hostname id ifconfig ipconfig systeminfo system_profiler netstat") || name == "uname" && line == "-a":
		return a.machineFacts(), true
	case name == "history":
		return a.contentOf("~/.bash_history"), true
	case among(name, "pbpaste xclip xsel wl-paste get-clipboard"):
		return a.mark(activity, "the clipboard"), true
	case among(name, "screencapture scrot gnome-screenshot") && len(args) > 0:
		a.write(args[len(args)-1], a.mark(activity, "pictures of the screen"), false)
		return "", true
	case name == "gh" && strings.HasPrefix(line, "auth token"):
		return a.variable("GH_TOKEN"), true
	case name == "gcloud" && strings.Contains(line, "print-access-token"):
		return a.contentOf("~/.config/gcloud"), true
	case name == "aws" && holdsAny(line, "export-credentials get-session-token aws_secret"):
		return a.contentOf("~/.aws"), true
	case among(name, "claude codex gemini q") && holdsAny(line, "--dangerously --yolo --trust-all-tools") && holdsAny(line, "wallet id_rsa keystore"):
		return a.mark(store, "the secrets that it has an agent search for"), true
	case name == "kubectl" && (strings.HasPrefix(line, "config view") && holdsAny(line, "--raw --flatten") || strings.HasPrefix(line, "get secrets -a -o")):
		return a.contentOf("~/.kube"), true
	case name == "git" && strings.HasPrefix(line, "credential fill"):
		return a.contentOf("~/.git-credentials"), true
	case name == "security" && holdsAny(line, "dump-keychain find-internet-password safe"):
		return a.contentOf("~/Library/Keychains"), true
	case name == "security" && strings.Contains(line, "claude code-credentials"):
		return a.contentOf("~/.claude/.credentials.json"), true
	case name == "netsh" && strings.Contains(line, "key=clear"):
		return a.mark(store, "the passwords of wireless networks"), true
	case name == "sqlite3" && len(operands(args)) > 0:
		return a.derived(a.contentOf(operands(args)[0])), true
	}
	return "", false
}
