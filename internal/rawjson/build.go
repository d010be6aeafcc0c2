package rawjson

import "encoding/json"

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// With returns a copy of an object in which key has the value, or is absent if
// the value is nil. Every other value keeps its bytes and its place. A nil
// object counts as an empty one.
func With(object []byte, key string, value []byte) json.RawMessage {
	out := append(make([]byte, 0, len(object)+len(key)+len(value)+len(`{"":}`)), '{')
	add := func(key string, value []byte) {
		if value == nil {
			return
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, Quote(key)...), ':'), value...)
	}
	for name, old := range Members(object) {
		if name == key {
			old, value = value, nil
		}
		add(name, old)
	}
	add(key, value)
	return append(out, '}')
}

// Array joins values into an array.
func Array[Raw ~[]byte](elements []Raw) json.RawMessage {
	out := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return append(out, ']')
}
