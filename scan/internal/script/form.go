package script

import (
	"regexp"
	"strings"
	"sync"

	"mcplatch/internal/decode"
)

// The signs of a script that was made to be unreadable.
const (
	leastMachineNames = 30  // such as _0x3fa2, which obfuscators make
	leastPadding      = 200 // spaces that push code out of sight
	leastBlankLines   = 500
	leastInvisible    = 64 // characters in a row, which can carry a payload
	leastPayload      = 8 << 10
	largePayload      = 100 << 10
	mostLoader        = 2 << 10 // the code around a payload that is the whole point of its script
)

// judgeForm looks at how a script is written. It needs no parse, so it has no limit of size.
func (a *analysis) judgeForm(language Language) {
	report := func(offset int, confidence Confidence, what string) {
		a.offset = offset
		a.report(Obfuscated, confidence, what, address{}, "")
		a.offset = 0
	}
	text := a.source
	if language == Unknown {
		return
	}
	if strings.Count(text, "_0x") >= leastMachineNames && strings.Count(text, "(_0x")+strings.Count(text, "=_0x")+strings.Count(text, "= _0x") >= leastMachineNames/6 {
		report(strings.Index(text, "_0x"), High, "was put through an obfuscator")
	}
	for _, sign := range []string{"__pyarmor__(", "eval(function(p,a,c,k,e,", "[][(![]+[])["} {
		if i := strings.Index(text, sign); i >= 0 && (i == 0 || text[i-1] == '\n' || text[i-1] == ';') {
			report(i, High, "was put through an obfuscator")
		}
	}
	if i := after(text, strings.Repeat(" ", leastPadding), " \t"); i >= 0 && hidesCode(text[i:]) {
		report(i, choose(strings.IndexByte(text[i:min(len(text), i+leastPadding)], '\n') < 0 && len(text)-i > leastPadding, High, Medium), "has code that padding pushes out of sight")
	}
	if i := after(text, strings.Repeat("\n", leastBlankLines), " \t\n"); i >= 0 {
		report(i, Medium, "has code that blank lines push out of sight")
	}
	if i := invisibleRun(text); i >= 0 {
		report(i, High, "holds a long run of invisible characters")
	}
	if len(text) < leastPayload || !holdsAny(text, "eval( exec( Function(") {
		return
	}
	switch start, end := longestEncodedRun(text); {
	case end-start >= leastPayload && len(text)-(end-start) < mostLoader && evaluates(language, text[:start]+text[end:]):
		report(start, High, "is little more than an encoded payload, which it runs")
	case end-start >= largePayload && len(text) > MaxSize:
		report(start, Medium, "holds a large encoded payload")
	}
}

// evaluator leaves out a pattern's exec and the like, which are methods.
var evaluator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^.\w])(?:eval|exec|Function)\(`) })

// evaluates reports whether code runs a text as code. JavaScript's exec only starts a command.
func evaluates(language Language, code string) bool {
	if language == JavaScript {
		code = strings.ReplaceAll(code, "exec(", "")
	}
	return evaluator().MatchString(code)
}

// after returns where text goes on after the first padding that does not end its line, or -1.
func after(text, padding, blanks string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], padding)
		if i < 0 {
			return -1
		}
		if from = len(text) - len(strings.TrimLeft(text[from+i:], blanks)); from < len(text) && text[from] != '\n' {
			return from
		}
	}
}

// hidesCode tells a statement from the rest of a wide table.
func hidesCode(rest string) bool {
	line, _, _ := strings.Cut(rest[:min(len(rest), maxEvidence)], "\n")
	return holdsAny(line, "require( eval exec import global[ global. function curl wget _0x")
}

func invisibleRun(text string) int {
	if !holdsAny(text, "\xF3\xA0 \xEF\xB8 \xE2\x80 \xE3\x85") {
		return -1
	}
	run := 0
	for i, r := range text {
		if r>>12 == 0xE0 || r>>4 == 0xFE0 || r >= 0x200B && r <= 0x200D || r == 0x3164 || r == 0xFFA0 {
			if run++; run == leastInvisible {
				return i
			}
		} else {
			run = 0
		}
	}
	return -1
}

// longestEncodedRun finds the longest stretch of base64, hexadecimal or character codes, in one string or a list of them.
func longestEncodedRun(text string) (start, end int) {
	from := 0
	for i := range len(text) {
		if c := text[i]; !decode.IsBase64(c) && c != ',' && c != '\\' && c != '"' && c != '\'' && (c != ' ' || i == 0 || text[i-1] != ',') {
			from = i + 1
		} else if i+1-from > end-start {
			start, end = from, i+1
		}
	}
	return start, end
}
