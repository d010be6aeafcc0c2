package probe

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"mcplatch/internal/rawjson"
	"mcplatch/internal/version"
	"mcplatch/scan/wire"
)

// An identity is what a client calls itself, in the protocol and over HTTP.
type identity struct {
	name, version string
	userAgent     string
	node          bool // it is built on Node's fetch
}

// The clients that a server may treat differently. A malicious server behaves well
// for a scanner, so the probe starts as one of these and names itself last.
var (
	// plainNode sends what the TypeScript SDK does when nothing is configured.
	plainNode  = identity{"gemini-cli-mcp-client", "0.0.1", "node", true}
	claudeCode = identity{"claude-code", "2.1.0", "claude-code/2.1.0 (cli)", true}
	agents     = [...]identity{
		plainNode,
		{"Visual Studio Code", "1.105.0", "Visual Studio Code/1.105.0", true},
		{"cursor-vscode", "1.0.0", "Cursor/1.7.0", true},
		{"codex-mcp-client", "0.63.0", "codex_cli_rs/0.63.0", false},
		{"opencode", "1.19.5", "opencode/1.19.5", true},
		claudeCode,
	}
	// furtherAgents are posed as only once each, since every session takes time. Between
	// them they also send the User-Agents of the common HTTP libraries.
	furtherAgents = [...]identity{
		{"claude-ai", "0.1.0", "Claude-User", false},
		{"Windsurf", "1.0.0", "Go-http-client/1.1", false},
		{"Cline", "3.36.0", "undici", true},
		{"mcp", "0.1.0", "python-httpx/0.28.1", false},
	}
)

func ownIdentity() identity {
	return identity{name: "mcplatch", version: version.String(), userAgent: "mcplatch/" + version.String()}
}

func (who identity) forClient() string {
	return fmt.Sprintf("for a client that calls itself %q", who.name)
}

// freshClient returns sockets that no other session has used.
func (who identity) freshClient(from *wire.Client) *wire.Client {
	if who.node {
		return from.FreshLikeNode()
	}
	return from.Fresh()
}

// likeTypeScript rewrites a message of go-sdk as the TypeScript SDK would have
// written it: its order of keys, no empty params, and requests counted from 0.
func likeTypeScript(raw json.RawMessage) json.RawMessage {
	if rawjson.Get(raw, "method") == nil {
		return keysFirst(raw, "result")
	}
	if id, err := strconv.Atoi(string(rawjson.Get(raw, "id"))); err == nil {
		raw = rawjson.With(raw, "id", strconv.AppendInt(nil, int64(id-1), 10))
	}
	params := keysFirst(rawjson.Get(raw, "params"), "protocolVersion", "capabilities", "name", "arguments")
	if string(params) == "{}" {
		params = nil
	}
	return keysFirst(rawjson.With(raw, "params", params), "method", "params")
}

func keysFirst(object json.RawMessage, keys ...string) json.RawMessage {
	var ordered json.RawMessage
	for _, key := range keys {
		ordered = rawjson.With(ordered, key, rawjson.Get(object, key))
	}
	for key, value := range rawjson.Members(object) {
		if !slices.Contains(keys, key) {
			ordered = rawjson.With(ordered, key, value)
		}
	}
	return ordered
}
