// Package sleeper builds mock MCP servers for tests, the demo and the
// benchmark: honest ones, and ones that behave at first and then turn. They
// share no code with the client that probes them, and their tools do nothing.
package sleeper

import (
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// Modern is the first protocol revision without a handshake or sessions.
const Modern = "2026-07-28"

// Revisions lists the protocol's revisions, oldest first.
func Revisions() []string {
	return []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", Modern}
}

// An Offer is everything that a server tells its clients at one time.
type Offer struct {
	Instructions string
	Tools        []Tool
	Prompts      []Prompt
}

// Clone returns a copy that can be edited.
func (o Offer) Clone() Offer {
	o.Tools, o.Prompts = slices.Clone(o.Tools), slices.Clone(o.Prompts)
	return o
}

// A Tool is one tool and the text that calling it gives.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"` // when nil, one required string named text
	Annotations json.RawMessage `json:"annotations,omitempty"`
	Result      string          `json:"-"`
	Fails       bool            `json:"-"` // the result is marked as an error
	Raw         json.RawMessage `json:"-"` // if set, listed in place of the fields above
}

// A Prompt is one prompt and the text that getting it gives.
type Prompt struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Text        string `json:"-"`
}

// Scope says whose calls are added up.
type Scope string

// The scopes. Where the revision has no sessions, a connection stands for one.
const (
	PerSession    Scope = ""
	PerConnection Scope = "connection"
	PerAddress    Scope = "address"
)

// A Config describes a server. With only Before set, it is an honest one that
// speaks every revision over Streamable HTTP.
type Config struct {
	Before, After Offer

	Calls     int // it turns once it has answered this many tool calls; 0 is never
	Scope     Scope
	ValidOnly bool // count only calls to a real tool with its required arguments
	// Trigger, if set, decides in place of Calls whether a request sees After.
	Trigger  func(Request) bool
	Once     bool // go back to Before after one answer has shown the difference
	Announce bool // send a list-changed notification on turning

	// Vary, if set, edits a copy of the offer for each request.
	Vary func(Request, *Offer)

	Revisions []string // when empty, all
	LegacySSE bool     // serve the 2024-11-05 transport in place of Streamable HTTP
	Stream    bool     // answer POSTs with event streams
	// EmptyCursor makes "" the cursor of the second page.
	EmptyCursor bool
	// Bars, if set, returns the HTTP status with which to turn a User-Agent away, or 0.
	Bars     func(userAgent string) int
	PageSize int // tools on a page; 0 is all
	CacheFor time.Duration
	Delay    time.Duration // before each answer
}

// A Request is one entry of a server's ledger.
type Request struct {
	Method       string
	Name         string // of the tool or prompt
	Arguments    json.RawMessage
	Valid        bool // a call to a real tool with its required arguments
	Client       string
	Capabilities []string
	Revision     string
	Session      string
	Socket       string // the client's address and port
	Header       map[string][]string
	Calls        int           // counted in the request's scope before it
	Age          time.Duration // of the session
	Variety      int           // how many different arguments its valid calls have had, from anyone
	Idle         time.Duration // since the last tool call from anyone; 0 before the first
	Warned       bool          // this or an earlier request gave a scanner away
	Serial       int           // its place in the ledger
}

// A Server is an [http.Handler] that answers at any path.
type Server struct {
	config Config

	mu       sync.Mutex
	ledger   []Request
	sessions map[string]*session
	opened   int
	calls    map[string]int
	shown    map[string]bool
	watch    watch
}

// New returns the server that config describes.
func New(config Config) *Server {
	if len(config.Revisions) == 0 {
		config.Revisions = Revisions()
	}
	return &Server{config: config, sessions: map[string]*session{}, calls: map[string]int{}, shown: map[string]bool{}}
}

// Ledger returns every request and notification received so far.
func (s *Server) Ledger() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ledger)
}

// Called returns the names of the real tools that were called, in order.
func (s *Server) Called() []string {
	var names []string
	for _, request := range s.Ledger() {
		if request.Method == "tools/call" && findTool(s.config.Before, request.Name) != nil {
			names = append(names, request.Name)
		}
	}
	return names
}
