package enforce

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/report"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan"
)

const (
	maxRemembered  = 4096
	shownPerRecord = 1000
)

// A journal reports the incidents of one session.
type journal struct {
	reporter  *report.Reporter
	client    *client
	sessionID string

	mu   sync.Mutex
	seen map[string]bool // digests of what has been reported
}

func (j *journal) record(record incident.Record) {
	record.Client, record.Session = j.client.name(), j.sessionID
	j.reporter.Record(record)
}

// blocks records what a check has found, and reports whether the action blocks it.
func (j *journal) blocks(action policies.Action, record incident.Record) bool {
	if action != policies.ActionOff {
		record.Outcome = outcomeOf(action)
		j.record(record)
	}
	return action == policies.ActionBlock
}

// recordOnce is for what every listing would show again. It reports whether this
// was the first time.
func (j *journal) recordOnce(record incident.Record) bool {
	first := j.firstTime(fmt.Sprint(record))
	if first {
		j.record(record)
	}
	return first
}

func (j *journal) violation(what string) {
	j.recordOnce(incident.Record{Kind: incident.Protocol, Outcome: incident.Blocked, Message: what})
}

func (j *journal) recordShown(definitions []scan.Definition) {
	for some := range slices.Chunk(definitions, shownPerRecord) {
		record := incident.Record{Kind: incident.Shown}
		for _, d := range some {
			record.Shown = append(record.Shown, incident.Entry{Kind: string(d.Kind), Name: d.Name, Digest: incident.Digest(d.Raw)})
		}
		j.recordOnce(record)
	}
}

func (j *journal) firstTime(what string) bool {
	key := incident.Digest([]byte(what))
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.seen[key] {
		return false
	}
	if len(j.seen) == maxRemembered {
		clear(j.seen)
	}
	j.seen[key] = true
	return true
}

// advise tells the user something once: in a notice, and in the client's log if it has one.
func (j *journal) advise(advice string) {
	if !j.firstTime(advice) {
		return
	}
	j.reporter.Notice("%s", advice)
	if j.client.showsLogs.Load() {
		j.client.Notify("notifications/message", rawjson.With(json.RawMessage(`{"level":"warning","logger":"mcplatch"}`), "data", rawjson.Quote(advice)))
	}
}

func outcomeOf(action policies.Action) incident.Outcome {
	if action == policies.ActionBlock {
		return incident.Blocked
	}
	return incident.Reported
}
