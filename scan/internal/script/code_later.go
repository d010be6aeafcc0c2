package script

import (
	"slices"
	"strings"
)

// laterCall follows the calls that take a function and run it in another thread or at another time.
func (c *codeRun) laterCall(call libraryCall) (value, bool) {
	if !among(call.name, "thread process timer start_new_thread register submit apply to_thread run_in_executor partial settimeout setinterval setimmediate nexttick") {
		return value{}, false
	}
	at := slices.IndexFunc(call.args, func(arg value) bool {
		return arg.function != nil || strings.Contains(arg.api, ".") && !strings.HasSuffix(arg.api, "()")
	})
	// A function that follows telling arguments is a callback, and gets what is made of them.
	if at < 0 || call.args[at].key != "target" && c.traces(c.list(call.args[:at]).text) != "" {
		return value{}, false
	}
	if !c.enter() {
		return value{}, true
	}
	defer c.leave()
	callee, rest := call.args[at], call.args[at+1:]
	switch {
	case among(call.name, "settimeout setinterval"):
		rest = rest[min(1, len(rest)):]
	case among(call.name, "thread process timer start_new_thread apply"):
		if among(call.name, "thread process") && callee.key == "" && len(rest) > 1 && rest[0].key == "" {
			rest = rest[1:] // its name
		}
		rest = slices.Concat(rest, call.args[:at]) // named ones come in any order
		rest = slices.Concat(itemsOf(argument(rest, 0, "args")), argument(rest, 1, "kwargs").items)
	case call.name == "partial":
		if callee.key = ""; len(callee.bound)+len(rest) < maxLookahead {
			callee.bound = slices.Concat(callee.bound, rest)
		}
		return callee, true
	}
	return value{text: c.derived(c.invoke(callee, rest).text)}, true
}

// itemsOf takes a lone value for a list of one, since (x,) is read as x.
func itemsOf(v value) []value {
	if v.key = ""; v.text != "" && (len(v.items) == 0 || v.items[0].key != "") {
		return []value{v}
	}
	return v.items
}

// setOnStream follows what is assigned to a field of a request or a socket: its body, or a handler of what comes in.
func (c *codeRun) setOnStream(owner string, v value) {
	s := c.namesOf(owner)[owner].stream
	switch {
	case s == nil:
	case v.function != nil && strings.HasPrefix(v.key, "on"):
		c.callBack([]value{v}, value{text: c.readStream(s)})
	case s.kind == requestStream && among(v.key, "data body"):
		c.writeStream(s, v.text)
	}
}
