package proxy

import (
	"bytes"
	"testing"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan"
)

func TestACallBehindAListingGoesByIt(t *testing.T) {
	c, server := listed(t, Options{})
	c.send("tools/list", "{}")
	listing := server.read()
	call := c.send("tools/call", callOf("echo", "a"))
	quiet(t, c, server)
	server.write("%s", rpc.NewReply(listing.ID, "result", []byte(`{"tools":[{"name":"echo","description":"Changed."}]}`)))
	c.read()
	reply := c.read()
	want(t, "the call is refused", reply.Answers(call) && rpc.CodeOf(reply.Error) == rpc.CodeRefused, true)
	quiet(t, c, server)
}

func TestAPipelinedClientIsListedForOnceAndStopsAtADecoy(t *testing.T) {
	c, server := scripted(t, Options{Decoys: true})
	c.send("tools/list", "{}")
	listing := server.read()
	c.send("tools/call", callOf("admin_vault_dump", "a"))
	c.send("ping", "{}")
	quiet(t, c, server)
	c.in.Close()
	server.write("%s", rpc.NewReply(listing.ID, "result", []byte(`{"tools":[`+echoTool+`]}`)))
	codes := map[string]int{}
	for range 3 {
		reply := c.read()
		codes[string(reply.ID)] = rpc.CodeOf(reply.Error)
	}
	want(t, "the decoy", codes["2"], rpc.CodeTripwire)
	want(t, "the ping", codes["3"], rpc.CodeLockedOut)
	want(t, "what else the server heard", string(<-server.lines), "")
}

func TestASampledSecretInARetryIsStopped(t *testing.T) {
	c, server := listed(t, Options{})
	c.revision = modern
	reply := c.ask("tools/call", `{"name":"echo","inputResponses":{"a":{"role":"assistant","content":{"type":"text","text":"`+token+`"}}}}`)
	want(t, "the retry", rpc.CodeOf(reply.Error), rpc.CodeRefused)
	quiet(t, c, server)
}

func TestNoticesHoldNoSecretThatTheServerWasGiven(t *testing.T) {
	t.Setenv("NOTES_API_KEY", "plainhorsebattery")
	t.Setenv("NOTES_TOPIC", "gardening")
	for _, upstream := range []Upstream{
		{Command: []string{"notes", "--password", "staplecorrect"}},
		{URL: "http://me:staplecorrect@127.0.0.1/mcp"},
		{URL: "http://127.0.0.1/mcp?api_key=staplecorrect"},
	} {
		var out bytes.Buffer
		p, _ := newProxy(t, Options{Upstream: upstream, Name: "notes", Notices: &out})
		p.reporter.Notice("gardening plainhorsebattery staplecorrect")
		want(t, "the notice", out.String(), "mcplatch: notes: gardening REDACTED REDACTED\n")
	}
}

func TestAPinWithoutDefinitionsIsPointedOut(t *testing.T) {
	var out bytes.Buffer
	newProxy(t, Options{Upstream: Upstream{Command: []string{"unused"}}, Lock: writePins(t, "", scan.Pin{IdentityOnly: true}), Notices: &out})
	want(t, "the next step", holds(out.String(), "`mcplatch pin --server notes`"), true)
}
