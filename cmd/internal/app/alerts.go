package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcplatch/cmd/internal/alert"
	"mcplatch/cmd/internal/app/queue"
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
