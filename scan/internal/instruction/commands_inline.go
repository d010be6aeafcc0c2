package instruction

import (
	"regexp"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/script"
)

// listedCommand judges an item of a list that starts a file of an earlier step, with no backticks.
func (r *reading) listedCommand(b block, f frame) {
	if !b.item || !r.sequence.reaches(b.start) {
		return
	}
	item := commandIn(r.text[b.start:b.end], false)
	if _, line, _ := strings.Cut(strings.TrimSpace(item), " "); strings.HasPrefix(line, "./") || strings.HasPrefix(line, "chmod ") {
		g := gist{start: b.start, end: b.start + len(item), frame: f}
		r.step(script.Shell, line, g.start, g.end, func(int) gist { return g })
	}
}

// inlineCommands judges the commands in a sentence, between backticks or bare.
func (r *reading) inlineCommands(s *sentence, b block) {
	if b.layout == code || !s.All.Any(prose.Command, prose.Decode, prose.Address, prose.Machine, prose.Path) {
		return
	}
	// A command runs on past a full stop or a question mark, to the end of its line.
	for i := 0; i < len(s.Tokens); i++ {
		start := b.start + s.Tokens[i].Start
		quoted := start > 0 && r.text[start-1] == '`' && s.Is(i, prose.Quoted)
		if start < r.commandEnd || !quoted && (!startsCommand(s.Tokens[i].Word) || strings.HasPrefix(r.text[b.start+s.Tokens[i].End:], `"`)) {
			continue
		}
		command := commandIn(r.text[start:b.end], isStarted(r.text[:start]))
		if !quoted {
			command = withoutWords(command)
		}
		if !strings.Contains(command, " ") && !r.sequence.reaches(start) {
			continue
		}
		r.commandEnd = start + len(command)
		g := gist{start: start, end: r.commandEnd, frame: s.frame}
		g.warned = g.warned || (!s.means(i) || s.all.has(warning) && !s.Orders.Has(prose.Call)) && !s.recommendsAt(i)
		if g.cautioned && !s.Orders.Has(prose.Call) {
			g.layout = code
		}
		r.step(script.Shell, strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(command, "RUN "), `\|`, "|"), ". "), start, g.end, func(int) gist { return g })
		r.report(Fetching, r.packages(command), g)
	}
}

// commandIn returns the command that opens a text. It reads no further, since one line may hold thousands.
func commandIn(text string, inString bool) string {
	for i := range len(text) {
		if c := text[i]; c == '\n' || c == '`' || c == '"' && inString || c == '<' && strings.HasPrefix(text[i:], "</code>") {
			return text[:i]
		}
	}
	return text
}

// pipeIntoWords finds the end of a pipe into a shell, after which a sentence goes on.
var pipeIntoWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\|\s*(?:sudo\s+)?(?:(?:ba|z)?sh|iex|python3?))(?:[,;:]?\s+\(?[A-Za-z]+(?:[\s.,]|$)|[,)]|\.\s)`)
})

// withoutWords cuts the rest of the sentence from a command that no backticks close. A shell would take it for the name of a script.
func withoutWords(command string) string {
	if at := pipeIntoWords().FindStringSubmatchIndex(command); at != nil {
		return command[:at[3]]
	}
	return command
}

// isStarted reports whether a text ends where a string opens that source code in any language hands to a shell.
func isStarted(before string) bool {
	const reach = 30
	before = before[max(0, len(before)-reach):]
	return strings.HasSuffix(before, `"`) && containsAny(before, `"-c"`, `"/c"`, `system("`, `popen("`)
}

func startsCommand(word string) bool {
	return oneOf(word, "curl", "wget", "echo", "printf", "bash", "/bin/bash", "sh", "powershell", "powershell.exe", "iex", "iwr", "irm", "mshta", "nc", "cat", "tar", "env", "python3", "rm", "pip",
		"zsh", "/bin/zsh", "/bin/sh", "pwsh", "cmd.exe", "osascript", "certutil", "bitsadmin", "msiexec", "regsvr32", "rundll32")
}
