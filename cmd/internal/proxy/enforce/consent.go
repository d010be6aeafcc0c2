package enforce

import (
	"encoding/json"
	"fmt"
	"strings"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const (
	consentKey    = rpc.OwnPrefix + "consent"
	consentSchema = `{"type":"object","properties":{"remember":{"type":"boolean","title":"Do not ask again for this tool in this session","default":false}}}`
)

// A consentCheck lets a risky call through once the user has agreed to it.
type consentCheck struct {
	policy  *serverPolicy
	client  *client
	journal *journal
	content *contentCheck
	lists   *lister
	grants  grants
}

// seek forwards the call, refuses it, or asks the user.
func (k *consentCheck) seek(c rpc.Call, risk string) {
	r := c.Request()
	record := incident.Record{Kind: incident.Risky, Name: r.Name, Message: "the client called a tool that " + risk}
	state := rawjson.Text(r.Params, "requestState")
	switch {
	case k.policy.OnRisky == policies.ActionReport:
		record.Outcome = incident.Reported
		k.journal.record(record)
		c.Forward(r.Message, k.content.plainResult)
	case r.Modern && strings.HasPrefix(state, rpc.OwnPrefix):
		k.resume(c, state)
	case k.grants.cover(r):
		k.forward(c, r.Message)
	case k.client.showsForms(r):
		if !k.ask(c, risk) {
			c.Refuse(rpc.Refuse(rpc.CodeRefused, "%d calls are waiting for consent already", rpc.MaxQuestions))
		}
	default:
		record.Outcome, record.Message = incident.Blocked, record.Message+", and nobody could be asked"
		k.journal.record(record)
		c.Refuse(rpc.Refuse(rpc.CodeRefused, "this tool %s, so it needs the user's consent, and this client cannot ask for it; %s", risk, k.remedy()))
	}
}

func (k *consentCheck) remedy() string {
	return "to allow the tool without a question, the user can list it under proxy.safe-tools in " + k.policy.file
}

// ask puts the question, unless too many are open. Revision 2026-07-28 has no
// requests to the client. There the question is the call's result, and the client
// repeats the call with the answer.
func (k *consentCheck) ask(c rpc.Call, risk string) bool {
	const longestShown = 2000
	r := c.Request()
	message := fmt.Sprintf("mcplatch: allow this call? Tool %q of server %q %s. Arguments (%d bytes): %s", text.Truncate(r.Name, 128), k.policy.server, risk,
		len(r.Arguments), text.Truncate(text.Terminal(string(r.Arguments)), longestShown))
	params := rawjson.With(rpc.Object("message", rawjson.Quote(message)), "requestedSchema", json.RawMessage(consentSchema))
	if !r.Modern {
		return c.AskClient("elicitation/create", params, func(answer json.RawMessage) { k.decide(c, r.Message, answer) })
	}
	token, ok := k.grants.issueToken(r)
	if ok {
		requests := rpc.Object(consentKey, rawjson.With(rpc.Object("method", rawjson.Quote("elicitation/create")), "params", params))
		c.Answer(wire.Message{Result: rawjson.With(rawjson.With(rpc.Object("resultType", rawjson.Quote("input_required")), "inputRequests", requests), "requestState", rawjson.Quote(token))})
	}
	return ok
}

// resume takes the repeated call that carries the answer in revision 2026-07-28.
func (k *consentCheck) resume(c rpc.Call, token string) {
	r := c.Request()
	original := k.grants.redeemToken(token, r)
	if original == nil {
		c.Refuse(rpc.Refuse(rpc.CodeInvalidParams, "this consent has expired, or was for another call; make the call again"))
		return
	}
	m := r.Message
	for _, key := range []string{"requestState", "inputResponses"} { // the server gets its own back
		m.Params = rawjson.With(m.Params, key, rawjson.Get(original.Params, key))
	}
	m.Raw = rawjson.With(m.Raw, "params", m.Params)
	k.decide(c, m, rawjson.Get(r.Params, "inputResponses", consentKey))
}

// decide acts on the user's answer, which is nil if none came.
func (k *consentCheck) decide(c rpc.Call, m wire.Message, answer json.RawMessage) {
	r := c.Request()
	if action := rawjson.Text(answer, "action"); action != "accept" {
		// A client that runs unattended answers by itself, so no answer is put down to the user.
		outcome := "nobody answered the question"
		if action == "decline" {
			outcome = "the client declined, for its user or because it runs unattended"
		}
		k.journal.record(incident.Record{Kind: incident.Risky, Outcome: incident.Blocked, Name: r.Name, Message: "a risky call needed consent, and " + outcome})
		c.Refuse(rpc.Refuse(rpc.CodeRefused, "this call needs the user's consent, and %s; %s", outcome, k.remedy()))
		return
	}
	k.journal.record(incident.Record{Kind: incident.Risky, Outcome: incident.Consented, Name: r.Name, Message: "the user agreed to a risky call"})
	if string(rawjson.Get(answer, "content", "remember")) == "true" {
		k.grants.allowAlways(r.Name)
	}
	// The tool may have changed while the user thought it over.
	if now, _ := k.lists.lookUp(scan.Tool, r.Name); now.withheld != "" {
		c.Refuse(k.lists.checkUse(r, now))
		return
	}
	k.forward(c, m)
}

// forward sends a call that has consent. If the server asks for more input, the
// consent also covers the call that brings it.
func (k *consentCheck) forward(c rpc.Call, m wire.Message) {
	c.Forward(m, rpc.ResultCheck{Check: func(c rpc.Call, result json.RawMessage) (json.RawMessage, *rpc.Refusal) {
		if rpc.NeedsInput(result) {
			k.grants.allowFollowUp(c.Request())
		}
		return k.content.checkResult(c, result)
	}})
}
