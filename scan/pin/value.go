package pin

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"mcplatch/internal/rawjson"
)

// maxDepth is how deeply a definition may nest and still be compared part by
// part. A deeper one is compared and stored as one piece of text.
const maxDepth = 500

// A shape is the type of a value. Its number goes into the digests in lock
// files, so the order below never changes.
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
	shape  shape
	spread bool    // in a lock file, each of its items has a line
	key    string  // under which its object holds it
	text   string  // of a scalar
	items  []value // of an array, or of an object and sorted by key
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

// readValue reads strict JSON with at most depth containers inside each other.
func readValue(data []byte, depth int) (value, error) {
	if !rawjson.Valid(data) {
		return value{}, json.Unmarshal(data, new(json.RawMessage)) // for its message and offset
	}
	b := builder{data: data, source: string(data), stack: make([]value, 0, 16)}
	b.advance()
	return b.value(depth)
}

// A builder makes a value of the tokens of valid JSON.
type builder struct {
	data   []byte
	source string // a copy of data, whose memory the values share
	token  rawjson.Token
	stack  []value // the items of the containers that are open
}

func (b *builder) advance() {
	if b.token = rawjson.Next(b.data, b.token.After); b.token.Kind == ',' {
		b.advance()
	}
}

func (b *builder) text() string { return b.source[b.token.From:b.token.To] }

// value reads the value that starts at the current token, and stops on its last.
func (b *builder) value(depth int) (value, error) {
	v := value{offset: b.token.From}
	switch b.token.Kind {
	case '[':
		v.shape = array
		return b.container(v, depth)
	case '{':
		v.shape = object
		return b.container(v, depth)
	case rawjson.String:
		v.shape, v.text = str, rawjson.UnescapeWTF8(b.text())
	default:
		if v.text = b.text(); v.text[0] <= '9' {
			v.shape = number
		}
	}
	return v, nil
}

func (b *builder) container(v value, depth int) (value, error) {
	if depth == 0 {
		return value{}, errTooDeep
	}
	start := len(b.stack)
	for b.advance(); b.token.Kind != ']' && b.token.Kind != '}'; b.advance() {
		var key string
		if v.shape == object {
			key = rawjson.UnescapeWTF8(b.text())
			b.advance()
		}
		item, err := b.value(depth - 1)
		if err != nil {
			return value{}, err
		}
		item.key = key
		b.stack = append(b.stack, item)
	}
	v.items, b.stack = slices.Clone(b.stack[start:]), b.stack[:start]
	if v.shape == object {
		// The order of duplicates decides which one a client takes.
		slices.SortFunc(v.items, func(x, y value) int {
			return cmp.Or(strings.Compare(x.key, y.key), x.offset-y.offset)
		})
	}
	return v, nil
}
