package extract

import (
	"bytes"
	"strconv"
	"strings"
)

// hinted is the cheap test that a file must pass to be parsed. When in doubt, it passes the file.
func hinted(text []byte, f form) bool {
	has := func(words ...string) bool {
		for _, word := range words {
			if indexOf(text, word) >= 0 {
				return true
			}
		}
		return false
	}
	switch {
	case f.mcpNamed, f.client != nil && f.format != proseFormat, mentionsMCP(text), f.format == jsonFormat && mayBeSettings(has):
		return true
	case f.format == codeFormat:
		return has("ClientTransport", "StdioServerParam", "streamablehttp_client", "streamable_http_client", "server_label", "serverLabel")
	case f.format == proseFormat && f.client == nil:
		return has("context_servers", "/sse", "goose://", `"command"`, "extensions:")
	case f.format == scriptFormat || f.format == batchFormat:
		return has("context_servers")
	}
	return f.client.is(steering) && has("hooks", "permissionMode") || has("context_servers", "streamable", "stdio", "inline_python") ||
		has("extensions", "remotes") && has("sse") || has(`"registry`) && has(`"packages"`) || has(`\`) && mentionsMCP([]byte(unescapeLetters(string(text))))
}

// mentionsMCP looks for "mcp" in any letter case, but not for memcpy.
func mentionsMCP(text []byte) bool {
	for _, word := range []string{"mcp", "MCP", "Mcp", "modelcontextprotocol"} {
		for rest := text; ; {
			i := indexOf(rest, word)
			if i < 0 {
				break
			}
			if rest = rest[i+len(word):]; len(rest) == 0 || rest[0]|0x20 != 'y' {
				return true
			}
		}
	}
	return false
}

// indexOf is [bytes.Index], which stops at every byte that could start the word. Starting
// from the word's rarest byte is several times quicker in prose and code.
func indexOf(text []byte, word string) int {
	const rarestLast = " etaoinsrlcdhupm\"fg/:bywv_kx" // and any other is rarer still
	rarest, most := 0, uint(0)
	for i := range len(word) - 1 {
		if rarity := uint(strings.IndexByte(rarestLast, word[i])); rarity > most {
			rarest, most = i, rarity
		}
	}
	for at := rarest; at < len(text); at++ {
		skipped := bytes.Index(text[at:], []byte(word[rarest:]))
		if skipped < 0 {
			break
		}
		if at += skipped; string(text[at-rarest:at]) == word[:rarest] {
			return at - rarest
		}
	}
	return -1
}

// unescapeLetters undoes the escapes with which JSON, YAML and TOML can spell a
// key, and the escaped line ends with which YAML can split one.
func unescapeLetters(text string) string {
	var plain strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found || rest == "" {
			return plain.String()
		}
		if text = rest; rest[0] == '\n' || rest[0] == '\r' {
			text = strings.TrimLeft(rest, " \t\r\n")
		} else if digits := hexDigitsAfter(rest[0]); digits > 0 && len(rest) > digits {
			if code, err := strconv.ParseUint(rest[1:1+digits], 16, 7); err == nil {
				plain.WriteByte(byte(code))
				text = rest[1+digits:]
			}
		}
	}
}

func hexDigitsAfter(escape byte) int {
	switch escape {
	case 'x':
		return 2
	case 'u':
		return 4
	case 'U':
		return 8
	}
	return 0
}

// mayHideServer reports whether a file that could not be read in full shows enough of
// MCP that a server could hide in the rest.
func (r *reading) mayHideServer() bool {
	text := r.source.Text
	if r.format == proseFormat && r.refusal == "" {
		text, _ = frontMatter(text)
	}
	text = strings.ToLower(unescapeLetters(text))
	switch {
	case containsAny(text, "mcpservers", "mcp_servers", "mcp add", "--add-mcp", "server_label", "serverlabel"):
		return true
	case r.format == codeFormat:
		return importsClient(r.source.Text) || containsAny(text, "server_url", `"mcp", "add`, `'mcp', 'add`, `"mcp","add`) || namesSDKCall(text)
	case r.format.isData() && (r.mcpNamed && r.refusal != "" || containsAny(text, "sse_servers", "shttp_servers", "stdio_servers", "ai.mcp.client",
		"type: mcp", `"type": "mcp"`, `"type":"mcp"`, "mcp:\n", "mcp:\r", `"mcp": {`, `"mcp":{`, "[mcp", "inline_python")):
		return true
	case r.format.isData() && strings.Contains(text, "extensions") && containsAny(text, "cmd:", "uri:", `"cmd"`, `"uri"`):
		return true // a recipe of Goose
	}
	return containsAny(text, "mcp-servers", "mcp.servers", "context_servers", "mcp-config", "mcp_config", "mcp/install", "install-mcp") ||
		r.client != nil && containsAny(text, `"mcp"`, "'mcp'", "mcp:")
}

func namesSDKCall(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		if c := sdkCall(word); c == oneServer || c == manyServers {
			return true
		}
	}
	return false
}
