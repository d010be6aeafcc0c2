package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"mcplatch/internal/jsontree"
)

// Properties reads a Java .properties file as one object of strings.
func Properties(text string) (*jsontree.Node, error) {
	root := &jsontree.Node{Kind: jsontree.Object, End: len(text)}
	for end := 0; ; {
		start := len(text) - len(strings.TrimLeft(text[end:], " \t\f\r\n"))
		switch {
		case start == len(text):
			return root, nil
		case len(root.Members) == MaxValues:
			return root, fault(text, start, fmt.Sprintf("it has more than %d values", MaxValues), true)
		case text[start] == '#' || text[start] == '!':
			end = start + strings.IndexAny(text[start:], "\r\n")
			if end < start {
				end = len(text)
			}
			continue
		}
		key, keyEnd := property(text, start, "=: \t\f\r\n")
		rest := strings.TrimLeft(text[keyEnd:], " \t\f")
		if strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, ":") {
			rest = strings.TrimLeft(rest[1:], " \t\f")
		}
		value := &jsontree.Node{Kind: jsontree.String, Start: len(text) - len(rest)}
		value.Text, value.End = property(text, value.Start, "\r\n")
		value.Text = strings.TrimSpace(value.Text)
		root.Members, end = append(root.Members, jsontree.Member{Key: key, KeyStart: start, KeyEnd: keyEnd, Value: value}), value.End
	}
}

// property decodes a key or value, which ends at the first of stops that is not escaped.
func property(text string, at int, stops string) (decoded string, end int) {
	var plain strings.Builder
	for ; at < len(text) && strings.IndexByte(stops, text[at]) < 0; at++ {
		if text[at] != '\\' || at+1 == len(text) {
			plain.WriteByte(text[at])
			continue
		}
		if rest := text[at+1:]; rest[0] == '\r' || rest[0] == '\n' {
			rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
			at = len(text) - len(strings.TrimLeft(rest, " \t\f")) - 1
		} else if r, _, tail, err := strconv.UnquoteChar(text[at:], 0); err == nil && strings.IndexByte("utnrf", rest[0]) >= 0 {
			plain.WriteRune(r)
			at = len(text) - len(tail) - 1
		} else {
			plain.WriteByte(rest[0])
			at++
		}
	}
	return plain.String(), at
}
