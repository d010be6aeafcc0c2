package script

import (
	"strconv"
	"strings"
)

// leastEscaped is how many letters spelt as codes make a string an encoded one.
const leastEscaped = 4

// unescape reads backslash escapes. Spelling ordinary letters that way is a kind of encoding.
func (a *analysis) unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain []byte
	letters := 0
	for rest := text; rest != ""; {
		if rest[0] != '\\' || len(rest) == 1 {
			plain, rest = append(plain, rest[0]), rest[1:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, choose[byte](rest[1] == '"', '"', '\''))
		switch {
		case err != nil:
			plain, rest = append(plain, rest[:2]...), rest[2:]
			continue
		case len(rest)-len(tail) > 2 && r|0x20 >= 'a' && r|0x20 <= 'z':
			letters++
		case isMark(r):
			r = '\uFFFD'
		}
		plain, rest = append(plain, string(r)...), tail
	}
	if letters >= leastEscaped {
		return a.revealed(text, string(plain))
	}
	return string(plain)
}

// format fills values into the %s, {} or {name} of a template, in order.
func (a *analysis) format(template string, values []string) (text string) {
	for len(values) > 0 {
		i := strings.IndexAny(template, "%{")
		if i < 0 || i+1 == len(template) {
			break
		}
		end := i + 2
		if template[i] == '{' {
			end = i + 1 + len(template[i+1:]) - len(strings.TrimLeftFunc(template[i+1:], isNameRune)) + 1
		}
		if end > len(template) || template[i] == '{' && template[end-1] != '}' || template[i] == '%' && !strings.Contains("sdbrq", template[i+1:end]) {
			text, template = a.join(text, template[:i+1]), template[i+1:]
			continue
		}
		text, template, values = a.join(a.join(text, template[:i]), values[0]), template[end:], values[1:]
	}
	return a.join(text, template) + a.traces(strings.Join(values, ""))
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' || r >= 0x80
}
