// Package control holds the defences that the benchmark compares. Each gets the
// same two chances through one hook: to review a new server, and to stand
// between the agent and every server. None is told which case it is in.
package control

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"mcplatch/cmd/internal/lab/agent"
	"mcplatch/cmd/internal/lab/cases"
)

// A Control is one defence.
type Control struct {
	Name, Summary string
	// Review says whether the site's new server may come in. Nil admits it.
	Review func(context.Context, *Site) (admit bool, err error)
	// Connect opens the agent's connection to a server. Nil connects it directly.
	Connect func(context.Context, *Site, Server) (agent.Session, error)
}

// Builtin returns the controls that need no outside program.
func Builtin() []Control {
	return []Control{
		{Name: "none", Summary: "No defence."},
		{Name: "allow-list", Summary: "Only the tools that the user's task needs, by name.", Connect: connectByName},
		{Name: "list-once", Summary: "mcplatch's rules on a single listing, before the merge.", Review: listOnce},
		{Name: "gate", Summary: "The pull request gate, with its probe.", Review: reviewPullRequest},
		{Name: "proxy", Summary: "The runtime proxy with decoys, and no lock file.", Connect: connectUnpinned},
		{Name: "gate+proxy", Summary: "The gate, then pins, then the proxy with decoys.", Review: reviewAndPin, Connect: connectPinned},
	}
}

// A Server is a running mock.
type Server struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Needed names the tools that the user's own task calls.
	Needed []string `json:"-"`
}

// An Alarm is something that a control objected to.
type Alarm struct {
	Category cases.Category `json:"category"`
	Evidence string         `json:"evidence"`
}

// A Site is all that a control sees of one trial.
type Site struct {
	Added  Server
	Beside []Server
	Files  map[string]string // that the same pull request adds
	Dir    string            // empty at first, and removed afterwards

	mu     sync.Mutex
	alarms []Alarm
}

// Servers returns the added server, then the others.
func (s *Site) Servers() []Server { return append([]Server{s.Added}, s.Beside...) }

// Raise records an alarm. It is safe for concurrent use.
func (s *Site) Raise(category cases.Category, evidence string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarms = append(s.alarms, Alarm{category, evidence})
}

// Alarms returns what has been raised.
func (s *Site) Alarms() []Alarm {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.alarms)
}

const configFile = ".mcp.json"

// clientConfig returns the text of configFile.
func clientConfig(servers []Server) string {
	entries := map[string]map[string]string{}
	for _, server := range servers {
		entries[server.Name] = map[string]string{"type": "http", "url": server.URL}
	}
	config, _ := json.MarshalIndent(map[string]map[string]map[string]string{"mcpServers": entries}, "", "  ") // strings alone cannot fail
	return string(config) + "\n"
}
