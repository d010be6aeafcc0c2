package script

import (
	"regexp"
	"strings"
	"sync"
)

// shellStrings finds the command lines that Ruby, Perl, PHP and AppleScript hand to a shell.
var shellStrings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:system|exec|shell_exec|passthru|popen|spawn|do shell script)[ (]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')` +
		"|(?:^|=)\\s*`([^`]*)`|(?:%x|\\bqx)[({](.*)[)}]")
})

// evaluation finds a call that runs text as code, and not a word in a message or a pattern.
var evaluation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[;={(@]|\bthen|\bdo)\s*(?:instance_)?eval[ (]+([^\s{].*)`)
})

// waitingShell finds the start of a shell that is given no command or file to run, and so waits for its input.
var waitingShell = sync.OnceValue(func() *regexp.Regexp {
	const shell = `["'](?:/bin/)?(?:ba|z)?sh(?: -i[^"']*)?["']`
	return regexp.MustCompile(`proc_open\(` + shell + `|(?:exec|spawn|system|command|new|processbuilder)[ (]+` + shell + `\s*(?:$|[^,\s]|,\s*(?:["']-i|:?in\b|0))`)
})

var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:my |our )?([$@]?\w+)\s*=[^=~](.*)`) })

// byLines reads a language that has no reader of its own. It knows command lines, text that is
// fetched or decoded and then run, and secrets that are read and then sent, at once or through variables.
func (a *analysis) byLines(text string) {
	foreign, offset := map[string]string{}, 0
	leaks := leakFinder{analysis: a, paths: map[string]string{}, held: map[string]string{}}
	for line := range strings.Lines(text) {
		a.at(offset)
		offset += len(line)
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.HasPrefix(line, "//") || !a.spend(len(line)) {
			continue
		}
		var printed string
		if holdsAny(line, "system exec passthru popen spawn shell ` %x qx") {
			for _, found := range shellStrings().FindAllStringSubmatch(line, maxRounds) {
				printed += a.traces(a.run(Shell, strings.ReplaceAll(strings.Join(found[1:], ""), `\"`, `"`)))
			}
		}
		if a.tiesShell(strings.ToLower(line)) {
			a.remoteShell(a.connect(unknown))
		}
		leaks.read(line, printed)
		if source := a.foreignIn(line); source != "" {
			if found := assignment().FindStringSubmatch(line); found != nil {
				foreign[found[1]] = source
			}
		}
		if !strings.Contains(line, "eval") {
			continue
		}
		if found := evaluation().FindStringSubmatch(line); found != nil {
			name := found[1][:len(found[1])-len(strings.TrimLeftFunc(found[1], isNameRune))]
			a.runsForeign(foreign[name]+a.foreignIn(found[1]), false)
		}
	}
}

// tiesShell reports whether a line, in lower case, starts a shell whose input is a socket.
func (a *analysis) tiesShell(line string) bool {
	if holdsAny(line, "socket fsockopen") && holdsAny(line, "exec system( popen") && holdsAny(line, "/sh /bash popen") {
		return true
	}
	return holdsAny(line, "exec spawn system( proc_open command processbuilder") && waitingShell().MatchString(line) && !strings.Contains(line, `"-c"`) &&
		a.mentions("net.dial(", "tcpstream::connect", "tcpsocket.", "fsockopen(", "socket::inet", "sockaddr_in(", "new socket(") && a.mentions("stdin", "<&", "getinputstream")
}

// foreignIn returns the mark of what an expression fetches or decodes, if it does.
func (a *analysis) foreignIn(expression string) string {
	lower := strings.ToLower(expression)
	if i := strings.Index(lower, "://"); i >= 0 && holdsAny(lower, "file_get_contents open get curl wget") {
		url, _, _ := strings.Cut(strings.ReplaceAll(expression[i:min(len(expression), i+maxEvidence)], "'", `"`), `"`)
		return a.mark(fetched, "https"+url)
	}
	if holdsAny(lower, "base64_decode decode_base64 decode64 pack(") {
		return a.revealed(expression, "")
	}
	return ""
}
