package proxy

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/scan/wire"
)

const (
	maxSessions = 256
	maxBatch    = 1000
	idleTime    = 30 * time.Minute
)

// Handler speaks Streamable HTTP to any number of clients, at any path. With a
// token, requests must bear it; without one, they must name a loopback host.
func (p *Proxy) Handler(token string) http.Handler {
	return &front{Proxy: p, token: token, clients: map[string]*httpClient{}}
}

type front struct {
	*Proxy
	token string

	mu      sync.Mutex
	clients map[string]*httpClient // by session id, or by what stands for one
}

type httpClient struct {
	*session
	standing *standingStream
	key      string
	// These change under the front's lock.
	requests int
	lastSeen time.Time
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status, why := f.screen(r); why != "" {
		fail(w, status, why)
		return
	}
	switch hasSession := r.Header.Get(sessionHeader) != ""; {
	case r.Method == http.MethodPost:
		f.post(w, r)
	case r.Method == http.MethodGet && hasSession:
		f.listen(w, r)
	case r.Method == http.MethodDelete && hasSession:
		if client := f.rejoin(w, r); client != nil {
			f.leave(client)
			client.close()
			w.WriteHeader(http.StatusNoContent)
		}
	default:
		w.Header().Set("Allow", http.MethodPost)
		fail(w, http.StatusMethodNotAllowed, "send messages with POST")
	}
}

func fail(w http.ResponseWriter, status int, why string) {
	writeJSON(w, status, refuse(codeInvalidRequest, "%s", why).encode(nil, false))
}

// screen keeps out web pages, which can reach loopback and can rebind a name to it.
func (f *front) screen(r *http.Request) (status int, why string) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || !IsLoopback(from.Hostname()) {
			return http.StatusForbidden, "requests from web pages of other hosts are refused"
		}
	}
	switch {
	case f.token == "" && !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		return http.StatusForbidden, "the Host header must name localhost or a loopback address"
	case f.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+f.token)) != 1:
		return http.StatusUnauthorized, "send the proxy's token as `Authorization: Bearer TOKEN`"
	}
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); r.Method == http.MethodPost && media != "application/json" {
		return http.StatusUnsupportedMediaType, "the Content-Type must be application/json"
	}
	return 0, ""
}

// IsLoopback reports whether a host is this machine by its very name.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func (f *front) post(w http.ResponseWriter, r *http.Request) {
	messages, ok := readMessages(w, r)
	if !ok {
		return
	}
	client := f.clientOf(w, r, messages)
	if client == nil {
		return
	}
	defer f.leave(client)
	requests := 0
	for _, m := range messages {
		if m.IsRequest() {
			requests++
		}
	}
	out := newStream(w, requests)
	var last *call
	for _, m := range messages {
		last = client.fromClient(m, out, r.Header)
	}
	if requests == 0 {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	select {
	case <-out.done:
	case <-r.Context().Done():
	}
	out.close()
	// Without sessions, hanging up is how a client cancels.
	if client.shared && last != nil && client.release(last) {
		client.withdraw(last)
	}
}

func readMessages(w http.ResponseWriter, r *http.Request) ([]wire.Message, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		fail(w, http.StatusRequestEntityTooLarge, "the body is unfinished or larger than 80 MiB")
		return nil, false
	}
	var parts [][]byte
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && json.Valid(body) {
		for part := range wire.Elements(body) {
			if parts = append(parts, part); len(parts) > maxBatch {
				break
			}
		}
	}
	if len(parts) == 0 || len(parts) > maxBatch {
		parts = [][]byte{body}
	}
	messages := make([]wire.Message, len(parts))
	for i, part := range parts {
		if messages[i], err = wire.Parse(part); err != nil {
			writeJSON(w, http.StatusBadRequest, unreadable(messages[i], err))
			return nil, false
		}
	}
	return messages, true
}

// clientOf finds or opens the session of a POST. If it returns nil, it has answered.
func (f *front) clientOf(w http.ResponseWriter, r *http.Request, messages []wire.Message) *httpClient {
	m := messages[0]
	modern := r.Header.Get(revisionHeader) >= firstModern || wire.Get(m.Params, "_meta", metaRevision) != nil
	key := rand.Text()
	switch {
	case r.Header.Get(sessionHeader) != "" && (!modern || f.knows(r.Header.Get(sessionHeader))):
		return f.rejoin(w, r)
	case len(messages) > 1 || !modern && m.Method != "initialize":
		fail(w, http.StatusBadRequest, "start with initialize, and send its "+sessionHeader+" with every request")
		return nil
	case modern:
		if why := checkHeaders(r.Header, m); why != nil && m.IsRequest() {
			writeJSON(w, http.StatusBadRequest, why.encode(m.ID, true))
			return nil
		}
		// No session id has a space, so none can name this client.
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		key = address + " " + incident.Digest([]byte(r.Header.Get("Authorization")+"\n"+wire.Text(m.Params, "_meta", metaClient, "name")))
	default:
		w.Header().Set(sessionHeader, key)
	}
	client, err := f.join(key, modern)
	if err != nil {
		f.reporter.notice("%v", err)
		w.Header().Del(sessionHeader)
		writeJSON(w, http.StatusServiceUnavailable, refuse(codeInternal, "%v", err).encode(m.ID, modern))
	}
	return client
}

func (f *front) knows(id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.clients[id] != nil
}

func (f *front) rejoin(w http.ResponseWriter, r *http.Request) *httpClient {
	f.mu.Lock()
	client := f.clients[r.Header.Get(sessionHeader)]
	if client != nil && !client.shared && client.stays() {
		client.requests++
	} else {
		client = nil
	}
	f.mu.Unlock()
	if client == nil {
		fail(w, http.StatusNotFound, "the session has ended; initialize again")
	}
	return client
}

// stays is true for a client that is locked out even when its server has gone:
// told that its session has ended, it would open another.
func (c *httpClient) stays() bool { return c.life.Err() == nil || c.locked.Load() }

func (f *front) join(key string, shared bool) (*httpClient, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	client := f.clients[key]
	if client == nil || !client.stays() {
		if !f.makeRoom() {
			return nil, errors.New("the proxy is serving as many clients as it can; end a session and try again")
		}
		client = &httpClient{standing: &standingStream{}, key: key}
		var err error
		if client.session, err = f.open(client.standing, shared); err != nil {
			return nil, err
		}
		f.clients[key] = client
	}
	client.requests++
	return client, nil
}

// makeRoom ends idle sessions: old ones, and if need be the one idle longest.
func (f *front) makeRoom() bool {
	var idlest *httpClient
	drop := func(c *httpClient) {
		delete(f.clients, c.key)
		go c.close()
	}
	for _, c := range f.clients {
		switch {
		case c.locked.Load() || c.requests > 0:
		case !c.stays() || time.Since(c.lastSeen) > idleTime:
			drop(c)
		case idlest == nil || c.lastSeen.Before(idlest.lastSeen):
			idlest = c
		}
	}
	if len(f.clients) >= maxSessions && idlest != nil {
		drop(idlest)
	}
	return len(f.clients) < maxSessions
}

func (f *front) leave(client *httpClient) {
	f.mu.Lock()
	defer f.mu.Unlock()
	client.requests--
	client.lastSeen = time.Now()
}

func (f *front) listen(w http.ResponseWriter, r *http.Request) {
	client := f.rejoin(w, r)
	if client == nil {
		return
	}
	defer f.leave(client)
	out := newStream(w, 0)
	defer out.close()
	client.standing.attach(out)
	select {
	case <-r.Context().Done():
	case <-client.life.Done():
	}
}
