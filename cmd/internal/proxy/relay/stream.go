package relay

import (
	"bytes"
	"net/http"
	"sync"
	"time"
)

// writeTime is how long a client over HTTP gets to take one message.
const writeTime = 30 * time.Second

// A stream is the response to one HTTP request. It starts with its first
// message, so that a lone error can still set the status.
type stream struct {
	w       http.ResponseWriter
	done    chan struct{}
	mu      sync.Mutex
	awaited int // replies
	started bool
	closed  bool
}

func newStream(w http.ResponseWriter, replies int) *stream {
	return &stream{w: w, awaited: replies, done: make(chan struct{})}
}

func (s *stream) send(message []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.event(message)
}

func (s *stream) reply(message []byte, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.awaited--
	if message != nil && !s.started && s.awaited == 0 && status != 0 {
		_ = http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(writeTime)) // not every writer has one
		writeJSON(s.w, status, message)
	} else {
		s.event(message)
	}
	if s.awaited == 0 {
		s.closed = true
		close(s.done)
	}
}

// event writes a message, or for nil only the headers. The caller holds the lock.
func (s *stream) event(message []byte) bool {
	if s.closed {
		return false
	}
	if !s.started {
		s.started = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
	}
	controller := http.NewResponseController(s.w)
	_ = controller.SetWriteDeadline(time.Now().Add(writeTime)) // not every writer has one
	defer func() { _ = controller.SetWriteDeadline(time.Time{}) }()
	if message != nil {
		// A line break is only white space in JSON, but here it would start a field.
		line := bytes.ReplaceAll(bytes.ReplaceAll(message, []byte("\n"), nil), []byte("\r"), nil)
		_, _ = s.w.Write(append(append([]byte("event: message\ndata: "), line...), "\n\n"...)) // Flush reports a failure
	}
	return controller.Flush() == nil
}

// close must be called before the handler returns.
func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
}

func writeJSON(w http.ResponseWriter, status int, message []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(message) // the client has gone
}

// A standingStream is a session's GET stream. While the client has none open, a
// few messages are kept until it opens one.
type standingStream struct {
	mu      sync.Mutex
	current *stream
	waiting [][]byte
}

func (s *standingStream) send(message []byte) bool {
	const maxWaiting, largestWaiting = 64, 64 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.send(message) {
		return true
	}
	if len(s.waiting) == maxWaiting || len(message) > largestWaiting {
		return false
	}
	s.waiting = append(s.waiting, message)
	return true
}

func (s *standingStream) reply(message []byte, _ int) { s.send(message) }

func (s *standingStream) attach(to *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	to.send(nil)
	for _, message := range s.waiting {
		to.send(message)
	}
	s.current, s.waiting = to, nil
}
