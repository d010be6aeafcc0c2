package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/protocol"
	"mcplatch/internal/rawjson"
)

const maxInFlight = 4096

// A callTable holds a session's unanswered requests, and chooses the ids under
// which the server sees them.
type callTable struct {
	// lockOut is the answer to every request once the client is locked out. It is
	// set under the lock, so that no call is marked as forwarded afterwards.
	lockOut atomic.Pointer[rpc.Refusal]

	mu     sync.Mutex
	byKey  map[string]*call
	serial int
}

func (t *callTable) lockedOut() *rpc.Refusal { return t.lockOut.Load() }

// lock reports whether this is the first lock-out.
func (t *callTable) lock(why *rpc.Refusal) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lockOut.CompareAndSwap(nil, why)
}

// add enters a client's request. If its id is taken, or a server might round it,
// the server gets another.
func (t *callTable) add(c *call) *rpc.Refusal {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := c.request.ID
	c.key = string(id)
	c.renamed = !portableID(id) || strings.HasPrefix(c.key, `"`+rpc.OwnPrefix) || t.byServerID(id) != nil
	switch {
	case t.lockedOut() != nil:
		return t.lockedOut()
	case c.session.life.Err() != nil:
		return c.session.disconnected()
	case len(t.byKey) >= maxInFlight:
		return rpc.Refuse(rpc.CodeRefused, "%d requests are unanswered; wait for some, or cancel them", maxInFlight)
	case c.renamed && !c.session.shared && t.find(id) != nil:
		return rpc.Refuse(rpc.CodeInvalidRequest, "a request with this id is still unanswered")
	case c.renamed:
		c.key = t.newID()
	}
	t.serial++
	t.byKey[c.key], c.serial = c, t.serial
	return nil
}

// addOwn enters a request that the proxy makes itself.
func (t *callTable) addOwn(c *call, method string, params json.RawMessage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.key = t.newID()
	c.request.Message = rpc.NewMessage(json.RawMessage(c.key), method, params)
	t.byKey[c.key] = c
}

// newID makes up an id. The caller holds the lock.
func (t *callTable) newID() string {
	t.serial++
	return `"` + rpc.OwnPrefix + strconv.Itoa(t.serial) + `"`
}

// byClientID finds a request by the id that the client gave it.
func (t *callTable) byClientID(id json.RawMessage) *call {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.find(id)
}

// find is byClientID for a caller that holds the lock.
func (t *callTable) find(id json.RawMessage) *call {
	key := rpc.Canonical(id)
	if c := t.byKey[key]; c != nil && !c.renamed && c.own == nil {
		return c
	}
	for _, c := range t.byKey {
		if c.renamed && rpc.Canonical(c.request.ID) == key {
			return c
		}
	}
	return nil
}

// forwarded finds a request that the server has been sent, by the server's id for it.
func (t *callTable) forwarded(id json.RawMessage) *call {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.byServerID(id); c != nil && c.forwarded {
		return c
	}
	return nil
}

// byServerID takes "1" and 1.0 for 1, as some servers echo it. No two open calls
// differ only so. The caller holds the lock.
func (t *callTable) byServerID(id json.RawMessage) *call {
	if rawjson.IsNull(id) {
		return nil
	}
	key := protocol.IDKey(id)
	if c := t.byKey[key]; c != nil && c.key[0] != '"' {
		return c
	}
	return t.byKey[`"`+key+`"`]
}

// onlyRunning returns the call that the server is working on, if there is just one.
func (t *callTable) onlyRunning() *call {
	if running := t.where(isRunning); len(running) == 1 {
		return running[0]
	}
	return nil
}

// markForwarded reports whether a call may go to the server: it is still open,
// and its client is not locked out.
func (t *callTable) markForwarded(c *call, check rpc.ResultCheck, abort context.CancelFunc) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey[c.key] != c || t.lockedOut() != nil {
		return false
	}
	c.forwarded, c.check, c.abort = true, check, abort
	return true
}

// progress returns what markForwarded has noted about a call.
func (t *callTable) progress(c *call) (forwarded bool, abort context.CancelFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return c.forwarded, c.abort
}

func (t *callTable) has(c *call) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byKey[c.key] == c
}

// release removes a call. Only the caller for which it returns true may answer it.
func (t *callTable) release(c *call) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey[c.key] != c {
		return false
	}
	delete(t.byKey, c.key)
	return true
}

// where returns the calls that match. It runs match under the lock.
func (t *callTable) where(match func(*call) bool) []*call {
	t.mu.Lock()
	defer t.mu.Unlock()
	var found []*call
	for _, c := range t.byKey {
		if match(c) {
			found = append(found, c)
		}
	}
	return found
}

func anyCall(*call) bool { return true }

// isRunning matches the calls that the server is working on.
func isRunning(c *call) bool { return c.forwarded && !c.isSubscription() }

// portableID reports whether every server can echo the id exactly.
func portableID(id json.RawMessage) bool {
	const longestString, exactDigits = 128, 15
	if id[0] == '"' {
		return len(id) <= longestString && bytes.IndexByte(id, '\\') < 0
	}
	return len(id) <= exactDigits && len(bytes.Trim(id, "0123456789")) == 0
}
