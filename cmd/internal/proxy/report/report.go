// Package report tells people what the proxy did: in the incident log, in notices
// on standard error, and in alerts.
package report

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/poll"
	"mcplatch/cmd/internal/proxy/secrets"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

const (
	// A server that floods can fill neither the disk nor a chat.
	recordBurst, recordsPerSecond = 500, 5
	alertBurst, alertEvery        = 10, time.Minute
	// lastAlerts is how long Close waits for alerts that are on their way.
	lastAlerts = 3 * time.Second
)

// Options say where a Reporter writes. All but Server may be left out.
type Options struct {
	Server      string
	Credentials []string        // the user's, which are redacted
	Tokens      func() []string // returns those that come and go
	Log         *incident.Log
	Alerts      []*alert.Sink
	Notices     io.Writer
	Observe     func(incident.Record)
}

// A Reporter writes the log, the notices and the alerts about one server.
type Reporter struct {
	options Options

	records, notices, alerts *rate.Limiter
	omitted                  atomic.Int64
	sending                  atomic.Int64
	alertLife                context.Context
	stopAlerts               context.CancelFunc

	writing sync.Mutex // keeps each notice on its own line
}

// New returns a Reporter, which the caller must close.
func New(o Options) *Reporter {
	r := &Reporter{
		options: o,
		records: rate.NewLimiter(recordsPerSecond, recordBurst),
		notices: rate.NewLimiter(recordsPerSecond, recordBurst),
		alerts:  rate.NewLimiter(rate.Every(alertEvery), alertBurst),
	}
	r.alertLife, r.stopAlerts = context.WithCancel(context.Background())
	return r
}

func (r *Reporter) redactor() text.Redactor {
	if r.options.Tokens == nil {
		return text.NewRedactor(r.options.Credentials...)
	}
	return text.NewRedactor(append(r.options.Tokens(), r.options.Credentials...)...)
}

// Notice writes one line for the user.
func (r *Reporter) Notice(format string, args ...any) {
	if r.options.Notices == nil || !r.notices.Allow() {
		return
	}
	line := text.Terminal(r.redactor().Redact(r.options.Server + ": " + fmt.Sprintf(format, args...)))
	r.writing.Lock()
	defer r.writing.Unlock()
	fmt.Fprintln(r.options.Notices, "mcplatch:", line)
}

// Record logs an incident, and tells the user and the receivers of alerts.
func (r *Reporter) Record(record incident.Record) {
	urgent := record.Kind == incident.Tripwire
	if !urgent && !r.records.Allow() {
		r.omitted.Add(1)
		return
	}
	record.Server, record.Omitted = r.options.Server, r.omitted.Swap(0)
	record = record.Cleaned(r.redactor())
	if secrets.InText(record.Evidence) != "" { // cleaning misses an encoded secret
		record.Evidence = text.Mask
	}
	if r.options.Log != nil {
		var err error
		if record, err = r.options.Log.Append(record); err != nil {
			r.Notice("the incident log cannot be written: %v", err)
		}
	}
	if r.options.Observe != nil {
		r.options.Observe(record)
	}
	if record.Kind == incident.Shown {
		return
	}
	r.Notice("%s", record.Summary())
	if len(r.options.Alerts) > 0 && record.Outcome != incident.Consented && (urgent || r.alerts.Allow()) {
		r.alert(record)
	}
}

func (r *Reporter) alert(record incident.Record) {
	a := alert.Alert{
		ID: cmp.Or(record.Hash, rand.Text()), Kind: string(record.Kind), Severity: severityOf(record.Kind), Time: time.Now(),
		Subject: record.Server, Summary: record.Server + ": " + record.Summary(),
		// With a colon after it, the word would mark the id as a secret.
		Details: append(origin(), "client: "+record.Client, "in session "+record.Session),
	}
	if record.Evidence != "" {
		a.Details = append(a.Details, "evidence: "+record.Evidence)
	}
	for _, sink := range r.options.Alerts {
		r.sending.Add(1)
		go func() {
			defer r.sending.Add(-1)
			if err := sink.Send(r.alertLife, a); err != nil {
				r.Notice("an alert was not delivered: %v", err)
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

// Close gives alerts a moment to go out.
func (r *Reporter) Close() {
	poll.Until(r.alertLife, lastAlerts, func() bool { return r.sending.Load() == 0 })
	r.stopAlerts()
}
