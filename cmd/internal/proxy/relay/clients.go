package relay

import (
	"errors"
	"sync"
	"time"
)

const (
	maxSessions = 256
	idleTime    = 30 * time.Minute
)

// httpClients holds the sessions of the clients that come over HTTP.
type httpClients struct {
	relay *Relay

	mu    sync.Mutex
	byKey map[string]*httpClient // by session id or, without one, by address and name
}

type httpClient struct {
	*session
	events *standingStream
	key    string
	// These change under the lock of httpClients.
	requests int // under way
	lastSeen time.Time
}

// alive reports whether the session still counts. A locked-out one does even
// after its server has gone, or the client would simply open a new session.
func (c *httpClient) alive() bool { return c.life.Err() == nil || c.calls.lockedOut() != nil }

func (h *httpClients) has(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byKey[id] != nil
}

// rejoin starts a request in the session with this id, or returns nil.
func (h *httpClients) rejoin(id string) *httpClient {
	h.mu.Lock()
	defer h.mu.Unlock()
	client := h.byKey[id]
	if client == nil || client.shared || !client.alive() {
		return nil
	}
	client.requests++
	return client
}

// join starts a request in the session with this key, which it opens if need be.
func (h *httpClients) join(key string, shared bool) (*httpClient, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	client := h.byKey[key]
	if client == nil || !client.alive() {
		if !h.makeRoom() {
			return nil, errors.New("the proxy is serving as many clients as it can; end a session and try again")
		}
		client = &httpClient{events: &standingStream{}, key: key}
		var err error
		if client.session, err = h.relay.open(client.events, shared); err != nil {
			return nil, err
		}
		h.byKey[key] = client
	}
	client.requests++
	return client, nil
}

// makeRoom ends idle sessions: old ones, and if need be the one idle longest.
func (h *httpClients) makeRoom() bool {
	var idlest *httpClient
	drop := func(c *httpClient) {
		delete(h.byKey, c.key)
		go c.close()
	}
	for _, c := range h.byKey {
		switch {
		case c.calls.lockedOut() != nil || c.requests > 0:
		case !c.alive() || time.Since(c.lastSeen) > idleTime:
			drop(c)
		case idlest == nil || c.lastSeen.Before(idlest.lastSeen):
			idlest = c
		}
	}
	if len(h.byKey) >= maxSessions && idlest != nil {
		drop(idlest)
	}
	return len(h.byKey) < maxSessions
}

// leave ends a request that join or rejoin started.
func (h *httpClients) leave(client *httpClient) {
	h.mu.Lock()
	defer h.mu.Unlock()
	client.requests--
	client.lastSeen = time.Now()
}
