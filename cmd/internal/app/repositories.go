package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/scan"
)

// listInstallations makes up for installation events that never came.
func (a *App) listInstallations(ctx context.Context) error {
	listed, err := a.host.installations(ctx)
	if refused(err) {
		a.log.Debug("the forge does not list installations", "error", err)
	} else if err != nil {
		return err
	}
	stored, err := a.store.Installations(ctx)
	var tasks []queue.Task
	for _, id := range slices.Concat(listed, stored) {
		tasks = append(tasks, queue.Task{Kind: queue.SyncInstallation, Installation: id})
	}
	return errors.Join(err, a.queue.Want(ctx, tasks...))
}

// syncInstallation runs daily and after each event of the installation. It asks
// the forge what that covers now, so the order of the events does not matter.
func (a *App) syncInstallation(ctx context.Context, id int64, attempt int) error {
	installation, err := a.host.installation(ctx, id, true)
	if refused(err) && attempt >= minAttempts {
		a.log.Info("an installation is removed or suspended", "installation", id)
		return a.store.SetRepositories(ctx, id, nil)
	} else if err != nil {
		return err
	}
	listed, err := installation.List(ctx)
	if err == nil {
		err = a.setRepositories(ctx, id, listed)
	} else if refused(err) {
		a.log.Debug("the forge does not list an installation's repositories", "error", err)
		err = nil
	}
	if f, follows := installation.(follower); follows && err == nil {
		err = f.adopt(ctx)
	} else if err == nil {
		err = a.store.QueueDueBranches(ctx)
	}
	return errors.Join(err, a.reviewPassedAgain(ctx, id))
}

func (a *App) follow(ctx context.Context, task queue.Task) error {
	installation, err := a.host.installation(ctx, task.Installation, false)
	if f, follows := installation.(follower); follows && err == nil {
		return f.follow(ctx, task)
	}
	return err
}

func (a *App) setRepositories(ctx context.Context, installation int64, listed []forge.RepositoryInfo) error {
	if err := a.store.IdentifyAll(ctx, installation, listed); err != nil {
		return err
	}
	var names []string
	for _, repository := range listed {
		names = append(names, repository.Name)
	}
	return a.store.SetRepositories(ctx, installation, names)
}

// reviewPassedAgain is for a server that turns malicious while its approved pull request waits to be merged.
func (a *App) reviewPassedAgain(ctx context.Context, installation int64) error {
	pulls, err := a.store.PullsUnderPolicy(ctx, installation)
	passed := slices.DeleteFunc(pulls, func(p store.Pull) bool { return p.Verdict != scan.Pass || time.Since(p.Judged) < a.config.Reprobe })
	return errors.Join(err, a.queue.Want(ctx, tasksOf(passed)...))
}

// identify makes sure that the rows under the task's repository are those of the one that the
// forge has just described. If that has another name by now, the task is queued under it.
func (r *review) identify(ctx context.Context, id int64, name string) (renamed bool, err error) {
	name = cmp.Or(name, r.task.Repository)
	if err := r.store.Identify(ctx, id, name); err != nil || strings.EqualFold(name, r.task.Repository) {
		return false, err
	}
	moved := r.task
	moved.Repository = name
	// After a transfer, listing the installation finds that the repository has left it.
	return true, r.queue.Want(ctx, moved, queue.Task{Kind: queue.SyncInstallation, Installation: moved.Installation})
}

// startBranchReview finds the default branch that a task is about. The review is nil if there is
// nothing to judge, as when the repository is gone.
func (a *App) startBranchReview(ctx context.Context, task queue.Task, attempt int) (*review, forge.Branch, error) {
	var about forge.RepositoryInfo
	var tip string
	r, err := a.startReview(ctx, task, attempt)
	if err == nil {
		err = r.installation.Spare()
	}
	if err == nil {
		about, tip, err = r.installation.Describe(ctx, task.Repository)
	}
	if errors.Is(err, errUnguarded) || refused(err) && attempt >= minAttempts {
		return nil, forge.Branch{}, a.store.DropRepository(ctx, task.Installation, task.Repository)
	} else if err != nil {
		return nil, forge.Branch{}, err
	}
	if renamed, err := r.identify(ctx, about.ID, about.Name); renamed {
		return nil, forge.Branch{}, errors.Join(err, a.store.DropRepository(ctx, task.Installation, task.Repository))
	} else if err != nil {
		return nil, forge.Branch{}, err
	}
	first, err := a.store.FirstHead(ctx, task.Repository)
	if err != nil {
		return nil, forge.Branch{}, err
	}
	return r, forge.Branch{Ref: about.DefaultBranch, Commit: tip, Pushes: true, FirstDay: cmp.Or(first, tip)}, nil
}
