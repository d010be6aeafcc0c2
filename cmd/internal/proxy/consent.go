package proxy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const (
	consentKey  = ownIDPrefix + "consent"
	consentTime = 5 * time.Minute
	// maxQuestions bounds what is kept for clients that never answer.
	maxQuestions  = 256
	consentSchema = `{"type":"object","properties":{"remember":{"type":"boolean","title":"Do not ask again for this tool in this session","default":false}}}`
)

// consents is what one client has been asked and has granted.
type consents struct {
	questions map[string]*question // by a token that cannot be guessed
	resumable map[string]bool      // granted calls that the server put off for more input
	always    map[string]bool      // tools
}

type question struct {
	call    *call
	message wire.Message // to forward
	asked   time.Time
}

func (p *Proxy) riskOf(screen *rules.Screen, tool scan.Definition) string {
	switch {
	case p.settings.OnRisky == policies.ActionOff:
		return ""
	case p.settings.RiskyTools.Match(p.name, tool.Name):
		return "is listed as risky"
	case p.settings.SafeTools.Match(p.name, tool.Name):
		return ""
	}
	return screen.Risk(tool)
}

// seekConsent forwards a risky call once the user has agreed to it.
func (s *session) seekConsent(c *call, m wire.Message, risk string) {
	record := incident.Record{Kind: incident.Risky, Name: c.name, Message: "the client called a tool that " + risk}
	state := wire.Text(c.Params, "requestState")
	switch {
	case s.settings.OnRisky == policies.ActionReport:
		s.object(policies.ActionReport, record)
		s.forward(c, m)
	case c.modern && strings.HasPrefix(state, ownIDPrefix):
		s.resumeWithConsent(c, m, state)
	case s.granted(c):
		c.consented = true
		s.forward(c, m)
	case s.canAsk(c):
		s.askConsent(c, m, risk)
	default:
		record.Message += ", and nobody could be asked"
		s.object(policies.ActionBlock, record)
		s.refuse(c, refuse(codeRefused, "this tool %s, so it needs the user's consent, and this client cannot ask for it; "+
			"the user can list the tool under proxy.safe-tools in the policy", risk))
	}
}

// action identifies what consent is given to.
func (c *call) action() string { return c.name + " " + incident.Digest(c.arguments) }

func (s *session) granted(c *call) bool {
	action := c.action()
	s.mu.Lock()
	defer s.mu.Unlock()
	resumes := s.consent.resumable[action] && (wire.Get(c.Params, "requestState") != nil || wire.Get(c.Params, "inputResponses") != nil)
	if resumes {
		delete(s.consent.resumable, action)
	}
	return resumes || s.consent.always[c.name]
}

// extendConsent lets the client come back once with the input that the server asked for.
func (s *session) extendConsent(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.consent.resumable == nil || len(s.consent.resumable) >= maxQuestions {
		s.consent.resumable = map[string]bool{}
	}
	s.consent.resumable[c.action()] = true
}

func (s *session) canAsk(c *call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	capabilities := s.capabilities
	if c.modern {
		capabilities = wire.Get(c.meta, metaCapabilities)
	}
	modes := wire.Get(capabilities, "elicitation")
	return isObject(modes) && (wire.Get(modes, "form") != nil || wire.Get(modes, "url") == nil)
}

func (s *session) askConsent(c *call, m wire.Message, risk string) {
	const longestShown = 2000
	token := ownIDPrefix + rand.Text()
	if !s.keepQuestion(token, &question{call: c, message: m, asked: time.Now()}) {
		s.refuse(c, refuse(codeRefused, "%d calls are waiting for consent already", maxQuestions))
		return
	}
	message := fmt.Sprintf("mcplatch: allow this call? Tool %q of server %q %s. Arguments (%d bytes): %s", text.Truncate(c.name, 128), s.name, risk,
		len(c.arguments), text.Truncate(text.Terminal(string(c.arguments)), longestShown))
	params := with(objectOf("message", quote(message)), "requestedSchema", json.RawMessage(consentSchema))
	if c.modern {
		requests := objectOf(consentKey, with(objectOf("method", quote("elicitation/create")), "params", params))
		result := with(with(objectOf("resultType", quote("input_required")), "inputRequests", requests), "requestState", quote(token))
		s.answer(c, newReply(c.ID, "result", result), 0)
		return
	}
	unanswered := func() { s.takeConsent(wire.Message{ID: quote(token)}) }
	time.AfterFunc(consentTime, unanswered)
	if !c.out.send(newMessage(quote(token), "elicitation/create", params).Raw) {
		unanswered()
	}
}

func (s *session) keepQuestion(token string, q *question) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.consent.questions == nil {
		s.consent.questions = map[string]*question{}
	}
	for old, asked := range s.consent.questions {
		if asked.call.modern && time.Since(asked.asked) > consentTime {
			delete(s.consent.questions, old)
		}
	}
	if len(s.consent.questions) >= maxQuestions {
		return false
	}
	s.consent.questions[token] = q
	return true
}

// takeQuestion returns a question once, so that an answer cannot be used again.
func (s *session) takeQuestion(token string) *question {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.consent.questions[token]
	delete(s.consent.questions, token)
	return q
}

// dropQuestion takes back the question about a call that the client has cancelled.
func (s *session) dropQuestion(c *call) {
	var token string
	s.mu.Lock()
	for key, q := range s.consent.questions {
		if q.call == c {
			token = key
		}
	}
	s.mu.Unlock()
	if s.takeQuestion(token) != nil {
		s.standing.send(newMessage(nil, "notifications/cancelled", objectOf("requestId", quote(token))).Raw)
	}
}

// takeConsent takes a client's reply to the proxy's elicitation request.
func (s *session) takeConsent(reply wire.Message) {
	if q := s.takeQuestion(wire.Text(reply.ID)); q != nil {
		s.decide(q.call, q.message, reply.Result)
	}
}

// resumeWithConsent takes the retry that carries the answer in revision 2026-07-28.
func (s *session) resumeWithConsent(c *call, m wire.Message, token string) {
	q := s.takeQuestion(token)
	if q == nil || q.call.action() != c.action() || time.Since(q.asked) > consentTime {
		s.refuse(c, refuse(codeInvalidParams, "this consent has expired, or was for another call; make the call again"))
		return
	}
	answer := wire.Get(c.Params, "inputResponses", consentKey)
	for _, key := range []string{"requestState", "inputResponses"} {
		m.Params = with(m.Params, key, wire.Get(q.call.Params, key))
	}
	m.Raw = with(m.Raw, "params", m.Params)
	s.decide(c, m, answer)
}

func (s *session) decide(c *call, m wire.Message, answer json.RawMessage) {
	if wire.Text(answer, "action") != "accept" {
		s.object(policies.ActionBlock, incident.Record{Kind: incident.Risky, Name: c.name, Message: "the user did not agree to a risky call"})
		s.refuse(c, refuse(codeRefused, "the user did not agree to this call"))
		return
	}
	s.report(incident.Record{Kind: incident.Risky, Outcome: incident.Consented, Name: c.name, Message: "the user agreed to a risky call"})
	s.mu.Lock()
	if string(wire.Get(answer, "content", "remember")) == "true" {
		if s.consent.always == nil {
			s.consent.always = map[string]bool{}
		}
		s.consent.always[c.name] = true
	}
	c.consented = true
	s.mu.Unlock()
	// The server may have turned while the user thought it over.
	if now, _ := s.lookUp(scan.Tool, c.name); now.withheld != "" {
		s.refuse(c, s.checkOffer(c, scan.Tool, now))
		return
	}
	s.forward(c, m)
}
