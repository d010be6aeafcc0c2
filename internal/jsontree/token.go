package jsontree

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mcplatch/internal/rawjson"
)

// skip passes space, comments and merge markers, and reports whether any text
// is left.
func (p *parser) skip() bool {
	for p.pos < len(p.text) {
		rest := p.text[p.pos:]
		switch c := rest[0]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.pos++
		case c == '"' || c == ':' || c == ',' || c == '{' || c == '}' || c == '[' || c == ']':
			return true
		case c == '/' && p.skipComment():
		case c == '#':
			p.fail(p.pos, "a comment starts with # instead of //")
			p.skipLine()
		case IsMergeMarker(rest):
			p.fail(p.pos, "it holds an unresolved merge conflict")
			p.skipLine()
		default:
			r, size := utf8.DecodeRuneInString(rest)
			if !unicode.IsSpace(r) && r != '\uFEFF' && r != '\u200B' {
				return true
			}
			p.fail(p.pos, "there is a space character that JSON does not allow")
			p.pos += size
		}
	}
	return false
}

// skipComment passes a comment, and reports whether one starts here.
func (p *parser) skipComment() bool {
	switch rest := p.text[p.pos:]; {
	case strings.HasPrefix(rest, "//"):
		p.skipLine()
	case strings.HasPrefix(rest, "/*"):
		_, after, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			p.fail(p.pos, "the comment that opens here is never closed")
		}
		p.pos = len(p.text) - len(after)
	default:
		return false
	}
	return true
}

// IsMergeMarker reports whether text starts with one of the lines that git
// writes around a conflict.
func IsMergeMarker(text string) bool {
	switch text[:min(len(text), 7)] {
	case "<<<<<<<", "=======", ">>>>>>>", "|||||||":
		return true
	}
	return false
}

func (p *parser) skipLine() {
	for i, r := range p.text[p.pos:] {
		if r == '\u2028' || r == '\u2029' {
			p.fail(p.pos+i, "a comment holds a Unicode line separator, which only some clients take for its end")
		} else if r != '\n' && r != '\r' {
			continue
		}
		p.pos += i
		return
	}
	p.pos = len(p.text)
}

// bare reads a word without quotes. A template such as ${{ secrets.X }} is one word.
func (p *parser) bare() string {
	start, open := p.pos, 0
	for ; p.pos < len(p.text); p.pos++ {
		rest := p.text[p.pos:]
		switch c := rest[0]; {
		case p.pos == start:
		case c == '\n' || c == '\r':
			return p.text[start:p.pos]
		case c == '{' && (open > 0 || p.text[p.pos-1] == '$'):
			open++
		case c == '}' && open > 0:
			open--
		case open == 0 && (strings.IndexByte(" \t,:[]{}\"", c) >= 0 || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")):
			return p.text[start:p.pos]
		}
	}
	return p.text[start:]
}

// quoted reads a string. One that is not closed ends with its line.
func (p *parser) quoted() string {
	open, quote := p.pos, p.text[p.pos]
	if quote != '"' {
		p.fail(open, "a string is in single quotes")
	}
	decoded := p.buffer[:0]
	p.pos++
	plain := p.pos // where the text not yet copied to decoded starts
	for p.pos < len(p.text) && p.text[p.pos] != quote && p.text[p.pos] != '\n' {
		if p.text[p.pos] != '\\' {
			if p.text[p.pos] < ' ' {
				p.fail(p.pos, "a string holds a control character or is not closed")
			}
			p.pos = endOfPlain(p.text, p.pos+1, quote)
			continue
		}
		decoded = append(decoded, p.text[plain:p.pos]...)
		decoded = utf8.AppendRune(decoded, p.escape())
		plain = p.pos
	}
	text := p.text[plain:p.pos]
	if len(decoded) > 0 {
		text, p.buffer = string(decoded)+text, decoded
	}
	if p.pos < len(p.text) && p.text[p.pos] == quote {
		p.pos++
		return text
	}
	p.fail(open, "the string that opens here is not closed on its line")
	return strings.TrimRight(text, ",\r")
}

// endOfPlain returns the offset of the next quote, backslash or control character.
func endOfPlain(text string, i int, quote byte) int {
	for i < len(text) && text[i] >= ' ' && text[i] != quote && text[i] != '\\' {
		i++
	}
	return i
}

// escape reads one escape. An unknown one is a plain backslash, as its author
// meant it in a Windows path.
func (p *parser) escape() rune {
	r, size := rawjson.DecodeEscape(p.text[p.pos:])
	if size == 1 {
		p.fail(p.pos, `a string holds an unknown escape; write a backslash as \\`)
	}
	p.pos += size
	return r
}
