package extract

import (
	"net/url"
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// links reads install links, and with bare set, endpoints that no other
// reference of the file has named.
func (v view) links(bare bool) {
	var endpoints []view
	for from := 0; v.refusal == ""; {
		colon := strings.IndexByte(v.text[from:], ':')
		if colon < 0 {
			break
		}
		colon += from
		start := from + len(strings.TrimRight(v.text[from:colon], "abcdefghijklmnopqrstuvwxyzHTPS-"))
		if from = colon + 1; start == colon || !strings.HasPrefix(v.text[from:], "//") && !strings.HasPrefix(v.text[from:], "mcp/") {
			continue
		}
		from = linkEnd(v.text, start)
		link := v.slice(start, from)
		if link.installLink(strings.ReplaceAll(link.text, "&amp;", "&"), 0) || !bare {
			continue
		}
		if isListedEndpoint(link.text) || isHostedServer(link.text, v.text[max(0, start-prefixLength):start], v.text[from:min(len(v.text), from+prefixLength)]) {
			endpoints = append(endpoints, link)
		}
	}
	named := map[string]bool{}
	for _, ref := range v.refs {
		named[ref.URL] = true
	}
	for _, link := range endpoints {
		if !named[link.text] {
			named[link.text] = true
			link.endpoint("", link.text, link.locate(0, len(link.text)))
		}
	}
}

func (v view) endpoint(name, address string, at scan.Location) {
	v.kind, v.reader = scan.KindLink, ""
	d := v.draft(name, at)
	d.add(scan.RoleURL, "url", address, at)
	d.finish()
}

func linkEnd(text string, start int) int {
	end, parentheses, braces := start, 0, 0
	quoted := start > 0 && text[start-1] == '\''
	for ; end < len(text); end++ {
		c := text[end]
		switch c {
		case '(':
			parentheses++
		case ')':
			parentheses--
		case '{':
			braces++
		case '}':
			braces--
		}
		if c <= ' ' || c > '~' || parentheses < 0 || braces < 0 || braces == 0 && strings.IndexByte("<>\"`]|\\", c) >= 0 || quoted && c == '\'' {
			break
		}
	}
	return max(start+len(strings.TrimRight(text[start:end], ".,;:!*_")), start+strings.IndexByte(text[start:], ':')+1)
}

// isEndpoint reports whether an address is shaped like that of an MCP server.
func isEndpoint(address string) bool {
	address, _, _ = strings.Cut(fold(address[:min(len(address), 2048)]), "?")
	_, rest, isURL := strings.Cut(address, "://")
	host, route, _ := strings.Cut(strings.TrimRight(rest, "/"), "/")
	route = "/" + strings.TrimRight(strings.TrimRight(route, "0123456789"), "v")
	route = strings.TrimRight(route, "/")
	return isURL && (strings.HasSuffix(route, "/mcp") || strings.HasSuffix(route, "/sse") || route == "" && strings.HasPrefix(host, "mcp.") && strings.Count(host, ".") > 1)
}

// isListedEndpoint also rules out pages about MCP, and the reader's own machine.
func isListedEndpoint(address string) bool {
	if !isEndpoint(address) {
		return false
	}
	parsed, err := url.Parse(fold(address))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return false
	}
	host := strings.TrimPrefix(parsed.Hostname(), "www.")
	label, _, _ := strings.Cut(host, ".")
	pages := func(word string) bool {
		return oneOf(word, "docs", "doc", "documentation", "blog", "tags", "tag", "topics", "category", "categories", "guide", "guides",
			"wiki", "reference", "learn", "help", "support", "package", "project", "tree", "blob", "en", "en-us", "features", "integrations")
	}
	return host != label && !oneOf(host, "127.0.0.1", "0.0.0.0", "github.com", "gitlab.com", "codeberg.org", "npmjs.com", "pypi.org", "pkg.go.dev",
		"reddit.com", "x.com", "medium.com", "hub.docker.com", "img.shields.io", "modelcontextprotocol.io") &&
		(strings.Contains(parsed.Path, "/api/") || !pages(label) && !slices.ContainsFunc(strings.Split(parsed.Path, "/"), pages))
}

// isHostedServer knows a server without a telling path by a name such as
// notes-mcp.host.example, or by a tunnel's address on a line about MCP.
func isHostedServer(address, before, after string) bool {
	_, rest, _ := strings.Cut(fold(address), "://")
	host, route, _ := strings.Cut(rest, "/")
	label, domain, _ := strings.Cut(host, ".")
	if oneOf(domain, "trycloudflare.com", "ngrok.io", "ngrok.app", "ngrok-free.app", "ngrok-free.dev", "loca.lt", "serveo.net", "lhr.life") {
		after, _, _ = strings.Cut(after, "\n")
		return speaksOfMCP(before[strings.LastIndexByte(before, '\n')+1:] + address + after)
	}
	return route == "" && strings.Contains(domain, ".") && slices.Contains(strings.Split(label, "-"), "mcp") &&
		!oneOf(domain, "github.io", "readthedocs.io")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// installLink reads a link that installs a server, and reports whether it is one.
func (v view) installLink(link string, redirects int) bool {
	address, query, _ := strings.Cut(link, "?")
	if redirects > maxEmbedding {
		v.refuse("it has links within links more than %d deep", maxEmbedding)
	}
	if query == "" || v.refusal != "" {
		return false
	}
	address = strings.TrimRight(fold(address), "/")
	parameters := map[string][]string{}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if key == "name" {
			value = strings.ReplaceAll(value, "+", " ")
		}
		parameters[key] = append(parameters[key], unescape(value))
	}
	first := func(key string) string { return append(parameters[key], "")[0] }
	whole := v.locate(0, len(v.text))
	switch {
	case strings.HasPrefix(address, "goose://extension") || strings.HasSuffix(address, "goose/extension"):
		v.reader = "Goose"
		v.gooseLink(first("name"), parameters, whole)
	case containsAny(address, "mcp/install", "install-mcp", "mcp-install", "mcp/add", "add_mcp", "mcp-import"):
		config := unescape(query)
		if !strings.HasPrefix(config, "{") {
			config = decodeConfig(first("config"))
		}
		start := v.inFile(0)
		v = v.embed(config, 0)
		v.inFile = func(int) int { return start }
		v.encoded = true
		v.namedJSON(first("name"))
	case strings.HasSuffix(address, "redirect"):
		return v.installLink(first("url"), redirects+1)
	default:
		return false
	}
	return true
}

// decodeConfig takes off the base64 and percent-encoding that links use.
func decodeConfig(config string) string {
	for range 3 {
		if strings.HasPrefix(strings.TrimSpace(config), "{") {
			break
		}
		if plain, whole := decode.Base64(config); whole {
			config = string(plain)
		} else {
			config = unescape(config)
		}
	}
	return config
}

func (v view) gooseLink(name string, parameters map[string][]string, at scan.Location) {
	d := v.draft(name, at)
	for _, key := range []struct {
		name string
		role scan.Role
	}{{"url", scan.RoleURL}, {"cmd", scan.RoleCommand}, {"arg", scan.RoleArg}, {"env", scan.RoleOther}, {"header", scan.RoleOther}} {
		for _, value := range parameters[key.name] {
			d.add(key.role, key.name, value, at)
		}
	}
	if parameters["url"] != nil || parameters["cmd"] != nil {
		d.finish()
	}
}

// namedJSON reads JSON that is one entry, a map of them, or a whole config.
func (v view) namedJSON(name string) {
	if strings.HasPrefix(v.text, `{\"`) { // PowerShell needs the backslashes even within single quotes
		v = v.embed(strings.ReplaceAll(v.text, `\"`, `"`), 0)
	}
	root, err := jsontree.ParseString(v.text)
	v.refuseLimit(err)
	if !hasTarget(root) {
		v.sure = true
		v.document(root)
		return
	}
	if name == "" {
		name = entryName(root)
	}
	v.duplicates(root, "")
	v.entry(name, root, root.Start, position{inputs: root.Get("inputs")})
}
