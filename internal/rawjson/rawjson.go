// Package rawjson reads strict JSON in place, without building a tree. Unlike
// encoding/json it respects letter case, shows repeated keys, and leaves every
// value in the bytes that it was written in.
//
// It is for messages. Files that people write go to package jsontree, which
// allows comments and recovers from faults.
package rawjson

import (
	"encoding/json"
	"errors"
	"iter"
)

// MaxDepth is how many containers may enclose a value. Only [Valid] and [Next]
// read further.
const MaxDepth = 200

// The ways in which [ScanObject] fails.
var (
	ErrSyntax  = errors.New("not one JSON object")
	ErrTooDeep = errors.New("nested too deeply")
)

// Valid is a faster [json.Valid].
func Valid(data []byte) bool {
	const maxDepthOfEncodingJSON = 10_000
	s := scanner{data: data, maxDepth: maxDepthOfEncodingJSON}
	return s.verdict(s.value(s.space(0), 0)) == nil
}

// ValueEnd returns where the value that starts at an offset ends, if it is valid and
// nothing in it lies inside more than maxDepth of its containers.
func ValueEnd(data []byte, start, maxDepth int) (end int, ok bool) {
	s := scanner{data: data, maxDepth: maxDepth}
	end = s.value(start, 0)
	return end, end != invalid
}

// ScanObject checks that data is exactly one object, and visits its members on
// the way. It returns the first key that is written twice in any one object, at
// whatever depth, or nil.
func ScanObject(data []byte, visit func(key, value []byte)) (repeated []byte, err error) {
	s := scanner{data: data, maxDepth: MaxDepth, findRepeats: true}
	end := s.object(s.space(0), 0, func(key, value []byte) bool {
		visit(key, value)
		return true
	})
	return s.repeated, s.verdict(end)
}

// Split returns the elements of data if it is exactly one array of at most
// limit elements, and otherwise nil.
func Split(data []byte, limit int) (elements []json.RawMessage) {
	s := scanner{data: data, maxDepth: MaxDepth}
	end := s.array(s.space(0), 0, func(element []byte) bool {
		elements = append(elements, element)
		return len(elements) <= limit
	})
	if s.verdict(end) != nil {
		return nil
	}
	return elements
}

// Members yields the decoded keys and raw values of an object, repeats
// included. Anything else has no members.
func Members(raw []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		s := scanner{data: raw, maxDepth: MaxDepth}
		s.object(s.space(0), 0, func(key, value []byte) bool { return yield(string(key), value) })
	}
}

// Elements yields the raw values of an array. Anything else has none.
func Elements(raw []byte) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		s := scanner{data: raw, maxDepth: MaxDepth}
		s.array(s.space(0), 0, func(value []byte) bool { return yield(value) })
	}
}

// Get follows a path of keys through nested objects, or returns nil. Letter
// case counts, and of a repeated key it takes the last, as clients do.
func Get(raw []byte, path ...string) json.RawMessage {
	for _, name := range path {
		s := scanner{data: raw, maxDepth: MaxDepth}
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
	return Unescape(string(raw[1 : len(raw)-1]))
}

// IsNull reports whether a value is null or absent.
func IsNull(raw []byte) bool { return raw == nil || string(raw) == "null" }

// IsObject reports whether a value, with no space before it, is an object.
func IsObject(raw []byte) bool { return len(raw) > 0 && raw[0] == '{' }
