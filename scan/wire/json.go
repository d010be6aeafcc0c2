package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"iter"
	"strings"
)

const (
	maxDepth = 200
	// Up to this many keys, comparing each with the others beats a map.
	fewKeys = 16
	invalid = -1
)

// Members yields the decoded keys and raw values of a JSON object, repeats
// included. Anything else has no members.
func Members(raw []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		s := scanner{data: raw, trusting: true}
		s.object(s.space(0), 0, func(key, value []byte) bool { return yield(string(key), value) })
	}
}

// Elements yields the raw values of a JSON array. Anything else has none.
func Elements(raw []byte) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		s := scanner{data: raw, trusting: true}
		s.array(s.space(0), 0, func(value []byte) bool { return yield(value) })
	}
}

// Get follows a path of keys through nested objects, or returns nil. Letter
// case counts, and of a repeated key it takes the last, as clients do.
func Get(raw []byte, path ...string) json.RawMessage {
	for _, name := range path {
		s := scanner{data: raw, trusting: true}
		raw = nil
		s.object(s.space(0), 0, func(key, value []byte) bool {
			if string(key) == name {
				raw = value
			}
			return true
		})
	}
	return raw
}

// Text returns the string at a path as for [Get], or "" if there is none.
func Text(raw []byte, path ...string) string {
	if raw = Get(raw, path...); len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	return string(unquote(raw))
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // what is not a string has no text
	return []byte(text)
}

// A scanner validates JSON in one pass, without building anything. Its methods
// take an offset and return the one just past what they read, or invalid.
type scanner struct {
	data     []byte
	trusting bool // do not look for repeated keys
	repeated []byte
	tooDeep  bool
}

func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.data)) {
		return s.data[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	for c := s.at(i); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = s.at(i) {
		i++
	}
	return i
}

func (s *scanner) value(i, depth int) int {
	if depth > maxDepth {
		s.tooDeep = true
		return invalid
	}
	switch s.at(i) {
	case '{':
		return s.object(i, depth, nil)
	case '[':
		return s.array(i, depth, nil)
	case '"':
		return s.text(i)
	case 't':
		return s.literal(i, "true")
	case 'f':
		return s.literal(i, "false")
	case 'n':
		return s.literal(i, "null")
	}
	return s.number(i)
}

func (s *scanner) object(i, depth int, visit func(key, value []byte) bool) int {
	if s.at(i) != '{' {
		return invalid
	}
	if i = s.space(i + 1); s.at(i) == '}' {
		return i + 1
	}
	var keys keySet
	for {
		end := s.text(i)
		colon := s.space(end)
		if s.at(colon) != ':' {
			return invalid
		}
		key := unquote(s.data[i:end])
		if !s.trusting && !keys.add(key) {
			s.repeated, s.trusting = key, true
		}
		i = s.space(colon + 1)
		if end = s.value(i, depth+1); end == invalid || visit != nil && !visit(key, s.data[i:end:end]) {
			return invalid
		}
		switch i = s.space(end); s.at(i) {
		case '}':
			return i + 1
		case ',':
			i = s.space(i + 1)
		default:
			return invalid
		}
	}
}

func (s *scanner) array(i, depth int, visit func(value []byte) bool) int {
	if s.at(i) != '[' {
		return invalid
	}
	if i = s.space(i + 1); s.at(i) == ']' {
		return i + 1
	}
	for {
		end := s.value(i, depth+1)
		if end == invalid || visit != nil && !visit(s.data[i:end:end]) {
			return invalid
		}
		switch i = s.space(end); s.at(i) {
		case ']':
			return i + 1
		case ',':
			i = s.space(i + 1)
		default:
			return invalid
		}
	}
}

func (s *scanner) text(i int) int {
	if s.at(i) != '"' {
		return invalid
	}
	for i++; ; i++ {
		for i+8 <= len(s.data) && plain(binary.LittleEndian.Uint64(s.data[i:])) {
			i += 8
		}
		c := s.at(i)
		for ; c >= ' ' && c != '"' && c != '\\'; c = s.at(i) {
			i++
		}
		if c == '"' {
			return i + 1
		}
		if c != '\\' {
			return invalid
		}
		if i = s.escape(i + 1); i == invalid {
			return invalid
		}
	}
}

// plain reports whether eight bytes hold no quote, backslash or control character.
func plain(x uint64) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	quote, slash := x^(ones*'"'), x^(ones*'\\')
	return ((x-ones*' ')&^x|(quote-ones)&^quote|(slash-ones)&^slash)&highs == 0
}

// escape returns the offset of an escape's last byte.
func (s *scanner) escape(i int) int {
	switch s.at(i) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i
	case 'u':
		for range 4 {
			if i++; strings.IndexByte("0123456789abcdefABCDEF", s.at(i)) < 0 {
				return invalid
			}
		}
		return i
	}
	return invalid
}

func (s *scanner) literal(i int, word string) int {
	if end := i + len(word); end <= len(s.data) && string(s.data[i:end]) == word {
		return end
	}
	return invalid
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i) == 'e' || s.at(i) == 'E' {
		if i++; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(start int) int {
	i := start
	for '0' <= s.at(i) && s.at(i) <= '9' {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}

type keySet struct {
	few   [fewKeys][]byte
	count int
	many  map[string]struct{}
}

// add reports whether key is new.
func (k *keySet) add(key []byte) bool {
	for _, known := range k.few[:k.count] {
		if bytes.Equal(known, key) {
			return false
		}
	}
	if k.count < fewKeys {
		k.few[k.count] = key
		k.count++
		return true
	}
	if k.many == nil {
		k.many = map[string]struct{}{}
	}
	size := len(k.many)
	k.many[string(key)] = struct{}{}
	return len(k.many) > size
}
