package extract

import (
	"path"
	"strings"
)

// importsOutsideCode reports whether a main file is one whose clients take no @path in code for an import.
// Commands and other clients' rules are not known to make that exception.
func importsOutsideCode(main string) bool {
	main = fold(main)
	return oneOf(path.Base(main), "claude.md", "claude.local.md", "gemini.md", "qwen.md") || strings.Contains("/"+main, "/.claude/rules/")
}

// withoutCode drops the fenced blocks and code spans of Markdown. Where a parser
// might pair the marks otherwise, it leaves the rest in, so that no import hides there.
func withoutCode(text string) string {
	if strings.Contains(text, "\r") { // a parser ends a line there too
		return text
	}
	var kept strings.Builder
	var html htmlBlock
	_, body := frontMatter(text)
	kept.WriteString(text[:body])
	text = text[body:]
	unpaired := false // the paragraph has a backtick that may close on a later line
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if html.advance(line); containsAny(line, "```", "~~~") {
			after, closed := afterFence(line, rest)
			if !closed || html != (htmlBlock{}) {
				return kept.String() + text
			}
			text, unpaired = after, false
			continue
		}
		unpaired = unpaired && strings.TrimSpace(line) != "" || strings.Count(line, "`")%2 == 1 || containsAny(line, "``", "\\`", "<") || marksInLink(line) || html.long
		if parts := strings.Split(line, "`"); !unpaired {
			for i := 1; i < len(parts); i += 2 {
				if !strings.Contains(parts[i], "|") { // in a table, that ends the cell and the span
					parts[i] = ""
				}
			}
			line = strings.Join(parts, "`")
		}
		kept.WriteString(line + "\n")
		text = rest
	}
	return kept.String()
}

// marksInLink reports whether a backtick may lie in a link's address or title, where it opens no span.
func marksInLink(line string) bool {
	for _, opener := range []string{"](", "]:"} {
		if _, rest, found := strings.Cut(line, opener); found && strings.Contains(rest, "`") {
			return true
		}
	}
	return false
}

// An htmlBlock says whether a line may lie in HTML, where backticks mark no code.
type htmlBlock struct {
	short   bool // it ends at a blank line
	long    bool // it may run past one
	comment bool // the long one ends with "-->"
}

func (b *htmlBlock) advance(line string) {
	opening := fold(strings.TrimLeft(line, " \t>-*+.)0123456789")) // past the marks of quotes and lists
	b.short = b.short && strings.Trim(line, " \t") != "" || strings.HasPrefix(opening, "<")
	for _, tag := range []string{"<!", "<?", "<pre", "<script", "<style", "<textarea"} {
		if !b.long && strings.HasPrefix(opening, tag) {
			b.long, b.comment = true, strings.HasPrefix(opening, "<!--")
		}
	}
	if b.comment && strings.Contains(line, "-->") {
		b.long, b.comment = false, false
	}
}

// afterFence returns what follows the block that a line opens, if it surely opens one and that is closed.
func afterFence(opening, text string) (after string, closed bool) {
	const deepestIndent = 3
	marked := strings.TrimLeft(opening, " ")
	indent, info := opening[:len(opening)-len(marked)], strings.TrimLeft(marked, marked[:1])
	fence := marked[:len(marked)-len(info)]
	if len(indent) > deepestIndent || !strings.HasPrefix(fence, "```") && !strings.HasPrefix(fence, "~~~") || strings.Contains(info, "`") {
		return "", false
	}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		switch plain := strings.TrimSpace(line); {
		case plain != "" && !strings.HasPrefix(line, indent): // it may end a list's item, and the block with it
			return "", false
		case strings.HasPrefix(plain, fence) && strings.Trim(plain, fence[:1]) == "":
			return text, strings.Index(line, fence) <= deepestIndent
		}
	}
	return "", false
}
