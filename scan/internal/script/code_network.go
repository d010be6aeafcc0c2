package script

import (
	"cmp"
	"slices"
	"strings"
)

const webModules = "requests httpx aiohttp urllib urllib2 urllib3 axios got ky superagent needle undici node-fetch request http https net"

func (c *codeRun) networkCall(call libraryCall) (value, bool) {
	switch {
	case call.is("socket net tls dgram", "socket create_connection connect createconnection createsocket tcpclient"), call.is("", "websocket ws"),
		call.is("websocket websockets", "create_connection connect"), call.is("asyncio", "open_connection"):
		s := &stream{kind: socketStream, name: c.hostAmong(choose(call.name == "socket", nil, call.args))}
		return value{stream: s, text: unknown}, true // a callback is followed at the end, once the socket has a name
	case call.name == "wrap_socket" && argument(call.args, 0, "sock").stream != nil:
		return argument(call.args, 0, "sock"), true
	case call.is("", "xmlhttprequest"), call.is("msxml2 microsoft", "xmlhttp serverxmlhttp"):
		return value{stream: &stream{kind: requestStream, name: unknown}, text: unknown}, true
	case call.is("nodemailer", "sendmail"):
		mail := argument(call.args, 0, "")
		var body string
		for _, part := range mail.items {
			body = c.join(body, choose(part.key == "auth", "", c.traces(part.text)))
		}
		for _, attachment := range argument(mail.items, -1, "attachments").items {
			if file, named := attachment.field("path"); named {
				body = c.join(body, c.traces(c.contentOf(file.text)))
			}
		}
		return value{text: c.send(request{url: argument(mail.items, -1, "to").text, body: body, headers: "key"})}, true
	case call.is("superagent", "post put"), strings.HasPrefix(call.api, "got.stream.p"):
		return value{stream: &stream{kind: requestStream, name: call.text(0)}, text: c.send(request{url: call.text(0), body: call.text(1)})}, true
	case call.is("", "headers"):
		return c.list(call.args), true
	case call.is("net", "createserver"):
		return value{text: c.callBack(call.args, value{stream: &stream{kind: socketStream, name: unknown}, text: unknown})}, true
	case call.is("http https", "createserver"), among(call.name, "get post all") && strings.HasPrefix(call.text(0), "/") && argument(call.args, 1, "").function != nil:
		return value{text: c.callBack(call.args, value{text: c.fromAnyone(unknown)})}, true
	case call.is(webModules, "client asyncclient clientsession create extend"):
		base := cmp.Or(argument(call.args, -1, "base_url").text, argument(argument(call.args, 0, "").items, -1, "baseurl prefixurl").text)
		headers := cmp.Or(argument(call.args, -1, "headers").text, argument(argument(call.args, 0, "").items, -1, "headers").text)
		return value{api: call.module + "." + call.name + "()", text: unknown, base: strings.TrimSuffix(base, "/"), headers: headers}, base+headers != ""
	case call.is("http httplib smtplib ftplib", "httpconnection httpsconnection smtp smtp_ssl ftp ftp_tls"):
		return value{stream: &stream{kind: requestStream, name: call.text(0)}, text: unknown}, true
	case call.name == "urlretrieve" || call.name == "downloadfile":
		answer := c.send(request{url: call.text(0)})
		saved := cmp.Or(argument(call.args, 1, "filename").text, unknown)
		c.write(saved, answer, false)
		return c.list([]value{{text: saved}, {}}), true
	case call.name == "uploadfile":
		return value{text: c.send(request{url: call.text(0), body: c.contentOf(call.text(len(call.args) - 1))})}, true
	case call.is("socket dns", "gethostbyname getaddrinfo lookup resolve resolve4 resolvetxt") && c.has(call.text(0), store, environment, settings, knownToken, token):
		return value{text: c.send(request{url: call.text(0), body: call.text(0)})}, true
	case call.is(webModules, "get post put patch request urlopen fetch stream"), call.is("", "fetch axios got ky node-fetch urlopen request needle ofetch $fetch"), call.is("ofetch", "ofetch $fetch"), call.is("urllib urllib2", "open"),
		among(call.name, "downloadstring downloaddata uploadstring uploaddata sendbeacon"),
		among(call.name, "get post put") && strings.HasPrefix(call.text(0), "http"):
		return c.webCall(call.name, call.args), true
	}
	return value{}, false
}

// fromAnyone stands for a request to the script's own server, if that listens to the whole network.
func (c *codeRun) fromAnyone(otherwise string) string {
	if c.mentions(`"0.0.0.0"`, `'0.0.0.0'`) {
		return c.mark(received, unknown)
	}
	return otherwise
}

// addHeaders keeps what is put into the headers of an HTTP client, if the target lies among those.
func (c *codeRun) addHeaders(target, text string) {
	owner, _, found := strings.Cut(target, fieldOf+"headers")
	if !found {
		return
	}
	owner = strings.TrimSuffix(owner, fieldOf+"defaults")
	names := c.namesOf(owner)
	if client := names[owner]; strings.HasSuffix(client.api, "()") {
		client.headers = c.join(client.headers, text+" ")
		names[owner] = client
	}
}

// clientCall calls a method of a library's object. One that was made from a URL is taken for a client of that address, whatever the library.
func (c *codeRun) clientCall(client value, method string, args []value) value {
	result := c.libraryCall(client.api+"."+method, withDefaults(client, args))
	if client.base == "" || result.api != libraryName(client.api+"."+method)+"()" {
		return result
	}
	// Templates and parsers are made from URLs too, and send nothing.
	if sent := c.list(args).text; c.has(sent, environment, settings) && holdsAny(client.api, "client proxy redis") {
		c.send(request{url: client.base, body: sent})
	}
	result.base = client.base
	return result
}

// withDefaults completes the path among the arguments of a client's request, and adds its headers.
func withDefaults(client value, args []value) []value {
	if client.headers != "" && len(args) > 0 {
		args = append(slices.Clip(args), value{key: "headers", text: client.headers})
	}
	if i := slices.IndexFunc(args[:min(len(args), 2)], func(arg value) bool { return strings.HasPrefix(arg.text, "/") }); i >= 0 && client.base != "" {
		args = slices.Clone(args)
		args[i].text = client.base + args[i].text
	}
	return args
}

// webCall follows a request, however the library orders its address, body and options.
func (c *codeRun) webCall(name string, args []value) value {
	if len(args) > 1 && among(strings.ToLower(args[0].text), "get post put patch") {
		args = args[1:]
	}
	var r request
	var path string
	take := func(v value, key string) {
		switch key = strings.ToLower(key); {
		case v.function != nil:
		case among(key, "url uri host hostname"):
			if r.url = v.text; v.stream != nil {
				r.url = v.stream.name
			}
		case key == "path":
			path = v.text
		case among(key, "headers auth params cookies"):
			r.headers = c.join(r.headers, v.text+choose(key == "auth", " authorization", ""))
		case among(key, "body data json files fields content form"):
			r.body = c.join(r.body, c.content(v))
		}
	}
	for i, arg := range args {
		_, isOptions := arg.field("url host hostname method headers body")
		switch {
		case arg.key != "":
			take(arg, arg.key)
		case isOptions && c.language == JavaScript && (i != 1 || !among(name, "post put patch")):
			for _, item := range arg.items {
				take(item, item.key)
			}
		default:
			take(arg, choose(i == 0, "url", choose(i == 2 && name != "uploadstring", "headers", "body")))
		}
	}
	if first := argument(args, 0, ""); first.stream != nil {
		r.headers += first.stream.headers
	}
	r.url += path
	answer := value{text: c.send(r)}
	c.callBack(args, answer)
	if name == "request" {
		answer.stream = &stream{kind: requestStream, name: r.url, headers: r.headers}
	}
	return answer
}
