package app

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
)

// A brokenFile is an organisation's policy or lock file that cannot be used.
type brokenFile struct {
	path, advice string
	cause        error
}

func (e *brokenFile) Error() string { return e.cause.Error() }

func invalidFile(path string, cause error) error {
	return &brokenFile{path, "is invalid; `mcplatch scan` in that repository says why", cause}
}

// loadFloor reads the organisation's policy and pins. It does so for every
// review, so that a new entry of the deny list holds at once.
func (r *review) loadFloor(ctx context.Context) error {
	r.reviewer.Floor = r.config.Floor
	if isPolicyRepository(r.task.Repository) {
		return nil // they are this repository's own files, and a change must be able to repair them
	}
	home := policyRepository(r.task.Repository)
	_, tip, err := r.installation.Describe(ctx, home)
	if errors.Is(err, forge.ErrNotFound) || err == nil && tip == "" {
		return nil
	} else if err != nil {
		return err
	}
	repository, err := r.installation.Repository(home)
	if err != nil {
		return err
	}
	tree := repository.Code.Tree(tip)
	files, err := tree.Files(ctx)
	if err != nil {
		return err
	}
	policy, err := organisationPolicy(ctx, tree, files)
	if err != nil {
		return err
	}
	if policy != nil {
		r.reviewer.Floor = policy.AtLeast(r.config.Floor)
	}
	r.reviewer.SharedPins, err = sharedPins(ctx, tree, scan.Lookup(files, scan.LockPath))
	return err
}

// organisationPolicy is nil if there is none. The default policy will not do
// in its place: as a floor, it would void what repositories ignore or suppress.
func organisationPolicy(ctx context.Context, tree scan.Tree, files []scan.File) (*policies.Policy, error) {
	for _, name := range []string{scan.PolicyPath, strings.TrimSuffix(scan.PolicyPath, "yml") + "yaml"} {
		if scan.Lookup(files, name).Exists() {
			policy, err := gate.LoadPolicy(ctx, gate.Input{Head: tree})
			if errors.As(err, new(*policies.Error)) {
				err = invalidFile(name, err)
			}
			return policy, err
		}
	}
	// An easy mistake in a repository named .github. The file cannot be used there, because
	// changes to that path need no approval.
	if name := path.Base(scan.PolicyPath); scan.Lookup(files, name).Exists() {
		return nil, &brokenFile{name, "is in the wrong place; move it to " + scan.PolicyPath + " there", fmt.Errorf("%s is at the root", name)}
	}
	return nil, nil
}

func sharedPins(ctx context.Context, tree scan.Tree, file scan.File) ([]scan.Pin, error) {
	if !file.Exists() {
		return nil, nil
	}
	if file.Mode != scan.Regular {
		return nil, invalidFile(file.Path, errors.New("the lock file is a link"))
	}
	data, err := tree.Read(ctx, file, pin.MaxSize)
	if errors.Is(err, scan.ErrTooLarge) {
		return nil, invalidFile(file.Path, err)
	} else if err != nil {
		return nil, err
	}
	lock, err := pin.Parse(data)
	if err != nil {
		return nil, invalidFile(file.Path, err)
	}
	return lock.Pins, nil
}

// applyPolicy reviews again whatever depends on the policy and pins of a repository or, if the
// task names none, of the whole organisation.
func (a *App) applyPolicy(ctx context.Context, task queue.Task) error {
	pulls, err := a.store.PullsUnderPolicy(ctx, task.Installation)
	if err != nil {
		return err
	}
	if task.Repository == "" {
		err = a.store.MakeBranchesDue(ctx, task.Installation)
	} else {
		pulls = slices.DeleteFunc(pulls, func(p store.Pull) bool { return !strings.EqualFold(p.Repository, task.Repository) })
	}
	return errors.Join(err, a.queue.Want(ctx, tasksOf(pulls)...))
}

func tasksOf(pulls []store.Pull) []queue.Task {
	tasks := make([]queue.Task, len(pulls))
	for i, pull := range pulls {
		tasks[i] = pull.Task()
	}
	return tasks
}
