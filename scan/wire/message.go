// Package wire carries raw JSON-RPC messages to and from MCP peers, over stdio,
// Streamable HTTP and legacy SSE. It parses strictly, keeps the bytes that it
// checked, caps their size, and dials only the addresses that it may.
package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"mcplatch/internal/protocol"
	"mcplatch/internal/rawjson"
)

var (
	// ErrMalformed is wrapped for bytes that are not one JSON-RPC message.
	ErrMalformed = errors.New("not a valid JSON-RPC message")
	// ErrAmbiguous is wrapped for a message that two parsers could read
	// differently. The message is returned with it, to be judged, never relayed.
	ErrAmbiguous = errors.New("ambiguous JSON")
	// ErrTooLarge is wrapped for a message over the connection's limit.
	ErrTooLarge = errors.New("message too large")
)

// A Conn exchanges messages with one peer.
type Conn interface {
	// Send is safe for concurrent use. Over Streamable HTTP it returns only
	// when Receive has been given the reply, so each request that is not to
	// hold up the next needs its own goroutine. A failure leaves the
	// connection usable.
	Send(ctx context.Context, m Message) error
	// Receive waits for the next message, in one goroutine. It may be called
	// again after ErrMalformed, which comes with the bytes in Raw, and after
	// ErrAmbiguous; any other error is the end. Bytes that are not UTF-8
	// arrive as U+FFFD.
	Receive() (Message, error)
	// Close ends the session or process, and any Send or Receive under way.
	Close() error
}

// A Message is one request, notification or reply. Its parts point into Raw.
type Message struct {
	Raw                   []byte
	ID                    json.RawMessage // nil for a notification
	Method                string          // empty for a reply
	Params, Result, Error json.RawMessage
	// Header holds further HTTP headers to send it with: see [ParamHeaders].
	Header http.Header
	// Within is the id of the request in whose HTTP response it came, if it did.
	Within json.RawMessage
}

// IsRequest reports whether the message calls for a reply.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Answers reports whether the message is the reply to the request with this id.
// Like the official clients, it takes "1" and 1.0 for 1.
func (m Message) Answers(id json.RawMessage) bool {
	return m.Method == "" && (string(m.ID) == string(id) || !rawjson.IsNull(m.ID) && !rawjson.IsNull(id) && protocol.IDKey(m.ID) == protocol.IDKey(id))
}

// Parse checks that data is exactly one JSON-RPC 2.0 message, in UTF-8, nested
// at most 200 deep and with no key repeated in any object. It does not copy data.
func Parse(data []byte) (Message, error) {
	m := Message{Raw: data}
	var version, method, lookAlike []byte
	repeated, err := rawjson.ScanObject(data, func(key, value []byte) {
		switch string(key) {
		case "jsonrpc":
			version = value
		case "id":
			m.ID = value
		case "method":
			method = value
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		default:
			if resemblesEnvelopeKey(string(key)) {
				lookAlike = key
			}
		}
	})
	m.Method = rawjson.Text(method)
	// Servers that write a reply from a struct give the unused half as null.
	if m.Result != nil && string(m.Error) == "null" {
		m.Error = nil
	} else if m.Error != nil && string(m.Result) == "null" {
		m.Result = nil
	}
	switch {
	case errors.Is(err, rawjson.ErrTooDeep):
		return Message{Raw: data}, fmt.Errorf("%w: it is nested more than %d deep", ErrMalformed, rawjson.MaxDepth)
	case err != nil:
		return Message{Raw: data}, fmt.Errorf("%w: it is not one JSON object", ErrMalformed)
	case string(version) != `"2.0"` || !m.wellShaped(method != nil):
		return Message{Raw: data}, fmt.Errorf("%w: it is no request, notification or reply", ErrMalformed)
	case repeated != nil:
		return m, fmt.Errorf("%w: the key %.40q is written twice", ErrAmbiguous, repeated)
	case lookAlike != nil:
		return m, fmt.Errorf("%w: the key %q is in the wrong letter case", ErrAmbiguous, lookAlike)
	case !utf8.Valid(data):
		return m, fmt.Errorf("%w: it is not UTF-8", ErrAmbiguous)
	}
	return m, nil
}

func (m Message) wellShaped(hasMethod bool) bool {
	if m.ID != nil && strings.IndexByte("{[tf", m.ID[0]) >= 0 {
		return false
	}
	if hasMethod {
		return m.Method != "" && m.Result == nil && m.Error == nil
	}
	if m.Error != nil {
		return m.Result == nil && m.Error[0] == '{' // it has no id if the request's was unreadable
	}
	return m.Result != nil && m.ID != nil
}

func resemblesEnvelopeKey(key string) bool {
	for _, known := range [...]string{"jsonrpc", "id", "method", "params", "result", "error"} {
		if strings.EqualFold(key, known) {
			return true
		}
	}
	return false
}

// A delivery is what one call of Receive returns.
type delivery struct {
	message Message
	err     error
}

// maxBatch bounds the batches that revision 2025-03-26 allows.
const maxBatch = 1000

// unbatch appends the one message, or each of the batch, that data holds.
func unbatch(to []delivery, data []byte) []delivery {
	parts := rawjson.Split(data, maxBatch)
	if len(parts) == 0 {
		return append(to, parseMended(data))
	}
	for _, part := range parts {
		to = append(to, parseMended(part))
	}
	return to
}

// parseMended reads bytes that are not UTF-8 as U+FFFD, as the official clients do.
// The message holds the mended bytes, so what is relayed is what was judged.
func parseMended(data []byte) delivery {
	m, err := Parse(data)
	if errors.Is(err, ErrAmbiguous) && !utf8.Valid(data) {
		mended, _ := unicode.UTF8.NewDecoder().Bytes(data) // it replaces, and never fails
		m, err = Parse(mended)
	}
	return delivery{m, err}
}

func tooLarge(limit int) error {
	return fmt.Errorf("%w: the limit is %d KiB", ErrTooLarge, limit>>10)
}
