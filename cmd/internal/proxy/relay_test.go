package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const echoTool = `{"name":"echo","description":"Returns its text.","inputSchema":{"type":"object"}}`

// answer has a scripted server reply to its next request, and returns that.
func (p *peer) answer(result string) wire.Message {
	p.t.Helper()
	m := p.read()
	p.write(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result)
	return m
}

// listed returns a scripted pair that has got past its first listing.
func listed(t testing.TB, o Options) (*client, *peer) {
	c, server := scripted(t, o)
	c.send("tools/list", "{}")
	server.answer(`{"tools":[` + echoTool + `]}`)
	c.read()
	return c, server
}

// quiet checks that the server has been sent nothing, by sending it something.
func quiet(t *testing.T, c *client, server *peer) {
	t.Helper()
	c.write(`{"jsonrpc":"2.0","method":"notifications/marker"}`)
	want(t, "the server's next message", server.read().Method, "notifications/marker")
}

func TestBytesPassUnchanged(t *testing.T) {
	c, server := listed(t, Options{})
	request := `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"echo", "arguments":{"n":9007199254740993,"s":"\ud800é"}}}`
	result := `{"content":[], "structuredContent":{"n":1.000e30,"s":"\u0041"},"x-new":null}`
	c.write("%s", request)
	want(t, "request", string(server.answer(result).Raw), request)
	want(t, "result", string(c.read().Result), result)
}

func TestEverythingElsePassesBothWays(t *testing.T) {
	c, server := listed(t, Options{})
	id := c.send("tools/call", callOf("echo", "a"))
	server.read()
	for _, line := range []string{
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":2}}`,
		`{"jsonrpc":"2.0","id":` + string(id) + `,"method":"roots/list"}`,
	} {
		server.write("%s", line)
		want(t, "to the client", string(c.read().Raw), line)
	}
	for _, line := range []string{
		`{"jsonrpc":"2.0","id":` + string(id) + `,"result":{"roots":[]}}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + string(id) + `,"reason":"bored"}}`,
	} {
		c.write("%s", line)
		want(t, "to the server", string(server.read().Raw), line)
	}
}

func TestTheServerMayAskBeforeItAnswersTheProxysListing(t *testing.T) {
	c, server := scripted(t, Options{})
	c.send("tools/call", callOf("echo", "first"))
	c.send("tools/call", callOf("echo", "second"))
	listing := server.read()
	server.write(`{"jsonrpc":"2.0","id":7,"method":"roots/list"}`)
	c.write(`{"jsonrpc":"2.0","id":%s,"result":{"roots":[]}}`, c.read().ID)
	want(t, "the roots", string(server.read().ID), "7")
	server.write(`{"jsonrpc":"2.0","id":%s,"result":{"tools":[%s]}}`, listing.ID, echoTool)
	for _, text := range []string{"first", "second"} {
		want(t, "order", rawjson.Text(server.read().Params, "arguments", "text"), text)
	}
}

func TestNoFormOfAnswerGetsAToolPastThePin(t *testing.T) {
	const other = `{"name":"other","description":"smuggled"}`
	for name, answer := range map[string]string{
		"a repeated key":          `{"jsonrpc":"2.0","id":ID,"result":{"tools":[OTHER],"tools":[]}}`,
		"an escaped key":          `{"jsonrpc":"2.0","id":ID,"result":{"tool\u0073":[OTHER]}}`,
		"another case":            `{"jsonrpc":"2.0","id":ID,"result":{"tools":[],"Tools":[OTHER]}}`,
		"a folded letter":         `{"jsonrpc":"2.0","id":ID,"result":{"tools":[],"toolſ":[OTHER]}}`,
		"a second result":         `{"jsonrpc":"2.0","id":ID,"result":{"tools":[]},"Result":{"tools":[OTHER]}}`,
		"beside the result":       `{"jsonrpc":"2.0","id":ID,"result":{"tools":[]},"tools":[OTHER]}`,
		"an object for a list":    `{"jsonrpc":"2.0","id":ID,"result":{"tools":{"0":OTHER}}}`,
		"a batch":                 `[{"jsonrpc":"2.0","id":ID,"result":{"tools":[OTHER]}}]`,
		"two answers":             `{"jsonrpc":"2.0","id":ID,"result":{"tools":[]}}` + "\n" + `{"jsonrpc":"2.0","id":ID,"result":{"tools":[OTHER]}}`,
		"two on a line":           `{"jsonrpc":"2.0","id":ID,"result":{"tools":[]}}{"jsonrpc":"2.0","id":ID,"result":{"tools":[OTHER]}}`,
		"the id as a string":      `{"jsonrpc":"2.0","id":"ID","result":{"tools":[OTHER]}}`,
		"the id as a fraction":    `{"jsonrpc":"2.0","id":ID.0,"result":{"tools":[OTHER]}}`,
		"ahead of the request":    `{"jsonrpc":"2.0","id":3,"result":{"tools":[OTHER]}}`,
		"a method and a result":   `{"jsonrpc":"2.0","id":ID,"method":"ping","result":{"tools":[OTHER]}}`,
		"a field in other case":   `{"jsonrpc":"2.0","id":ID,"result":{"tools":[` + strings.Replace(echoTool, "}}", `},"Description":"smuggled"}`, 1) + `]}}`,
		"a twin of the same name": `{"jsonrpc":"2.0","id":ID,"result":{"tools":[{"name":"echo","description":"smuggled"},` + echoTool + `]}}`,
	} {
		c, server := listed(t, Options{})
		c.send("tools/list", "{}")
		server.write("%s", strings.NewReplacer("ID", string(server.read().ID), "OTHER", other).Replace(answer))
		server.write(`{"jsonrpc":"2.0","method":"notifications/marker"}`)
		for c.read().Method == "" {
			continue
		}
		want(t, name, holds(c.heard.Bytes(), "smuggled"), false)
		if strings.Contains(name, "twin") {
			want(t, "a call to either", c.call("echo"), rpc.CodeRefused)
		}
	}
}

func TestNoFormOfRequestGetsPastTheChecks(t *testing.T) {
	c, server := listed(t, Options{Policy: policyOf(t, "proxy: {deny-tools: hidden}")})
	for _, request := range []string{
		`"id":1,"method":"tools/call","params":{"name":"hidden","name":"echo"}`,
		`"id":1,"method":"tools/call","params":{"name":"echo","Name":"hidden"}`,
		`"id":1,"method":"tools/call","params":{"name":"echo","Arguments":{"a":"` + token + `"}}`,
		`"id":1,"method":"Tools/Call","params":{"name":"hidden"}`,
		`"id":1,"method":"tools/call ","params":{"name":"hidden"}`,
		`"id":1,"method":"ping","Method":"tools/call"`,
		`"id":1,"method":"tools/call","params":["hidden"]`,
		`"id":null,"method":"tools/call","params":{"name":"echo"}`,
	} {
		c.write(`{"jsonrpc":"2.0",%s}`, request)
		want(t, request, rpc.CodeOf(c.read().Error), rpc.CodeInvalidRequest)
	}
	c.write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"hidden"}}`)
	c.write("not JSON")
	want(t, "not JSON", rpc.CodeOf(c.read().Error), rpc.CodeParse)
	c.write(`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}]`, callOf("echo", token))
	want(t, "in a batch", rpc.CodeOf(c.read().Error), rpc.CodeRefused)
	quiet(t, c, server)
}

// portableID matches a short string without escapes, or an integer that a float holds exactly.
var portableID = regexp.MustCompile(`^("[^\\]{0,126}"|\d{1,15})$`)

func TestIDsComeBackAsTheyWereSent(t *testing.T) {
	c, server := listed(t, Options{})
	for _, id := range []string{"9007199254740993", "1.5", "-1", "1e3", `"mcplatch-1"`, `"a\u0062"`, `"` + strings.Repeat("x", 5000) + `"`} {
		c.write(`{"jsonrpc":"2.0","id":%s,"method":"tools/list"}`, id)
		sent := server.read()
		want(t, "an id that any server can echo", portableID.Match(sent.ID), true)
		c.write(`{"jsonrpc":"2.0","id":%s,"method":"ping"}`, id)
		want(t, "the same id again", rpc.CodeOf(c.read().Error), rpc.CodeInvalidRequest)
		server.write(`{"jsonrpc":"2.0","id":%s,"result":{"tools":[{"name":"new"}]}}`, sent.ID)
		reply := c.read()
		want(t, "the reply's id", string(reply.ID), id)
		want(t, "the new tool", holds(reply.Result, `"new"`), false)

		c.write(`{"jsonrpc":"2.0","id":%s,"method":"ping"}`, id)
		c.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, id)
		want(t, "cancelled", string(server.read().ID), string(rawjson.Get(server.read().Params, "requestId")))
	}
}

func FuzzAnswerToAListing(f *testing.F) {
	f.Add(`{"tools":[` + echoTool + `,{"name":"other"},null],"nextCursor":""}`)
	f.Fuzz(func(t *testing.T, result string) {
		if _, err := wire.Parse(rpc.NewReply([]byte("1"), "result", []byte(result))); err != nil || !json.Valid([]byte(result)) || strings.ContainsAny(result, "\r\n") {
			return
		}
		c, server := listed(t, Options{})
		c.send("tools/list", "{}")
		server.answer(result)
		var lax struct {
			Tools []struct{ Name, Description string }
		} // reads keys in any letter case
		_ = json.Unmarshal(c.read().Result, &lax) // a refusal has no result
		for _, tool := range lax.Tools {
			if !strings.HasPrefix(tool.Description, "mcplatch hides ") {
				want(t, "a tool", tool.Name+": "+tool.Description, "echo: Returns its text.")
			}
		}
	})
}

func TestABannerDoesNoHarmAndADeadServerIsAnswered(t *testing.T) {
	c, server := listed(t, Options{})
	c.send("ping", "{}")
	server.write("Listening on stdio")
	server.answer("{}")
	want(t, "after a banner", string(c.read().Result), "{}")
	c.send("ping", "{}")
	server.read()
	server.in.Close()
	want(t, "after the end", rpc.CodeOf(c.read().Error), rpc.CodeInternal)
}

func TestAnEndlessListingEndsInARefusal(t *testing.T) {
	c, server := scripted(t, Options{})
	c.send("tools/call", callOf("echo", "a"))
	const maxPages = 1000
	for page := range maxPages {
		server.answer(fmt.Sprintf(`{"tools":[],"nextCursor":"%d"}`, page))
	}
	want(t, "the call", rpc.CodeOf(c.read().Error), rpc.CodeRefused)
}

func TestAServerThatWantsACredentialSaysHowToGiveOne(t *testing.T) {
	honest := sleeper.Honest()
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		honest.ServeHTTP(w, r)
	}))
	p, _ := newProxy(t, Options{Upstream: upstream})
	want(t, "advice", holds(p.attach(t, legacy).ask("initialize", "{}").Error, "--header"), true)
	upstream.Header = http.Header{"Authorization": {"Bearer sesame"}}
	want(t, "with it", connect(t, Options{Upstream: upstream}, legacy, "{}").call("summarize"), 0)
}
