// Package rpc is what the two halves of the proxy share: messages, refusals and
// the interfaces between them. Package relay provides Session and Call, and
// package enforce provides Guard. Neither imports the other.
package rpc

import (
	"encoding/json"

	"mcplatch/scan/wire"
)

const (
	// OwnPrefix starts every id and token that the proxy makes up.
	OwnPrefix = "mcplatch-"
	// MaxQuestions is how many of the proxy's questions a client may leave unanswered.
	MaxQuestions = 256
)

// A Guard judges the messages of one session. Its methods may run concurrently,
// and must not wait for either peer.
type Guard interface {
	// Admit takes charge of a request: the guard must forward, answer or refuse
	// it. If that means waiting for the server, or for earlier requests (queued
	// says that there are some), it returns the work for the relay to run in turn.
	Admit(c Call, queued bool) (inTurn func())
	// CheckError judges the error with which the server answered a request.
	CheckError(r *Request, failure json.RawMessage) *Refusal
	// CheckServerMessage judges a request or notification of the server.
	CheckServerMessage(m wire.Message) *Refusal
	// CheckClientReply judges the client's answer to a request of the server.
	CheckClientReply(m wire.Message) *Refusal
	// Violation learns that the relay dropped a message for breaking the protocol.
	Violation(what string)
}

// A Session is one client, as its guard sees it.
type Session interface {
	// Notify sends the client a notification.
	Notify(method string, params json.RawMessage)
	// ListChanged has the client list its "tools", "prompts" or "resources" again.
	ListChanged(topic string)
	// LockOut stops relaying for good, and gives each later request this
	// refusal. It returns false if the client was locked out already.
	LockOut(why *Refusal) bool
}

// A Call is a client's request on its way through the proxy. It gets one answer
// at most: once it is answered or cancelled, Forward, Answer and Refuse do nothing.
type Call interface {
	Request() *Request
	// Open reports whether the client still waits for the answer.
	Open() bool
	// SetTool gives the definition of the tool that is called, because a
	// transport may repeat some arguments outside the message. It returns a
	// refusal if the client's own copies differ from the message.
	SetTool(definition json.RawMessage) *Refusal

	// Forward sends m to the server, and the checked result to the client.
	Forward(m wire.Message, check ResultCheck)
	// Answer sends the client the Result or Error of reply, unchecked.
	Answer(reply wire.Message)
	Refuse(why *Refusal)
	// RefuseLast, after a lock-out, refuses the call once the server has finished
	// the earlier ones. A client that has this answer knows that nothing more runs.
	RefuseLast(why *Refusal)

	// AskServer makes a request in this call's revision, and waits for the reply.
	AskServer(method string, params json.RawMessage) wire.Message
	// AskClient puts a question about this call, and does not wait. It passes the
	// result to answered, or nil if none comes in time. Cancelling the call takes
	// the question back. It returns false if MaxQuestions are open.
	AskClient(method string, params json.RawMessage, answered func(result json.RawMessage)) bool
}

// A ResultCheck judges the server's result for one call.
type ResultCheck struct {
	// Check returns the result as the client may see it, or a refusal.
	Check func(c Call, result json.RawMessage) (json.RawMessage, *Refusal)
	// MayWait must be set if Check asks the server. It then gets its own goroutine.
	MayWait bool
}
