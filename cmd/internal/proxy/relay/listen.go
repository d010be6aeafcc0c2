package relay

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

const maxBatch = 1000

// Handler speaks Streamable HTTP to any number of clients, at any path. With a
// token, requests must bear it; without one, they must name a loopback host.
func (r *Relay) Handler(token string) http.Handler {
	return &listener{relay: r, token: token, clients: &httpClients{relay: r, byKey: map[string]*httpClient{}}}
}

// A listener is the proxy's HTTP endpoint.
type listener struct {
	relay   *Relay
	token   string
	clients *httpClients
}

func (l *listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status, why := l.checkAccess(r); why != "" {
		fail(w, status, why)
		return
	}
	switch hasSession := r.Header.Get(sessionHeader) != ""; {
	case r.Method == http.MethodPost:
		l.post(w, r)
	case r.Method == http.MethodGet && hasSession:
		l.listen(w, r)
	case r.Method == http.MethodDelete && hasSession:
		if client := l.rejoin(w, r); client != nil {
			l.clients.leave(client)
			client.close()
			w.WriteHeader(http.StatusNoContent)
		}
	default:
		w.Header().Set("Allow", http.MethodPost)
		fail(w, http.StatusMethodNotAllowed, "send messages with POST")
	}
}

func fail(w http.ResponseWriter, status int, why string) {
	writeJSON(w, status, rpc.Refuse(rpc.CodeInvalidRequest, "%s", why).Encode(nil, false))
}

// checkAccess keeps out web pages, which can reach loopback and can rebind a name to it.
func (l *listener) checkAccess(r *http.Request) (status int, why string) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if from, err := url.Parse(origin); err != nil || !IsLoopback(from.Hostname()) {
			return http.StatusForbidden, "requests from web pages of other hosts are refused"
		}
	}
	switch {
	case l.token == "" && !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
		return http.StatusForbidden, "the Host header must name localhost or a loopback address"
	case l.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+l.token)) != 1:
		return http.StatusUnauthorized, "send the proxy's token as `Authorization: Bearer TOKEN`"
	}
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); r.Method == http.MethodPost && media != "application/json" {
		return http.StatusUnsupportedMediaType, "the Content-Type must be application/json"
	}
	return 0, ""
}

// IsLoopback reports whether a host names this machine, without asking DNS.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func (l *listener) post(w http.ResponseWriter, r *http.Request) {
	messages, ok := readMessages(w, r)
	if !ok {
		return
	}
	client := l.clientOf(w, r, messages)
	if client == nil {
		return
	}
	defer l.clients.leave(client)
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
	if client.shared && last != nil && client.calls.release(last) {
		last.withdraw(nil)
	}
}

func readMessages(w http.ResponseWriter, r *http.Request) ([]wire.Message, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		fail(w, http.StatusRequestEntityTooLarge, "the body is unfinished or larger than 80 MiB")
		return nil, false
	}
	parts := rawjson.Split(body, maxBatch)
	if len(parts) == 0 {
		parts = []json.RawMessage{body}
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
func (l *listener) clientOf(w http.ResponseWriter, r *http.Request, messages []wire.Message) *httpClient {
	m := messages[0]
	modern := r.Header.Get(revisionHeader) >= firstModern || rawjson.Get(m.Params, "_meta", rpc.MetaRevision) != nil
	key := rand.Text()
	switch {
	case r.Header.Get(sessionHeader) != "" && (!modern || l.clients.has(r.Header.Get(sessionHeader))):
		return l.rejoin(w, r)
	case len(messages) > 1 || !modern && m.Method != "initialize":
		fail(w, http.StatusBadRequest, "start with initialize, and send its "+sessionHeader+" with every request")
		return nil
	case modern:
		if why := checkHeaders(r.Header, m); why != nil && m.IsRequest() {
			writeJSON(w, http.StatusBadRequest, why.Encode(m.ID, true))
			return nil
		}
		// The space keeps this key apart from every session id.
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		key = fmt.Sprintf("%s %x", address, sha256.Sum256([]byte(r.Header.Get("Authorization")+"\n"+rawjson.Text(m.Params, "_meta", rpc.MetaClient, "name"))))
	default:
		w.Header().Set(sessionHeader, key)
	}
	client, err := l.clients.join(key, modern)
	if err != nil {
		l.relay.notice("%v", err)
		w.Header().Del(sessionHeader)
		writeJSON(w, http.StatusServiceUnavailable, rpc.Refuse(rpc.CodeInternal, "%v", err).Encode(m.ID, modern))
	}
	return client
}

// rejoin finds the session that a request names. If it returns nil, it has answered.
func (l *listener) rejoin(w http.ResponseWriter, r *http.Request) *httpClient {
	client := l.clients.rejoin(r.Header.Get(sessionHeader))
	if client == nil {
		fail(w, http.StatusNotFound, "the session has ended; initialize again")
	}
	return client
}

func (l *listener) listen(w http.ResponseWriter, r *http.Request) {
	client := l.rejoin(w, r)
	if client == nil {
		return
	}
	defer l.clients.leave(client)
	out := newStream(w, 0)
	defer out.close()
	client.events.attach(out)
	select {
	case <-r.Context().Done():
	case <-client.life.Done():
	}
}
