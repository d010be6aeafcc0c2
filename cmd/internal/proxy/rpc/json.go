package rpc

import (
	"bytes"
	"encoding/json"
	"strings"

	"mcplatch/scan/wire"
)

// The keys of _meta in revision 2026-07-28.
const (
	MetaRevision     = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClient       = "io.modelcontextprotocol/clientInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// Quote returns a text as a JSON string.
func Quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// With returns a copy of an object in which key has the value, or is absent for
// nil. Every other value keeps its bytes and its place.
func With(object json.RawMessage, key string, value json.RawMessage) json.RawMessage {
	var members [][]byte
	add := func(key string, value json.RawMessage) {
		if value != nil {
			members = append(members, append(append(Quote(key), ':'), value...))
		}
	}
	for name, old := range wire.Members(object) {
		if name == key {
			old, value = value, nil
		}
		add(name, old)
	}
	add(key, value)
	return enclose('{', members, '}')
}

// Array joins values that are JSON already.
func Array(values [][]byte) json.RawMessage { return enclose('[', values, ']') }

func enclose(left byte, parts [][]byte, right byte) json.RawMessage {
	return append(append([]byte{left}, bytes.Join(parts, []byte(","))...), right)
}

// Object builds an object with one member.
func Object(key string, value json.RawMessage) json.RawMessage { return With(nil, key, value) }

// NewMessage builds a request or, without an id, a notification.
func NewMessage(id json.RawMessage, method string, params json.RawMessage) wire.Message {
	raw := With(With(With(json.RawMessage(`{"jsonrpc":"2.0"}`), "id", id), "method", Quote(method)), "params", params)
	return wire.Message{Raw: raw, ID: id, Method: method, Params: params}
}

// NewReply builds an answer whose key is "result" or "error".
func NewReply(id json.RawMessage, key string, value json.RawMessage) []byte {
	if id == nil {
		id = json.RawMessage("null")
	}
	return bytes.Join([][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"` + key + `":`), value, []byte("}")}, nil)
}

// miscased reports whether key is one of the known ones in another letter case,
// which some parsers would take for it.
func miscased(key string, known ...string) bool {
	for _, name := range known {
		if key != name && strings.EqualFold(key, name) {
			return true
		}
	}
	return false
}

// HasMiscased reports whether an object has a known key in another letter case.
func HasMiscased(object json.RawMessage, known ...string) bool {
	for key := range wire.Members(object) {
		if miscased(key, known...) {
			return true
		}
	}
	return false
}

// IsNull reports whether a value is null or absent.
func IsNull(raw json.RawMessage) bool { return raw == nil || string(raw) == "null" }

// IsObject reports whether a value is an object.
func IsObject(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '{' }

// Canonical returns one text for all the ways to escape a string. Other values stay as written.
func Canonical(id json.RawMessage) string {
	if bytes.IndexByte(id, '\\') >= 0 {
		return `"` + wire.Text(id) + `"`
	}
	return string(id)
}

// Strings visits every key and string of valid JSON, decoded. It skips those
// written in fewer bytes than shortest.
func Strings(raw json.RawMessage, shortest int, visit func(string) bool) {
	for {
		start := bytes.IndexByte(raw, '"')
		if start < 0 {
			return
		}
		end := start + 1
		for ; raw[end] != '"'; end++ {
			if raw[end] == '\\' {
				end++
			}
		}
		if end-start > shortest && !visit(wire.Text(raw[start:end+1])) {
			return
		}
		raw = raw[end+1:]
	}
}
