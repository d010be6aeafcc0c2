package wrap

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// program is a bare name, because `scan` would take a path for a different
// command.
const program = "mcplatch"

var (
	commandKeys = []string{"command", "cmd"}
	urlKeys     = []string{"httpUrl", "serverUrl", "url", "uri"}
)

var errUnusual = errors.New("its entry has a form that cannot be edited safely; see docs/proxy.md to do it by hand")

// launcher returns the object that holds an entry's command, and the command's
// key. That is the entry itself, except in Zed, which nests it.
func launcher(entry *object) (inner *object, key string, done func() string) {
	if nested := entry.node.Get("command"); nested.Get("path") != nil {
		inner = newObject(entry.raw(nested))
		return inner, "path", func() string { return entry.text[:nested.Start] + inner.text + entry.text[nested.End:] }
	}
	return entry, cmp.Or(entry.firstOf(commandKeys...), "command"), func() string { return entry.text }
}

// words returns the program and its arguments.
func words(o *object, key string) []*jsontree.Node {
	command := o.node.Get(key)
	if command.Is(jsontree.String) {
		return append([]*jsontree.Node{command}, o.node.Get("args").List()...)
	}
	return command.List()
}

func isWrapped(text string) bool {
	o, key, _ := launcher(newObject(text))
	argv := words(o, key)
	return len(argv) > 2 && argv[0].Str() == program && argv[1].Str() == "proxy"
}

// wrapEntry returns an entry that starts the proxy with the flags.
func wrapEntry(text string, ref scan.Ref, flags []string) (string, error) {
	lead := []string{quote("proxy")}
	for _, flag := range flags {
		lead = append(lead, quote(flag))
	}
	entry := newObject(text)
	o, key, done := launcher(entry)
	command, args := o.node.Get(key), o.node.Get("args")
	switch lead := append(slices.Clip(lead), quote("--")); {
	case command == nil:
		return wrapRemote(entry, ref, lead[:len(lead)-1])
	case command.Is(jsontree.Array) && len(command.Items) > 0:
		o.prepend(command, append([]string{quote(program)}, lead...))
		return done(), nil
	case !command.Is(jsontree.String) || args != nil && !args.Is(jsontree.Array):
		return "", errUnusual
	case args == nil:
		o.addAfter(key, "args", o.array(append(lead, o.raw(command))))
	default:
		o.prepend(args, append(lead, o.raw(command)))
	}
	o.set(key, quote(program))
	return done(), nil
}

func wrapRemote(o *object, ref scan.Ref, args []string) (string, error) {
	key := o.firstOf(urlKeys...)
	switch {
	case ref.Transport == scan.OtherTransport:
		return "", errors.New("the proxy does not speak its transport")
	case !o.node.Get(key).Is(jsontree.String) || o.index("args") >= 0:
		return "", errUnusual
	}
	// VS Code falls back to SSE for the type "http". So does the proxy, unless it is told the transport.
	if ref.Transport != "" && (ref.Transport != scan.StreamableHTTP || !fallsBack(ref)) {
		args = append(args, quote("--transport"), quote(string(ref.Transport)))
	}
	signIn, err := takeSignIn(o)
	if err != nil {
		return "", err
	}
	headers, variables := takeHeaders(o)
	args = append(slices.Concat(args, signIn, headers), o.raw(o.node.Get(key)))
	command := "command"
	if key == "uri" { // Goose's names
		command = "cmd"
	}
	o.rename(key, command)
	kind := o.firstOf("type", "transport", "transportType")
	if o.node.Get(kind).Str() == "remote" { // OpenCode's form
		o.set(kind, quote("local"))
		o.set("command", o.array(append([]string{quote(program)}, args...)))
		return o.text, nil
	}
	if o.node.Get(kind).Is(jsontree.String) {
		o.set(kind, quote("stdio"))
	}
	o.set(command, quote(program))
	o.addAfter(command, "args", o.array(args))
	if len(variables) > 0 {
		o.addAfter("args", "env_vars", o.array(variables)) // Codex passes on no others
	}
	return o.text, nil
}

func fallsBack(ref scan.Ref) bool {
	return ref.Client == "VS Code" || ref.Client == "Visual Studio" || ref.Client == "Dev container"
}

// unwrapEntry returns the entry as it is usually written without the proxy.
func unwrapEntry(text string, ref scan.Ref) (string, error) {
	o, key, done := launcher(newObject(text))
	argv := words(o, key)
	dash := slices.IndexFunc(argv, func(word *jsontree.Node) bool { return word.Str() == "--" })
	switch {
	case dash < 0 && key != "path" && ref.URL != "":
		return unwrapRemote(o, key, ref, argv), nil
	case dash < 0 || dash == len(argv)-1:
		return "", errUnusual
	case o.node.Get(key).Is(jsontree.Array):
		o.replace(argv[0].Start, argv[dash+1].Start, "")
		return done(), nil
	}
	command := o.raw(argv[dash+1])
	if dash+2 < len(argv) {
		o.replace(argv[1].Start, argv[dash+2].Start, "")
	} else {
		o.remove("args")
	}
	o.set(key, command)
	return done(), nil
}

func unwrapRemote(o *object, command string, ref scan.Ref, argv []*jsontree.Node) string {
	url := quote(ref.URL)
	if last := argv[len(argv)-1]; last.Str() == ref.URL {
		url = o.raw(last)
	}
	for _, key := range []string{"args", "env_vars"} {
		if o.index(key) >= 0 {
			o.remove(key)
		}
	}
	o.set(command, url)
	restoreHeaders(o, ref, command)
	restoreSignIn(o, argv, command)
	switch kind := o.firstOf("type", "transport", "transportType"); o.node.Get(kind).Str() {
	case "local":
		o.set(kind, quote("remote"))
	case "stdio":
		o.set(kind, quote(httpType(ref)))
	}
	o.rename(command, urlKey(ref))
	return o.text
}

// nested lays out an object one level further in, or on the same line.
func (o *object) nested(members []string) string {
	lead, closing := o.lineLead(o.node.Members[0].KeyStart), o.lineLead(o.node.End-1)
	if lead == "" {
		return "{" + strings.Join(members, ","+o.gap()) + "}"
	}
	inner := lead + strings.Trim(strings.TrimPrefix(lead, closing), "\r\n")
	return "{" + inner + strings.Join(members, ","+inner) + lead + "}"
}

func httpType(ref scan.Ref) string {
	switch {
	case ref.Transport == scan.LegacySSE:
	case ref.Client == "Goose":
		return "streamable_http"
	case ref.Client == "Cline":
		return "streamableHttp"
	case ref.Client == "Roo Code" || ref.Client == "Kilo Code" || ref.Client == "Continue" || ref.Client == "LibreChat":
		return "streamable-http"
	}
	return string(cmp.Or(ref.Transport, scan.StreamableHTTP))
}

func urlKey(ref scan.Ref) string {
	switch {
	case ref.Client == "Goose":
		return "uri"
	case ref.Client == "Windsurf" || ref.Client == "Antigravity":
		return "serverUrl"
	case ref.Transport == scan.StreamableHTTP && (ref.Client == "Gemini CLI" || ref.Client == "Qwen Code"):
		return "httpUrl"
	}
	return "url"
}
