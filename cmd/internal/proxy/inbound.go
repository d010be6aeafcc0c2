package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
	"mcplatch/scan/wire"
)

func (s *session) readServer() error {
	for {
		m, err := s.upstream.Receive()
		switch {
		case isUnreadable(err):
			s.dropUnreadable(m, err)
		case errors.Is(err, io.EOF):
			return errors.New("the server closed the connection")
		case err != nil:
			return fmt.Errorf("the connection to the server ended: %w", err)
		case m.Method != "":
			s.fromServer(m)
		default:
			// A reply that nobody waits for is dropped: a client could take it
			// for the answer to some other request, unchecked.
			if c := s.forwardedCall(m.ID); c != nil {
				s.takeReply(c, m)
			}
		}
	}
}

func (s *session) forwardedCall(id json.RawMessage) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.calls[idKey(id)]; c != nil && c.forwarded {
		return c
	}
	return nil
}

func (s *session) dropUnreadable(m wire.Message, cause error) {
	if !isObject(m.Raw) {
		s.reporter.notice("the server wrote something other than a message: %.200s", m.Raw)
		return
	}
	s.reportOnce(incident.Record{Kind: incident.Protocol, Outcome: incident.Blocked, Message: "a message from the server was dropped: " + cause.Error()})
	if c := s.forwardedCall(wire.Get(m.Raw, "id")); c != nil && m.Method == "" {
		s.refuse(c, refuse(codeRefused, "the server's answer is malformed, or could be read in two ways"))
	}
}

func (s *session) takeReply(c *call, m wire.Message) {
	if c.own != nil {
		s.deliverOwn(c, m)
		return
	}
	if m.Error != nil {
		s.relayError(c, m.Error)
		return
	}
	result, why := m.Result, (*refusal)(nil)
	switch list := listingOf(c.Method); {
	case list != nil:
		result, why = s.checkPage(c, list, result)
	case isOpening(c):
		result, why = s.checkOpening(c, result)
	case c.Method == "prompts/get":
		go func() { s.relay(c, m, m.Result, s.checkPromptText(c, m.Result)) }() // it may ask the server
		return
	default:
		why = s.checkText(c.subject(), result)
		if c.consented && needsInput(result) {
			s.extendConsent(c)
		}
	}
	s.relay(c, m, result, why)
}

// relay answers a call with the result that was checked. Whatever else the
// server put beside it is left behind.
func (s *session) relay(c *call, m wire.Message, result json.RawMessage, why *refusal) {
	switch {
	case why != nil:
		s.refuse(c, why)
	case !c.renamed && bytes.Equal(result, m.Result) && len(m.Raw) == len(`{"jsonrpc":"2.0","id":,"result":}`)+len(m.ID)+len(result):
		s.answer(c, m.Raw, 0)
	default:
		s.answer(c, newReply(c.ID, "result", result), 0)
	}
}

func (s *session) relayError(c *call, failure json.RawMessage) {
	if why := s.checkText(c.subject(), failure); why != nil {
		s.refuse(c, why)
	} else {
		s.answer(c, newReply(c.ID, "error", failure), codeOf(failure))
	}
}

func needsInput(result json.RawMessage) bool {
	return wire.Text(result, "resultType") == "input_required"
}

// checkText applies the cap on size and the search for injected orders.
func (s *session) checkText(subject string, raw json.RawMessage) *refusal {
	if why := s.checkSize(subject, raw); why != nil {
		return why
	}
	return s.checkOrders(scan.Definition{Kind: scan.CallResult, Name: subject, Raw: raw})
}

func (s *session) checkSize(subject string, raw json.RawMessage) *refusal {
	if limit := s.settings.MaxResultKB; len(raw) > limit<<10 {
		message := fmt.Sprintf("the answer has %d KiB, and the cap is %d KiB", (len(raw)+1023)>>10, limit)
		if s.object(s.settings.OnOversize, incident.Record{Kind: incident.Oversize, Name: subject, Message: message}) {
			return refuse(codeRefused, "%s; ask for less, or the user can raise proxy.max-result-kb in the policy", message)
		}
	}
	return nil
}

var screens = sync.Pool{New: func() any { return new(rules.Screen) }}

// warmUp has the rules load their vocabulary while the server starts.
func warmUp() {
	new(rules.Screen).Injection(scan.Definition{Kind: scan.CallResult, Raw: quote("The first call need not wait.")})
}

func (s *session) checkOrders(said scan.Definition) *refusal {
	if s.settings.OnInjection == policies.ActionOff {
		return nil
	}
	screen := screens.Get().(*rules.Screen)
	finding, found := screen.Injection(said)
	screens.Put(screen)
	if !found || s.policy.Severity(finding.Rule, "", scan.High) == 0 {
		return nil
	}
	record := incident.Record{Kind: incident.Injection, Name: said.Name, Message: fmt.Sprintf("the server's text %s [%s]", finding.Message, finding.Rule), Evidence: finding.Evidence}
	if s.object(s.settings.OnInjection, record) {
		return refuse(codeRefused, "the answer was withheld, because it holds orders for the model (%s); `mcplatch incidents` shows the user why", finding.Rule)
	}
	return nil
}

// fromServer relays a request or notification of the server.
func (s *session) fromServer(m wire.Message) {
	var why *refusal
	switch {
	case s.locked.Load():
		return
	case strings.HasPrefix(wire.Text(m.ID), ownIDPrefix):
		why = refuse(codeInvalidRequest, "ids that start with %q are the proxy's own", ownIDPrefix)
	case strings.HasSuffix(m.Method, "/list_changed"):
		s.outdate()
		fallthrough
	default:
		why = s.checkText(m.Method, m.Params)
	}
	if why == nil && !s.route(m) {
		why = refuse(codeInternal, "the client has no stream open")
	}
	if why != nil && m.IsRequest() {
		s.tell(wire.Message{Raw: why.encode(m.ID, false), ID: m.ID})
	}
}

// route sends a message on the stream of the request that it belongs to.
func (s *session) route(m wire.Message) bool {
	m.Raw = newMessage(m.ID, m.Method, m.Params).Raw // only these were checked
	if id := wire.Get(m.Params, "_meta", metaSubscription); id != nil {
		c := s.forwardedCall(id)
		if c != nil && c.renamed {
			m.Raw = with(m.Raw, "params", with(m.Params, "_meta", with(wire.Get(m.Params, "_meta"), metaSubscription, c.ID)))
		}
		return c != nil && c.out.send(m.Raw)
	}
	if _, oneStream := s.standing.(lineOutlet); oneStream {
		return s.standing.send(m.Raw)
	}
	if c := s.causeOf(m); c != nil && c.out.send(m.Raw) {
		return true
	}
	return s.standing.send(m.Raw)
}

// causeOf returns the request that a message belongs to. Where the transport
// does not say, it is the one with that progress token, or else the latest.
func (s *session) causeOf(m wire.Message) (cause *call) {
	if m.Within != nil {
		return s.forwardedCall(m.Within)
	}
	if strings.HasSuffix(m.Method, "/list_changed") || m.Method == "notifications/resources/updated" {
		return nil
	}
	token := wire.Get(m.Params, "progressToken")
	for _, c := range s.openCalls(func(c *call) bool { return c.forwarded && expectsReply(c) }) {
		if (token == nil || bytes.Equal(token, wire.Get(c.meta, "progressToken"))) && (cause == nil || c.serial > cause.serial) {
			cause = c
		}
	}
	return cause
}
