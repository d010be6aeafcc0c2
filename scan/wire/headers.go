package wire

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"mcplatch/internal/rawjson"
)

const maxParamDepth = 16

// describe sets the headers in which revision 2026-07-28 repeats a message.
func describe(header http.Header, m Message) {
	if m.Method == "" {
		return
	}
	if revision := revisionOf(m); revision != "" {
		header.Set(versionHeader, revision)
	}
	header.Set("Mcp-Method", m.Method)
	switch m.Method {
	case "tools/call", "prompts/get":
		header.Set("Mcp-Name", headerValue(rawjson.Text(m.Params, "name")))
	case "resources/read":
		header.Set("Mcp-Name", headerValue(rawjson.Text(m.Params, "uri")))
	}
}

// revisionOf returns the revision that a message names, as those of 2026-07-28 and later do.
func revisionOf(m Message) string {
	return rawjson.Text(m.Params, "_meta", "io.modelcontextprotocol/protocolVersion")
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
	for key, value := range rawjson.Members(arguments) {
		given[key] = value
	}
	for key, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		value, name := given[key], rawjson.Text(property, "x-mcp-header")
		switch {
		case value == nil || value[0] == '[' || value[0] == 'n':
		case value[0] == '{':
			if depth < maxParamDepth {
				addParamHeaders(header, property, value, depth+1)
			}
		case !httpguts.ValidHeaderFieldName(name):
		case value[0] == '"':
			header.Set("Mcp-Param-"+name, headerValue(rawjson.Text(value)))
		default:
			header.Set("Mcp-Param-"+name, string(value))
		}
	}
}

// ValidParamHeaders reports whether a schema uses x-mcp-header as the protocol
// allows. Clients must not call a tool whose schema does not.
func ValidParamHeaders(schema json.RawMessage) bool {
	return validParamHeaders(schema, map[string]bool{}, 0)
}

func validParamHeaders(schema json.RawMessage, taken map[string]bool, depth int) bool {
	for _, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		if marked := rawjson.Get(property, "x-mcp-header"); marked != nil {
			name, kind := strings.ToLower(rawjson.Text(marked)), rawjson.Text(property, "type")
			if taken[name] || !httpguts.ValidHeaderFieldName(name) || kind != "string" && kind != "integer" && kind != "boolean" {
				return false
			}
			taken[name] = true
		}
		if depth < maxParamDepth && !validParamHeaders(property, taken, depth+1) {
			return false
		}
	}
	return true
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
