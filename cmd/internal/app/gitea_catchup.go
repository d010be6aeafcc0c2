package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/forge/gitea"
	"mcplatch/scan"
)

const (
	// commitLag allows for a change that Gitea dates a little before it can be seen.
	commitLag = 5 * time.Second
	// maxAdopted bounds the open pull requests that are judged when a repository is first guarded.
	maxAdopted = 1000
)

func (*giteaHost) catchUpInterval() time.Duration { return time.Minute }

// catchUp asks what has changed, since Gitea sends a webhook once and lets no bot list them.
func (h *giteaHost) catchUp(ctx context.Context, since time.Time) (time.Time, error) {
	changes, err := h.bot.Changes(ctx, since)
	if err != nil {
		return since, err
	}
	tasks, err := h.changedPulls(ctx, changes, since)
	if err != nil {
		return since, err
	}
	for _, changed := range changes.Repositories {
		if changed.Guarded || isPolicyRepository(changed.Name) {
			tasks = append(tasks, queue.Task{Kind: queue.Follow, Installation: changed.Owner, Repository: changed.Name})
		}
	}
	// Deleting or editing an approval leaves no trace in the changes.
	if wasDown := !h.caughtUp.Load() || changes.Now.Sub(since) > 3*h.catchUpInterval(); wasDown {
		approved, err := h.store.ApprovedPulls(ctx)
		if err != nil {
			return since, err
		}
		tasks = append(tasks, tasksOf(approved)...)
	}
	err = errors.Join(h.queue.Want(ctx, tasks...), h.queue.OnChange(ctx, changes.InReach, queue.Task{Kind: queue.ListInstallations}))
	h.caughtUp.CompareAndSwap(false, err == nil)
	return changes.Now.Add(-commitLag), err
}

func (h *giteaHost) changedPulls(ctx context.Context, changes gitea.Changes, since time.Time) (tasks []queue.Task, err error) {
	for name, numbers := range changes.Pulls {
		state, err := h.guarded(ctx, name)
		if errors.Is(err, errUnguarded) || refused(err) {
			continue
		} else if err == nil {
			err = h.store.Identify(ctx, state.ID, state.Name)
		}
		if err != nil {
			return nil, err
		}
		for _, number := range numbers {
			if pull := (store.Pull{Installation: state.Owner, Repository: state.Name, Number: number}); !h.upToDate(ctx, pull, since) {
				tasks = append(tasks, pull.Task())
			}
		}
	}
	return tasks, nil
}

// upToDate spares a pull request a second review for a webhook that did arrive, or for mere talk.
// Nothing shows whether a command was heard, so that is judged again. So is whatever cannot be read.
func (h *giteaHost) upToDate(ctx context.Context, pull store.Pull, since time.Time) bool {
	stored, err := h.store.Pull(ctx, pull.Repository, pull.Number)
	if err != nil || stored.Head == "" {
		return false
	}
	now, decisive, err := h.bot.PullSince(ctx, pull.Repository, pull.Number, since)
	return err == nil && !decisive && now.Head == stored.Head && stateOf(now) == stored.State
}

func (o giteaOwner) adopt(ctx context.Context) error {
	tasks, err := o.store.Unfollowed(ctx, o.id)
	return errors.Join(err, o.queue.Want(ctx, tasks...))
}

// follow reads the pushes to a default branch since it last did, whether or not their webhooks
// came. Those list only five commits, and do not say if a push was forced. The first time, it
// also asks for reviews of the open pull requests, which branch protection may be waiting for.
func (o giteaOwner) follow(ctx context.Context, task queue.Task) error {
	state, err := o.guarded(ctx, task.Repository)
	if errors.Is(err, errUnguarded) && isPolicyRepository(task.Repository) {
		return o.queue.Want(ctx, queue.Task{Kind: queue.ApplyPolicy, Installation: task.Installation})
	} else if err != nil {
		return err
	}
	if err := o.store.IdentifyAll(ctx, state.Owner, []forge.RepositoryInfo{state.RepositoryInfo}); err != nil {
		return err
	}
	before, followed, err := o.store.ReadTip(ctx, state.Name)
	if err != nil {
		return err
	}
	tip, err := o.bot.DefaultTip(ctx, state)
	if err != nil || followed && tip == before {
		return err
	}
	about := queue.Task{Kind: queue.Inventory, Installation: state.Owner, Repository: state.Name}
	before = cmp.Or(before, task.Commit)
	files, whole := o.pushed(ctx, state.Name, before, tip)
	delivery := pushOf(about, before, files, whole)
	if !followed {
		open, err := o.openPulls(ctx, about)
		if err != nil {
			return err
		}
		delivery.Tasks = append(delivery.Tasks, open...)
	}
	return o.store.SaveReadTip(ctx, tip, delivery)
}

func (o giteaOwner) pushed(ctx context.Context, repository, before, after string) (files []scan.File, whole bool) {
	if before == "" || after == "" || before == after {
		return nil, before != "" && before == after
	}
	// After a forced push the earlier commit may be gone. Any failure has the branch judged again.
	paths, whole, err := o.bot.Pushed(ctx, repository, before, after)
	for _, path := range paths {
		files = append(files, scan.File{Path: path})
	}
	return files, whole && err == nil
}

func (o giteaOwner) openPulls(ctx context.Context, about queue.Task) (tasks []queue.Task, err error) {
	repository, err := o.Repository(about.Repository)
	if err != nil {
		return nil, err
	}
	open, err := repository.Pulls.Open(ctx, maxAdopted)
	if refused(err) {
		return nil, nil // pull requests are turned off there, as in a mirror
	}
	for _, pull := range open {
		tasks = append(tasks, pullTasks(about, int64(pull.Number))...)
	}
	return tasks, err
}
