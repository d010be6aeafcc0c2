package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// A target holds the values that say where an entry's server is.
type target struct {
	url, command, transport string
	hasArgs, oddArgs, other bool
}

func targetOf(entry *jsontree.Node) (t target) {
	for _, member := range entry.Pairs() {
		value := member.Value
		switch key := plainKey(member.Key); {
		case isURLKey(key) && value.Str() != "":
			t.url = value.Text
		case key == "command" || key == "cmd" || key == "target":
			if words := value.List(); len(words) > 0 {
				value, t.hasArgs = words[0], true
			} else if program := value.Get("path"); program != nil {
				value = program
			}
			if value.Str() != "" {
				t.command = value.Text
			}
		case key == "args":
			t.hasArgs, t.oddArgs = value.Is(jsontree.Array), value.Is(jsontree.String)
		case key == "transport" && value.Is(jsontree.Object) && t.url+t.command == "":
			t = targetOf(value)
		case isTransportKey(key):
			t.transport = plainKey(value.Str())
		case oneOf(key, "container", "uses", "connectorid") && value.Str() != "":
			t.other = true
		}
	}
	return t
}

func hasTarget(entry *jsontree.Node) bool {
	t := targetOf(entry)
	return t.url != "" || t.command != "" || t.other
}

// isPlausible tells a server from a translation or schema with the same keys.
func isPlausible(entry *jsontree.Node) bool {
	t := targetOf(entry)
	switch {
	case t.other || isAddress(t.url):
		return true
	case t.command == "":
		return false
	}
	// Translation files have a "command" too, but its text starts with a capital or a letter outside ASCII.
	label := t.command[0] > 'z' || 'A' <= t.command[0] && t.command[0] <= 'Z' && !strings.ContainsAny(t.command, `/\._`)
	return t.hasArgs || t.transport == "stdio" || t.command[0] == '~' || !label && !t.oddArgs && t.url == ""
}

func isAddress(text string) bool {
	return strings.Contains(text, "://") || text != "" && strings.ContainsAny(text[:1], "${<")
}

// isUnmistakable reports whether an entry can only be a server, even where nothing around it mentions MCP.
func isUnmistakable(entry *jsontree.Node) bool {
	if !isPlausible(entry) {
		return false
	}
	t := targetOf(entry)
	words := t.command
	for _, arg := range slices.Concat(entry.Get("args").List(), entry.Get("command").List()) {
		words += " " + arg.Text[:min(len(arg.Text), prefixLength)]
		if len(words) > maxCommand/16 {
			break
		}
	}
	return isEndpoint(t.url) || t.command != "" && (t.transport == "stdio" || t.hasArgs && mentionsMCP([]byte(words))) ||
		t.url != "" && (oneOf(t.transport, "sse", "streamablehttp") || oneOf(t.transport, "http", "remote") && mentionsMCP([]byte(t.url)))
}

func isGooseExtension(entry *jsontree.Node) bool {
	switch entry.Get("type").Str() {
	case "stdio":
		return entry.Get("cmd").Str() != ""
	case "sse", "streamable_http", "streamable-http":
		return entry.Get("uri").Str() != "" || entry.Get("url").Str() != ""
	case "inline_python":
		return entry.Get("code").Str() != ""
	}
	return false
}

// isLikely is for entries under a key that often holds servers, but not always.
func isLikely(entry *jsontree.Node) bool {
	return isUnmistakable(entry) || isPlausible(entry) && (entry.Get("type") != nil || entry.Get("args") != nil)
}

// isNothingButServer reports whether an object has a server's keys and no others.
func isNothingButServer(entry *jsontree.Node) bool {
	return isPlausible(entry) && !slices.ContainsFunc(entry.Members, func(member jsontree.Member) bool {
		key := plainKey(member.Key)
		return !isCosmetic(key) && !oneOf(key, "url", "serverurl", "httpurl", "command", "env", "environment", "headers", "cwd",
			"transport", "enabled", "disabled", "id", "tools", "targets", "agents", "clients", "scope")
	})
}
