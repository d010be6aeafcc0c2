package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

// A quirky is a server with one tool, which counts the calls that it carries out.
type quirky struct {
	session, ran atomic.Int32
	// before and after may answer in the server's place. after runs once a call has been carried out.
	before, after func(w http.ResponseWriter, r *http.Request, m wire.Message) bool
}

func (q *quirky) reply(m wire.Message) string {
	result := `{"content":[]}`
	switch m.Method {
	case "initialize":
		result = fmt.Sprintf(`{"protocolVersion":%s,"capabilities":{"tools":{}}}`, rawjson.Get(m.Params, "protocolVersion"))
	case "tools/list":
		result = `{"tools":[` + echoTool + `]}`
	case "tools/call":
		q.ran.Add(1)
	}
	return string(rpc.NewReply(m.ID, "result", []byte(result)))
}

func (q *quirky) knows(r *http.Request) bool {
	return r.Header.Get("Mcp-Session-Id") == fmt.Sprint(q.session.Load())
}

func posted(r *http.Request) wire.Message {
	body, _ := io.ReadAll(r.Body)
	m, _ := wire.Parse(body)
	return m
}

func (q *quirky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m := posted(r)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusNotFound)
	case q.before != nil && q.before(w, r, m):
	case !m.IsRequest():
		w.WriteHeader(http.StatusAccepted)
	default:
		if m.Method == "initialize" {
			w.Header().Set("Mcp-Session-Id", fmt.Sprint(q.session.Add(1)))
		}
		if reply := q.reply(m); m.Method != "tools/call" || q.after == nil || !q.after(w, r, m) {
			fmt.Fprint(w, reply)
		}
	}
}

func TestAnExpiredSessionIsRenewed(t *testing.T) {
	for status, body := range map[int]string{
		http.StatusNotFound:            "",
		http.StatusUnauthorized:        "Unauthorized: Session not found",
		http.StatusUnprocessableEntity: "Expected an initialize request",
		http.StatusInternalServerError: `{"error":"unknown session"}`,
		http.StatusOK:                  `{"jsonrpc":"2.0","id":ID,"error":{"code":-32001,"message":"Session not found"}}`,
		http.StatusGone:                "Session expired",
		http.StatusBadRequest:          `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"who are you?"}}`,
	} {
		q := &quirky{}
		q.before = func(w http.ResponseWriter, r *http.Request, m wire.Message) bool {
			if m.Method == "initialize" || q.knows(r) {
				return false
			}
			w.WriteHeader(status)
			fmt.Fprint(w, strings.Replace(body, "ID", string(m.ID), 1))
			return true
		}
		c := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
		for range 3 {
			want(t, fmt.Sprint("a call after ", status), c.call("echo"), 0)
			q.session.Add(1)
		}
		want(t, "calls carried out", q.ran.Load(), 3)
		want(t, "told to list again", holds(c.heard.Bytes(), "tools/list_changed"), true)
	}
}

func TestAnExpiryMayNameTheRequest(t *testing.T) {
	q := &quirky{}
	q.before = func(w http.ResponseWriter, r *http.Request, m wire.Message) bool {
		if m.Method == "initialize" || q.knows(r) {
			return false
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no session for %s (trace f%s)"}}`, m.Method, m.ID)
		return true
	}
	c := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
	c.call("echo")
	q.session.Add(1)
	want(t, "a call after the expiry", c.call("echo"), 0)
	want(t, "calls carried out", q.ran.Load(), 2)
}

func TestA401MayBeAnExpiryWhereTheProxyCouldSignIn(t *testing.T) {
	for _, c := range []struct{ challenge, body string }{{"", ""}, {"", "Session not found"}, {"Bearer", "Session expired"}} {
		q := &quirky{}
		q.before = func(w http.ResponseWriter, r *http.Request, m wire.Message) bool {
			if m.Method == "initialize" || q.knows(r) {
				return false
			}
			w.Header().Set("WWW-Authenticate", c.challenge)
			http.Error(w, c.body, http.StatusUnauthorized)
			return true
		}
		upstream := serve(t, q)
		upstream.Account = (&gatedServer{url: upstream.URL}).open(t)
		client := connect(t, Options{Upstream: upstream}, legacy, "{}")
		client.call("echo")
		q.session.Add(1)
		want(t, fmt.Sprint("a call after ", c), client.call("echo"), 0)
		want(t, "calls carried out", q.ran.Load(), 2)
	}
}

func TestACallThatEndsItsSessionIsNotRepeated(t *testing.T) {
	failure := func(why string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":ID,"error":{"code":-32000,"message":%q}}`, why)
	}
	const progress = `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`
	for name, c := range map[string]struct {
		status         int
		toCall, toRest string
	}{
		"other words":      {http.StatusBadRequest, failure("crashed session 7"), failure("no session 7")},
		"other plain text": {http.StatusBadRequest, "crashed", "no session"},
		"in a success":     {http.StatusOK, failure("session closed"), failure("session closed")},
		"in a failure":     {http.StatusInternalServerError, "session crashed", "session crashed"},
		"after progress":   {http.StatusOK, progress + "\n\ndata: " + failure("session expired") + "\n\n", failure("session expired")},
	} {
		refuse := func(w http.ResponseWriter, m wire.Message, body string) bool {
			if strings.HasPrefix(body, "data:") {
				w.Header().Set("Content-Type", "text/event-stream")
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, strings.Replace(body, "ID", string(m.ID), 1))
			return true
		}
		q := &quirky{}
		q.before = func(w http.ResponseWriter, r *http.Request, m wire.Message) bool {
			return m.Method != "initialize" && !q.knows(r) && refuse(w, m, c.toRest)
		}
		q.after = func(w http.ResponseWriter, _ *http.Request, m wire.Message) bool {
			q.session.Add(1)
			return refuse(w, m, c.toCall)
		}
		client := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
		want(t, name+": the call fails", client.call("echo") != 0, true)
		want(t, name+": calls carried out", q.ran.Load(), 1)
		want(t, name+": the next listing", client.tools(), "echo")
	}
}

func TestAToolsOwnErrorAboutASessionReachesTheClient(t *testing.T) {
	q := &quirky{after: func(w http.ResponseWriter, _ *http.Request, m wire.Message) bool {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":"Session not found"}}`, m.ID)
		return true
	}}
	c := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
	want(t, "the error", rawjson.Text(c.ask("tools/call", callOf("echo", "a")).Error, "message"), "Session not found")
	want(t, "calls carried out", q.ran.Load(), 1)
	want(t, "sessions", q.session.Load(), 1)
}

func TestACallThatMayHaveRunIsNotRepeated(t *testing.T) {
	status := func(code int) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			w.Header().Set("Location", "/")
			w.WriteHeader(code)
			fmt.Fprint(w, "no such session in the agenda")
		}
	}
	for cause, fail := range map[string]func(http.ResponseWriter){
		"HTTP 400":              status(http.StatusBadRequest),
		"HTTP 404":              status(http.StatusNotFound),
		"HTTP 410":              status(http.StatusGone),
		"HTTP 303":              status(http.StatusSeeOther),
		"denies access":         status(http.StatusForbidden),
		"no stream":             func(w http.ResponseWriter) { w.Header().Del("Content-Type"); w.WriteHeader(http.StatusAccepted) },
		"closed the connection": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"invalid JSON":          func(w http.ResponseWriter) { fmt.Fprint(w, `{"jsonrpc":"2.0","result":NaN}`) },
		"could not be resumed": func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\n")
		},
	} {
		q := &quirky{after: func(w http.ResponseWriter, _ *http.Request, _ wire.Message) bool { fail(w); return true }}
		c := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
		if failure := c.ask("tools/call", callOf("echo", "a")).Error; !holds(failure, cause) || q.ran.Load() != 1 {
			t.Errorf("%s: ran %d times, and gave %s", cause, q.ran.Load(), failure)
		}
	}
}

func TestADroppedStreamIsOpenedAgain(t *testing.T) {
	var q quirky
	var streams sync.Map
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			name, replies := fmt.Sprint(q.session.Add(1)), make(chan string, 8)
			streams.Store(name, replies)
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: /?%s\n\n", name)
			for reply := " "; reply != ""; {
				w.(http.Flusher).Flush()
				select {
				case reply = <-replies:
					fmt.Fprintf(w, "data: %s\n\n", reply)
				case <-r.Context().Done():
					return
				}
			}
		} else if m := posted(r); m.IsRequest() {
			reply := q.reply(m)
			if holds(m.Params, "drop") {
				reply = ""
			}
			replies, _ := streams.Load(r.URL.RawQuery)
			replies.(chan string) <- reply
		}
	}))
	upstream.Transport = scan.LegacySSE
	c := connect(t, Options{Upstream: upstream}, legacy, "{}")
	want(t, "the call under way", holds(c.ask("tools/call", callOf("echo", "drop")).Error, "closed the connection"), true)
	want(t, "the next call", c.call("echo"), 0)
	want(t, "calls carried out", q.ran.Load(), 2)
}

func TestCookiesStayWithTheirClient(t *testing.T) {
	q := &quirky{before: func(w http.ResponseWriter, r *http.Request, m wire.Message) bool {
		_, missing := r.Cookie("node")
		if opening := m.Method == "initialize"; opening != (missing != nil) {
			w.WriteHeader(http.StatusBadGateway)
			return true
		}
		http.SetCookie(w, &http.Cookie{Name: "node", Value: "b"})
		return false
	}}
	p, _ := newProxy(t, Options{Upstream: serve(t, q)})
	for range 2 {
		c := p.attach(t, legacy)
		c.open()
		want(t, "a call", c.call("echo"), 0)
	}
}

func TestARefusedRevisionIsFollowedByOlderOnes(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusOK} {
		q := &quirky{before: func(w http.ResponseWriter, _ *http.Request, m wire.Message) bool {
			if rawjson.Text(m.Params, "protocolVersion") <= "2025-03-26" {
				return false
			}
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":"Unknown version"}}`, m.ID)
			return true
		}}
		p, _ := newProxy(t, Options{Upstream: serve(t, q)})
		want(t, "revision", rawjson.Text(p.attach(t, legacy).open(), "protocolVersion"), "2025-03-26")
	}
}

func TestSloppyRepliesArriveMended(t *testing.T) {
	c, server := listed(t, Options{})
	for _, form := range []string{`"%s"`, "%s.0", "%se0"} {
		id := c.send("tools/call", callOf("echo", "a"))
		server.write(`{"jsonrpc":"2.0","id":`+form+`,"result":{"a":"%s"}}`, server.read().ID, "x\x97y")
		want(t, form, string(c.read().Raw), `{"jsonrpc":"2.0","id":`+string(id)+`,"result":{"a":"x`+"\ufffd"+`y"}}`)
	}
	c.write(`{"jsonrpc":"2.0","id":50,"method":"ping"}`)
	c.write(`{"jsonrpc":"2.0","id":"50","method":"ping"}`)
	server.read()
	server.answer("{}")
	want(t, "the later of two ids that look alike", string(c.read().ID), `"50"`)
}

func TestAReplyWithoutAnIDDoesNotLeaveACallWaiting(t *testing.T) {
	c, server := listed(t, Options{})
	const stray = `{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"Invalid Request"}}`
	for _, line := range []string{`{"jsonrpc":"2.0","result":{"n":NaN},"id":2}`, stray} {
		id := c.send("ping", "{}")
		for !server.read().IsRequest() {
			continue
		}
		server.write("%s", line)
		if reply := c.read(); !reply.Answers(id) || reply.Error == nil {
			t.Errorf("%s: got %s", line, reply.Raw)
		}
		c.send("ping", "{}")
		for m := server.read(); ; m = server.read() {
			if m.IsRequest() {
				server.write(`{"jsonrpc":"2.0","id":%s,"result":{}}`, m.ID)
				break
			}
		}
		c.read()
	}
	quiet(t, c, server)
	c.send("ping", "{}")
	server.write("%s", stray) // about the notification
	server.answer("{}")
	want(t, "after an error about a notification", string(c.read().Result), "{}")
}

func TestListsThatComeRoundEnd(t *testing.T) {
	page := func(name, next string) string {
		return `{"tools":[` + strings.Replace(echoTool, "echo", name, 1) + `],"nextCursor":` + next + `}`
	}
	for name, pages := range map[string]map[string]string{
		"stuck":        {"": page("first", `"a"`), `"a"`: page("echo", `"a"`)},
		"in a circle":  {"": page("first", `"a"`), `"a"`: page("echo", `"b"`), `"b"`: page("first", `"a"`)},
		"empty cursor": {"": page("first", `""`), `""`: page("echo", `""`)},
		"empty at end": {"": page("echo", `""`)},
	} {
		q := &quirky{before: func(w http.ResponseWriter, _ *http.Request, m wire.Message) bool {
			if m.Method != "tools/list" {
				return false
			}
			if page, ok := pages[string(rawjson.Get(m.Params, "cursor"))]; ok {
				fmt.Fprintf(w, "%s", rpc.NewReply(m.ID, "result", []byte(page)))
			} else {
				w.WriteHeader(http.StatusBadRequest)
			}
			return true
		}}
		c := connect(t, Options{Upstream: serve(t, q)}, legacy, "{}")
		want(t, name+": a call", c.call("echo"), 0)
		if !holds(name, "empty") {
			want(t, name+": the list", c.tools(), "first echo")
		}
	}
}
