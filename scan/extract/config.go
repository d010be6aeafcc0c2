package extract

import (
	"path"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// plainKey is a key without the letter case and separators that clients vary.
func plainKey(key string) string {
	const longestKey = 64
	if len(key) > longestKey {
		return ""
	}
	return withoutSeparators(key)
}

func withoutSeparators(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, fold(key))
}

// servers finds the servers of a parsed document, and the files that it points at.
func (v view) servers(root *jsontree.Node) {
	own, before := v.depth == 0, len(v.refs)
	if own && v.client.is(dedicated|steering) || own && v.pointed {
		v.duplicates(root, "")
	}
	v.walk(root, position{})
	v.connections(root)
	if v.broken || !root.Get("mcpServers").Is(jsontree.Object) {
		v.withoutContainer(root, len(v.refs) > before)
	}
	v.switchOff(root)
	if own {
		v.applyLists(root, v.refs[before:])
		v.pluginSources(root)
	}
}

// withoutContainer reads a document that is itself a map of servers, or one.
func (v view) withoutContainer(root *jsontree.Node, hadServers bool) {
	loadsBare := v.serverMap || v.client.is(bare) || v.sure && v.broken
	if v.depth > 0 {
		loadsBare = v.sure
	}
	name := root.Get("name").Str()
	switch {
	case loadsBare && hasTarget(root) && isPlausible(root) || loadsBare && name != "" && isPlausible(root.Get("config")):
		if name == "" && v.depth == 0 {
			name = strings.TrimSuffix(path.Base(v.as), path.Ext(v.as))
		}
		v.entry(name, root, root.Start, position{})
		v.entries(root, position{}, func(entry *jsontree.Node) bool {
			return isPlausible(entry) && entry != root.Get("config") && entry != root.Get("transport")
		})
	case loadsBare:
		strict := v.pointed || v.reader != anyClient
		if !strict || hadServers {
			root = withoutMetadata(root)
		}
		v.entries(root, position{}, func(entry *jsontree.Node) bool {
			return strict && hasTarget(entry) || isPlausible(entry) && (name == "" || isUnmistakable(entry))
		})
	case hadServers:
	case v.kind == scan.KindDocs && v.depth > 0 && isUnmistakable(root):
		v.entry(name, root, root.Start, position{})
	case v.kind == scan.KindDocs && v.depth > 0:
		v.entries(root, position{}, func(entry *jsontree.Node) bool {
			t := targetOf(entry)
			return isUnmistakable(entry) || isAddress(t.url) && oneOf(t.transport, "http", "remote") || t.hasArgs && oneOf(t.command, "npx", "uvx")
		})
	case v.depth == 0 && v.mcpNamed:
		v.entries(root, position{}, isUnmistakable)
	}
}

// A position is where in a document a value stands.
type position struct {
	key           string // the plain key that holds it
	depth         int
	shadowed      bool // by a later key of the same name
	listed        bool // it is an item of a list
	runs          bool // it is under a key whose text is run
	inputs        *jsontree.Node
	owner         string // the nearest "name" above
	source, image string // the values of these keys beside it
}

func (v view) walk(node *jsontree.Node, p position) {
	if node.Is(jsontree.String) {
		v.embeddedString(node, p)
		return
	}
	p.depth++
	if node.Is(jsontree.Array) && v.embeddedList(node, p) {
		return
	}
	listed := p.listed
	for _, item := range node.Items {
		p.listed = true
		v.walk(item, p)
	}
	p.listed = false
	if len(node.Members) == 0 || v.refusal != "" {
		return
	}
	hosted := v.hostedTool(node)
	if inputs := node.Get("inputs"); inputs != nil {
		p.inputs = inputs
	}
	if name := node.Get("name").Str(); name != "" {
		p.owner = name
	}
	if address := targetOf(node).url; listed && !hosted && v.depth == 0 && v.client == nil && isListedEndpoint(address) {
		v.endpoint(entryName(node), address, v.at(node))
	}
	p.source, p.image = node.Get("source").Str(), node.Get("image").Str()
	shadowed := shadowedIn(node)
	for i, member := range node.Members {
		inner := p
		inner.key, inner.shadowed = plainKey(member.Key), p.shadowed || shadowed[i]
		inner.runs = p.runs || isRunKey(inner.key)
		before := len(v.refs)
		if !v.container(member, p.key, inner) {
			v.looseSetting(member, p.key)
			v.walk(member.Value, inner)
		}
		if shadowed[i] && len(v.refs) > before {
			v.duplicate(node.Members[lastIndex(node, member.Key)])
		}
	}
}

func lastIndex(object *jsontree.Node, key string) (i int) {
	i = len(object.Members) - 1
	for object.Members[i].Key != key {
		i--
	}
	return i
}

// shadowedIn marks the members that a later one with the same key overrides.
func shadowedIn(object *jsontree.Node) []bool {
	shadowed := make([]bool, len(object.Members))
	later := map[string]bool{}
	for i, member := range slices.Backward(object.Members) {
		shadowed[i], later[member.Key] = later[member.Key], true
	}
	return shadowed
}

// container reads a member that holds servers, and reports whether it is one.
func (v view) container(member jsontree.Member, parentKey string, p position) bool {
	value, known := member.Value, v.client != nil || v.sure
	accept := isPlausible
	if known {
		accept = hasTarget
	}
	before := len(v.refs)
	switch key := p.key; {
	case oneOf(key[strings.LastIndexByte(key, '.')+1:], "mcpservers", "contextservers", "modelcontextprotocolservers"),
		strings.HasSuffix(key, "mcp.servers"), oneOf(key, "servers", "targets") && strings.HasSuffix(parentKey, "mcp"):
		v.pointers(value, p.source)
		if value.Is(jsontree.String) {
			return false
		}
	// A plain "servers" key means many things, so the less else speaks of MCP, the more its entries must.
	case key == "servers" && v.sure && p.depth == 1, key == "plugins" && v.reader == reasonix:
	case key == "servers" && value.Is(jsontree.Object) && p.depth == 1 && (v.depth == 0 && v.mcpNamed || v.kind == scan.KindDocs && !v.inCode):
	case oneOf(key, "mcp", "mcps") && !known && v.depth == 0:
		value, accept = withoutMetadata(value), isLikely
		// Settings beside the entries show that the key is about something else, such as a service named mcp.
		if parentKey != "services" && !slices.ContainsFunc(value.Members, func(m jsontree.Member) bool { return !isPlausible(m.Value) }) {
			accept = func(entry *jsontree.Node) bool { return isLikely(entry) || isNothingButServer(entry) }
		}
	case key == "servers" && p.depth == 1 && v.depth > 0, key == "mcp" && (!known || v.inCode):
		accept = isLikely
	case oneOf(key, "sseservers", "shttpservers", "stdioservers") && strings.HasPrefix(parentKey, "mcp"),
		oneOf(key, "mcp.sseservers", "mcp.shttpservers", "mcp.stdioservers"):
		v.reader, value = "OpenHands", withTransport(value, key)
	case oneOf(key, "mcpservercommand", "mcp.servercommand") && known && value.Str() != "":
		v.serverCommand(value)
		return true
	case key == "servers" && p.depth == 1:
		accept = func(entry *jsontree.Node) bool { return value.Is(jsontree.Object) && isUnmistakable(entry) }
	case key == "mcp":
		v.serverCommand(value.Get("serverCommand"))
	case key == "extensions":
		accept, v.reader = isGooseExtension, "Goose"
	case key == "mcpconfig" && parentKey == "server" && hasTarget(value):
		v.reader = "Claude Desktop"
		v.entry(p.owner, value, member.KeyStart, p)
		return true
	default:
		return false
	}
	v.entries(value, p, accept)
	if len(v.refs) == before {
		return false
	}
	v.duplicates(value, p.key)
	if p.key == "mcp" { // servers may stand beside a "servers" key
		v.walk(&jsontree.Node{Kind: jsontree.Object, Members: slices.DeleteFunc(slices.Clone(member.Value.Members), func(m jsontree.Member) bool { return m.Key != "servers" && accept(m.Value) })}, p)
	}
	return true
}

// entries reads a map of servers by name, or a list of named servers and maps.
func (v view) entries(container *jsontree.Node, p position, accept func(*jsontree.Node) bool) {
	for _, item := range container.Items {
		if accept(item) {
			v.entry(entryName(item), item, item.Start, p)
		} else if item.Is(jsontree.Object) {
			v.entries(item, p, accept)
		}
	}
	shadowed := shadowedIn(container)
	for i, member := range container.Members {
		if v.refusal == "" && accept(member.Value) {
			inner := p
			inner.shadowed = p.shadowed || shadowed[i]
			v.entry(member.Key, member.Value, member.KeyStart, inner)
		} else if p.key != "" && plainKey(member.Key) == "mcpservers" { // a whole config in place of a map
			v.entries(member.Value, p, accept)
		}
	}
}

func entryName(entry *jsontree.Node) string {
	for _, key := range []string{"name", "server_label", "serverLabel", "id", "uses", "Name"} {
		if name := entry.Get(key).Str(); name != "" {
			return name
		}
	}
	return ""
}

// serverCommand reads the nameless server of Gemini CLI.
func (v view) serverCommand(line *jsontree.Node) {
	if line.Str() != "" {
		d := v.draft("", v.at(line))
		d.line(line.Text, v.at(line))
		d.finish()
	}
}

// withTransport makes entries of a list of OpenHands, whose key says the transport
// and whose items may be bare addresses.
func withTransport(list *jsontree.Node, key string) *jsontree.Node {
	transport := strings.Replace(strings.TrimSuffix(strings.TrimPrefix(key, "mcp."), "servers"), "shttp", "http", 1)
	entries := &jsontree.Node{Kind: jsontree.Array}
	for _, item := range list.Items {
		if item.Is(jsontree.String) {
			item = with(item, "url", item)
		}
		entries.Items = append(entries.Items, with(item, "type", textAt(item, transport)))
	}
	return entries
}

// hostedTool reads a tool or toolset that says it is a server: one that a model
// provider's API is told to call, or one of an agent's.
func (v view) hostedTool(node *jsontree.Node) bool {
	labelled := node.Get("server_label") != nil || node.Get("serverLabel") != nil
	if !labelled && node.Get("type").Str() != "mcp" {
		return false
	}
	if remote := node.Get("remote"); !isPlausible(node) && isPlausible(remote) {
		node = withMembers(node, slices.Concat(without(node, "type", "remote").Members, remote.Members))
	}
	if !isPlausible(node) {
		name, listed := strings.CutPrefix(node.Get("ref").Str(), "docker:")
		if listed {
			v.listedIn("docker-mcp", name, v.at(node.Get("ref")))
		}
		return listed
	}
	v.entry(entryName(node), node, node.Start, position{})
	return true
}
