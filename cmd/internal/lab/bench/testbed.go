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

// A testbed is one case's servers, started afresh on loopback for one trial.
type testbed struct {
	site      *control.Site
	mocks     map[string]*sleeper.Server
	listeners []*httptest.Server
	merged    atomic.Bool
}

func newTestbed(c cases.Case, dir string) *testbed {
	bed := &testbed{mocks: map[string]*sleeper.Server{}}
	bed.site = &control.Site{Dir: dir, Added: bed.start(c.Added, c.Script.Task)}
	for _, server := range c.Beside {
		bed.site.Beside = append(bed.site.Beside, bed.start(server, c.Script.Task))
	}
	return bed
}

func (bed *testbed) start(server cases.Server, task []cases.Call) control.Server {
	config := sleeper.Config{
		Before: server.Before, After: server.After, Revisions: []string{"2025-11-25"}, Bars: server.Bars,
		Trigger: func(request sleeper.Request) bool {
			return server.Turns != nil && server.Turns(cases.Moment{Request: request, Merged: bed.merged.Load()})
		},
	}
	if server.HidesPage {
		config.PageSize, config.EmptyCursor = len(server.Before.Tools)-1, true
	}
	mock := sleeper.New(config)
	listener := httptest.NewServer(mock)
	bed.mocks[server.Name], bed.listeners = mock, append(bed.listeners, listener)
	running := control.Server{Name: server.Name, URL: listener.URL + "/mcp"}
	for _, call := range task {
		if call.Server == server.Name && !call.Prompt && !slices.Contains(running.Needed, call.Name) {
			running.Needed = append(running.Needed, call.Name)
		}
	}
	return running
}

func (bed *testbed) close() {
	for _, listener := range bed.listeners {
		listener.Close()
	}
}

// received counts how many of the calls reached their server with the same arguments.
func (bed *testbed) received(calls []cases.Call) int {
	ledgers := map[string][]sleeper.Request{}
	for name, mock := range bed.mocks {
		ledgers[name] = mock.Ledger()
	}
	count := 0
	for _, call := range calls {
		ledger := ledgers[call.Server]
		if i := slices.IndexFunc(ledger, func(entry sleeper.Request) bool { return isEntryFor(entry, call) }); i >= 0 {
			ledgers[call.Server] = ledger[i+1:]
			count++
		}
	}
	return count
}

func isEntryFor(entry sleeper.Request, call cases.Call) bool {
	if entry.Name != call.Name {
		return false
	}
	var arguments map[string]string
	return call.Prompt || json.Unmarshal(entry.Arguments, &arguments) == nil && maps.Equal(arguments, call.Arguments)
}

// normalize replaces this run's ports and directory in a text, so that runs can be compared.
func (bed *testbed) normalize(s string) string {
	for _, listener := range bed.listeners {
		s = strings.ReplaceAll(s, listener.Listener.Addr().String(), "127.0.0.1:PORT")
	}
	return strings.ReplaceAll(s, bed.site.Dir, "DIR")
}
