package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// raise sends an alert, unless its topic has come up within the quiet time.
func (a *App) raise(ctx context.Context, topic string, quiet time.Duration, message alert.Alert) error {
	var sinks []string
	for _, sink := range a.config.Sinks {
		sinks = append(sinks, sink.Name())
	}
	fresh, err := a.store.Raise(ctx, topic, quiet, message, sinks)
	if fresh {
		a.metrics.alerts.WithLabelValues(message.Kind).Inc()
		a.log.Warn("alert", "kind", message.Kind, "subject", message.Subject, "summary", message.Summary)
	}
	return err
}

func (a *App) sendAlert(ctx context.Context, task queue.Task) error {
	stored, err := a.store.Alert(ctx, task.Alert)
	if err != nil || stored.ID == "" || slices.Contains(stored.SentTo, task.Sink) {
		return err
	}
	i := slices.IndexFunc(a.config.Sinks, func(sink *alert.Sink) bool { return sink.Name() == task.Sink })
	if i < 0 {
		return fmt.Errorf("this replica has no %s address for alerts", task.Sink)
	}
	if err := a.config.Sinks[i].Send(ctx, stored.Alert); err != nil {
		return err
	}
	return a.store.MarkSent(ctx, task.Alert, task.Sink)
}

// alertKind says why a finding on a default branch needs a person; empty if it does not.
func alertKind(f scan.Finding, report *scan.Report) string {
	// A server's own entry is for the dashboard, unless the finding is critical.
	inEntry := slices.ContainsFunc(report.Servers, func(s scan.ReportedServer) bool { return s.Identity == f.Identity && s.At.File == f.At.File })
	switch {
	case f.Waived != "" || f.Severity < scan.High:
		return ""
	case f.Rule == ruleid.PushedAutorun:
		return "pushed-autorun"
	case f.Category == scan.CategoryDrift:
		return "drift"
	case aboutPackage(f):
		return "package"
	case f.Severity == scan.Critical:
		return "critical-finding"
	case !inEntry && (f.Category == scan.CategoryConfig || f.Category == scan.CategoryPoisoning):
		return "dangerous-content"
	}
	return ""
}

// alertFindings reports once for each subject, however many of an installation's
// repositories use it. A push is reported for each repository, as each has to undo it.
func (r *review) alertFindings(ctx context.Context, report *scan.Report) error {
	var err error
	alerted := map[[2]string]bool{}
	for _, f := range report.Findings {
		kind, subject, pushedTo := alertKind(f, report), f.Subject(), ""
		if f.Rule == ruleid.PushedAutorun {
			pushedTo = " " + strings.ToLower(r.task.Repository)
		}
		about := [2]string{cmp.Or(subject.Identity, f.ID), pushedTo}
		if kind == "" || alerted[about] {
			continue
		}
		alerted[about] = true
		// The quiet time is longer than the time between reviews, so a standing finding alerts once.
		quiet := 2 * max(routineInterval, r.config.Reprobe)
		err = errors.Join(err, r.raise(ctx, fmt.Sprint(kind, " ", r.task.Installation, " ", f.Severity, " ", about[0], pushedTo), quiet, alert.Alert{
			Kind: kind, Severity: f.Severity, Subject: subject.Name, Summary: text.Line(fmt.Sprintf("In %s, %s.", r.task.Repository, f.Message), 500),
			Details: []string{fmt.Sprintf("%s: %s:%d", r.task.Repository, f.At.File, f.At.Line), "The dashboard shows where else it is used."},
		}))
	}
	return err
}
