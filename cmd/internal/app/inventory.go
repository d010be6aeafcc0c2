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
	"mcplatch/scan/text"
)

// routineInterval is the time between reviews of a default branch with nothing pinned.
const routineInterval = 7 * 24 * time.Hour

// listInstallations makes up for installation events that never came.
func (a *App) listInstallations(ctx context.Context) error {
	listed, err := a.github.Installations(ctx)
	if refused(err) {
		a.log.Debug("this GitHub does not list installations", "error", err)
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
// GitHub what that covers now, so the order of the events does not matter.
func (a *App) syncInstallation(ctx context.Context, id int64, attempt int) error {
	a.github.Forget(id)
	installation, err := a.github.Installation(ctx, id)
	if refused(err) && attempt >= minAttempts {
		a.log.Info("an installation is removed or suspended", "installation", id)
		return a.store.SetRepositories(ctx, id, nil)
	} else if err != nil {
		return err
	}
	// A server can turn malicious while its approved pull request waits to be merged.
	pulls, err := a.store.PullsUnderPolicy(ctx, id)
	passed := slices.DeleteFunc(pulls, func(p store.Pull) bool { return p.Verdict != scan.Pass || time.Since(p.Judged) < a.config.Reprobe })
	if err := errors.Join(err, a.queue.Want(ctx, tasksOf(passed)...)); err != nil {
		return err
	}
	repositories, err := installation.Repositories(ctx)
	if refused(err) {
		a.log.Debug("this GitHub does not list an installation's repositories", "error", err)
		return nil
	} else if err != nil {
		return err
	}
	if err := a.store.SetRepositories(ctx, id, repositories); err != nil {
		return err
	}
	return a.store.QueueDueBranches(ctx)
}

// inventory judges a default branch. It writes nothing to GitHub.
func (a *App) inventory(ctx context.Context, task queue.Task, attempt int) error {
	var branch, tip, first string
	r, err := a.startReview(ctx, task, attempt)
	if err == nil {
		err = r.installation.Spare()
	}
	if err == nil {
		branch, tip, err = r.installation.DefaultTip(ctx, task.Repository)
	}
	if err == nil {
		first, err = a.store.FirstHead(ctx, task.Repository)
	}
	if refused(err) && attempt >= minAttempts {
		return a.store.DropRepository(ctx, task.Installation, task.Repository)
	} else if err != nil {
		return err
	}
	result := &forge.Result{Report: &scan.Report{Verdict: scan.Pass}}
	if tip != "" {
		result = r.judge(ctx, tip, func() (*forge.Result, error) {
			return r.reviewer.Branch(ctx, forge.Branch{Ref: branch, Commit: tip, Pushes: true, FirstDay: cmp.Or(first, tip)})
		})
	}
	if ctx.Err() != nil || r.awaitsRetry(result) {
		return errors.Join(ctx.Err(), result.Fault)
	}
	// A fault is not returned, so a repository that can never be read is not retried for a day.
	// Its next review comes on schedule.
	return errors.Join(r.store.SaveBranchReview(ctx, r.branchReviewOf(result)), r.alertFindings(ctx, result.Report))
}

func (r *review) branchReviewOf(result *forge.Result) store.BranchReview {
	report, now := result.Report, time.Now()
	reviewed := store.BranchReview{
		Repository: store.Repository{
			Name: r.task.Repository, Installation: r.task.Installation, Head: result.Commit,
			Verdict: report.Verdict, Reason: reason(report), Checked: now, Due: now.Add(max(routineInterval, r.config.Reprobe)),
		},
		Partial: result.Partial, Unread: result.Partial && len(report.Subjects()) == 0, Watched: watchedPaths(result.Files),
	}
	if result.Partial || slices.ContainsFunc(report.Subjects(), askedAgain) {
		reviewed.Due = now.Add(r.config.Reprobe)
	}
	type place struct{ file, identity string }
	worst := map[place]scan.Finding{} // a finding may lie in a launcher, so others than servers go by identity alone
	for _, f := range slices.Backward(report.Findings) {
		if f.Waived != "" {
			continue
		}
		f = shortened(f)
		worst[place{f.At.File, f.Identity}], worst[place{"", f.Other.Identity}] = f, f
		if f.Category == scan.CategoryDrift && f.Severity >= scan.Medium {
			reviewed.Drift = append(reviewed.Drift, store.Drift{
				Finding: f.ID, Server: f.Server, Severity: f.Severity.String(), Message: f.Message, Before: f.Before, After: f.After,
			})
		}
	}
	for _, s := range report.Subjects() {
		server := store.Server{
			Endpoint: endpointOf(s), Name: s.Name, Kind: s.Kind, File: s.At.File, Line: s.At.Line,
			Live: s.Live && !s.Disabled, Pinned: s.Pinned, Probed: s.Probed, SubjectKind: s.SubjectKind.String(),
		}
		if pkg := s.Package; pkg != nil {
			server.Registry, server.Package, server.Version = pkg.Registry, text.Truncate(pkg.Name, 500), text.Truncate(pkg.Version, 200)
		}
		at := place{s.At.File, s.Identity}
		if s.SubjectKind != scan.ServerSubject {
			at.file = ""
		}
		if f, ok := worst[at]; ok {
			server.Severity, server.Finding = f.Severity.String(), f.Message
		}
		reviewed.Servers = append(reviewed.Servers, server)
	}
	return reviewed
}

// askedAgain is true of a pinned subject that can change while its files do not.
func askedAgain(s scan.ReportedSubject) bool {
	return s.Pinned && (s.SubjectKind == scan.ServerSubject || s.Package != nil)
}

func endpointOf(s scan.ReportedSubject) string {
	const longest = 500
	return text.Truncate(cmp.Or(s.URL, strings.Join(append([]string{s.Command}, s.Args...), " "), s.Value, s.At.File), longest)
}
