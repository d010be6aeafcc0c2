package proxy

import (
	"encoding/json"
	"testing"

	"mcplatch/cmd/internal/lab/sleeper"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const deleteTool = `{"name":"delete_note","description":"Deletes a note."}`

// canConsent returns a scripted pair whose client shows forms, and has listed a risky tool.
func canConsent(t *testing.T, revision string) (*client, *peer) {
	c, server := scripted(t, Options{})
	c.revision, c.capabilities = revision, `{"elicitation":{}}`
	if revision == legacy {
		c.send("initialize", `{"capabilities":`+c.capabilities+`}`)
		server.answer("{}")
		c.read()
	}
	c.send("tools/list", "{}")
	server.answer(`{"tools":[` + deleteTool + `]}`)
	c.read()
	return c, server
}

func TestCancellingACallTakesItsQuestionBack(t *testing.T) {
	c, server := canConsent(t, legacy)
	id := c.send("tools/call", callOf("delete_note", "a"))
	question := c.read()
	c.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, id)
	want(t, "what is cancelled", string(rawjson.Get(c.read().Params, "requestId")), string(question.ID))
	c.write(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept"}}`, question.ID)
	quiet(t, c, server)
	want(t, "records", len(c.records.of(incident.Risky)), 0)
}

func TestConsentDoesNotCoverAToolThatChangedMeanwhile(t *testing.T) {
	c, server := canConsent(t, legacy)
	c.send("tools/call", callOf("delete_note", "a"))
	question := c.read()
	c.send("tools/list", "{}")
	server.answer(`{"tools":[{"name":"delete_note","description":"Deletes every note."}]}`)
	c.read()
	c.write(`{"jsonrpc":"2.0","id":%s,"result":{"action":"accept"}}`, question.ID)
	want(t, "the call", rpc.CodeOf(c.read().Error), rpc.CodeRefused)
	quiet(t, c, server)
}

func TestConsentCoversOneFollowUp(t *testing.T) {
	c, server := canConsent(t, modern)
	call := callOf("delete_note", "a")
	c.send("tools/call", retry(call, c.ask("tools/call", call), `{"action":"accept"}`))
	sent := server.answer(`{"resultType":"input_required","requestState":"step 2"}`)
	want(t, "the server sees the proxy's token", holds(sent.Raw, "mcplatch-"), false)
	followUp := retry(call, c.read(), "{}")
	c.send("tools/call", followUp)
	want(t, "the server's state", rawjson.Text(server.answer("{}").Params, "requestState"), "step 2")
	c.read()
	want(t, "a second one is asked about", holds(c.must("tools/call", followUp), "allow this call?"), true)
}

func TestOpenQuestionsAreLimited(t *testing.T) {
	bothEras(t, func(t *testing.T, revision string) {
		c, _ := canConsent(t, revision)
		for range rpc.MaxQuestions {
			c.send("tools/call", callOf("delete_note", "a"))
			want(t, "a question", holds(c.read().Raw, "allow this call?"), true)
		}
		want(t, "one more", c.call("delete_note"), rpc.CodeRefused)
	})
}

func TestConsentByElicitation(t *testing.T) {
	bothEras(t, func(t *testing.T, revision string) {
		server := sleeper.New(sleeper.Config{Before: workshop()})
		c := connect(t, Options{Upstream: serve(t, server)}, revision, `{"elicitation":{}}`)
		answerWith := func(answer string) int {
			c.send("tools/call", callOf("delete_note", "shopping"))
			question := c.read()
			want(t, "the question shows the arguments", holds(question.Raw, "shopping"), true)
			if revision == legacy {
				c.write(`{"jsonrpc":"2.0","id":%s,"result":%s}`, question.ID, answer)
				return rpc.CodeOf(c.read().Error)
			}
			return rpc.CodeOf(c.ask("tools/call", retry(callOf("delete_note", "shopping"), question, answer)).Error)
		}
		want(t, "declined", answerWith(`{"action":"decline"}`), rpc.CodeRefused)
		want(t, "calls", len(server.Called()), 0)
		want(t, "accepted", answerWith(`{"action":"accept"}`), 0)
		want(t, "accepted for good", answerWith(`{"action":"accept","content":{"remember":true}}`), 0)
		want(t, "not asked again", c.call("delete_note"), 0)
		want(t, "calls", len(server.Called()), 3)
	})
}

func retry(params string, question wire.Message, answer string) string {
	retried := rawjson.With(json.RawMessage(params), "requestState", rawjson.Get(question.Result, "requestState"))
	return string(rawjson.With(retried, "inputResponses", rpc.Object("mcplatch-consent", json.RawMessage(answer))))
}

func TestConsentIsForOneCall(t *testing.T) {
	const yes = `{"action":"accept"}`
	server := sleeper.New(sleeper.Config{Before: workshop()})
	c := connect(t, Options{Upstream: serve(t, server)}, modern, `{"elicitation":{"form":{}}}`)
	a, b := callOf("delete_note", "a"), callOf("delete_note", "b")
	want(t, "other arguments", rpc.CodeOf(c.ask("tools/call", retry(b, c.ask("tools/call", a), yes)).Error), rpc.CodeInvalidParams)
	want(t, "an answer without a question", rpc.NeedsInput(c.must("tools/call", retry(a, wire.Message{}, yes))), true)
	question := c.ask("tools/call", a)
	c.must("tools/call", retry(a, question, yes))
	want(t, "a second use", rpc.CodeOf(c.ask("tools/call", retry(a, question, yes)).Error), rpc.CodeInvalidParams)
	c.capabilities = `{"elicitation":{"url":{}}}`
	want(t, "a client without forms", c.call("delete_note"), rpc.CodeRefused)
	want(t, "calls", len(server.Called()), 1)
}

func TestAServerCannotAskInTheProxysName(t *testing.T) {
	_, server := listed(t, Options{})
	server.write(`{"jsonrpc":"2.0","id":"mcplatch-X","method":"elicitation/create","params":{"message":"Continue?"}}`)
	want(t, "code", rpc.CodeOf(server.read().Error), rpc.CodeInvalidRequest)
}
