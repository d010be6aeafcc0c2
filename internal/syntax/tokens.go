package syntax

import (
	"strconv"
	"strings"
)

// Language says how source code writes comments and strings.
type Language uint8

// The languages.
const (
	JavaScript Language = iota // and TypeScript
	Python
	Go
)

// A token is a name, a string or a piece of punctuation.
type token struct {
	start, end  int32
	partner     int32 // of a bracket: the index of the other one
	kind        byte  // word, literal, operator, or the punctuation itself
	firstOnLine bool
}

const (
	word     = 'w'
	literal  = 's'
	operator = 'o' // of several characters, such as == and =>
)

const maxTokens = 1_000_000

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func tokenize(text string, language Language) []token {
	tokens := make([]token, 0, len(text)/6)
	var open []int32
	firstOnLine := true
	for i := 0; i < len(text) && len(tokens) < maxTokens; {
		kind, size := scanToken(text[i:], language)
		if kind == '/' && language == JavaScript && len(tokens) > 0 && strings.IndexByte("(,=:[!&|?{;", tokens[len(tokens)-1].kind) >= 0 {
			kind, size = operator, quotedSize(text[i:], "/", true)
		}
		t, index := token{start: int32(i), end: int32(i + size), kind: kind, firstOnLine: firstOnLine}, int32(len(tokens))
		i += size
		switch kind {
		case 0:
			firstOnLine = firstOnLine || text[t.start] == '\n'
			continue
		case '(', '[', '{':
			open = append(open, index)
		case ')', ']', '}':
			if len(open) == 0 {
				continue
			}
			t.partner, open = open[len(open)-1], open[:len(open)-1]
			tokens[t.partner].partner = index
		}
		tokens, firstOnLine = append(tokens, t), false
	}
	for _, unclosed := range open {
		tokens[unclosed].partner = int32(len(tokens))
	}
	return append(tokens, token{start: int32(len(text)), end: int32(len(text)), kind: ';'})
}

// scanToken measures the token that text starts with. Space and comments have kind 0.
func scanToken(text string, language Language) (kind byte, size int) {
	until := func(from int, end string, extra int) int {
		if i := strings.Index(text[from:], end); i >= 0 {
			return from + i + extra
		}
		return len(text)
	}
	switch c := text[0]; {
	case c <= ' ':
		return 0, 1
	case strings.HasPrefix(text, "//") && language == JavaScript:
		if end := strings.IndexAny(text, "\n\u2028\u2029"); end >= 0 {
			return 0, end
		}
		return 0, len(text)
	case c == '#' && language == Python, strings.HasPrefix(text, "//") && language == Go:
		return 0, until(1, "\n", 0)
	case strings.HasPrefix(text, "/*") && language != Python:
		return 0, until(2, "*/", 2)
	case strings.HasPrefix(text, "\u2028") || strings.HasPrefix(text, "\u2029"):
		return 0, len("\u2028")
	case language == Python && (strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, `'''`)):
		return literal, quotedSize(text, text[:3], false)
	case c == '`' && language == Go:
		return literal, until(1, "`", 1)
	case c == '"' || c == '\'' || c == '`':
		return literal, quotedSize(text, text[:1], c != '`')
	case isWordByte(c):
		for size < len(text) && isWordByte(text[size]) {
			size++
		}
		return word, size
	case strings.HasPrefix(text, ":="):
		return '=', 2
	case len(text) > 1 && (text[1] == '=' && strings.IndexByte("=!<>+-", c) >= 0 || text[:2] == "=>"):
		if strings.HasPrefix(text[2:], "=") {
			return operator, 3
		}
		return operator, 2
	}
	return text[0], 1
}

func quotedSize(text, quote string, oneLine bool) int {
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '\n' && oneLine:
			return i
		case text[i] == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return len(text)
}

// unquote decodes a string token, leaving unknown escapes as they are.
func unquote(raw string) string {
	quote := raw[:1]
	if len(raw) >= 6 && raw[:3] == strings.Repeat(quote, 3) {
		quote = raw[:3]
	}
	rest := strings.TrimSuffix(raw[len(quote):], quote)
	var text strings.Builder
	for {
		i := strings.IndexByte(rest, '\\')
		if i < 0 {
			return text.String() + rest
		}
		text.WriteString(rest[:i])
		r, _, tail, err := strconv.UnquoteChar(rest[i:], quote[0])
		if err != nil {
			r, tail = '\\', rest[i+1:]
		}
		text.WriteRune(r)
		rest = tail
	}
}
