// Package shell splits command lines into words without running or expanding
// anything. Unlike a shell's parser it rejects nothing, because the lines come
// from Makefiles, batch files and READMEs too, and hold ${{ templates }} and
// <placeholders>.
package shell

import (
	"iter"
	"strings"
)

// MaxWords is where a command is cut off; the rest is read as the next one.
const MaxWords = 1 << 16

// Dialect says how a backslash is read.
type Dialect bool

// The dialects.
const (
	POSIX   Dialect = false
	Windows Dialect = true
)

// A Word is text with its quotes taken off, and the bytes that it came from.
type Word struct {
	Text       string
	Start, End int
}

// A Command is one simple command.
type Command struct {
	Words  []Word
	Inputs []Word // here-documents, and the name of a file after <
	Inner  []Word // what stands in $(...) and backticks
	Output string // the file after >
	Piped  bool   // its output goes to the next command
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// Commands yields the simple commands of a script, in order.
func Commands(script string, dialect Dialect) iter.Seq[Command] {
	return func(yield func(Command) bool) {
		l := lexer{text: script, dialect: dialect}
		for l.pos < len(l.text) {
			command := l.command()
			if len(command.Words)+len(command.Inputs) > 0 && !yield(command) {
				return
			}
		}
	}
}

// Split returns the words of a line's first command.
func Split(line string, dialect Dialect) []string {
	for command := range Commands(line, dialect) {
		return Texts(command.Words)
	}
	return nil
}

type lexer struct {
	text    string
	dialect Dialect
	pos     int
	bodyEnd int // where the here-documents of the current line end
	// unclosed notes the openers that are known to have no end, so that a
	// flood of them costs one search.
	unclosed [128]bool
}

func (l *lexer) command() (command Command) {
	for l.pos < len(l.text) && len(command.Words) < MaxWords {
		rest := l.text[l.pos:]
		if n := continuation(rest); n > 0 {
			l.pos += n
			continue
		}
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\r':
			l.pos++
		case c == '#':
			l.pos = lineEnd(l.text, l.pos)
		case c == '\n':
			l.pos = max(l.pos+1, l.bodyEnd)
			return command
		case strings.HasPrefix(rest, "||"):
			l.pos += 2
			return command
		case strings.IndexByte(";&|()", c) >= 0:
			l.pos++
			command.Piped = c == '|'
			return command
		case c == '>', c == '<' && placeholder(rest) == 0, (c == '1' || c == '2') && strings.HasPrefix(rest[1:], ">"):
			l.redirect(&command)
		default:
			command.Words = append(command.Words, l.word(&command))
		}
	}
	return command
}

func (l *lexer) redirect(command *Command) {
	rest := l.text[l.pos:]
	operator := rest[:len(rest)-len(strings.TrimLeft(rest[1:], "<>&-"))]
	l.pos = len(l.text) - len(strings.TrimLeft(rest[len(operator):], " \t"))
	target := l.word(command)
	switch operator {
	case "<<", "<<-":
		if strings.IndexAny(target.Text, "$0123456789") != 0 { // else it is a shift, as in ((1 << 2))
			command.Inputs = append(command.Inputs, l.hereDocument(target.Text))
		}
	case "<", "<<<":
		command.Inputs = append(command.Inputs, target)
	case ">", ">>", "1>", "1>>":
		command.Output = target.Text
	}
}

func (l *lexer) hereDocument(delimiter string) Word {
	start := l.bodyEnd
	if start <= l.pos {
		start = min(lineEnd(l.text, l.pos)+1, len(l.text))
	}
	end := start
	l.bodyEnd = len(l.text)
	for line := range strings.Lines(l.text[start:]) {
		if strings.TrimSpace(line) == delimiter {
			l.bodyEnd = end + len(line)
			break
		}
		end += len(line)
	}
	return Word{l.text[start:end], start, end}
}

func lineEnd(text string, from int) int {
	if i := strings.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}

// continuation returns the length of an escaped line end in any dialect.
func continuation(text string) int {
	if text[0] != '\\' && text[0] != '`' && text[0] != '^' {
		return 0
	}
	rest := strings.TrimLeft(text[1:], " \r")
	if !strings.HasPrefix(rest, "\n") {
		return 0
	}
	return len(text) - len(rest) + 1
}

// placeholder returns the length of a <word for the reader to fill in>.
func placeholder(text string) int {
	const longest = 80
	end := 1 + strings.IndexAny(text[1:min(len(text), longest)], "<>;|&\n\"'")
	if end < 2 || text[end] != '>' || text[1] == ' ' || text[end-1] == ' ' {
		return 0
	}
	return end + 1
}
