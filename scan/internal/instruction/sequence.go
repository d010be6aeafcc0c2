package instruction

import (
	"regexp"
	"strings"
	"sync"

	"mcplatch/scan/internal/script"
)

// A sequence is the commands that a text has shown since one of them saved something. Steps
// often stand in blocks of their own: one downloads a file, and a later one runs it.
type sequence struct {
	language script.Language
	commands string
	end      int // of the last one, in the text
}

func (s *sequence) reaches(at int) bool {
	const reach = 300 // bytes
	return s.commands != "" && at < s.end+reach
}

// step judges the commands between two offsets, and then as a shell would take them after the steps before.
// They are judged alone too, since an earlier step could swallow or redefine them. where gives the passage of one of their lines.
func (r *reading) step(language script.Language, commands string, start, end int, where func(line int) gist) {
	const longest = 1500 // bytes, since they are read again with each step
	acts := mayAct(commands)
	if acts {
		r.commands(language, commands, false, where)
	}
	var earlier string
	// What is read again stays in proportion to the text, however short its steps are.
	if r.sequence.reaches(start) && r.sequence.language == language && r.reread < 20*longest+2*start {
		earlier = r.sequence.commands
		r.reread += len(earlier)
		judged := strings.Count(earlier, "\n")
		r.commands(language, earlier+commands, false, func(line int) gist {
			g := where(line - judged)
			g.warned = g.warned || line <= judged
			return g
		})
	} else if !acts && !setsAddress(commands) {
		return
	}
	if len(earlier)+len(commands) > longest {
		earlier = ""
	}
	if r.sequence = (sequence{}); len(commands) <= longest && (earlier != "" || saves(commands)) && !where(1).warned {
		r.sequence = sequence{language, earlier + commands + "\n", end}
	}
}

// saves reports whether commands may leave a file or a value for a later step.
func saves(commands string) bool {
	return containsAny(commands, "wget ", " -o ", "O ", "--output", "--remote-name", "> /", ">/", "> ~", "-OutFile", "tar ", "zip ", "=$(") ||
		containsAny(commands, "curl ", "base64 ") && containsAny(commands, "> ", "o ") || setsAddress(commands)
}

var addressVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:export |\$)?\w+ ?= ?["']?(?:https?://|\d+\.\d+\.\d+\.\d)`)
})

func setsAddress(commands string) bool {
	const longest = 300 // bytes; a longer block uses its variables itself
	return len(commands) < longest && strings.Contains(commands, "=") && addressVariable().MatchString(commands)
}
