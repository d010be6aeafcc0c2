package rpc

import (
	"encoding/json"
	"strings"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// A Request is a client's request, with the parts that are needed again and again.
type Request struct {
	wire.Message                 // as the client sent it
	Name         string          // of the tool or prompt
	Arguments    json.RawMessage // or the URI of a resource
	Meta         json.RawMessage
	Modern       bool // it is in revision 2026-07-28 or later
}

// Read fills in the request from its message. It refuses one that the server
// might understand differently from the proxy.
func (r *Request) Read() *Refusal {
	ambiguous := miscased(r.Method, "initialize", "server/discover", "tools/list", "tools/call", "prompts/list", "prompts/get",
		"resources/templates/list", "resources/read") || strings.ContainsFunc(r.Method, func(r rune) bool { return r <= ' ' })
	for key, value := range rawjson.Members(r.Params) {
		switch key {
		case "name":
			r.Name = rawjson.Text(value)
		case "arguments", "argument", "uri":
			ambiguous = ambiguous || r.Arguments != nil
			r.Arguments = value
		case "_meta":
			r.Meta, r.Modern = value, rawjson.Get(value, MetaRevision) != nil
		default:
			ambiguous = ambiguous || miscased(key, "name", "arguments", "argument", "uri", "_meta", "cursor", "requestState")
		}
	}
	switch {
	case ambiguous:
		return Refuse(CodeInvalidRequest, "the request's method or parameters could be read in two ways")
	case rawjson.IsNull(r.ID):
		return Refuse(CodeInvalidRequest, "a request's id cannot be null")
	case !rawjson.IsNull(r.Params) && !rawjson.IsObject(r.Params):
		return Refuse(CodeInvalidRequest, "a request's parameters must be an object")
	}
	return nil
}

// IsOpening reports whether the request is the one that a client starts with.
func (r *Request) IsOpening() bool { return r.Method == "initialize" || r.Method == "server/discover" }

// NeedsInput reports whether a result asks the client to repeat its request with more input.
func NeedsInput(result json.RawMessage) bool {
	return rawjson.Text(result, "resultType") == "input_required"
}
