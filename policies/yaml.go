package policies

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/decode"
	"mcplatch/internal/spell"
)

// MaxSize is the size of the largest policy file, in bytes.
const MaxSize = 1 << 20

const (
	maxDepth  = 16
	maxValues = 200_000 // counted with aliases expanded
)

// An Error says why a policy file cannot be used.
type Error struct {
	File    string
	Line    int // 0 when it is about the whole file
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

func errorAt(n *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: n.Line, Message: fmt.Sprintf(format, args...)}
}

// document returns the file's one YAML document, within the limits. It is a
// null for an empty file.
func document(data []byte) (*yaml.Node, *Error) {
	if len(data) > MaxSize {
		return nil, &Error{Message: "the policy is larger than 1 MiB; shorten its lists"}
	}
	data, err := decode.Text(data)
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	// Text copied from a web page comes with no-break spaces.
	data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			budget := maxValues
			return root, measure(root, 0, &budget)
		case err != nil:
			return nil, syntaxError(err)
		case isNull(doc.Content[0]):
		case !isNull(root):
			return nil, errorAt(&doc, "a second YAML document starts here; remove the `---` line")
		default:
			root = doc.Content[0]
		}
	}
}

func syntaxError(err error) *Error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, cause, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = cause
	}
	hint := "check the indentation and the quotes"
	switch {
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "unknown anchor"):
		hint = "put a value that starts with * in quotes"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		hint = "indent with spaces, not tabs, and put a value that starts with @ in quotes"
	}
	return &Error{Line: line, Message: fmt.Sprintf("not valid YAML: %.200s; %s", message, hint)}
}

// measure replaces aliases by what they stand for, and holds the result to the limits.
func measure(n *yaml.Node, depth int, budget *int) *Error {
	// A long value counts as several, so that aliases cannot multiply it unseen.
	if *budget -= 1 + len(n.Value)/32; *budget < 0 {
		return errorAt(n, "the policy holds more than %d values once its aliases are expanded; use fewer aliases", maxValues)
	}
	if depth > maxDepth {
		return errorAt(n, "the policy is nested more than %d levels deep; no setting needs that", maxDepth)
	}
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode {
			n.Content[i] = child.Alias
		}
		if err := measure(n.Content[i], depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// A reader stores the value of one key, given the key's full name, such as "probe.mode".
type reader func(key string, n *yaml.Node) *Error

// keys maps the keys of one section to their readers.
type keys map[string]reader

// read hands each value of a section to its reader. A key without a value counts as absent.
func (k keys) read(section string, n *yaml.Node) *Error {
	names := slices.Sorted(maps.Keys(k))
	if n.Kind != yaml.MappingNode && !isNull(n) {
		return errorAt(n, "%s holds `key: value` lines; the keys are %s", describe(section), strings.Join(names, ", "))
	}
	return pairs(n, func(name string, key, value *yaml.Node) *Error {
		read, known := k[name]
		switch {
		case !known:
			return errorAt(key, "unknown key %.60q in %s; %s", key.Value, describe(section), suggest(name, names))
		case isNull(value):
			return nil
		}
		return read(strings.TrimPrefix(section+"."+name, "."), value)
	})
}

// pairs visits a mapping's entries with their keys in lower case.
func pairs(n *yaml.Node, visit func(name string, key, value *yaml.Node) *Error) *Error {
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, name := pair[0], strings.ToLower(strings.TrimSpace(pair[0].Value))
		if first, repeated := lines[name]; repeated {
			return errorAt(key, "%.60q is already set on line %d; keep one of the two", name, first)
		}
		lines[name] = key.Line
		if err := visit(name, key, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func describe(section string) string {
	if section == "" {
		return "the policy"
	}
	return strconv.Quote(section)
}

func suggest(word string, candidates []string) string {
	if nearest, ok := spell.Nearest(word, candidates); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(candidates, ", ")
}

// single reads one value.
func single(set func(string) error) reader {
	return func(key string, n *yaml.Node) *Error {
		if n.Kind != yaml.ScalarNode {
			return errorAt(n, "%s: expected a single value here, not a list or further keys", key)
		}
		if err := set(strings.TrimSpace(n.Value)); err != nil {
			return errorAt(n, "%s: %v", key, err)
		}
		return nil
	}
}

// each reads a list. A lone item needs no dash.
func each(item reader) reader {
	return func(key string, n *yaml.Node) *Error {
		if n.Kind != yaml.SequenceNode {
			return item(key, n)
		}
		for _, child := range n.Content {
			if err := item(key, child); err != nil {
				return err
			}
		}
		return nil
	}
}

// value reads one value into target.
func value[T any](target *T, parse func(string) (T, error)) reader {
	return single(into(target, parse))
}

// list reads a list of values in place of what target holds.
func list[S ~[]T, T any](target *S, parse func(string) (T, error)) reader {
	return func(key string, n *yaml.Node) *Error {
		*target = S{}
		return each(single(onto(target, parse)))(key, n)
	}
}

func into[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
}

func onto[S ~[]T, T any](target *S, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		item, err := parse(text)
		*target = append(*target, item)
		return err
	}
}
