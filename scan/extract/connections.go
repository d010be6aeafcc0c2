package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// A connectionKey is where a Java framework lists its servers: PREFIX.NAME.key.
type connectionKey struct{ prefix, client, transport, endpoint string }

var connectionKeys = []connectionKey{
	{"spring.ai.mcp.client.sse.connections.", "Spring AI", "sse", "/sse"},
	{"spring.ai.mcp.client.streamablehttp.connections.", "Spring AI", "http", "/mcp"},
	{"spring.ai.mcp.client.stdio.connections.", "Spring AI", "stdio", ""},
	{"quarkus.langchain4j.mcp.", "Quarkus", "", ""},
}

// isApplicationFile reports whether Spring Boot or Quarkus loads a file by its name.
func isApplicationFile(name string) bool {
	base := fold(path.Base(name))
	return strings.HasPrefix(base, "application") && oneOf(path.Ext(base), ".yml", ".yaml", ".properties")
}

// withoutMavenMarks turns each value such as @project.version@, which Maven fills in
// before anything parses the file, into plain text of the same length.
func withoutMavenMarks(text string) string {
	return strings.NewReplacer(": @", ": $", "- @", "- $").Replace(text)
}

// A connection is one server, gathered from keys that may stand anywhere in a file.
type connection struct {
	connectionKey
	name  string
	entry *jsontree.Node
}

// connections reads the servers of Spring AI and Quarkus, whose keys may be
// nested, dotted, or partly each.
func (v view) connections(root *jsontree.Node) {
	var all []connection
	known := map[string]connection{}
	for _, member := range root.Members {
		if name := fold(member.Key); !strings.HasPrefix(name, "spring") && !strings.Contains(name, "quarkus") {
			continue
		}
		v.eachProperty(member.Key, member.Value, func(key string, value *jsontree.Node) {
			where, name, rest := splitConnection(key)
			if rest == "" {
				return
			}
			c, seen := known[where.prefix+name]
			if !seen {
				c = connection{where, name, &jsontree.Node{Kind: jsontree.Object, Start: value.Start}}
				all, known[where.prefix+name] = append(all, c), c
			}
			c.set(rest, value)
		})
	}
	for _, c := range all {
		if v.reader = c.client; hasTarget(c.entry) {
			v.entry(c.name, c.completed(), c.entry.Start, position{})
		}
	}
}

// eachProperty visits every scalar under its dotted key. The items of a list share one.
func (v view) eachProperty(key string, node *jsontree.Node, visit func(string, *jsontree.Node)) {
	if !v.spend(len(key)) {
		return
	}
	for _, item := range node.Items {
		v.eachProperty(key+"[]", item, visit)
	}
	for _, member := range node.Members {
		v.eachProperty(key+"."+member.Key, member.Value, visit)
	}
	if node.Text != "" {
		visit(key, node)
	}
}

func splitConnection(key string) (where connectionKey, name, rest string) {
	if strings.HasPrefix(key, "%") { // a profile of Quarkus
		_, key, _ = strings.Cut(key, ".")
	}
	for _, where := range connectionKeys {
		length := strings.Count(where.prefix, ".")
		parts := strings.SplitN(strings.Replace(key, "connections[", "connections.[", 1), ".", length+2)
		if len(parts) == length+2 && withoutSeparators(strings.Join(parts[:length], ".")+".") == where.prefix {
			return where, strings.Trim(parts[length], `[]"`), parts[length+1]
		}
	}
	return connectionKey{}, "", ""
}

// set puts a property into the entry, in the shape that other clients have.
func (c connection) set(key string, value *jsontree.Node) {
	first, variable, _ := strings.Cut(key, ".")
	first, _, indexed := strings.Cut(first, "[")
	switch plain := withoutSeparators(first); {
	case plain == "args" || plain == "command" && c.transport == "":
		list := c.member(plain, jsontree.Array)
		words := []string{value.Text}
		if !indexed {
			words = strings.Split(value.Text, ",")
		}
		for _, word := range words {
			list.Items = append(list.Items, textAt(value, strings.TrimSpace(word)))
		}
	case oneOf(plain, "env", "environment", "header", "headers") && variable != "":
		pairs := c.member(strings.Replace(strings.TrimSuffix(plain, "s"), "header", "headers", 1), jsontree.Object)
		pairs.Members = append(pairs.Members, jsontree.Member{Key: strings.Trim(variable, "[]"), Value: value})
	default:
		c.entry.Members = append(c.entry.Members, jsontree.Member{Key: strings.TrimPrefix(withoutSeparators(key), "sse"), Value: value})
	}
}

// member returns the entry's list or object of that name. Those come first, so that the search is short.
func (c connection) member(key string, kind jsontree.Kind) *jsontree.Node {
	for _, member := range c.entry.Members {
		if member.Key == key && member.Value.Is(kind) {
			return member.Value
		}
	}
	node := &jsontree.Node{Kind: kind}
	c.entry.Members = slices.Insert(c.entry.Members, 0, jsontree.Member{Key: key, Value: node})
	return node
}

// completed adds the transport, and joins the address from the two keys that Spring AI has for it.
func (c connection) completed() *jsontree.Node {
	entry := c.entry
	if url := entry.Get("url"); url != nil && c.endpoint != "" {
		address := cmp.Or(entry.Get("endpoint").Str(), c.endpoint)
		if !strings.Contains(address, "://") && !strings.HasSuffix(url.Text, address) {
			address = strings.TrimSuffix(url.Text, "/") + "/" + strings.TrimPrefix(address, "/")
		} else if !strings.Contains(address, "://") {
			address = url.Text
		}
		entry = with(without(entry, "url", "endpoint"), "url", textAt(url, address))
	}
	if c.transport != "" {
		entry = with(entry, "type", textAt(entry, c.transport))
	}
	return entry
}
