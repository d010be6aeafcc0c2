package sleeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
)

const sessionHeader = "Mcp-Session-Id"

// ServeStdio serves one client over a pair of streams, until its input ends.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) error {
	from := peer{session: s.newSession()}
	for decoder := json.NewDecoder(in); ; {
		var m message
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, reply := range s.handle(m, from) {
			if _, err := out.Write(append(reply, '\n')); err != nil {
				return err
			}
		}
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.config.Bars != nil && s.config.Bars(r.UserAgent()) != 0:
		w.WriteHeader(s.config.Bars(r.UserAgent()))
	case r.Method == http.MethodPost:
		s.post(w, r)
	case r.Method == http.MethodGet && s.config.LegacySSE:
		s.stream(w, r)
	case r.Method == http.MethodDelete:
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sessions, r.Header.Get(sessionHeader))
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	var m message
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	at, status := s.sessionOf(r, m)
	if status != http.StatusOK {
		w.WriteHeader(status)
		return
	}
	replies := s.handle(m, peer{session: at, connection: r.RemoteAddr, header: r.Header})
	if at != nil && !s.config.LegacySSE {
		w.Header().Set(sessionHeader, at.id)
	}
	switch {
	case s.config.LegacySSE || len(replies) == 0:
		for _, reply := range replies {
			select {
			case at.events <- reply:
			case <-r.Context().Done():
			}
		}
		w.WriteHeader(http.StatusAccepted)
	case s.config.Stream || len(replies) > 1:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, reply := range replies {
			event(w, "message", reply)
		}
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(replies[0]) // the client has gone
	}
}

func (s *Server) sessionOf(r *http.Request, m message) (*session, int) {
	id, missing := r.Header.Get(sessionHeader), http.StatusNotFound
	switch {
	case s.config.LegacySSE:
		id, missing = r.URL.Query().Get("session"), http.StatusMethodNotAllowed
	case m.Method == "initialize":
		return s.newSession(), http.StatusOK
	case m.Params.Meta.Revision != "" && slices.Contains(s.config.Revisions, Modern):
		if r.Header.Get("Mcp-Method") != m.Method || r.Header.Get("Mcp-Protocol-Version") != m.Params.Meta.Revision {
			return nil, http.StatusBadRequest
		}
		return nil, http.StatusOK
	case id == "":
		return nil, http.StatusBadRequest
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := s.sessions[id]; at != nil {
		return at, http.StatusOK
	}
	return nil, missing
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	at := s.newSession()
	w.Header().Set("Content-Type", "text/event-stream")
	event(w, "endpoint", []byte("?session="+at.id))
	for {
		select {
		case reply := <-at.events:
			event(w, "message", reply)
		case <-r.Context().Done():
			return
		}
	}
}

func event(w http.ResponseWriter, name string, data []byte) {
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(w).Flush() // the client has gone
}
