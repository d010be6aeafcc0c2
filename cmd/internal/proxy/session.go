package proxy

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/wire"
)

const (
	// ownIDPrefix starts the ids of the proxy's own requests, to either side.
	ownIDPrefix = "mcplatch-"
	maxInFlight = 4096
	// postTime is how long a server gets for a POST that holds up the client's
	// next message, and patience for a request of the proxy's own: it may be
	// busy with a long call.
	postTime = time.Minute
	patience = 5 * time.Minute
	// Once a client's input has ended, the server gets lastReplies for each further
	// answer, or slowStart for the opening one: its package may be being fetched.
	lastReplies = 4 * time.Second
	slowStart   = 20 * time.Second
)

// A session is one client and its own connection to the server.
type session struct {
	*Proxy
	id       string
	upstream wire.Conn
	standing outlet // for what belongs to no request
	// shared marks requests that come without a session, whose ids may coincide.
	shared bool

	life    context.Context
	end     context.CancelCauseFunc
	closed  sync.Once
	locked  atomic.Bool
	holding atomic.Bool // requests wait in held, so later ones must too

	mu           sync.Mutex
	client       string
	capabilities json.RawMessage // as declared in the handshake
	serverLogs   bool
	profile      *string
	calls        map[string]*call // by the id that the server sees
	serial       int
	held         []func()
	catalogs     map[scan.DefinitionKind]*catalog
	decoyNames   []string
	consent      consents
	told         map[string]bool // what is in the log already
}

// A call is a request that has not been answered yet.
type call struct {
	wire.Message // as the client sent it
	key          string
	serial       int
	out          outlet
	header       http.Header // of its HTTP request, if it came in one
	name         string      // of the tool or prompt
	arguments    json.RawMessage
	meta         json.RawMessage
	modern       bool
	renamed      bool // the server sees another id
	round        int  // of its catalog, for a listing
	consented    bool
	own          chan wire.Message // for a request of the proxy's own

	// These change under the session's lock.
	forwarded bool
	abort     context.CancelFunc
}

func (p *Proxy) open(standing outlet, shared bool) (*session, error) {
	upstream, err := p.connect()
	if err != nil {
		return nil, err
	}
	s := &session{
		Proxy: p, id: strings.ToLower(rand.Text()[:12]), upstream: upstream, standing: standing, shared: shared,
		calls: map[string]*call{}, told: map[string]bool{},
		catalogs: map[scan.DefinitionKind]*catalog{scan.Tool: {}, scan.Prompt: {}, scan.Template: {}},
	}
	s.life, s.end = context.WithCancelCause(p.life)
	p.mu.Lock()
	p.sessions[s] = true
	p.mu.Unlock()
	go func() {
		s.end(s.readServer())
		s.close()
	}()
	return s, nil
}

func (s *session) close() {
	s.closed.Do(func() {
		s.end(nil)
		_ = s.upstream.Close() // nothing more can be done for it
		// A client that has stopped reading must not keep the proxy alive.
		answered := make(chan struct{})
		go func() {
			s.refuseAll(disconnected())
			close(answered)
		}()
		select {
		case <-answered:
		case <-time.After(time.Second):
		}
		s.Proxy.mu.Lock()
		defer s.Proxy.mu.Unlock()
		delete(s.sessions, s)
	})
}

// newID returns an id for a request of the proxy's own. The caller holds the lock.
func (s *session) newID() string {
	s.serial++
	return `"` + ownIDPrefix + strconv.Itoa(s.serial) + `"`
}

// track enters a client's request. An id that a server might round, or that is
// taken, is replaced on the way there.
func (s *session) track(c *call) *refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.key = string(c.ID)
	c.renamed = !portableID(c.ID) || strings.HasPrefix(c.key, `"`+ownIDPrefix) || s.calls[c.key] != nil
	switch {
	case s.locked.Load():
		return lockedOut()
	case s.life.Err() != nil:
		return disconnected()
	case len(s.calls) >= maxInFlight:
		return refuse(codeRefused, "%d requests are unanswered; wait for some, or cancel them", maxInFlight)
	case c.renamed && !s.shared && s.callWithID(c.ID) != nil:
		return refuse(codeInvalidRequest, "a request with this id is still unanswered")
	case c.renamed:
		c.key = s.newID()
	}
	s.serial++
	s.calls[c.key], c.serial = c, s.serial
	return nil
}

// callWithID finds a request by the client's id for it. The caller holds the lock.
func (s *session) callWithID(id json.RawMessage) *call {
	key := idKey(id)
	if c := s.calls[key]; c != nil && !c.renamed && c.own == nil {
		return c
	}
	for _, c := range s.calls {
		if c.renamed && idKey(c.ID) == key {
			return c
		}
	}
	return nil
}

func (s *session) isOpen(c *call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[c.key] == c
}

// release reports whether the call was still open, and so is the caller's to answer.
func (s *session) release(c *call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls[c.key] != c {
		return false
	}
	delete(s.calls, c.key)
	return true
}

func (s *session) answer(c *call, reply []byte, code int) {
	switch {
	case !s.release(c):
	case c.modern:
		c.out.reply(reply, modernStatus(code))
	default:
		c.out.reply(reply, 0)
	}
}

func (s *session) refuse(c *call, why *refusal) {
	if c.own != nil {
		s.deliverOwn(c, why.asReply(c.modern))
		return
	}
	s.answer(c, why.encode(c.ID, c.modern), why.code)
}

func (s *session) deliverOwn(c *call, reply wire.Message) {
	if s.release(c) {
		c.own <- reply
	}
}

// openCalls returns the unanswered requests that are wanted, which runs under the lock.
func (s *session) openCalls(wanted func(*call) bool) []*call {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []*call
	for _, c := range s.calls {
		if wanted(c) {
			found = append(found, c)
		}
	}
	return found
}

func (s *session) refuseAll(why *refusal) {
	for _, c := range s.openCalls(func(*call) bool { return true }) {
		s.refuse(c, why)
		s.withdraw(c)
	}
}

// drain waits for the client's open calls, as long as answers keep coming.
func (s *session) drain() {
	awaited := func(c *call) bool { return c.own == nil && expectsReply(c) }
	for open := s.openCalls(awaited); len(open) > 0; open = s.openCalls(awaited) {
		limit := lastReplies
		if slices.ContainsFunc(open, isOpening) {
			limit = slowStart
		}
		if !waitUntil(s.life, limit, func() bool { return len(s.openCalls(awaited)) < len(open) }) {
			if s.life.Err() == nil {
				s.reporter.notice("the client's input has ended and the server has not answered for %v, so it is closed", limit)
			}
			return
		}
	}
}

// waitUntil reports whether a condition came true in time.
func waitUntil(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func isOpening(c *call) bool { return c.Method == "initialize" || c.Method == "server/discover" }

func expectsReply(c *call) bool { return c.Method != "subscriptions/listen" }

// forward sends a call's message, unless the client has been locked out or has
// cancelled meanwhile.
func (s *session) forward(c *call, m wire.Message) {
	if c.renamed {
		m.ID = json.RawMessage(c.key)
		m.Raw = with(m.Raw, "id", m.ID)
	}
	ctx := s.life
	s.mu.Lock()
	open, locked := s.calls[c.key] == c, s.locked.Load()
	if c.forwarded = open && !locked; c.forwarded && s.overHTTP {
		ctx, c.abort = context.WithCancel(ctx)
	}
	abort := c.abort
	s.mu.Unlock()
	switch {
	case !open:
	case locked:
		s.refuse(c, lockedOut())
	case !s.overHTTP:
		s.transmit(ctx, c, m)
	case m.Method == "initialize": // what follows needs its session
		defer abort()
		defer time.AfterFunc(postTime, abort).Stop()
		s.transmit(ctx, c, m)
	default:
		go func() {
			defer abort()
			s.transmit(ctx, c, m)
		}()
	}
}

func (s *session) transmit(ctx context.Context, c *call, m wire.Message) {
	err := s.upstream.Send(ctx, m)
	failure, answered := errors.AsType[*wire.StatusError](err)
	switch {
	case err == nil:
	case answered && (failure.Code == http.StatusUnauthorized || failure.Code == http.StatusForbidden):
		s.refuse(c, refuse(codeInternal, "the server wants a credential (%v); give the proxy one with --header", failure))
	case answered && failure.Reply.Error != nil:
		s.takeReply(c, wire.Message{Error: failure.Reply.Error})
	case answered:
		s.refuse(c, refuse(codeInternal, "the server answered %v", failure))
	default:
		// The cause may quote the server, so only the user gets it.
		if ctx.Err() == nil {
			s.reporter.notice("a request failed: %v", err)
		}
		s.refuse(c, refuse(codeInternal, "the server could not be reached, or gave no valid answer; the proxy's standard error has the cause"))
	}
}

// tell sends the server something that has no answer.
func (s *session) tell(m wire.Message) {
	ctx, cancel := context.WithTimeout(s.life, postTime)
	defer cancel()
	_ = s.upstream.Send(ctx, m) // nobody waits for it, and the next request shows any fault
}

// withdraw tells the server that a released call needs no answer.
func (s *session) withdraw(c *call) { s.withdrawWith(c, nil) }

func (s *session) withdrawWith(c *call, params json.RawMessage) {
	s.mu.Lock()
	forwarded, abort := c.forwarded, c.abort
	s.mu.Unlock()
	// In revision 2026-07-28, closing the stream is the cancellation.
	if forwarded && (!c.modern || !s.overHTTP) && !s.locked.Load() && s.life.Err() == nil {
		s.tell(newMessage(nil, "notifications/cancelled", with(params, "requestId", json.RawMessage(c.key))))
	}
	if abort != nil {
		abort()
	}
}

// ask makes a request of the proxy's own, in the revision and with the
// capabilities of the client's call.
func (s *session) ask(like *call, method string, params json.RawMessage) wire.Message {
	if like.modern {
		var meta json.RawMessage
		for _, key := range []string{metaRevision, metaCapabilities, metaClient} {
			meta = with(meta, key, wire.Get(like.meta, key))
		}
		params = with(params, "_meta", meta)
	}
	c := &call{modern: like.modern, out: like.out, own: make(chan wire.Message, 1)}
	s.mu.Lock()
	c.key = s.newID()
	c.Message = newMessage(json.RawMessage(c.key), method, params)
	s.calls[c.key] = c
	s.mu.Unlock()
	defer time.AfterFunc(patience, func() {
		s.refuse(c, refuse(codeInternal, "the server did not answer %s within %v", method, patience))
		s.withdraw(c)
	}).Stop()
	s.forward(c, c.Message)
	select {
	case reply := <-c.own:
		return reply
	case <-s.life.Done():
		return disconnected().asReply(c.modern)
	}
}

// hold runs steps that may wait for the server, in order, so that the client's
// other messages keep flowing: the server may need one before it answers.
func (s *session) hold(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = append(s.held, step)
	if !s.holding.Swap(true) {
		go s.runHeld()
	}
}

func (s *session) runHeld() {
	for {
		s.mu.Lock()
		steps := s.held
		s.held = nil
		s.holding.Store(len(steps) > 0)
		s.mu.Unlock()
		if len(steps) == 0 {
			return
		}
		for _, step := range steps {
			step()
		}
	}
}
