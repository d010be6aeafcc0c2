package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/forge"
)

const (
	// minAttempts is how often a task runs before a refusal is believed. A forge can answer 404 for
	// something that it has only just announced.
	minAttempts = 3
	// checkAttempts, about an hour's worth, is for tasks that publish a check. If one is dropped,
	// nothing else publishes that check.
	checkAttempts = 13
)

// refused reports whether every error joined in err is one that a retry will not fix.
func refused(err error) bool {
	switch whole := err.(type) { //nolint:errorlint // errors.Is would settle for one part
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(whole.Unwrap(), func(part error) bool { return !refused(part) })
	case interface{ Unwrap() error }:
		return refused(whole.Unwrap())
	}
	return errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrRejected)
}

func attemptsFor(kind queue.Kind) int {
	if kind == queue.ReviewPull || kind == queue.ReviewCommit || kind == queue.ReviewGroup {
		return checkAttempts
	}
	return minAttempts
}

// run is the [queue.Handler].
func (a *App) run(ctx context.Context, task queue.Task, attempt int) error {
	began := time.Now()
	err := a.dispatch(ctx, task, attempt)
	result, log := "done", a.log.With("task", task.String(), "installation", task.Installation, "attempt", attempt)
	switch {
	case err == nil:
		log.Debug("task done")
	case errors.Is(err, errGathering):
		result = "waiting"
	case errors.Is(err, errUnguarded):
		// A webhook for a whole instance tells of every push to every fork.
		if task.Kind == queue.ReviewPull {
			log.Warn("a pull request is not judged", "error", err)
		}
		result, err = "unguarded", nil
	case errors.As(err, new(*forge.LimitError)):
		result = "limited"
		log.Info("task waits for a rate limit", "error", err)
	case refused(err) && attempt >= attemptsFor(task.Kind):
		log.Warn("task dropped, as the forge refuses it", "error", err)
		result, err = "refused", nil
	default:
		result = "failed"
		log.Warn("task failed", "error", err)
	}
	a.metrics.tasks.WithLabelValues(string(task.Kind), result).Inc()
	a.metrics.working.WithLabelValues(string(task.Kind)).Observe(time.Since(began).Seconds())
	return err
}

func (a *App) dispatch(ctx context.Context, task queue.Task, attempt int) error {
	inRepository := func(do func(*review, context.Context) error) error {
		r, err := a.startReview(ctx, task, attempt)
		if err != nil {
			return err
		}
		return do(r, ctx)
	}
	switch task.Kind {
	case queue.ReviewPull:
		return inRepository((*review).pull)
	case queue.ReviewCommit:
		return inRepository((*review).commit)
	case queue.ReviewGroup:
		return inRepository((*review).group)
	case queue.Inventory:
		return a.inventory(ctx, task, attempt)
	case queue.Follow:
		return a.follow(ctx, task)
	case queue.SyncInstallation:
		return a.syncInstallation(ctx, task.Installation, attempt)
	case queue.ApplyPolicy:
		return a.applyPolicy(ctx, task)
	case queue.ListInstallations:
		return a.listInstallations(ctx)
	case queue.CatchUp:
		return a.catchUp(ctx)
	case queue.SendAlert:
		return a.sendAlert(ctx, task)
	case queue.Prune:
		return a.store.Prune(ctx, time.Now().Add(-a.config.Retention))
	}
	return fmt.Errorf("tasks of the kind %q are for a newer mcplatch", task.Kind)
}

func (a *App) catchUp(ctx context.Context) error {
	since, err := a.store.CaughtUp(ctx)
	if err != nil {
		return err
	}
	next, err := a.host.catchUp(ctx, since)
	if err != nil {
		return err
	}
	return a.store.SetCaughtUp(ctx, next)
}

// schedule asks for recurring work until ctx ends. The times are in the
// database, so they hold across replicas and restarts.
func (a *App) schedule(ctx context.Context) {
	ticker := time.NewTicker(min(a.config.Reprobe, 15*time.Second))
	defer ticker.Stop()
	// Whatever was missed while this replica was down is fetched at once.
	for catchUp := time.Duration(0); ; catchUp = a.host.catchUpInterval() {
		err := errors.Join(
			a.queue.Every(ctx, catchUp, queue.Task{Kind: queue.CatchUp}),
			a.queue.Every(ctx, 24*time.Hour, queue.Task{Kind: queue.ListInstallations}),
			a.queue.Every(ctx, time.Hour, queue.Task{Kind: queue.Prune}),
			a.store.QueueDueBranches(ctx),
		)
		if err != nil && ctx.Err() == nil {
			a.log.Warn("could not schedule recurring work", "error", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
