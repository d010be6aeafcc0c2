package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"mcplatch/scan/wire"
)

// JSON-RPC's and MCP's own error codes.
const (
	codeParse             = -32700
	codeInvalidRequest    = -32600
	codeNoMethod          = -32601
	codeInvalidParams     = -32602
	codeInternal          = -32603
	codeHeaderMismatch    = -32020
	codeMissingCapability = -32021
	codeWrongRevision     = -32022
)

// The proxy's error codes. Revision 2026-07-28 reserves the first two, so there
// they are moved by modernShift.
const (
	codeTripwire  = -32099
	codeLockedOut = -32098
	modernShift   = 1000
	codeRefused   = -31000
)

// A refusal is an error that the proxy gives in place of an answer. A model may
// read it, so it quotes nothing that the server wrote.
type refusal struct {
	code    int
	message string
}

func refuse(code int, format string, args ...any) *refusal {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

func lockedOut() *refusal {
	return refuse(codeLockedOut, "this client called a decoy tool and is locked out; the user should read `mcplatch incidents`, then restart the server")
}

func disconnected() *refusal {
	return refuse(codeInternal, "the connection to the server has ended")
}

// asReply stands in for the server's answer to a request of the proxy's own.
func (r *refusal) asReply(modern bool) wire.Message {
	return wire.Message{Error: wire.Get(r.encode(nil, modern), "error")}
}

func (r *refusal) encode(id json.RawMessage, modern bool) []byte {
	code := r.code
	if modern && (code == codeTripwire || code == codeLockedOut) {
		code += modernShift
	}
	return newReply(id, "error", fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, quote("mcplatch: "+r.message)))
}

// modernStatus is the HTTP status that revision 2026-07-28 gives an error, or 0.
func modernStatus(code int) int {
	switch code {
	case codeNoMethod:
		return http.StatusNotFound
	case codeInvalidParams, codeHeaderMismatch, codeMissingCapability, codeWrongRevision:
		return http.StatusBadRequest
	}
	return 0
}

func codeOf(failure json.RawMessage) int {
	code, _ := strconv.Atoi(string(wire.Get(failure, "code"))) // 0 is no code
	return code
}
