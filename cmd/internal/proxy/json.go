package proxy

import (
	"bytes"
	"encoding/json"
	"strings"

	"mcplatch/scan/wire"
)

// The keys of _meta in revision 2026-07-28.
const (
	metaRevision     = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaClient       = "io.modelcontextprotocol/clientInfo"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"
)

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// with returns a copy of an object in which key has the value, or is absent for
// nil. Every other value keeps its bytes and its place.
func with(object json.RawMessage, key string, value json.RawMessage) json.RawMessage {
	var members [][]byte
	add := func(key string, value json.RawMessage) {
		if value != nil {
			members = append(members, append(append(quote(key), ':'), value...))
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

func enclose(left byte, parts [][]byte, right byte) json.RawMessage {
	return append(append([]byte{left}, bytes.Join(parts, []byte(","))...), right)
}

// objectOf builds an object with one member.
func objectOf(key string, value json.RawMessage) json.RawMessage { return with(nil, key, value) }

// newMessage builds a request or, without an id, a notification.
func newMessage(id json.RawMessage, method string, params json.RawMessage) wire.Message {
	raw := with(with(with(json.RawMessage(`{"jsonrpc":"2.0"}`), "id", id), "method", quote(method)), "params", params)
	return wire.Message{Raw: raw, ID: id, Method: method, Params: params}
}

// newReply builds an answer whose key is "result" or "error".
func newReply(id json.RawMessage, key string, value json.RawMessage) []byte {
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

func hasMiscased(object json.RawMessage, known ...string) bool {
	for key := range wire.Members(object) {
		if miscased(key, known...) {
			return true
		}
	}
	return false
}

func isNull(raw json.RawMessage) bool { return raw == nil || string(raw) == "null" }

func isObject(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '{' }

// idKey is equal for two spellings of one string.
func idKey(id json.RawMessage) string {
	if bytes.IndexByte(id, '\\') >= 0 {
		return `"` + wire.Text(id) + `"`
	}
	return string(id)
}

// portableID reports whether every server can echo the id exactly.
func portableID(id json.RawMessage) bool {
	const longestString, exactDigits = 128, 15
	if id[0] == '"' {
		return len(id) <= longestString && bytes.IndexByte(id, '\\') < 0
	}
	return len(id) <= exactDigits && len(bytes.Trim(id, "0123456789")) == 0
}

// stringsOf visits every key and string of valid JSON, decoded, but for those
// written in fewer bytes than shortest.
func stringsOf(raw json.RawMessage, shortest int, visit func(string) bool) {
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
