package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

const (
	// A server that floods can fill neither the disk nor a chat.
	recordBurst, recordsASecond = 500, 5
	alertBurst, alertEvery      = 10, time.Minute
	maxRemembered               = 4096
	lastAlerts                  = 3 * time.Second
	shownARecord                = 1000
)

// A reporter writes the log, the notices and the alerts.
type reporter struct {
	server  string
	known   []string // credentials
	log     *incident.Log
	sinks   []*alert.Sink
	observe func(incident.Record)

	records, notices, alerts *rate.Limiter
	omitted                  atomic.Int64
	sending                  atomic.Int64
	alertLife                context.Context
	stopAlerts               context.CancelFunc

	mu  sync.Mutex
	out io.Writer
}

func newReporter(o Options, server string) *reporter {
	r := &reporter{
		server: server, known: o.Upstream.credentials(), log: o.Log, sinks: o.Alerts, observe: o.Observe, out: o.Notices,
		records: rate.NewLimiter(recordsASecond, recordBurst), notices: rate.NewLimiter(recordsASecond, recordBurst),
		alerts: rate.NewLimiter(rate.Every(alertEvery), alertBurst),
	}
	r.alertLife, r.stopAlerts = context.WithCancel(context.Background())
	return r
}

func (r *reporter) notice(format string, args ...any) {
	if r.out == nil || !r.notices.Allow() {
		return
	}
	line := text.Terminal(text.Redact(r.server+": "+fmt.Sprintf(format, args...), r.known...))
	r.mu.Lock()
	defer r.mu.Unlock()
	fmt.Fprintln(r.out, "mcplatch:", line)
}

func (r *reporter) record(record incident.Record) {
	urgent := record.Kind == incident.Tripwire
	if !urgent && !r.records.Allow() {
		r.omitted.Add(1)
		return
	}
	record.Server, record.Omitted = r.server, r.omitted.Swap(0)
	record = record.Cleaned(r.known...)
	if secretIn(record.Evidence, deepestEncoding) != "" { // an encoded one
		record.Evidence = text.Mask
	}
	if r.log != nil {
		var err error
		if record, err = r.log.Append(record); err != nil {
			r.notice("the incident log cannot be written: %v", err)
		}
	}
	if r.observe != nil {
		r.observe(record)
	}
	if record.Kind == incident.Shown {
		return
	}
	r.notice("%s", record.Summary())
	if len(r.sinks) > 0 && record.Outcome != incident.Consented && (urgent || r.alerts.Allow()) {
		r.alert(record)
	}
}

func (r *reporter) alert(record incident.Record) {
	a := alert.Alert{
		ID: cmp.Or(record.Hash, rand.Text()), Kind: string(record.Kind), Severity: severityOf(record.Kind), Time: time.Now(),
		Subject: record.Server, Summary: record.Server + ": " + record.Summary(),
		Details: []string{"client: " + record.Client, "session: " + record.Session},
	}
	if record.Evidence != "" {
		a.Details = append(a.Details, "evidence: "+record.Evidence)
	}
	for _, sink := range r.sinks {
		r.sending.Add(1)
		go func() {
			defer r.sending.Add(-1)
			if err := sink.Send(r.alertLife, a); err != nil {
				r.notice("an alert was not delivered: %v", err)
			}
		}()
	}
}

func severityOf(kind incident.Kind) scan.Severity {
	switch kind {
	case incident.Tripwire:
		return scan.Critical
	case incident.Drift, incident.Poisoning, incident.Injection, incident.Secret:
		return scan.High
	}
	return scan.Medium
}

func (r *reporter) close() {
	waitUntil(r.alertLife, lastAlerts, func() bool { return r.sending.Load() == 0 })
	r.stopAlerts()
}

func outcomeOf(action policies.Action) incident.Outcome {
	if action == policies.ActionBlock {
		return incident.Blocked
	}
	return incident.Reported
}

// object reports what a check has found, and says whether the policy blocks it.
func (s *session) object(action policies.Action, record incident.Record) bool {
	if action != policies.ActionOff {
		record.Outcome = outcomeOf(action)
		s.report(record)
	}
	return action == policies.ActionBlock
}

func (s *session) report(record incident.Record) {
	s.mu.Lock()
	record.Client, record.Session = s.client, s.id
	s.mu.Unlock()
	s.reporter.record(record)
}

// reportOnce reports what every listing would show again only the first time.
func (s *session) reportOnce(record incident.Record) bool {
	first := s.firstTime(fmt.Sprint(record))
	if first {
		s.report(record)
	}
	return first
}

func (s *session) firstTime(what string) bool {
	key := incident.Digest([]byte(what))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.told[key] {
		return false
	}
	if len(s.told) == maxRemembered {
		clear(s.told)
	}
	s.told[key] = true
	return true
}

func (s *session) recordShown(definitions []scan.Definition) {
	for some := range slices.Chunk(definitions, shownARecord) {
		record := incident.Record{Kind: incident.Shown}
		for _, d := range some {
			record.Shown = append(record.Shown, incident.Entry{Kind: string(d.Kind), Name: d.Name, Digest: incident.Digest(d.Raw)})
		}
		s.reportOnce(record)
	}
}
