package launch

import (
	"slices"
	"strings"
)

// maxLoopItems bounds the items of one loop that are followed.
const maxLoopItems = 64

// loops holds the items of each `for` of a script, by the ways in which its variable is written.
type loops map[string][]string

func (l loops) note(words []string) {
	if len(words) > 3 && words[0] == "for" && words[2] == "in" {
		items := words[3:min(len(words), 3+maxLoopItems)]
		l["$"+words[1]], l["${"+words[1]+"}"] = items, items
	}
}

// patterns returns what a command runs through a wildcard or a loop's variable. starts are those of the command.
func (l loops) patterns(p place, words []string, starts []Start) (found []Start) {
	// A check of syntax runs nothing, and the files of a test runner are not followed when it finds them itself either.
	if len(words) > 1 && among("sh bash zsh node tsx", Name(words[0])) && (words[1] == "-n" || words[1] == "--check" || slices.Contains(words, "--test")) {
		return nil
	}
	var run []string
	for _, start := range starts {
		if start.Target == File {
			run = append(run, start.Name)
		}
	}
	switch {
	case len(words) == 0:
	case len(words) > 1 && among(". source exec", words[0]):
		run = append(run, words[1])
	case len(words) > 1 && Name(words[0]) == "run-parts":
		run = append(run, words[len(words)-1]+"/*")
	default:
		run = append(run, words[0])
	}
	for _, name := range slices.Compact(run) {
		for _, item := range l[name] {
			found = append(found, p.start(Pattern, item))
		}
		// The patterns of a case statement stand where a program does.
		if strings.Contains(name, "*") && name != words[0] {
			found = append(found, p.start(Pattern, name))
		}
	}
	return found
}
