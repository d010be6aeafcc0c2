package script

import (
	"regexp"
	"strings"
	"sync"
)

var hereDocument = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(python3?|node)\b[^<|;]*<<-?\s*["']?(\w+)`)
})

// reachOfShell follows the programs that a shell script holds in here-documents.
func reachOfShell(text string) (reach Reach) {
	if !strings.Contains(text, "<<") {
		return reach
	}
	var opening []string
	var body strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case opening == nil && strings.Contains(line, "<<"):
			opening = hereDocument().FindStringSubmatch(line)
		case opening != nil && strings.TrimSpace(line) != opening[2]:
			body.WriteString(line)
		case opening != nil && len(reach.Files) < MaxReached && len(reach.Commands) < maxCommands:
			inner := ReachOf(choose(opening[1] == "node", JavaScript, Python), body.String())
			reach.Files, reach.Commands = append(reach.Files, inner.Files...), append(reach.Commands, inner.Commands...)
			opening = nil
			body.Reset()
		}
	}
	return reach
}

var besideScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\$PSScriptRoot|Import-Module\s+["']?\.)([\w./\\ "'-]{1,200}?\.ps[md]?1)\b`)
})

// reachOfPowerShell finds the modules and scripts that are named from the script's own folder.
func reachOfPowerShell(text string) (reach Reach) {
	for line := range strings.Lines(text) {
		match := besideScript().FindStringSubmatch(line)
		if match == nil || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		parts := strings.FieldsFunc(strings.ReplaceAll(match[1], "-ChildPath", ""), func(r rune) bool { return strings.ContainsRune(`/\ "'`, r) })
		reach.Files = append(reach.Files, strings.Join(parts, "/"))
	}
	return reach
}
