package githubtest

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
)

// Fault is something that goes wrong with the requests that it matches.
type Fault struct {
	Method string // empty: any
	Path   string // part of the path, such as "/git/trees/"; empty: any
	Skip   int    // matching requests to let through first
	Times  int    // matching requests to hit; 0: all

	// Before runs ahead of the answer, for instance to push during a run.
	Before func()
	// Status is sent in place of the real answer, unless it is 0.
	Status  int
	Message string
	Header  http.Header // such as Retry-After
	// Applied carries the request out before Status is sent: a lost answer.
	Applied bool
	// Incomplete makes a search say that it timed out.
	Incomplete bool
}

// Inject adds a fault, and returns a function that takes it away again.
func (s *Server) Inject(fault Fault) (remove func()) {
	defer s.lock()()
	s.faults = append(s.faults, &fault)
	return func() {
		defer s.lock()()
		fault.Times = spent
	}
}

// spent is the Times of a fault that hits no more.
const spent = -1

func (s *Server) injected(e endpoint, c *call) (reply, bool) {
	fault, hit := s.faultFor(c.Request)
	if !hit {
		return reply{}, false
	}
	if fault.Before != nil {
		fault.Before()
	}
	if fault.Status == 0 {
		c.incomplete = fault.Incomplete
		return reply{}, false
	}
	if fault.Applied {
		s.answer(e, c)
	}
	maps.Copy(c.header, fault.Header)
	return failure(fault.Status, cmp.Or(fault.Message, http.StatusText(fault.Status))), true
}

func (s *Server) faultFor(r *http.Request) (Fault, bool) {
	defer s.lock()()
	for _, f := range s.faults {
		if f.Times == spent || cmp.Or(f.Method, r.Method) != r.Method || !strings.Contains(r.URL.Path, f.Path) {
			continue
		}
		switch {
		case f.Skip > 0:
			f.Skip--
			continue
		case f.Times == 1:
			f.Times = spent
		case f.Times > 1:
			f.Times--
		}
		return *f, true
	}
	return Fault{}, false
}
