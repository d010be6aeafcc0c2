package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/wire"
)

// An outlet carries messages to a client.
type outlet interface {
	// send reports whether the message could be written.
	send(message []byte) bool
	// reply sends an answer, or takes nil for a request that was cancelled.
	// The status, if not 0, is for HTTP.
	reply(message []byte, status int)
}

// A lineOutlet is the one stream of a client over stdio.
type lineOutlet struct{ conn wire.Conn }

func (o lineOutlet) send(message []byte) bool {
	return o.conn.Send(context.Background(), wire.Message{Raw: message}) == nil
}

func (o lineOutlet) reply(message []byte, _ int) {
	if message != nil {
		o.send(message)
	}
}

// A router chooses the stream on which a message other than an answer reaches
// the client. It implements [rpc.Session].
type router struct {
	standing    outlet // for what belongs to no request
	calls       *callTable
	initialized atomic.Bool // the client made a handshake, so it takes notifications unasked
}

func (r *router) LockOut(why *rpc.Refusal) bool { return r.calls.lock(why) }

func (r *router) Notify(method string, params json.RawMessage) {
	r.standing.send(rpc.NewMessage(nil, method, params).Raw)
}

func (r *router) ListChanged(topic string) {
	if r.calls.lockedOut() != nil {
		return
	}
	method := "notifications/" + topic + "/list_changed"
	if r.initialized.Load() {
		r.Notify(method, nil)
	}
	for _, c := range r.calls.where((*call).isSubscription) {
		if string(rawjson.Get(c.request.Params, "notifications", topic+"ListChanged")) == "true" {
			c.out.send(rpc.NewMessage(nil, method, rpc.Object("_meta", rpc.Object(rpc.MetaSubscription, c.request.ID))).Raw)
		}
	}
}

// route sends a server's message on the stream of the request that it belongs to.
func (r *router) route(m wire.Message) bool {
	m.Raw = rpc.NewMessage(m.ID, m.Method, m.Params).Raw // only these were checked
	if id := rawjson.Get(m.Params, "_meta", rpc.MetaSubscription); id != nil {
		c := r.calls.forwarded(id)
		if c != nil && c.renamed {
			m.Raw = rawjson.With(m.Raw, "params", rawjson.With(m.Params, "_meta", rawjson.With(rawjson.Get(m.Params, "_meta"), rpc.MetaSubscription, c.request.ID)))
		}
		return c != nil && c.out.send(m.Raw)
	}
	if _, oneStream := r.standing.(lineOutlet); oneStream {
		return r.standing.send(m.Raw)
	}
	if c := r.causeOf(m); c != nil && c.out.send(m.Raw) {
		return true
	}
	return r.standing.send(m.Raw)
}

// causeOf returns the request that a message belongs to. Where the transport
// does not say, it is the one with that progress token, or else the latest.
func (r *router) causeOf(m wire.Message) (cause *call) {
	if m.Within != nil {
		return r.calls.forwarded(m.Within)
	}
	if strings.HasSuffix(m.Method, "/list_changed") || m.Method == "notifications/resources/updated" {
		return nil
	}
	token := rawjson.Get(m.Params, "progressToken")
	for _, c := range r.calls.where(isRunning) {
		if (token == nil || bytes.Equal(token, rawjson.Get(c.request.Meta, "progressToken"))) && (cause == nil || c.serial > cause.serial) {
			cause = c
		}
	}
	return cause
}
