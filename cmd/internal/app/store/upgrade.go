package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcplatch/cmd/internal/app/sqldb"
	"mcplatch/scan"
	"mcplatch/scan/render"
)

// standInPrefix starts the id of a finding of which an earlier release kept only the message.
const standInPrefix = "earlier-"

// StandIn reports whether the finding has been made up from its subject's row. It lasts until the next review.
func (f Finding) StandIn() bool { return strings.HasPrefix(f.ID, standInPrefix) }

// completeRows works out, for the rows of an earlier release, what a migration could not.
func (s *Store) completeRows(ctx context.Context) error {
	const mark = " FROM marks WHERE name = 'rows to complete'"
	if pending, err := sqldb.One[bool](ctx, s.db.Reader, "SELECT TRUE"+mark); !pending {
		return err
	}
	return sqldb.Transact(ctx, s.db.Writer, func(t *sqldb.Tx) {
		if t.Exec("DELETE"+mark) == 0 { // another replica was first
			return
		}
		reviews := map[string]*BranchReview{}
		of := func(name string) *BranchReview {
			if reviews[name] == nil {
				reviews[name] = &BranchReview{} // drift outlasts its repository
			}
			return reviews[name]
		}
		for _, r := range sqldb.AllIn(t, Repositories.fields, "SELECT "+Repositories.columns+" FROM repositories") {
			of(r.Name).Repository = r
		}
		for _, v := range sqldb.AllIn(t, (*Server).fields, "SELECT "+serverColumns+" FROM servers") {
			of(v.Repository).Servers = append(of(v.Repository).Servers, v)
		}
		for _, f := range sqldb.AllIn(t, (*Finding).fields, "SELECT "+findingColumns+" FROM findings") {
			of(f.Repository).Findings = append(of(f.Repository).Findings, f)
		}
		for name, review := range reviews {
			review.complete()
			review.Outdated = len(review.Servers) > 0 || review.Verdict == scan.Fail
			review.saveRows(t, name)
		}
	})
}

func (r *BranchReview) complete() {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Commit, f.Proof.Probe = r.Head, true
		if f.Before != f.After {
			f.BeforeSpans, f.AfterSpans = render.Sides(f.Before, f.After)
		}
		named := func(v Server) bool { return v.Name == f.Server && v.SubjectKind == f.SubjectKind }
		at := slices.IndexFunc(r.Servers, func(v Server) bool { return named(v) && v.Severity != "" })
		if at < 0 {
			at = slices.IndexFunc(r.Servers, named)
		}
		if at >= 0 {
			v := r.Servers[at]
			f.SubjectID, f.Endpoint, f.File, f.Line = v.Subject(), v.Endpoint, v.File, v.Line
		}
	}
	for i := range r.Servers {
		v := &r.Servers[i]
		v.First, v.Checked = r.Checked, v.Probed || v.SubjectKind != scan.ServerSubject.String()
		v.Remote = strings.Contains(strings.Split(v.Endpoint, " ")[0], "://")
		if v.Unchecked() {
			v.WhyUnchecked = "its definitions were not read"
		}
		severity, err := scan.ParseSeverity(v.Severity)
		if err != nil {
			continue
		}
		if at := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Stands() && f.Message == v.Finding }); at >= 0 {
			v.FindingID = r.Findings[at].ID
			continue
		}
		v.FindingID = fmt.Sprint(standInPrefix, i)
		r.Findings = append(r.Findings, Finding{
			ID: v.FindingID, Severity: severity, Blocking: r.Verdict == scan.Fail && severity >= scan.High, State: Standing, First: r.Checked, Last: r.Checked,
			SubjectKind: v.SubjectKind, SubjectID: v.Subject(), Server: v.Name, Message: v.Finding,
			FindingDetail: FindingDetail{Endpoint: v.Endpoint, Commit: r.Head, File: v.File, Line: v.Line, Proof: Proof{Probe: v.Probed}},
		})
	}
}
