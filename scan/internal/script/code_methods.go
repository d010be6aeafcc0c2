package script

import (
	"cmp"
	"slices"
	"strings"
)

// A stream is something that a program opens, and then reads or writes.
type stream struct {
	kind    streamKind
	name    string // a file's path, or the far end
	headers string
	content string // what a promise or an archive has been given
}

type streamKind int

const (
	fileStream streamKind = iota
	requestStream
	socketStream
	shellStream // a shell that waits for commands
	promiseStream
)

func (c *codeRun) readStream(s *stream) string {
	switch s.kind {
	case fileStream:
		return c.contentOf(s.name)
	case socketStream:
		return c.connect(s.name)
	case requestStream:
		return c.send(request{url: s.name, headers: s.headers})
	case shellStream:
		return c.mark(shellOutput, "")
	}
	return s.content
}

func (c *codeRun) writeStream(s *stream, content string) {
	switch s.kind {
	case fileStream:
		c.write(s.name, content, true)
	case requestStream, socketStream:
		c.send(request{url: s.name, headers: s.headers, body: content})
	case shellStream:
		c.runInput(Shell, content)
	case promiseStream:
		s.content = c.either(s.content, content)
	}
}

// content is what a value gives when it is read or sent.
func (c *codeRun) content(v value) string {
	if v.stream != nil {
		return c.readStream(v.stream)
	}
	return v.text
}

// invoke calls a function of the script or of a library.
func (c *codeRun) invoke(callee value, args []value) value {
	if callee.bound != nil {
		args = slices.Concat(callee.bound, args)
	}
	switch {
	case callee.class:
		made := c.unknownCall(value{}, args)
		if callee.function != nil {
			made = c.call(callee.function, args)
		}
		// A record's fields go by the names of its arguments. One without a name may replace any default.
		if callee.function == nil && !slices.ContainsFunc(args, func(arg value) bool { return arg.key == "" }) {
			made.items, made.instance = args, callee.target
		}
		return made
	case callee.function != nil:
		return c.call(callee.function, args)
	case callee.stream != nil && len(args) > 0:
		c.writeStream(callee.stream, args[0].text)
		return value{}
	case callee.api != "":
		return c.libraryCall(callee.api, args)
	}
	return c.unknownCall(value{}, args)
}

// unknownCall follows the callbacks of a call, and passes on what its result may
// be made of. A client that is given a credential does not hand it back.
func (c *codeRun) unknownCall(receiver value, args []value) value {
	text := c.traces(receiver.text)
	for _, arg := range args {
		if c.noteURL(arg.text); arg.function == nil {
			text = c.join(text, c.traces(arg.text, token, knownToken, settings, environment))
		}
	}
	return value{text: c.derived(text, c.callBack(args, value{text: c.derived(text)}))}
}

// callBack calls each function among the arguments with the result of an operation.
func (c *codeRun) callBack(args []value, result value) (returned string) {
	result.key = ""
	for _, arg := range args {
		if arg.function != nil {
			returned = c.join(returned, c.traces(c.call(arg.function, []value{result, result}).text))
		}
	}
	return returned
}

func argument(args []value, i int, keys string) value {
	if v, named := (value{items: args}).field(keys); named {
		return v
	}
	if i >= 0 && i < len(args) && args[i].key == "" {
		return args[i]
	}
	return value{}
}

// method calls a method of a value.
func (c *codeRun) method(v value, name string, args []value) value {
	lower := strings.ToLower(name)
	if !isEnvironment(v.api) {
		if member := c.member(v, name); member.function != nil {
			return c.call(member.function, args)
		}
	}
	if f := c.methods[name]; f != nil && (v.target == "self" || v.stream == nil && v.api == "" && !among(lower, "get append join read write run")) {
		return c.call(f, args)
	}
	switch {
	case isEnvironment(v.api) && among(lower, "get pop setdefault"):
		return c.libraryCall("os.getenv", args)
	case isEnvironment(v.api):
		return value{text: v.text}
	case v.function != nil && among(lower, "call apply invoke"):
		return c.call(v.function, args[min(1, len(args)):])
	case v.stream != nil:
		return c.streamMethod(v, lower, args)
	case strings.HasSuffix(v.api, "()") && v.target != "" && among(lower, "append attach add_attachment set_payload set_content"):
		c.assign(v.target, value{text: v.text}) // a library's form or message holds what is put in it
	case strings.HasSuffix(v.api, "()") && v.target != "" && among(lower, "addlocalfolder addlocalfile"):
		c.assign(v.target, value{text: c.derived(c.contentOf(argument(args, 0, "").text))})
		return value{}
	case strings.HasSuffix(v.api, "configparser()") && v.target != "" && lower == "read":
		c.assign(v.target, value{text: c.contentOf(argument(args, 0, "filenames").text)})
		return value{}
	case strings.HasSuffix(v.api, "().headers") && lower == "update":
		c.addHeaders(v.target, c.list(args).text)
		return value{}
	case v.api != "" && c.traces(v.text) == "":
		return c.clientCall(v, name, args)
	}
	if result, ok := c.pathMethod(v.text, lower, args); ok {
		return result
	}
	return c.dataMethod(v, lower, args)
}

func (c *codeRun) streamMethod(v value, name string, args []value) value {
	s, first := v.stream, argument(args, 0, "")
	switch {
	case among(name, "connect connect_ex bind"):
		s.name = c.hostAmong(args)
		c.connect(s.name)
		c.callBack(args, v)
	case name == "request" && len(args) > 1: // of Python's HTTPConnection
		c.send(request{url: s.name + args[1].text, body: argument(args, 2, "body").text, headers: argument(args, 3, "headers").text})
	case name == "open" && s.kind == requestStream && len(args) > 1: // of XMLHttpRequest
		s.name = args[1].text
		v.text = c.readStream(s)
		c.assign(v.target, v)
	case among(name, "on once addlistener setencoding"): // these give the stream back
		c.callBack(args, value{text: c.derived(c.readStream(s))})
		if handler := argument(args, 1, "").function; handler != nil && s.kind == fileStream && among(first.text, "finish close") && len(c.closing) < maxRounds {
			c.closing = append(c.closing, handler)
		}
	case among(name, "write add") && s.content == "archive":
		c.writeStream(s, c.derived(c.contentOf(first.text)))
	case among(name, "write writelines writeline end send sendall sendfile sendto writestr communicate") && len(args) > 0:
		c.writeStream(s, c.content(args[choose(name == "writestr", len(args)-1, 0)]))
	case among(name, "sendmail send_message storbinary storlines") && len(args) > 0:
		if to := argument(args, 1, "to_addrs").text; name == "sendmail" && strings.Contains(to, "@") {
			s = &stream{kind: requestStream, name: to} // the recipient matters more than the relay
		}
		c.writeStream(s, c.content(args[len(args)-1]))
	case among(name, "read recv_into") && first.target != "" && s.kind == socketStream: // into a buffer
		c.store(first.target, value{text: c.readStream(s)})
	case name == "pipe" && first.stream != nil:
		c.writeStream(first.stream, c.readStream(s))
		return first
	case name == "attach" && len(args) > 1:
		c.writeStream(s, c.derived(c.content(args[1]), c.contentOf(args[1].text)))
	case among(name, "add_header setheader setrequestheader") || name == "set" && s.kind == requestStream:
		s.headers = c.join(s.headers, c.list(args).text)
	case name == "extractall":
		c.extractAll(c.readStream(s), args)
	case among(name, "close flush settimeout setsockopt listen unref destroy type timeout retry"):
		c.callBack(args, value{text: unknown})
	case among(name, "accept getstream makefile"):
		return value{text: c.readStream(s), stream: s}
	default:
		return c.dataMethod(value{text: c.readStream(s)}, name, args)
	}
	return v
}

// extractAll follows Python's way of opening an archive.
func (c *codeRun) extractAll(archive string, args []value) {
	c.unpacked = c.traces(archive, localFile)
	s, downloaded := c.from(archive, fetched)
	if !downloaded {
		return
	}
	c.unpackTo(argument(args, 0, "path").text)
	if password := argument(args, 2, "pwd").text; password != "" && withoutMarks(password) == password {
		c.opensLocked(s.name)
	}
}

// hostAmong picks the host from the arguments of a call that connects.
func (c *codeRun) hostAmong(args []value) string {
	if len(args) > 0 && args[0].text != "" && strings.Trim(args[0].text, "0123456789") == "" && (len(args) == 1 || args[1].function != nil) {
		return "localhost" // a port alone
	}
	for _, arg := range args {
		if host, ok := arg.field("host hostname"); ok {
			return host.text
		}
		if len(arg.items) > 0 && arg.items[0].key == "" {
			return arg.items[0].text
		}
		if arg.function == nil && arg.items == nil && strings.Trim(withoutMarks(arg.text), "0123456789") != "" {
			return arg.text
		}
	}
	return unknown
}

// pathMethod follows the methods of Python's Path, and of Bun's files.
func (c *codeRun) pathMethod(path, name string, args []value) (value, bool) {
	first := argument(args, 0, "").text
	switch name {
	case "read_text", "read_bytes":
		return value{text: c.contentOf(path)}, true
	case "write_text", "write_bytes":
		c.write(path, first, false)
	case "open":
		return c.open(path, cmp.Or(argument(args, 0, "mode").text, "r")), true
	case "unlink":
		c.remove(path, false)
	case "glob", "rglob", "iterdir":
		return value{text: c.search(path, first)}, true
	case "joinpath":
		return value{text: path + "/" + strings.Join(texts(args), "/")}, true
	default:
		return value{}, false
	}
	return value{}, true
}

// search returns the names that match a pattern below a folder.
func (a *analysis) search(folder, pattern string) string {
	if a.secretAt(cleanPath(pattern)) != "" {
		return folder + "/" + pattern
	}
	return a.listing(folder, pattern)
}

func (c *codeRun) open(path, mode string) value {
	v := value{stream: &stream{kind: fileStream, name: path}, text: unknown}
	if !strings.ContainsAny(withoutMarks(mode), "wax") {
		v.text = c.contentOf(path)
	} else if !strings.Contains(mode, "a") {
		delete(c.files, cleanPath(path))
	}
	return v
}
