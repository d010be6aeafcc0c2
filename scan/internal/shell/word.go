package shell

import "strings"

func (l *lexer) word(command *Command) Word {
	start := l.pos
	var text []byte
	for l.pos < len(l.text) {
		rest := l.text[l.pos:]
		n := 1
		switch c := rest[0]; c {
		case ' ', '\t', '\r', '\n', ';', '&', '|', '(', ')', '>':
			return Word{string(text), start, l.pos}
		case '<':
			if n = placeholder(rest); n == 0 {
				return Word{string(text), start, l.pos}
			}
		case '\'', '"':
			if end := l.closingQuote(start); end > 0 {
				text = l.quoted(text, end, command)
				continue
			}
		case '$', '`':
			if strings.HasPrefix(rest, "$'") {
				l.pos++
				continue
			}
			n = l.expansion(len(l.text), command)
		case '\\':
			if skip := continuation(rest); skip > 0 {
				l.pos += skip
				continue
			}
			drive := len(text) > 1 && text[1] == ':'
			if len(rest) > 1 && (rest[1] == '"' || l.dialect == POSIX && !drive) {
				l.pos++
			}
		}
		text = append(text, l.text[l.pos:l.pos+n]...)
		l.pos += n
	}
	return Word{string(text), start, l.pos}
}

// closingQuote finds the end of the quotation that opens at the current
// position. It returns 0 for an apostrophe and for a quote that never closes.
func (l *lexer) closingQuote(wordStart int) int {
	quote := l.text[l.pos]
	if l.unclosed[quote] {
		return 0
	}
	apostrophe := quote == '\'' && l.pos > wordStart && isLetter(l.text[l.pos-1])
	for i := l.pos + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		case c == quote:
			return i
		case c == '\n' && apostrophe:
			return 0
		case c == '\\' && quote == '"':
			i++
		}
	}
	l.unclosed[quote] = true
	return 0
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// quoted appends the quotation that closes at end, and moves past it.
func (l *lexer) quoted(text []byte, end int, command *Command) []byte {
	double := l.text[l.pos] == '"'
	escaped := "\"\\$`"
	if l.dialect == Windows {
		escaped = `"`
	}
	for l.pos++; l.pos < end; {
		n := 1
		switch c := l.text[l.pos]; {
		case !double:
			n = end - l.pos
		case c == '\\' && l.text[l.pos+1] == '\n':
			l.pos += 2
			continue
		case c == '\\' && l.pos+1 < end && strings.IndexByte(escaped, l.text[l.pos+1]) >= 0:
			l.pos++
		case c == '$' || c == '`':
			n = l.expansion(end, command)
		}
		text = append(text, l.text[l.pos:l.pos+n]...)
		l.pos += n
	}
	l.pos = end + 1
	return text
}

// expansion returns the length of the ${...}, $(...) or `...` at the current
// position, which ends before limit, or 1 if there is none.
func (l *lexer) expansion(limit int, command *Command) int {
	rest := l.text[l.pos:limit]
	opener, closer, inside := byte('`'), byte('`'), 1
	switch {
	case strings.HasPrefix(rest, "${"):
		opener, closer, inside = '{', '}', 2
	case strings.HasPrefix(rest, "$("):
		opener, closer, inside = '(', ')', 2
	case rest[0] == '$' || l.dialect == Windows:
		return 1
	}
	for i, depth := inside, 1; i < len(rest) && !l.unclosed[opener]; i++ {
		switch rest[i] {
		case closer:
			depth--
		case opener:
			depth++
		}
		if depth == 0 {
			if opener != '{' {
				command.Inner = append(command.Inner, Word{rest[inside:i], l.pos + inside, l.pos + i})
			}
			return i + 1
		}
	}
	l.unclosed[opener] = true
	return 1
}
