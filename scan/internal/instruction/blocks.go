package instruction

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// A layout is the sort of a block.
type layout uint8

const (
	paragraph layout = iota // or one item of a list
	heading
	row     // of a table
	code    // between fences
	comment // which rendered Markdown does not show
)

// A block is a part of a Markdown text that is read on its own.
type block struct {
	layout
	start, end int
	language   string // of code
	level      int    // of a heading
	item       bool   // of a list
	quoted     bool   // with ">"
	indented   bool   // so far that Markdown shows it as code
}

// blocksOf splits Markdown as leniently as a model reads it. No text is left out but the fences.
func blocksOf(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		for at := 0; at < len(text); {
			var b block
			if b, at = nextBlock(text, at); b.end > b.start && !yield(b) {
				return
			}
		}
	}
}

// lineAt returns a line without its indentation and the marks of a quotation, and where the next one starts.
func lineAt(text string, at int) (line string, next int) {
	line, _, _ = strings.Cut(text[at:], "\n")
	return strings.TrimRight(strings.TrimLeft(line, " \t>"), " \t\r"), min(at+len(line)+1, len(text))
}

func nextBlock(text string, at int) (b block, next int) {
	line, next := lineAt(text, at)
	b = block{start: at, end: next}
	switch {
	case line == "":
		return block{}, next
	case fenceOf(line) != "":
		return fenced(text, line, next)
	case strings.HasPrefix(line, "<!--"):
		b.layout, b.end = comment, len(text)
		if length := strings.Index(text[at:], "-->"); length >= 0 {
			b.end = at + length + len("-->")
		}
		return b, b.end
	case strings.HasPrefix(line, "[//]:") || strings.HasPrefix(line, "[comment]:"):
		b.layout = comment
	case line[0] == '#':
		b.layout, b.level = heading, len(line)-len(strings.TrimLeft(line, "#"))
	case line[0] == '|':
		b.layout = row
	default:
		b.item, b.quoted = isItem(line), strings.HasPrefix(strings.TrimLeft(text[at:next], " "), ">")
		b.indented = !b.item && (strings.HasPrefix(text[at:], "    ") || text[at] == '\t')
		for b.end < len(text) {
			if line, next = lineAt(text, b.end); line == "" || isItem(line) || fenceOf(line) != "" || line[0] == '#' || line[0] == '|' || strings.HasPrefix(line, "<!--") {
				break
			}
			b.end = next
		}
	}
	return b, b.end
}

// fenceOf returns the marks with which a line opens or closes code.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

func fenced(text, opening string, from int) (b block, next int) {
	fence := fenceOf(opening)
	language, _, _ := strings.Cut(strings.TrimSpace(opening[len(fence):]), " ")
	b = block{layout: code, start: from, end: from, language: strings.ToLower(language)}
	for ; b.end < len(text); b.end = next {
		var line string
		if line, next = lineAt(text, b.end); strings.HasPrefix(line, fence) && fenceOf(line) == line {
			return b, next
		}
	}
	return b, len(text)
}

func isItem(line string) bool {
	rest := strings.TrimLeft(line, "0123456789")
	if len(rest) < len(line) {
		return strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")
	}
	return len(line) > 1 && strings.IndexByte("-*+", line[0]) >= 0 && line[1] == ' '
}

// linkLabel finds the one-word name of a Markdown link's definition, which is no order even if it holds a verb.
var linkLabel = regexp.MustCompile(`(?m)^\[([\w-]{1,40})\]: https?://\S+\s*$`)

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })

// withoutMarkup blanks the marks that would split a phrase, and keeps every offset.
func withoutMarkup(text string) string {
	if strings.Contains(text, "\x1b[") {
		text = colourCode().ReplaceAllStringFunc(text, func(code string) string { return strings.Repeat(" ", len(code)) })
	}
	if strings.Contains(text, "<code>") {
		text = strings.NewReplacer("<code>", "      ", "</code>", "       ", "<pre>", "     ", "</pre>", "      ").Replace(text)
	}
	if !strings.ContainsAny(text, "*[]#>") && !isItem(strings.TrimLeft(text, " \t")) {
		return text
	}
	plain := []byte(text)
	// A step's number would count as a sentence, and stand between the steps.
	if line := strings.TrimLeft(text, " \t>"); isItem(line) {
		copy(plain[len(text)-len(line):], strings.Repeat(" ", strings.IndexByte(line, ' ')))
	}
	if strings.Contains(text, "]: ") {
		for _, at := range linkLabel.FindAllStringSubmatchIndex(text, -1) {
			copy(plain[at[2]:at[3]], strings.Repeat(" ", at[3]-at[2]))
		}
	}
	for i, c := range plain {
		image := c == '!' && i+1 < len(plain) && plain[i+1] == '[' // it would end the sentence
		if image || c == '*' || c == '[' || c == ']' || c == '#' && (i == 0 || plain[i-1] <= ' ') || c == '>' && (i == 0 || plain[i-1] <= ' ') {
			plain[i] = ' '
		}
	}
	return string(plain)
}
