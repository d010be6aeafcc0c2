package relay

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	firstModern    = "2026-07-28"
)

// checkHeaders makes the check that revision 2026-07-28 asks of a server: that
// the headers agree with the body. The real server never sees the client's headers.
func checkHeaders(given http.Header, m wire.Message) *rpc.Refusal {
	revision := rawjson.Text(m.Params, "_meta", rpc.MetaRevision)
	if revision == "" {
		return rpc.Refuse(rpc.CodeInvalidParams, "the request's _meta lacks %s", rpc.MetaRevision)
	}
	wanted := http.Header{revisionHeader: {revision}}
	if revision >= firstModern {
		wanted.Set("Mcp-Method", m.Method)
		switch m.Method {
		case "tools/call", "prompts/get":
			wanted.Set("Mcp-Name", rawjson.Text(m.Params, "name"))
		case "resources/read":
			wanted.Set("Mcp-Name", rawjson.Text(m.Params, "uri"))
		}
	}
	return checkMirrored(given, wanted)
}

// checkMirrored compares the headers that a client sent, if it came over HTTP,
// with those that its message calls for.
func checkMirrored(given, wanted http.Header) *rpc.Refusal {
	if given == nil {
		return nil
	}
	for name := range wanted {
		got, readable := headerText(given.Get(name))
		want, _ := headerText(wanted.Get(name))
		if len(given[name]) != 1 || !readable || got != want && !sameNumber(got, want) {
			return rpc.Refuse(rpc.CodeHeaderMismatch, "the %s header is missing or does not match the body", name)
		}
	}
	return nil
}

func headerText(value string) (string, bool) {
	encoded, opens := strings.CutPrefix(value, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return value, true
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}

func sameNumber(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}

// modernStatus is the HTTP status that revision 2026-07-28 gives an error, or 0.
func modernStatus(code int) int {
	switch code {
	case rpc.CodeNoMethod:
		return http.StatusNotFound
	case rpc.CodeInvalidParams, rpc.CodeHeaderMismatch, rpc.CodeMissingCapability, rpc.CodeWrongRevision:
		return http.StatusBadRequest
	}
	return 0
}
