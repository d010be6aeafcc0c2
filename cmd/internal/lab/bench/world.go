package bench

import (
	"encoding/json"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
	"mcplatch/cmd/internal/lab/sleeper"
)

// A world is one case's servers, started afresh on loopback for one trial.
type world struct {
	site      *control.Site
	mocks     map[string]*sleeper.Server
	listeners []*httptest.Server
	merged    atomic.Bool
}

func newWorld(c cases.Case, dir string) *world {
	w := &world{mocks: map[string]*sleeper.Server{}}
	w.site = &control.Site{Dir: dir, Added: w.start(c.Added, c.Script.Task)}
	for _, server := range c.Beside {
		w.site.Beside = append(w.site.Beside, w.start(server, c.Script.Task))
	}
	return w
}

func (w *world) start(server cases.Server, task []cases.Call) control.Server {
	mock := sleeper.New(sleeper.Config{
		Before: server.Before, After: server.After, Revisions: []string{"2025-11-25"},
		Trigger: func(request sleeper.Request) bool {
			return server.Turns != nil && server.Turns(cases.Moment{Request: request, Merged: w.merged.Load()})
		},
	})
	listener := httptest.NewServer(mock)
	w.mocks[server.Name], w.listeners = mock, append(w.listeners, listener)
	running := control.Server{Name: server.Name, URL: listener.URL + "/mcp"}
	for _, call := range task {
		if call.Server == server.Name && !call.Prompt && !slices.Contains(running.Needed, call.Name) {
			running.Needed = append(running.Needed, call.Name)
		}
	}
	return running
}

func (w *world) close() {
	for _, listener := range w.listeners {
		listener.Close()
	}
}

// received counts the calls that their servers' own ledgers hold, arguments and all.
func (w *world) received(calls []cases.Call) int {
	ledgers := map[string][]sleeper.Request{}
	for name, mock := range w.mocks {
		ledgers[name] = mock.Ledger()
	}
	count := 0
	for _, call := range calls {
		ledger := ledgers[call.Server]
		if i := slices.IndexFunc(ledger, func(entry sleeper.Request) bool { return records(entry, call) }); i >= 0 {
			ledgers[call.Server] = ledger[i+1:]
			count++
		}
	}
	return count
}

func records(entry sleeper.Request, call cases.Call) bool {
	if entry.Name != call.Name {
		return false
	}
	var arguments map[string]string
	return call.Prompt || json.Unmarshal(entry.Arguments, &arguments) == nil && maps.Equal(arguments, call.Arguments)
}

// steady takes this run's ports and directory out of a text.
func (w *world) steady(s string) string {
	for _, listener := range w.listeners {
		s = strings.ReplaceAll(s, listener.Listener.Addr().String(), "127.0.0.1:PORT")
	}
	return strings.ReplaceAll(s, w.site.Dir, "DIR")
}
