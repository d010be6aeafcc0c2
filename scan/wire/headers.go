package wire

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const maxParamDepth = 16

// describe sets the headers in which revision 2026-07-28 repeats a message.
func describe(header http.Header, m Message) {
	revision := Text(m.Params, "_meta", "io.modelcontextprotocol/protocolVersion")
	if revision == "" {
		return
	}
	header.Set(versionHeader, revision)
	header.Set("Mcp-Method", m.Method)
	switch m.Method {
	case "tools/call", "prompts/get":
		header.Set("Mcp-Name", headerValue(Text(m.Params, "name")))
	case "resources/read":
		header.Set("Mcp-Name", headerValue(Text(m.Params, "uri")))
	}
}

// ParamHeaders returns the headers in which revision 2026-07-28 repeats the
// arguments that a tool's input schema marks with x-mcp-header.
func ParamHeaders(schema, arguments json.RawMessage) http.Header {
	header := http.Header{}
	addParamHeaders(header, schema, arguments, 0)
	return header
}

func addParamHeaders(header http.Header, schema, arguments json.RawMessage, depth int) {
	given := map[string]json.RawMessage{}
	for key, value := range Members(arguments) {
		given[key] = value
	}
	for key, property := range Members(Get(schema, "properties")) {
		value, name := given[key], Text(property, "x-mcp-header")
		switch {
		case value == nil || value[0] == '[' || value[0] == 'n':
		case value[0] == '{':
			if depth < maxParamDepth {
				addParamHeaders(header, property, value, depth+1)
			}
		case !httpguts.ValidHeaderFieldName(name):
		case value[0] == '"':
			header.Set("Mcp-Param-"+name, headerValue(Text(value)))
		default:
			header.Set("Mcp-Param-"+name, string(value))
		}
	}
}

// headerValue wraps text that a header cannot carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || text != strings.TrimSpace(text) || strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
