package proxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

func (s *session) readClient(client wire.Conn) error {
	for s.life.Err() == nil {
		m, err := client.Receive()
		switch {
		case err == nil:
			s.fromClient(m, s.standing, nil)
		case isUnreadable(err):
			s.standing.reply(unreadable(m, err), 0)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return fmt.Errorf("reading from the client: %w", err)
		}
	}
	return nil
}

// unreadable returns the answer to a client's message that cannot be relayed.
func unreadable(m wire.Message, cause error) []byte {
	code, id := codeParse, json.RawMessage(nil)
	if json.Valid(m.Raw) {
		code = codeInvalidRequest
	}
	if m.IsRequest() {
		id = m.ID
	}
	return refuse(code, "%v", cause).encode(id, false)
}

// fromClient handles one message. It returns the call that a request has become,
// unless that was refused at once.
func (s *session) fromClient(m wire.Message, out outlet, header http.Header) *call {
	switch {
	case m.IsRequest():
		return s.request(m, out, header)
	case s.locked.Load():
	case m.Method == "":
		s.clientReply(m)
	case m.Method == "notifications/cancelled":
		s.cancel(m)
	case strings.HasPrefix(m.Method, "notifications/"):
		s.tell(m)
	default: // a lax server would carry out a call that has no id
		s.reportOnce(incident.Record{Kind: incident.Protocol, Outcome: incident.Blocked, Message: "the client sent a request without an id"})
	}
	return nil
}

func (s *session) request(m wire.Message, out outlet, header http.Header) *call {
	c := &call{Message: m, out: out, header: header}
	why := c.read()
	if s.locked.Load() {
		why = lockedOut()
	}
	if why == nil {
		s.meet(c)
		why = s.track(c)
	}
	if why != nil {
		out.reply(why.encode(m.ID, c.modern), 0)
		return nil
	}
	// A ping may overtake held requests, unless one could turn out to call a decoy.
	overtakes := c.Method == "ping" && len(s.decoys) == 0
	switch {
	case s.callsDecoy(c):
		s.trip(c)
	case s.holding.Load() && !overtakes || !s.admit(c, false):
		s.hold(func() {
			if s.isOpen(c) {
				s.admit(c, true)
			}
		})
	}
	return c
}

// read takes from a request what the checks need, and refuses one that the
// server could read otherwise.
func (c *call) read() *refusal {
	ambiguous := miscased(c.Method, "initialize", "server/discover", "tools/list", "tools/call", "prompts/list", "prompts/get",
		"resources/templates/list", "resources/read") || strings.ContainsFunc(c.Method, func(r rune) bool { return r <= ' ' })
	for key, value := range wire.Members(c.Params) {
		switch key {
		case "name":
			c.name = wire.Text(value)
		case "arguments", "argument", "uri":
			ambiguous = ambiguous || c.arguments != nil
			c.arguments = value
		case "_meta":
			c.meta, c.modern = value, wire.Get(value, metaRevision) != nil
		default:
			ambiguous = ambiguous || miscased(key, "name", "arguments", "argument", "uri", "_meta", "cursor", "requestState")
		}
	}
	switch {
	case ambiguous:
		return refuse(codeInvalidRequest, "the request's method or parameters could be read in two ways")
	case isNull(c.ID):
		return refuse(codeInvalidRequest, "a request's id cannot be null")
	case !isNull(c.Params) && !isObject(c.Params):
		return refuse(codeInvalidRequest, "a request's parameters must be an object")
	}
	return nil
}

// meet notes who the client is, from the first request that says.
func (s *session) meet(c *call) {
	if !c.modern && c.Method != "initialize" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.profile != nil && c.modern {
		return
	}
	info, capabilities := wire.Get(c.meta, metaClient), wire.Get(c.meta, metaCapabilities)
	if !c.modern {
		info, capabilities = wire.Get(c.Params, "clientInfo"), wire.Get(c.Params, "capabilities")
		s.capabilities = capabilities
	}
	s.client = strings.TrimSpace(wire.Text(info, "name") + " " + wire.Text(info, "version"))
	if s.profile == nil { // a second handshake does not start a new pin
		s.profile = new(profileOf(capabilities))
	}
}

// profileOf names the capabilities to which honest servers tailor their offer.
func profileOf(capabilities json.RawMessage) (profile string) {
	for _, name := range []string{"elicitation", "roots", "sampling"} {
		if !isNull(wire.Get(capabilities, name)) {
			profile += name + " "
		}
	}
	return profile
}

// admit forwards or refuses a request. Unless it may wait, it returns false for
// one that cannot be decided without asking the server.
func (s *session) admit(c *call, mayWait bool) bool {
	var offered offer
	if kind := usedKind(c.Method); kind != "" {
		var known bool
		if offered, known = s.lookUp(kind, c.name); !known && !mayWait {
			return false
		}
		if !known {
			s.awaitListing(kind)
			if _, known = s.lookUp(kind, c.name); !known && !s.callsDecoy(c) && !s.listFor(c, kind) {
				return true
			}
			offered, _ = s.lookUp(kind, c.name)
		}
		if mayWait && s.callsDecoy(c) { // the decoys got their names while it was held
			s.trip(c)
			return true
		}
		if why := s.checkOffer(c, kind, offered); why != nil {
			s.refuse(c, why)
			return true
		}
	}
	if list := listingOf(c.Method); list != nil {
		s.startListing(c, list.kind)
	}
	if why := s.checkSecrets(c); why != nil {
		s.refuse(c, why)
	} else if c.Method == "tools/call" {
		s.callTool(c, offered)
	} else {
		s.forward(c, c.Message)
	}
	return true
}

func usedKind(method string) scan.DefinitionKind {
	switch method {
	case "tools/call":
		return scan.Tool
	case "prompts/get":
		return scan.Prompt
	}
	return ""
}

func (s *session) checkOffer(c *call, kind scan.DefinitionKind, offered offer) *refusal {
	switch {
	case offered.withheld != "":
		s.report(incident.Record{Kind: offered.withheld, Outcome: incident.Blocked, Name: c.name, Message: fmt.Sprintf("the client asked for a withheld %s", kind)})
		return refuse(codeRefused, "this %s is withheld: %s", kind, s.explain(offered.withheld))
	case offered.raw == nil && s.settings.OnDrift == policies.ActionBlock:
		return refuse(codeInvalidParams, "unknown %s %.128q: the server does not list it", kind, c.name)
	case kind == scan.Tool && (offered.denied || offered.raw == nil && s.denies(c.name)):
		if s.object(s.settings.OnDenied, incident.Record{Kind: incident.Denied, Name: c.name, Message: "the client called a tool that the policy denies"}) {
			return refuse(codeRefused, "the policy denies this tool; the user can change proxy.allow-tools or proxy.deny-tools")
		}
	}
	return nil
}

func (p *Proxy) denies(tool string) bool {
	allowed := p.settings.AllowTools
	return p.settings.DenyTools.Match(p.name, tool) || len(allowed) > 0 && !allowed.Match(p.name, tool)
}

func (s *session) checkSecrets(c *call) *refusal {
	if s.settings.OnSecret == policies.ActionOff || c.Method == "tools/call" && s.settings.SecretTools.Match(s.name, c.name) {
		return nil
	}
	found := findSecret(c.arguments)
	if c.modern { // sampled messages come back in the retry of the call
		for _, answer := range wire.Members(wire.Get(c.Params, "inputResponses")) {
			found = cmp.Or(found, secretInSample(answer))
		}
	}
	if found != "" && s.object(s.settings.OnSecret, incident.Record{Kind: incident.Secret, Name: c.name, Message: "the arguments of " + c.Method + " hold a secret: " + found}) {
		return refuse(codeRefused, "the arguments hold a secret (%s) and were not sent; if the tool is meant to get it, the user can list it under proxy.secret-tools in the policy", found)
	}
	return nil
}

func (s *session) callTool(c *call, tool offer) {
	m := c.Message
	if c.modern && tool.mirrored {
		m.Header = wire.ParamHeaders(wire.Get(tool.raw, "inputSchema"), c.arguments)
		if why := checkMirrored(c.header, m.Header); why != nil {
			s.refuse(c, why)
			return
		}
	}
	if tool.risk == "" {
		s.forward(c, m)
	} else {
		s.seekConsent(c, m, tool.risk)
	}
}

func (s *session) cancel(m wire.Message) {
	s.mu.Lock()
	c := s.callWithID(wire.Get(m.Params, "requestId"))
	s.mu.Unlock()
	if c != nil && !s.shared && s.release(c) {
		c.out.reply(nil, 0)
		s.withdrawWith(c, m.Params)
		s.dropQuestion(c)
	}
}

// clientReply relays the client's answer to a request of the server.
func (s *session) clientReply(m wire.Message) {
	if strings.HasPrefix(wire.Text(m.ID), ownIDPrefix) {
		s.takeConsent(m)
		return
	}
	if s.settings.OnSecret != policies.ActionOff {
		found := secretInSample(m.Result)
		if found != "" && s.object(s.settings.OnSecret, incident.Record{Kind: incident.Secret, Message: "a sampled message holds a secret: " + found}) {
			m = wire.Message{Raw: refuse(codeRefused, "the answer was withheld").encode(m.ID, false), ID: m.ID}
		}
	}
	s.tell(m)
}

// subject names what a call is about, for records.
func (c *call) subject() string { return cmp.Or(c.name, c.Method) }
