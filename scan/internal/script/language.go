package script

import (
	"path"
	"strings"
)

// A Language is one that scripts are written in.
type Language string

// The languages. TypeScript is read as JavaScript.
const (
	Unknown    Language = ""
	Shell      Language = "shell"
	Batch      Language = "batch"
	PowerShell Language = "PowerShell"
	JavaScript Language = "JavaScript"
	Python     Language = "Python"
	// Other stands for Ruby, Perl, PHP and the like, which are read line by line.
	Other Language = "a script"
)

// LanguageNamed returns the language of an interpreter, an extension without
// its dot, or the info string of a Markdown fence.
func LanguageNamed(name string) Language {
	switch strings.TrimRight(programName(name), "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "shell", "console", "command":
		return Shell
	case "cmd", "bat", "batch":
		return Batch
	case "powershell", "pwsh", "ps", "psm":
		return PowerShell
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node", "zx", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "javascript", "typescript":
		return JavaScript
	case "python", "pythonw", "py", "pyw", "pypy":
		return Python
	case "ruby", "rb", "perl", "pl", "php", "osascript", "applescript", "lua":
		return Other
	}
	return Unknown
}

// LanguageOf tells a file's language by its #! line, else by its extension.
func LanguageOf(name, text string) Language {
	if line, ok := strings.CutPrefix(strings.TrimPrefix(text, "\uFEFF"), "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			if language := LanguageNamed(word); language != Unknown {
				return language
			} else if programName(word) == "uv" {
				return Python
			}
		}
	}
	return LanguageNamed(strings.TrimPrefix(path.Ext(name), "."))
}

// programName is a program's name without its directory or Windows' extension.
func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

// among reports whether word is one of the space-separated words of list.
func among(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
	return false
}

// holdsAny reports whether text contains one of the space-separated parts.
func holdsAny(text, parts string) bool {
	for parts != "" {
		var part string
		if part, parts = firstWord(parts); part != "" && strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// firstWord splits one of this package's lists, which are ASCII. The word is empty between two blanks.
func firstWord(list string) (word, rest string) {
	for i := range len(list) {
		if list[i] <= ' ' {
			return list[:i], list[i+1:]
		}
	}
	return list, ""
}

// endsInAny reports whether text ends in one of the space-separated suffixes.
func endsInAny(text, suffixes string) bool {
	for suffixes != "" {
		var suffix string
		if suffix, suffixes = firstWord(suffixes); suffix != "" && strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}
