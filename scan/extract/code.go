package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/internal/syntax"
	"mcplatch/scan"
	"mcplatch/scan/internal/shell"
)

func languageOf(extension, text string) syntax.Language {
	shebang, _, _ := strings.Cut(text[:min(len(text), prefixLength)], "\n")
	switch {
	case strings.HasPrefix(extension, ".py") || strings.HasPrefix(shebang, "#!") && containsAny(shebang, "python", "uv "):
		return syntax.Python
	case strings.HasPrefix(extension, ".go"):
		return syntax.Go
	}
	return syntax.JavaScript
}

// A call is how an SDK's function or type takes its server.
type call uint8

const (
	otherCall   call = iota
	oneServer        // a URL, a program, or the keys of an entry
	manyServers      // a map of servers, or a whole config
	subprocess       // a command line, which may be `mcp add`
)

func sdkCall(callee string) call {
	name := strings.TrimPrefix(strings.TrimPrefix(plainKey(callee), "experimental"), "new")
	switch {
	case strings.HasSuffix(name, "clienttransport"), oneOf(name,
		"streamablehttpclient", "sseclient", "websocketclient", "stdioserverparameters", "commandtransport", "stdiomcptransport", // the official SDKs
		"ssemcpclient", "stdiomcpclient", "stdiomcpclientwithoptions", "oauthstreamablehttpclient", "oauthsseclient", "streamablehttp", // mcp-go
		"mcpserverstreamablehttp", "mcpserversse", "mcpserverstdio", "mcpserverhttp", "hostedmcptool", // OpenAI Agents, Pydantic AI
		"streamablehttptransport", "ssetransport", "stdiotransport", // FastMCP
		"mcptoolset", "sseconnectionparams", "streamablehttpconnectionparams", "sseserverparams", "stdioserverparams", "streamablehttpserverparams", // ADK, AutoGen
		"createmcpclient", "basicmcpclient", "mcptools", "mcpserveradapter", "mcpstreamablehttptool", "mcpstdiotool"):
		return oneServer
	case oneOf(name, "multiservermcpclient", "mcpclient", "mcpconfiguration"):
		return manyServers
	case oneOf(name, "exec", "execsync", "execfile", "execfilesync", "spawn", "spawnsync", "execa", "system", "run", "popen", "checkcall", "checkoutput", "command", "commandcontext"):
		return subprocess
	}
	return otherCall
}

// code reads the SDK calls and config literals of a program.
func (v view) code(language syntax.Language) {
	v.depth++
	v.sure, v.inCode, v.reader = true, true, "SDK"
	hasClient := importsClient(v.text)
	adds := containsAny(v.text, "mcp add", `"mcp", "add`, `'mcp', 'add`, `"mcp","add`)
	callOf := func(callee string) call {
		switch c := sdkCall(callee); {
		case hasClient && oneOf(callee, "Client", "ProxyClient", "as_proxy"):
			return oneServer
		case c != subprocess || adds:
			return c
		}
		return otherCall
	}
	v.refuseLimit(syntax.Code(v.text, language, syntax.Interest{
		Callee: func(name string) bool { return callOf(name) != otherCall },
		Container: func(key string) bool {
			return oneOf(key, "mcpServers", "mcp_servers", "MCPServers", "McpServers", "MCP_SERVERS")
		},
		Sibling: func(key string) bool { return oneOf(key, "server_label", "serverLabel", "ServerLabel", "server_url") },
		Visit: func(callee string, node *jsontree.Node) bool {
			before := len(v.refs)
			if callee == "Client" && v.isForeignClient(node) {
				return false
			}
			v.site(callOf(callee), callee, node)
			return len(v.refs) > before || v.refusal != ""
		},
	}))
}

func (v view) site(c call, callee string, node *jsontree.Node) {
	switch c {
	case subprocess:
		v.subprocess(node)
	case manyServers:
		for _, argument := range append(slices.Clip(node.Items), node.Get("connections")) {
			if argument.Is(jsontree.Object) {
				v.document(argument)
			}
		}
		fallthrough
	case oneServer:
		entry := entryOfCall(callee, node)
		if tool := entry.Get("tool_config"); tool != nil {
			entry = tool
		}
		if hasTarget(entry) {
			v.entry(entryName(entry), entry, node.Start, position{})
		}
	default:
		v.walk(node, position{})
	}
}

// entryOfCall turns a call's arguments into the keys of an entry.
func entryOfCall(callee string, arguments *jsontree.Node) *jsontree.Node {
	entry := &jsontree.Node{Kind: jsontree.Object, Start: arguments.Start}
	set := func(key string, value *jsontree.Node) {
		entry.Members = append(entry.Members, jsontree.Member{Key: key, Value: value})
	}
	name := fold(callee)
	if strings.Contains(name, "sse") && !strings.Contains(name, "stdio") {
		set("type", &jsontree.Node{Kind: jsontree.String, Text: "sse"})
	}
	args := &jsontree.Node{Kind: jsontree.Array}
	for i, item := range arguments.Items {
		switch stdio := strings.Contains(name, "stdio"); {
		case item.Is(jsontree.Object):
			entry.Members = append(entry.Members, item.Members...)
		case i == 0 && (stdio || strings.HasSuffix(item.Text, ".py") || item.Is(jsontree.Array)):
			set("command", item)
		case i == 0:
			set("url", item)
		case i == 1 && strings.HasPrefix(name, "newstdio"):
			set("env", item)
		case stdio && item.Is(jsontree.Array):
			args.Items = append(args.Items, item.Items...)
		case stdio:
			args.Items = append(args.Items, item)
		}
	}
	if len(args.Items) > 0 {
		set("args", args)
	}
	for _, member := range arguments.Members {
		if oneOf(member.Key, "server", "transport") && name == "client" && strings.Contains(member.Value.Str(), "://") {
			member.Key = "url"
		}
		entry.Members = append(entry.Members, member)
	}
	if params := entry.Get("params"); params.Is(jsontree.Object) {
		entry.Members = append(slices.DeleteFunc(entry.Members, func(m jsontree.Member) bool { return m.Key == "params" }), params.Members...)
	}
	return entry
}

func (v view) subprocess(arguments *jsontree.Node) {
	var words []shell.Word
	for _, argument := range arguments.Items {
		for _, item := range append([]*jsontree.Node{argument}, argument.Items...) {
			if item.Text != "" {
				words = append(words, shell.Word{Text: item.Text, Start: item.Start, End: item.End})
			}
		}
	}
	v.command(shell.Command{Words: words}, shell.POSIX)
}

// namesNothing reports whether a reference is a blank to be filled in: a usage
// line in docs, or library code that connects to whatever it is given.
func namesNothing(ref scan.Ref, inCode bool) bool {
	if ref.Launch.Package != nil && ref.Command == "" || !inCode && ref.Kind != scan.KindDocs {
		return false
	}
	blank := func(text string) bool {
		if inCode {
			return text == "" || strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") && !strings.Contains(text, "://")
		}
		return strings.Trim(text, ".…") == "" || strings.ContainsAny(text[:1], "<[(") && strings.ContainsAny(text[len(text)-1:], ">])")
	}
	literalArgs := inCode && slices.ContainsFunc(ref.Args, func(arg string) bool { return !blank(arg) })
	return (blank(ref.URL) || inCode && !strings.Contains(ref.URL, "/")) && blank(ref.Command) && !literalArgs
}
