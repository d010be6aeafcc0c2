package pin

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth is how deeply a definition may nest and still be compared part by
// part. A deeper one is compared and stored as one piece of text.
const maxDepth = 500

type shape uint8

const (
	literal shape = iota // true, false or null
	number
	str
	array
	object
)

// A value is JSON without loss: numbers keep their digits, strings their lone
// surrogates (as WTF-8) and objects their duplicate keys.
type value struct {
	shape shape
	key   string  // under which its object holds it
	text  string  // of a scalar
	items []value // of an array, or of an object and sorted by key
	// neutral stands for text in comparisons, if it is set.
	neutral string
	offset  int
}

func stringValue(key, text string) value { return value{shape: str, key: key, text: text} }

// member returns what an object holds under key. Like clients, it takes the
// last of several.
func (v *value) member(key string) *value {
	if v.shape != object {
		return nil
	}
	for i := len(v.items) - 1; i >= 0; i-- {
		if v.items[i].key == key {
			return &v.items[i]
		}
	}
	return nil
}

var errTooDeep = errors.New("values are nested too deeply")

// readDefinition never fails: what it cannot take apart, it keeps as a string.
func readDefinition(raw []byte) value {
	v, err := readValue(raw, maxDepth)
	if err != nil {
		return stringValue("", string([]rune(string(raw))))
	}
	return v
}

func readValue(data []byte, depth int) (value, error) {
	if !json.Valid(data) {
		return value{}, json.Unmarshal(data, new(json.RawMessage))
	}
	r := reader{source: string(data), stack: make([]value, 0, 16)}
	return r.value(depth)
}

// A reader walks text that is known to be valid JSON.
type reader struct {
	source string
	at     int
	stack  []value // the items of the containers that are open
}

// peek skips to the next token. In valid JSON, separators say nothing.
func (r *reader) peek() byte {
	for r.source[r.at] <= ' ' || r.source[r.at] == ',' || r.source[r.at] == ':' {
		r.at++
	}
	return r.source[r.at]
}

func (r *reader) value(depth int) (value, error) {
	first := r.peek()
	v := value{offset: r.at}
	switch first {
	case '"':
		v.shape, v.text = str, r.string()
	case '[', '{':
		return r.container(first, depth)
	default:
		for r.at < len(r.source) && r.source[r.at] > ' ' && strings.IndexByte(",]}", r.source[r.at]) < 0 {
			r.at++
		}
		v.text = r.source[v.offset:r.at]
		if first <= '9' {
			v.shape = number
		}
	}
	return v, nil
}

func (r *reader) container(open byte, depth int) (value, error) {
	if depth == 0 {
		return value{}, errTooDeep
	}
	v := value{shape: array, offset: r.at}
	if open == '{' {
		v.shape = object
	}
	start := len(r.stack)
	for r.at++; r.peek() != ']' && r.peek() != '}'; {
		var key string
		if v.shape == object {
			key = r.string()
		}
		item, err := r.value(depth - 1)
		if err != nil {
			return value{}, err
		}
		item.key = key
		r.stack = append(r.stack, item)
	}
	r.at++
	v.items, r.stack = slices.Clone(r.stack[start:]), r.stack[:start]
	if v.shape == object {
		// The order of duplicates decides which one a client takes.
		slices.SortFunc(v.items, func(a, b value) int {
			return cmp.Or(strings.Compare(a.key, b.key), a.offset-b.offset)
		})
	}
	return v, nil
}

func (r *reader) string() string {
	start, escaped := r.at+1, false
	for r.at = start; r.source[r.at] != '"'; r.at++ {
		if r.source[r.at] == '\\' {
			escaped = true
			r.at++
		}
	}
	body := r.source[start:r.at]
	r.at++
	if !utf8.ValidString(body) {
		body = string([]rune(body)) // U+FFFD, which is what a client reads
	}
	if escaped {
		return unescape(body)
	}
	return body
}

func unescape(body string) string {
	text := make([]byte, 0, len(body))
	for {
		plain, rest, found := strings.Cut(body, `\`)
		text = append(text, plain...)
		if !found {
			return string(text)
		}
		if rest[0] != 'u' {
			text, body = append(text, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, rest[0])]), rest[1:]
			continue
		}
		r := codeUnit(rest[1:])
		body = rest[5:]
		if utf16.IsSurrogate(r) && strings.HasPrefix(body, `\u`) {
			if pair := utf16.DecodeRune(r, codeUnit(body[2:])); pair != utf8.RuneError {
				r, body = pair, body[6:]
			}
		}
		if utf16.IsSurrogate(r) {
			text = append(text, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
}

func codeUnit(digits string) rune {
	unit, _ := strconv.ParseUint(digits[:4], 16, 16) // the text is valid JSON
	return rune(unit)
}
