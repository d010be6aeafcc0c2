package script

import (
	"slices"
	"strings"
)

// starter follows the programs that start a command line on the same machine: in another terminal, under a lock, or later.
func (a *analysis) starter(name string, args []string, input string) (string, bool) {
	var valued string // the options that take a value
	skipped := 0      // operands before the command
	switch name {
	case "at", "batch":
		return a.run(Shell, input), true
	case "tmux":
		if len(args) == 0 || !among(args[0], "new new-session new-window neww split-window run-shell") {
			return "", false
		}
		valued, skipped = "-s -n -t -c -e -x -y", 1
	case "screen":
		if !hasFlag(args, "m", "") { // it takes up a session, and starts nothing
			return "", false
		}
		valued = "-S -dmS -dS -t -c"
	case "watch", "ionice", "systemd-run", "pkexec", "unbuffer", "daemonize":
		valued = "-n -c -u -p --interval --unit"
	case "flock":
		valued, skipped = "-w -E", 1
	case "script", "runuser":
		at := slices.IndexFunc(args, func(arg string) bool { return takesCode(Shell, arg) || arg == "--command" })
		if at < 0 || at+1 == len(args) {
			return "", false
		}
		args = args[at+1 : at+2]
	default:
		return "", false
	}
	for ; len(args) > 0 && (strings.HasPrefix(args[0], "-") || skipped > 0); args = args[1:] {
		if !strings.HasPrefix(args[0], "-") {
			skipped--
		} else if among(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
	}
	if len(args) == 1 && strings.ContainsAny(args[0], " |;") {
		return a.run(Shell, args[0]), true
	}
	return a.command(args, input), true
}
