package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

const (
	// maxRevisions is how far back one file is followed.
	maxRevisions = 30
	// maxTraced bounds the commits whose autoruns are read in one run.
	maxTraced = 100

	watchWorkflow = "mcplatch-watch.yml"
)

var errLongHistory = fmt.Errorf("it takes more than %d commits to tell; run `mcplatch pin` for those that you accept", maxTraced)

// A tracer finds the commits that brought a branch its autoruns. It keeps nothing between runs
// and trusts no date or message, so a push that started no workflow is found like any other.
type tracer struct {
	*branchRun
	log   Log
	files []scan.File // of the branch's tip
	// declaring are the files that hold the autoruns. They are read in each commit, with its configs.
	declaring []string

	// What the host has answered is kept, which saves requests.
	autoruns  map[string]map[string]bool // by commit
	revisions map[string][]Revision      // by path
	merged    map[string]bool            // by commit
}

// isTraced is true of a live autorun. A setting that skips consent counts as one here, since it
// lets others start unasked.
func isTraced(s scan.Subject) bool {
	setting, _ := s.Setting()
	runs := s.Kind == scan.AutorunSubject || s.Kind == scan.GrantSubject && setting.Role == scan.RoleTrust
	return runs && s.Ref.Kind == scan.KindConfig && s.Ref.Live()
}

// tracePushes adds to the evidence the autoruns that came without a pull request.
func (b *branchRun) tracePushes(ctx context.Context, evidence *scan.Evidence, files []scan.File) {
	log, ok := b.Repository.Code.(Log)
	autoruns := slices.DeleteFunc(evidence.Subjects(), func(s *scan.Subject) bool { return !isTraced(*s) })
	if !ok || len(autoruns) == 0 {
		return
	}
	t := tracer{branchRun: b, log: log, files: files, autoruns: map[string]map[string]bool{}, revisions: map[string][]Revision{}, merged: map[string]bool{}}
	for _, autorun := range autoruns {
		t.declaring = append(t.declaring, autorun.Ref.At.File, autorun.Ref.Via)
	}
	evidence.Pushed = map[scan.SubjectID]string{}
	if err := t.trace(ctx, autoruns, evidence.Pushed); err != nil {
		lasting := errors.Is(err, errLongHistory) || refused(err)
		if !lasting {
			b.fault(err)
		}
		evidence.Gaps = append(evidence.Gaps, scan.Gap{What: "how autoruns reached the branch", Why: err.Error(), Expected: lasting})
	}
}

func (t *tracer) trace(ctx context.Context, autoruns []*scan.Subject, pushed map[scan.SubjectID]string) error {
	original, err := t.onFirstDay(ctx)
	if err != nil {
		return err
	}
	for _, autorun := range autoruns {
		if original[autorunKey(autorun.Ref)] {
			continue
		}
		find := t.arrival
		if autorun.Pin != nil {
			find = t.arrivalWithPin
		}
		arrival, err := find(ctx, autorun.Ref)
		if err != nil {
			return err
		}
		if arrival.ID == "" || original == nil && len(arrival.Parents) == 0 {
			continue // with no other first day, that is the first commit
		}
		merged, err := cached(t.merged, arrival.ID, func() (bool, error) { return t.log.Merged(ctx, arrival.ID) })
		switch {
		case err != nil:
			return err
		case !merged:
			pushed[autorun.ID()] = arrival.ID
		case autorun.OldPin != nil && autorun.OldPin.Identity != autorun.Ref.Identity:
			autorun.OldPin = nil // the edit has had its review, and lacks only a new pin
		}
	}
	return nil
}

// onFirstDay returns the autoruns that the branch had when mcplatch came; nil if that is unknown.
func (t *tracer) onFirstDay(ctx context.Context) (map[string]bool, error) {
	commit := t.branch.FirstDay
	paths := []string{t.branch.Workflow}
	for _, dir := range t.host().WorkflowDirs {
		paths = append(paths, dir+"/"+watchWorkflow)
	}
	for _, path := range append(paths, cmp.Or(t.PolicyPath, scan.PolicyPath)) {
		if commit != "" || !scan.Lookup(t.files, path).Exists() {
			continue
		}
		revisions, err := t.revisionsOf(ctx, path)
		if err != nil {
			return nil, err
		}
		if len(revisions) > 0 {
			commit = revisions[len(revisions)-1].ID
		}
	}
	if commit == "" {
		return nil, nil
	}
	original, err := t.autorunsAt(ctx, commit)
	if errors.Is(err, ErrNotFound) {
		return nil, nil // the history was rewritten
	}
	return original, err
}

// arrival finds the commit that made an autorun what it is now, among those that change its
// files. If it was moved, or they go back too far, that is the earliest one known to hold it.
func (t *tracer) arrival(ctx context.Context, ref scan.Ref) (earliest Revision, err error) {
	paths := []string{ref.At.File, ref.Via}
	for _, launcher := range ref.Launch.Files {
		if !launcher.Outside && !launcher.Own {
			paths = append(paths, launcher.Path)
		}
	}
	for _, path := range paths {
		revisions, err := t.revisionsOf(ctx, path)
		if err != nil {
			return Revision{}, err
		}
		for _, revision := range revisions[:min(len(revisions), maxRevisions)] {
			holds, brought, err := t.examine(ctx, revision, ref)
			if err != nil || brought {
				return revision, err
			}
			if !holds {
				break
			}
			if path == ref.At.File || earliest.ID == "" {
				earliest = revision
			}
		}
	}
	return earliest, nil
}

// arrivalWithPin returns the commit that last changed the lock file, if that brought the autorun
// too. Any other pin is a person's approval, but a worm can push one along with its hook.
func (t *tracer) arrivalWithPin(ctx context.Context, ref scan.Ref) (Revision, error) {
	revisions, err := t.revisionsOf(ctx, scan.LockPath)
	if err != nil || len(revisions) == 0 {
		return Revision{}, err
	}
	if _, brought, err := t.examine(ctx, revisions[0], ref); !brought {
		return Revision{}, err
	}
	return revisions[0], nil
}

// examine reports whether a commit holds an autorun, and whether none of its parents does.
func (t *tracer) examine(ctx context.Context, revision Revision, ref scan.Ref) (holds, brought bool, err error) {
	key := autorunKey(ref)
	if now, err := t.autorunsAt(ctx, revision.ID); !now[key] {
		return false, false, err
	}
	for _, parent := range revision.Parents {
		if before, err := t.autorunsAt(ctx, parent); err != nil || before[key] {
			return true, false, err
		}
	}
	return true, true, nil
}

func (t *tracer) revisionsOf(ctx context.Context, path string) ([]Revision, error) {
	if path == "" {
		return nil, nil
	}
	return cached(t.revisions, path, func() ([]Revision, error) { return t.log.Revisions(ctx, t.Commit, path) })
}

func (t *tracer) autorunsAt(ctx context.Context, commit string) (map[string]bool, error) {
	return cached(t.autoruns, commit, func() (map[string]bool, error) {
		if len(t.autoruns) >= maxTraced {
			return nil, errLongHistory
		}
		tree := t.Repository.Code.Tree(commit)
		files, err := tree.Files(ctx)
		if err != nil {
			return nil, err
		}
		read := extract.Configs(files)
		for _, path := range t.declaring {
			read = append(read, scan.Lookup(files, path))
		}
		slices.SortFunc(read, func(a, b scan.File) int { return cmp.Compare(a.Path, b.Path) })
		found, err := extract.Read(ctx, tree, slices.Compact(read))
		keys := map[string]bool{}
		for _, subject := range found.Subjects {
			if isTraced(subject) {
				keys[autorunKey(subject.Ref)] = true
			}
		}
		return keys, err
	})
}

// autorunKey stays the same through work on the project's own program.
func autorunKey(ref scan.Ref) string { return cmp.Or(ref.Wiring, ref.Identity) }

// cached computes a value unless an earlier call has done so without an error.
func cached[T any](known map[string]T, key string, compute func() (T, error)) (value T, err error) {
	value, ok := known[key]
	if !ok {
		if value, err = compute(); err == nil {
			known[key] = value
		}
	}
	return value, err
}
