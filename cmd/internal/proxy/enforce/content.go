package enforce

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"sync"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/cmd/internal/proxy/secrets"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

// A contentCheck judges what messages say: their size, injected orders and secrets.
type contentCheck struct {
	policy  *serverPolicy
	journal *journal
	issued  *secrets.Issued
	// plainResult is for results that no pin covers. It is made once, to save an
	// allocation on every call.
	plainResult rpc.ResultCheck
}

func newContentCheck(policy *serverPolicy, journal *journal, issued *secrets.Issued) *contentCheck {
	k := &contentCheck{policy: policy, journal: journal, issued: issued}
	k.plainResult.Check = k.checkResult
	return k
}

// checkResult returns a result without the passages that hold orders.
func (k *contentCheck) checkResult(c rpc.Call, result json.RawMessage) (json.RawMessage, *rpc.Refusal) {
	said := scan.Definition{Kind: scan.CallResult, Name: subjectOf(c.Request()), Raw: result}
	if why := k.checkSize(said.Name, result); why != nil {
		return nil, why
	}
	if finding, found := k.findOrders(said); found && k.blocksOrders(said.Name, finding) {
		// A request for input is the server's own words, not data that it fetched.
		if said.Raw = withoutOrders(result); said.Raw == nil || rpc.NeedsInput(result) {
			return nil, k.refuseOrders(finding)
		}
		if _, found := k.findOrders(said); found {
			return nil, k.refuseOrders(finding)
		}
	}
	if k.policy.OnSecret != policies.ActionOff {
		k.issued.Note(said.Raw)
	}
	return said.Raw, nil
}

// checkText applies the cap on size and the search for injected orders.
func (k *contentCheck) checkText(subject string, raw json.RawMessage) *rpc.Refusal {
	if why := k.checkSize(subject, raw); why != nil {
		return why
	}
	return k.checkOrders(scan.Definition{Kind: scan.CallResult, Name: subject, Raw: raw})
}

func (k *contentCheck) checkSize(subject string, raw json.RawMessage) *rpc.Refusal {
	if limit := k.policy.MaxResultKB; len(raw) > limit<<10 && len(raw)-repeatedMedia(raw) > limit<<10 {
		message := fmt.Sprintf("the answer has %d KiB, and the cap is %d KiB", (len(raw)+1023)>>10, limit)
		if k.journal.blocks(k.policy.OnOversize, incident.Record{Kind: incident.Oversize, Name: subject, Message: message}) {
			return rpc.Refuse(rpc.CodeRefused, "%s; ask for less, or the user can raise proxy.max-result-kb in %s", message, k.policy.file)
		}
	}
	return nil
}

// repeatedMedia returns the size of the pictures and sounds that a result has in its
// content and again in its structured content. A client uses only one copy.
func repeatedMedia(result json.RawMessage) (size int) {
	const mostCompared = 16
	structured, compared := rawjson.Get(result, "structuredContent"), 0
	for item := range rawjson.Elements(rawjson.Get(result, "content")) {
		data := rawjson.Get(item, "data")
		if data == nil {
			continue
		}
		if bytes.Contains(structured, data) {
			size += len(data)
		}
		if compared++; compared == mostCompared {
			break
		}
	}
	return min(size, len(structured))
}

var screens = sync.Pool{New: func() any { return new(rules.Screen) }}

// warmUp has the rules load their vocabulary while the server starts.
func warmUp() {
	new(rules.Screen).Injection(scan.Definition{Kind: scan.CallResult, Raw: rawjson.Quote("The first call need not wait.")})
}

// checkOrders refuses a message that holds orders anywhere.
func (k *contentCheck) checkOrders(said scan.Definition) *rpc.Refusal {
	if finding, found := k.findOrders(said); found && k.blocksOrders(said.Name, finding) {
		return k.refuseOrders(finding)
	}
	return nil
}

func (k *contentCheck) findOrders(said scan.Definition) (scan.Finding, bool) {
	if k.policy.OnInjection == policies.ActionOff {
		return scan.Finding{}, false
	}
	screen := screens.Get().(*rules.Screen)
	defer screens.Put(screen)
	for piece := range pieces(said.Raw) {
		finding, found := screen.Injection(scan.Definition{Kind: said.Kind, Name: said.Name, Raw: piece})
		if found && k.policy.whole.Severity(finding.Rule, "", scan.High) != 0 {
			return finding, true
		}
	}
	return scan.Finding{}, false
}

func (k *contentCheck) blocksOrders(subject string, finding scan.Finding) bool {
	message := fmt.Sprintf("the server's text %s [%s]", finding.Message, finding.Rule)
	return k.journal.blocks(k.policy.OnInjection, incident.Record{Kind: incident.Injection, Name: subject, Message: message, Evidence: finding.Evidence})
}

func (k *contentCheck) refuseOrders(finding scan.Finding) *rpc.Refusal {
	return rpc.Refuse(rpc.CodeRefused, "the answer was withheld, because it holds orders for the model (%s); `mcplatch incidents` shows the user why, "+
		"and if it is harmless they can set proxy.on-injection to report in %s", finding.Rule, k.policy.file)
}

// checkArguments keeps secrets from reaching the server in a request.
func (k *contentCheck) checkArguments(r *rpc.Request) *rpc.Refusal {
	if k.policy.OnSecret == policies.ActionOff {
		return nil
	}
	if r.Method == "tools/call" && k.policy.SecretTools.Match(k.policy.server, r.Name) {
		k.issued.NoteEntrusted(r.Arguments)
		return nil
	}
	found := secrets.InJSON(r.Arguments, k.issued)
	if r.Modern { // sampled messages come back in the retry of the call
		for _, answer := range rawjson.Members(rawjson.Get(r.Params, "inputResponses")) {
			found = cmp.Or(found, secrets.InSample(answer, k.issued))
		}
	}
	if found != "" && k.journal.blocks(k.policy.OnSecret, incident.Record{Kind: incident.Secret, Name: r.Name, Message: "the arguments of " + r.Method + " hold a secret: " + found}) {
		return rpc.Refuse(rpc.CodeRefused, "the arguments hold a secret (%s) and were not sent; if the tool is meant to get it, the user can list it under proxy.secret-tools in %s", found, k.policy.file)
	}
	return nil
}

// checkSample keeps secrets from reaching the server in a sampled message.
func (k *contentCheck) checkSample(result json.RawMessage) *rpc.Refusal {
	if k.policy.OnSecret == policies.ActionOff {
		return nil
	}
	found := secrets.InSample(result, k.issued)
	if found != "" && k.journal.blocks(k.policy.OnSecret, incident.Record{Kind: incident.Secret, Message: "a sampled message holds a secret: " + found}) {
		return rpc.Refuse(rpc.CodeRefused, "the answer was withheld")
	}
	return nil
}
