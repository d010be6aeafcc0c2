package text

import "strings"

// Markdown returns s as inert inline Markdown that is also safe in a table
// cell. A forge links mentions, references and addresses after it has undone
// all escapes, so words that could be one are set as code.
func Markdown(s string) string {
	var out strings.Builder
	for i, word := range strings.Split(Terminal(s), " ") {
		if i > 0 && !strings.HasSuffix(out.String(), " ") {
			out.WriteByte(' ')
		}
		if !linkable(word) {
			escape(&out, word, out.Len() <= 1)
			continue
		}
		opened := strings.TrimLeft(word, `("'`)
		core := strings.TrimRight(opened, `)"'.,;`)
		if !linkable(core) {
			core = opened
		}
		out.WriteString(word[:len(word)-len(opened)] + codeSpans(core) + opened[len(core):])
	}
	return out.String()
}

// Prose is [Markdown] for a sentence that may hold `code spans`, which stay code.
func Prose(s string) string {
	var out strings.Builder
	write := func(piece string) {
		if strings.HasPrefix(piece, "`") && strings.HasSuffix(out.String(), "`") {
			out.WriteByte(' ') // two fences side by side would be read as one
		}
		out.WriteString(piece)
	}
	parts := strings.Split(s, "`")
	plain := 0 // the first part that is not yet written
	for i := 1; i < len(parts)-1; i += 2 {
		if strings.TrimSpace(parts[i]) != "" {
			write(Markdown(strings.Join(parts[plain:i], "`")))
			write(Code(parts[i]))
			plain = i + 1
		}
	}
	write(Markdown(strings.Join(parts[plain:], "`")))
	return out.String()
}

// linkable reports whether a forge might turn part of word into a link, a
// mention, an emoji or a formula.
func linkable(word string) bool {
	lower := strings.ToLower(word)
	if strings.ContainsAny(word, "@$") || strings.Contains(lower, "www.") || strings.Contains(word, "://") {
		return true
	}
	if _, rest, _ := strings.Cut(word, ":"); strings.Contains(rest, ":") {
		return true
	}
	for i := 1; i < len(lower); i++ {
		if isDigit(lower[i]) && hasAnySuffix(lower[:i], "#", "!", "gh-") {
			return true
		}
	}
	const shortCommit = 7
	bare := strings.Trim(word, `()"'.,;:`)
	return len(bare) >= shortCommit && skip(bare, 0, isHex) == len(bare) && strings.ContainsAny(bare, "0123456789")
}

// escape writes a word with its Markdown syntax disarmed. The first word may
// start a line, where more characters have a meaning.
func escape(out *strings.Builder, word string, first bool) {
	digits := skip(word, 0, isDigit)
	for i := range len(word) {
		special := false
		switch c := word[i]; c {
		case '\\', '`', '*', '[', ']', '<', '>', '&', '|', '~', '#':
			special = true
		case '!':
			special = i > 0 && word[i-1] == '<'
		case '_':
			special = i == 0 || i == len(word)-1 || !isAlnum(word[i-1]) || !isAlnum(word[i+1])
		case '-', '+', '=', '/', ':':
			special = first && i == 0
		case '.', ')':
			special = first && i > 0 && i == digits && i == len(word)-1
		}
		if special {
			out.WriteByte('\\')
		}
		out.WriteByte(word[i])
	}
}

// Code returns s as an inert code span that is also safe in a table cell. It
// is empty for a blank s.
func Code(s string) string { return strings.TrimSpace(codeSpans(Terminal(s))) }

// codeSpans puts each pipe outside the code spans. Inside one, a pipe must be
// escaped in a table and must not be escaped elsewhere.
func codeSpans(line string) string {
	parts := strings.Split(breakMarkers(line), "|")
	for i, part := range parts {
		if strings.TrimSpace(part) == "" {
			continue
		}
		if strings.ContainsAny(part[:1]+part[len(part)-1:], "` ") {
			part = " " + part + " "
		}
		fence := fenceFor(part, 1)
		parts[i] = fence + part + fence
	}
	return strings.Join(parts, `\|`)
}

// CodeBlock returns a fenced block of inert lines, ending in a line break.
func CodeBlock(language string, lines ...string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(breakMarkers(Terminal(line)) + "\n")
	}
	fence := fenceFor(body.String(), 3)
	return fence + language + "\n" + body.String() + fence + "\n"
}

// fenceFor returns a run of backticks that is longer than any in s.
func fenceFor(s string, atLeast int) string {
	for i := 0; i < len(s); i++ {
		end := skip(s, i, func(c byte) bool { return c == '`' })
		atLeast, i = max(atLeast, end-i+1), end
	}
	return strings.Repeat("`", atLeast)
}

// breakMarkers breaks up text that imitates the HTML comments that mark
// mcplatch's own posts. A code span does not help, because the marks are searched
// for in the Markdown source.
func breakMarkers(s string) string {
	const name = "mcplatch"
	parts := strings.Split(s, "<!--")
	for i := 1; i < len(parts); i++ {
		if rest := strings.TrimLeft(parts[i], " "); len(rest) >= len(name) && strings.EqualFold(rest[:len(name)], name) {
			parts[i] = `\` + parts[i]
		}
	}
	return strings.Join(parts, "<!--")
}
