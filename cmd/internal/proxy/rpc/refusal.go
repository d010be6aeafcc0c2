package rpc

import (
	"encoding/json"
	"fmt"
	"strconv"

	"mcplatch/internal/rawjson"
)

// JSON-RPC's and MCP's own error codes.
const (
	CodeParse             = -32700
	CodeInvalidRequest    = -32600
	CodeNoMethod          = -32601
	CodeInvalidParams     = -32602
	CodeInternal          = -32603
	CodeHeaderMismatch    = -32020
	CodeMissingCapability = -32021
	CodeWrongRevision     = -32022
)

// The proxy's error codes. Revision 2026-07-28 reserves the first two, so there
// they are moved by modernShift.
const (
	CodeTripwire  = -32099
	CodeLockedOut = -32098
	modernShift   = 1000
	CodeRefused   = -31000
)

// A Refusal is an error that the proxy gives in place of an answer. A model may
// read it, so it quotes nothing that the server wrote.
type Refusal struct {
	Code    int
	Message string
}

// Refuse formats a refusal.
func Refuse(code int, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// Encode returns the refusal as the reply to the request with this id.
func (r *Refusal) Encode(id json.RawMessage, modern bool) []byte {
	code := r.Code
	if modern && (code == CodeTripwire || code == CodeLockedOut) {
		code += modernShift
	}
	return NewReply(id, "error", fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, rawjson.Quote("mcplatch: "+r.Message)))
}

// CodeOf returns the code of a JSON-RPC error, or 0.
func CodeOf(failure json.RawMessage) int {
	code, _ := strconv.Atoi(string(rawjson.Get(failure, "code"))) // 0 if there is none
	return code
}
