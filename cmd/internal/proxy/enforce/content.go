package enforce

import (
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
	// plainResult is for results that no pin covers. It is made once, to save an
	// allocation on every call.
	plainResult rpc.ResultCheck
}

func newContentCheck(policy *serverPolicy, journal *journal) *contentCheck {
	k := &contentCheck{policy: policy, journal: journal}
	k.plainResult.Check = k.checkResult
	return k
}

func (k *contentCheck) checkResult(c rpc.Call, result json.RawMessage) (json.RawMessage, *rpc.Refusal) {
	return result, k.checkText(subjectOf(c.Request()), result)
}

// checkText applies the cap on size and the search for injected orders.
func (k *contentCheck) checkText(subject string, raw json.RawMessage) *rpc.Refusal {
	if why := k.checkSize(subject, raw); why != nil {
		return why
	}
	return k.checkOrders(scan.Definition{Kind: scan.CallResult, Name: subject, Raw: raw})
}

func (k *contentCheck) checkSize(subject string, raw json.RawMessage) *rpc.Refusal {
	if limit := k.policy.MaxResultKB; len(raw) > limit<<10 {
		message := fmt.Sprintf("the answer has %d KiB, and the cap is %d KiB", (len(raw)+1023)>>10, limit)
		if k.journal.blocks(k.policy.OnOversize, incident.Record{Kind: incident.Oversize, Name: subject, Message: message}) {
			return rpc.Refuse(rpc.CodeRefused, "%s; ask for less, or the user can raise proxy.max-result-kb in the policy", message)
		}
	}
	return nil
}

var screens = sync.Pool{New: func() any { return new(rules.Screen) }}

// warmUp has the rules load their vocabulary while the server starts.
func warmUp() {
	new(rules.Screen).Injection(scan.Definition{Kind: scan.CallResult, Raw: rawjson.Quote("The first call need not wait.")})
}

func (k *contentCheck) checkOrders(said scan.Definition) *rpc.Refusal {
	if k.policy.OnInjection == policies.ActionOff {
		return nil
	}
	screen := screens.Get().(*rules.Screen)
	finding, found := screen.Injection(said)
	screens.Put(screen)
	if !found || k.policy.whole.Severity(finding.Rule, "", scan.High) == 0 {
		return nil
	}
	record := incident.Record{Kind: incident.Injection, Name: said.Name, Message: fmt.Sprintf("the server's text %s [%s]", finding.Message, finding.Rule), Evidence: finding.Evidence}
	if k.journal.blocks(k.policy.OnInjection, record) {
		return rpc.Refuse(rpc.CodeRefused, "the answer was withheld, because it holds orders for the model (%s); `mcplatch incidents` shows the user why", finding.Rule)
	}
	return nil
}

// checkArguments keeps secrets from reaching the server in a request.
func (k *contentCheck) checkArguments(r *rpc.Request) *rpc.Refusal {
	if k.policy.OnSecret == policies.ActionOff || r.Method == "tools/call" && k.policy.SecretTools.Match(k.policy.server, r.Name) {
		return nil
	}
	found := secrets.InJSON(r.Arguments)
	if r.Modern { // sampled messages come back in the retry of the call
		for _, answer := range rawjson.Members(rawjson.Get(r.Params, "inputResponses")) {
			found = cmp.Or(found, secrets.InSample(answer))
		}
	}
	if found != "" && k.journal.blocks(k.policy.OnSecret, incident.Record{Kind: incident.Secret, Name: r.Name, Message: "the arguments of " + r.Method + " hold a secret: " + found}) {
		return rpc.Refuse(rpc.CodeRefused, "the arguments hold a secret (%s) and were not sent; if the tool is meant to get it, the user can list it under proxy.secret-tools in the policy", found)
	}
	return nil
}

// checkSample keeps secrets from reaching the server in a sampled message.
func (k *contentCheck) checkSample(result json.RawMessage) *rpc.Refusal {
	if k.policy.OnSecret == policies.ActionOff {
		return nil
	}
	found := secrets.InSample(result)
	if found != "" && k.journal.blocks(k.policy.OnSecret, incident.Record{Kind: incident.Secret, Message: "a sampled message holds a secret: " + found}) {
		return rpc.Refuse(rpc.CodeRefused, "the answer was withheld")
	}
	return nil
}
