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

// inventory judges a default branch. It writes nothing to the forge.
func (a *App) inventory(ctx context.Context, task queue.Task, attempt int) error {
	r, branch, err := a.startBranchReview(ctx, task, attempt)
	if r == nil {
		return err
	}
	result := &forge.Result{Report: &scan.Report{Verdict: scan.Pass}}
	if branch.Commit != "" {
		result = r.judge(ctx, branch.Commit, func() (*forge.Result, error) { return r.reviewer.Branch(ctx, branch) })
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
