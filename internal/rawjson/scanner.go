package rawjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	// Up to this many keys, comparing each with the others beats a map.
	fewKeys = 16
	invalid = -1
)

// A scanner validates JSON in one pass, without building anything. Its methods
// take an offset and return the one just past what they read, or invalid.
type scanner struct {
	data        []byte
	maxDepth    int
	findRepeats bool
	repeated    []byte // the first key that was written twice in one object
	tooDeep     bool
	lastEscape  int // the offset of the latest escape in any string
}

// verdict turns the end of the first value into the result for all of the data.
func (s *scanner) verdict(end int) error {
	switch {
	case s.tooDeep:
		return ErrTooDeep
	case s.space(end) != len(s.data):
		return ErrSyntax
	}
	return nil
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
	if depth > s.maxDepth {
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
	if s.findRepeats {
		return s.members(i, depth, new(keySet), visit)
	}
	return s.members(i, depth, nil, visit)
}

func (s *scanner) members(i, depth int, keys *keySet, visit func(key, value []byte) bool) int {
	if s.at(i) != '{' {
		return invalid
	}
	if i = s.space(i + 1); s.at(i) == '}' {
		return i + 1
	}
	for {
		end := s.text(i)
		colon := s.space(end)
		if s.at(colon) != ':' {
			return invalid
		}
		key := s.data[i+1 : end-1]
		if s.lastEscape > i && (s.findRepeats || visit != nil) {
			key = []byte(Unescape(string(key)))
		}
		if s.findRepeats && !keys.add(key) {
			s.repeated, s.findRepeats = key, false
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
		i = skipPlain(s.data, i)
		c := s.at(i)
		if c == '"' {
			return i + 1
		}
		if c != '\\' {
			return invalid
		}
		s.lastEscape = i
		if i = s.escape(i + 1); i == invalid {
			return invalid
		}
	}
}

// skipPlain returns the offset of the next quote, backslash or control
// character, or the length of data. It tests eight bytes at a time.
func skipPlain(data []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(data); i += 8 {
		x := binary.LittleEndian.Uint64(data[i : i+8])
		quote, slash := x^(ones*'"'), x^(ones*'\\')
		// A subtraction sets the high bit of an ASCII byte only if it wraps around.
		if found := ((x - ones*' ') | (quote - ones) | (slash - ones)) &^ x & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] >= ' ' && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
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

// A keySet holds the keys of one object.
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
