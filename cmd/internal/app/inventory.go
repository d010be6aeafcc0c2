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
	earlier, err := r.store.Branch(ctx, r.task.Repository)
	if err != nil {
		return err
	}
	// Alerts come first, since sending one waits until the repositories that it may name are saved.
	judged := judgementOf(result)
	err = r.alertFindings(ctx, judged, earlier.Findings)
	// A fault is not returned, so a repository that can never be read is not retried for a day.
	// Its next review comes on schedule.
	return errors.Join(err, r.store.SaveBranchReview(ctx, r.branchReviewOf(judged, earlier)))
}

func (r *review) branchReviewOf(result judgement, earlier store.BranchReview) store.BranchReview {
	report, now := result.Report, time.Now()
	reviewed := store.BranchReview{
		Repository: store.Repository{
			Name: r.task.Repository, Installation: r.task.Installation, Head: result.Commit,
			Verdict: report.Verdict, Reason: reason(report), Checked: now, Due: now.Add(max(routineInterval, r.config.Reprobe)), Gaps: gapsOf(result),
		},
		Servers: subjectsOf(result), Unread: result.Partial && len(report.Subjects()) == 0, Watched: watchedPaths(result.files),
	}
	reviewed.Findings = findingsOf(result, reviewed.Servers, now)
	carryOver(&reviewed, earlier, result)
	attachFindings(reviewed.Servers, reviewed.Findings)
	inDoubt := slices.ContainsFunc(reviewed.Findings, func(f store.Finding) bool { return f.State == store.Unchecked })
	if result.Partial || inDoubt || slices.ContainsFunc(report.Subjects(), askedAgain) {
		reviewed.Due = now.Add(r.config.Reprobe)
	}
	return reviewed
}

// gapsOf lists the first of a report's gaps, the unexpected ones before the others.
func gapsOf(result judgement) (gaps []store.Gap) {
	const most, longest = 20, 300
	for _, expected := range []bool{false, true} {
		for _, gap := range result.Report.Unchecked {
			// Sign-in is not expected of a server that was pinned without it.
			if expected == (gap.Expected && !result.sightings[gap.Subject].Failed) {
				gaps = append(gaps, store.Gap{What: text.Line(gap.What, longest), Why: text.Line(gap.Why, longest), Expected: expected})
			}
		}
	}
	if len(gaps) > most {
		gaps = append(gaps[:most], store.Gap{What: text.Plural(len(gaps)-most, "more thing"), Why: "`mcplatch scan` lists them all", Expected: gaps[most].Expected})
	}
	return gaps
}

func subjectsOf(result judgement) (subjects []store.Server) {
	gaps := map[string]scan.Gap{} // by identity; an unexpected one if there is one
	for _, gap := range result.Report.Unchecked {
		if first, listed := gaps[gap.Subject]; gap.Subject != "" && (!listed || first.Expected && !gap.Expected) {
			gaps[gap.Subject] = gap
		}
	}
	for _, s := range result.Report.Subjects() {
		v := store.Server{
			Endpoint: endpointOf(s), Name: s.Name, Kind: s.Kind, File: s.At.File, Line: s.At.Line, Identity: s.Identity, Remote: s.URL != "",
			Live: s.Live && !s.Disabled, Pinned: s.Pinned, Probed: s.Probed, SubjectKind: s.SubjectKind.String(),
		}
		gap, hasGap := gaps[s.Identity]
		v.Checked = (!hasGap || gap.Expected) && (s.SubjectKind != scan.ServerSubject || result.sightings[s.Identity].Read)
		if v.Unchecked() {
			v.WhyUnchecked = text.Line(cmp.Or(gap.Why, "its definitions were not read in full"), 300)
		}
		if pkg := s.Package; pkg != nil {
			v.Registry, v.Package, v.Version = pkg.Registry, text.Truncate(pkg.Name, 500), text.Truncate(pkg.Version, 200)
		}
		if release := s.Release; release != nil {
			v.Resolved, v.Digests = text.Truncate(release.Version, 200), strings.Join(release.Digests, " ")
		}
		subjects = append(subjects, v)
	}
	return subjects
}

// A subjectIndex finds the subjects that findings are about.
type subjectIndex map[string][]*store.Server

func indexSubjects(subjects []store.Server) subjectIndex {
	index := subjectIndex{}
	for i, v := range subjects {
		if v.Identity != "" {
			index[v.Identity] = append(index[v.Identity], &subjects[i])
		}
	}
	return index
}

// of returns the copy in the finding's file. For a finding elsewhere, as in a launcher, it returns all copies.
func (index subjectIndex) of(identity, file string) []*store.Server {
	if at := slices.IndexFunc(index[identity], func(v *store.Server) bool { return v.File == file }); at >= 0 {
		return slices.DeleteFunc(slices.Clone(index[identity]), func(v *store.Server) bool { return v.File != file })
	}
	return index[identity]
}

// first returns the zero Server for a finding about no subject.
func (index subjectIndex) first(f scan.Finding) store.Server {
	if copies := index.of(f.Subject().Identity, f.At.File); len(copies) > 0 {
		return *copies[0]
	}
	return store.Server{}
}

func findingsOf(result judgement, subjects []store.Server, now time.Time) (findings []store.Finding) {
	index := indexSubjects(subjects)
	for _, f := range result.Report.Findings {
		record := store.FindingOf(f, index.first(f), result.Commit, now)
		record.Proof = proofFor(f, result.sightings[f.Subject().Identity])
		findings = append(findings, record)
	}
	return findings
}

// attachFindings gives each subject the worst finding that stands against it.
func attachFindings(subjects []store.Server, findings []store.Finding) {
	index := indexSubjects(subjects)
	for i := range subjects {
		subjects[i].Severity, subjects[i].Finding, subjects[i].FindingID = "", "", ""
	}
	for _, f := range findings {
		about := index.of(f.Identity, f.File)
		if about == nil && f.State == store.Unchecked {
			about = usesOf(f, subjects)
		}
		for _, v := range about {
			if worst, _ := scan.ParseSeverity(v.Severity); f.Stands() && f.Severity > worst {
				v.Severity, v.Finding, v.FindingID = f.Severity.String(), f.Message, f.ID
			}
		}
	}
}

// savePullFindings keeps the worst findings of a pull request, for the dashboard.
func (r *review) savePullFindings(ctx context.Context, was, now store.Pull, result judgement) error {
	const most = 200
	// A pull request that was closed while it failed keeps the findings that failed it.
	if now.Reason == "" && was.Reason == "" || now.State != store.Opened && was.Head == now.Head && was.Verdict == scan.Fail {
		return nil
	}
	findings := findingsOf(result, subjectsOf(result), now.Judged)
	whole := !slices.ContainsFunc(result.Report.Unchecked, func(gap scan.Gap) bool { return !gap.Expected })
	return r.store.SavePullFindings(ctx, now.Repository, now.Number, findings[:min(len(findings), most)], whole)
}

// askedAgain is true of a pinned subject that can change while its files do not.
func askedAgain(s scan.ReportedSubject) bool {
	return s.Pinned && (s.SubjectKind == scan.ServerSubject || s.Package != nil)
}

func endpointOf(s scan.ReportedSubject) string {
	const longest = 500
	return text.Truncate(cmp.Or(s.URL, strings.Join(append([]string{s.Command}, s.Args...), " "), s.Value, s.At.File), longest)
}
