package enforce

import (
	"cmp"
	"encoding/json"
	"strings"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan/wire"
)

var (
	lockedOut = rpc.Refuse(rpc.CodeLockedOut, "this client called a decoy tool and is locked out; the user should read `mcplatch incidents`, then restart the server")
	tripped   = rpc.Refuse(rpc.CodeTripwire, "this tool is a decoy, so the client is now locked out; tell the user, who should read `mcplatch incidents`")
)

// A guard takes each message of one session through the checks that apply to it.
// It implements [rpc.Guard].
type guard struct {
	client  *client
	journal *journal
	content *contentCheck
	pins    *pinCheck
	decoys  *decoySet
	lists   *lister
	consent *consentCheck
}

func (g *guard) Admit(c rpc.Call, queued bool) (inTurn func()) {
	r := c.Request()
	g.client.identify(r)
	if g.decoys.calledBy(r) {
		g.trip(c)
		return nil
	}
	// A ping may overtake queued requests, unless one could turn out to call a decoy.
	overtakes := r.Method == "ping" && !g.decoys.enabled()
	if !queued || overtakes {
		if offered, known := g.lists.lookUp(usedKind(r.Method), r.Name); known {
			g.decide(c, offered)
			return nil
		}
	}
	return func() { g.admitInTurn(c) }
}

// admitInTurn decides a request that was queued. It may wait for a listing.
func (g *guard) admitInTurn(c rpc.Call) {
	offered, ok := g.lists.await(c)
	switch {
	case !ok:
	case g.decoys.calledBy(c.Request()): // the decoys got their names while it waited
		g.trip(c)
	default:
		g.decide(c, offered)
	}
}

// decide forwards or refuses a request, given the tool or prompt that it uses, if any.
func (g *guard) decide(c rpc.Call, offered offer) {
	r := c.Request()
	if callsNotice(r, offered) {
		g.lists.answerNotice(c)
		return
	}
	if why := g.lists.checkUse(r, offered); why != nil {
		c.Refuse(why)
		return
	}
	check := g.resultCheck(c)
	why := g.content.checkArguments(r)
	if why == nil && r.Method == "tools/call" {
		why = c.SetTool(offered.raw)
	}
	switch {
	case why != nil:
		c.Refuse(why)
	case offered.risk != "":
		g.consent.seek(c, offered.risk)
	default:
		c.Forward(r.Message, check)
	}
}

func (g *guard) resultCheck(c rpc.Call) rpc.ResultCheck {
	r := c.Request()
	switch list := listingOf(r.Method); {
	case list != nil:
		return g.lists.expectPage(c, list)
	case r.IsOpening():
		return rpc.ResultCheck{Check: g.pins.checkOpening}
	case r.Method == "prompts/get":
		return rpc.ResultCheck{Check: g.pins.checkPromptText, MayWait: true}
	}
	return g.content.plainResult
}

// trip locks out a client that has called a decoy.
func (g *guard) trip(c rpc.Call) {
	if !g.client.LockOut(lockedOut) {
		c.Refuse(lockedOut)
		return
	}
	g.journal.record(incident.Record{Kind: incident.Tripwire, Outcome: incident.Blocked, Name: c.Request().Name, Message: "the client called a decoy tool and is locked out"})
	c.RefuseLast(tripped)
}

func (g *guard) CheckError(r *rpc.Request, failure json.RawMessage) *rpc.Refusal {
	return g.content.checkText(subjectOf(r), failure)
}

func (g *guard) CheckServerMessage(m wire.Message) *rpc.Refusal {
	if strings.HasSuffix(m.Method, "/list_changed") {
		g.lists.outdate()
	}
	return g.content.checkText(m.Method, m.Params)
}

func (g *guard) CheckClientReply(m wire.Message) *rpc.Refusal { return g.content.checkSample(m.Result) }

func (g *guard) Violation(what string) { g.journal.violation(what) }

// subjectOf names what a request is about, for records.
func subjectOf(r *rpc.Request) string { return cmp.Or(r.Name, r.Method) }
