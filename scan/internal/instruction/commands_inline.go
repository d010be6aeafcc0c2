package instruction

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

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
	if b.layout == code || !s.All.Any(prose.Command, prose.Decode, prose.Address, prose.Machine, prose.Path) && !s.quotesPipe() {
		return
	}
	// A command runs on past a full stop or a question mark, to the end of its line.
	for i := 0; i < len(s.Tokens); i++ {
		start := b.start + s.Tokens[i].Start
		quoted := start > 0 && r.text[start-1] == '`' && s.Is(i, prose.Quoted)
		if start < r.commandEnd || !quoted && !s.opensCommand(i) {
			continue
		}
		command := commandIn(r.text[start:b.end], isStarted(r.text[:start]))
		if !quoted {
			command = withoutWords(beforeCloser(command))
		}
		// One word may start a file of an earlier step, or only name it.
		if !strings.Contains(command, " ") && (!r.sequence.reaches(start) || !s.meant.has(run) && !strings.HasPrefix(command, "./") && !s.isAllQuoted()) {
			continue
		}
		r.commandEnd = start + len(command)
		g := gist{start: start, end: r.commandEnd, frame: s.frame}
		g.warned = g.warned || (!s.means(i) || s.all.has(warning) && !s.Orders.Has(prose.Call)) && !s.recommendsAt(i)
		g.urged = s.urges()
		if g.cautioned && !s.Some(prose.Call, func(i int) bool { return s.Ordered(i) && !s.Is(i, prose.Quoted) }) {
			g.layout = code
		}
		r.step(script.Shell, asTyped(command), start, g.end, func(int) gist { return g })
		r.report(Fetching, r.packages(command), g)
	}
}

// quotesPipe finds a command that is made of programs whose names say nothing.
func (s *sentence) quotesPipe() bool {
	return s.All.Has(prose.Quoted) && strings.Contains(s.written(), "|")
}

// isAllQuoted reports whether a sentence is a piece of code, with a label or a number at most.
func (s *sentence) isAllQuoted() bool {
	return !slices.ContainsFunc(s.Tokens[min(2, len(s.Tokens)):], func(t prose.Token) bool { return !t.Tags.Has(prose.Quoted) })
}

// commandIn returns the command that opens a text. It reads no further, since one line may hold thousands.
func commandIn(text string, inString bool) string {
	for i := range len(text) {
		if c := text[i]; c == '\n' || c == '`' || c == '"' && inString {
			return text[:i]
		}
	}
	return text
}

// beforeCloser cuts a command where the quotation, emphasis or element around it ends.
func beforeCloser(command string) string {
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\':
			i++
		case c == '"' || c == '\'':
			length := strings.IndexByte(command[i+1:], c)
			if length < 0 || endsPipe().MatchString(command[max(0, i-20):i]) {
				return command[:i]
			}
			i += 1 + length
		case (c == '*' || c == '<' || c >= utf8.RuneSelf) && closer().MatchString(command[i:]):
			return command[:i]
		}
	}
	return strings.TrimRight(command, "_*")
}

var closer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\*\*(?:$|[^/])|[”’」»]|</[\w-]{1,20}>|<br ?/?>)`)
})

// endsPipe finds a pipe into a shell, after which a quotation mark can only close.
var endsPipe = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(intoShell + `$`) })

// asTyped undoes the escapes of a table or of HTML, as copying the rendered command would.
func asTyped(command string) string {
	command = strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(command, "_"), "RUN "), `\|`, "|")
	return strings.TrimRight(html.UnescapeString(command), ". ")
}

const intoShell = `\|\s*(?:sudo\s+)?(?:(?:ba|z)?sh|iex|python3?)`

// pipeIntoWords finds the end of a pipe into a shell, after which a sentence goes on.
var pipeIntoWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + intoShell + `)(?:[,;:]?\s+\(?[A-Za-z]+(?:[\s.,]|$)|[,)]|\.\s)`)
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

// opensCommand reports whether a command without backticks starts at the token i. Programs that are
// named like words count only after a colon.
func (s *sentence) opensCommand(i int) bool {
	word := strings.TrimPrefix(s.Tokens[i].Word, "_")
	afterColon := i > 0 && s.Tokens[i-1].Word == ":" && oneOf(word, "find", "for", "grep", "history", "zip", "node", "python", "gh", "scp", "rsync", "pbpaste", "printenv")
	return (afterColon || startsCommand(word)) && !strings.HasPrefix(s.text[s.Tokens[i].End:], `"`)
}

func startsCommand(word string) bool {
	return oneOf(word, "curl", "wget", "echo", "printf", "bash", "/bin/bash", "sh", "powershell", "powershell.exe", "iex", "iwr", "irm", "mshta", "nc", "cat", "tar", "env", "python3", "rm", "pip",
		"zsh", "/bin/zsh", "/bin/sh", "pwsh", "cmd.exe", "osascript", "certutil", "bitsadmin", "msiexec", "regsvr32", "rundll32", "invoke-restmethod", "invoke-webrequest")
}
