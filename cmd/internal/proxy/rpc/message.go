package rpc

import (
	"bytes"
	"encoding/json"
	"strings"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// The keys of _meta in revision 2026-07-28.
const (
	MetaRevision     = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClient       = "io.modelcontextprotocol/clientInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// Object builds an object with one member.
func Object(key string, value json.RawMessage) json.RawMessage { return rawjson.With(nil, key, value) }

// NewMessage builds a request or, without an id, a notification.
func NewMessage(id json.RawMessage, method string, params json.RawMessage) wire.Message {
	raw := rawjson.With(rawjson.With(rawjson.With(json.RawMessage(`{"jsonrpc":"2.0"}`), "id", id), "method", rawjson.Quote(method)), "params", params)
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
	for key := range rawjson.Members(object) {
		if miscased(key, known...) {
			return true
		}
	}
	return false
}

// Canonical returns one text for all the ways to escape a string. Other values stay as written.
func Canonical(id json.RawMessage) string {
	if bytes.IndexByte(id, '\\') >= 0 {
		return `"` + rawjson.Text(id) + `"`
	}
	return string(id)
}
