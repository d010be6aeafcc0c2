// Package githubtest is a fake GitHub REST API on loopback, for tests. It keeps
// repositories, pull requests and comments in memory and refuses what GitHub is
// documented or reported to refuse. It has never been compared with the real
// service.
//
//	gh := githubtest.New(t)
//	repo := gh.Repo("acme/app", githubtest.Files{"README.md": "# app\n"})
//	pull := repo.Open(githubtest.Proposal{Author: "new-account", Fork: true, Files: githubtest.Files{".mcp.json": config}})
//	review(gh.URL, gh.Token(githubtest.Access{}), "acme/app", pull.Number)
//	comments := pull.Comments()
//
// Everything is safe for concurrent use. Under the build tag "external", all
// traffic is checked against GitHub's OpenAPI description, and uploaded SARIF
// against its schema.
package githubtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Server is one fake GitHub. It stops when the test ends.
type Server struct {
	// URL is the API's address, without a trailing slash. The API also answers
	// under URL+"/api/v3", as Enterprise Server does.
	URL string

	t   testing.TB
	mux *http.ServeMux

	mu       sync.Mutex
	clock    time.Time // zero: the real time
	lastID   int64
	users    map[string]*user // by lower-case login
	repos    map[string]*Repo // by lower-case full name
	renamed  map[string]*Repo // by lower-case earlier name
	tokens   map[string]*token
	faults   []*Fault
	requests []Request
	app      *App
}

// Request is an entry in the ledger of what the server was asked.
type Request struct {
	Method string
	Path   string // without the query and without /api/v3
	Query  string // as sent
	Token  string
	Body   string
	Status int
}

// New starts an empty GitHub. A request to an endpoint that it does not have
// fails the test.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		t: t, mux: http.NewServeMux(), lastID: 1000,
		users: map[string]*user{}, repos: map[string]*Repo{}, tokens: map[string]*token{},
	}
	useContract(t)
	for _, e := range append(endpoints(), appEndpoints()...) {
		s.mux.HandleFunc(e.pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(e, w, r) })
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("githubtest: no endpoint for %s %s", r.Method, r.URL.Path)
		http.NotFound(w, r)
	})
	root := http.NewServeMux()
	root.Handle("/api/v3/", http.StripPrefix("/api/v3", s.mux))
	root.Handle("/api/graphql", http.StripPrefix("/api", s.mux))
	root.Handle("/", s.mux)
	server := httptest.NewServer(root)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// SetTime stops the server's clock at now. Until it is called, the clock is
// the real one.
func (s *Server) SetTime(now time.Time) {
	defer s.lock()()
	s.clock = now
}

// Requests returns the requests answered so far, oldest first.
func (s *Server) Requests() []Request {
	defer s.lock()()
	return slices.Clone(s.requests)
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) now() time.Time {
	if s.clock.IsZero() {
		return time.Now().UTC().Truncate(time.Second)
	}
	return s.clock.UTC().Truncate(time.Second)
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// call is one request on its way through an endpoint.
type call struct {
	*http.Request
	s      *Server
	body   []byte
	header http.Header // of the response
	token  *token      // nil: anonymous
	repo   *Repo       // if the path names one

	incomplete bool // a fault makes the search time out
}

// reply is a response. A []byte body is sent as it is, anything else as JSON.
type reply struct {
	status int
	body   any
}

func (s *Server) serve(e endpoint, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := &call{Request: r, s: s, body: body, header: http.Header{}}
	answer, injected := s.injected(e, c)
	if !injected {
		answer = s.answer(e, c)
	}
	data := c.encode(answer)
	if answer.status == http.StatusOK && r.Method == http.MethodGet {
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(data))
		c.header.Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			answer.status, data = http.StatusNotModified, nil
		}
	}
	s.record(c, answer.status)
	if !injected {
		if err := checkExchange(e, c, answer.status, data); err != nil {
			s.t.Errorf("githubtest: %s %s breaks GitHub's API description: %v", r.Method, r.URL, err)
		}
	}
	maps.Copy(w.Header(), c.header)
	w.WriteHeader(answer.status)
	_, _ = w.Write(data)
}

func (s *Server) answer(e endpoint, c *call) reply {
	defer s.lock()()
	if refusal, refused := s.admit(e, c); refused {
		return refusal
	}
	return e.handle(c)
}

func (s *Server) record(c *call, status int) {
	defer s.lock()()
	s.requests = append(s.requests, Request{
		Method: c.Method, Path: c.URL.Path, Query: c.URL.RawQuery,
		Token: c.bearer(), Body: string(c.body), Status: status,
	})
}

func (c *call) encode(answer reply) []byte {
	switch body := answer.body.(type) {
	case nil:
		return nil
	case []byte:
		c.header.Set("Content-Type", "application/vnd.github.raw")
		return body
	default:
		c.header.Set("Content-Type", "application/json; charset=utf-8")
		return mustJSON(body)
	}
}

func (c *call) bearer() string {
	_, value, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	return value
}

// decode reads the request's JSON body, and says whether it could.
func (c *call) decode(into any) bool {
	return json.NewDecoder(bytes.NewReader(c.body)).Decode(into) == nil
}

func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

const documentation = "https://docs.github.com/rest"

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return failure(http.StatusNotFound, "Not Found") }
func unparsable() reply      { return failure(http.StatusBadRequest, "Problems parsing JSON") }

func failure(status int, message string) reply {
	return reply{status, object{"message": message, "documentation_url": documentation, "status": fmt.Sprint(status)}}
}

// invalid is the 422 whose errors are objects.
func invalid(field, message string) reply {
	return reply{http.StatusUnprocessableEntity, object{
		"message": "Validation Failed", "documentation_url": documentation,
		"errors": []object{{"code": "invalid", "field": field, "message": message}},
	}}
}

// unprocessable is the 422 whose errors are strings.
func unprocessable(message string) reply {
	return reply{http.StatusUnprocessableEntity, object{
		"message": "Unprocessable Entity", "documentation_url": documentation, "errors": []string{message},
	}}
}
