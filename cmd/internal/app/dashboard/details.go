package dashboard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/scan"
	"mcplatch/scan/rules"
	"mcplatch/scan/text"
)

// unknown answers for something that is not on record, unless the records could not be read.
func (e *excerpts) unknown(what string) error {
	if _, bad := errors.AsType[*store.SelectionError](e.err); e.err != nil && !bad {
		return e.err
	}
	return notFound("No such " + what + " is on record. It may be older than the history that is kept, or in a repository that the App does not cover.")
}

func (e *excerpts) show(w http.ResponseWriter, template string, p page) error {
	if e.err != nil {
		return e.err
	}
	return e.render(w, http.StatusOK, template, p)
}

func repositoryIn(r *http.Request) string {
	return strings.ToLower(r.PathValue("owner") + "/" + r.PathValue("name"))
}

func (e *excerpts) reach(subject string) store.Reach {
	return read(e, func(ctx context.Context) (store.Reach, error) { return e.Store.Reach(ctx, subject) })
}

// pullIn returns the zero Pull, and the number 0, if the path names none.
func (e *excerpts) pullIn(r *http.Request) (store.Pull, int) {
	number, err := strconv.ParseUint(r.PathValue("number"), 10, 31)
	if err != nil {
		return store.Pull{}, 0
	}
	return read(e, func(ctx context.Context) (store.Pull, error) { return e.Store.Pull(ctx, repositoryIn(r), int(number)) }), int(number)
}

func (d *dashboard) finding(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.Finding
		Pull          store.Pull
		About         scan.Rule
		Reach         store.Reach
		Uses, Related rows
	}
	e, from, section := d.excerpts(r.Context()), findings, findings
	selection := store.Selection{"repository": repositoryIn(r), "id": r.PathValue("id")}
	if number := r.PathValue("number"); number == "" {
		v.Finding = one(e, store.Findings, selection)
	} else {
		selection["number"], from, section = number, pullFindings, pulls
		v.Pull, _ = e.pullIn(r)
		v.Finding = one(e, store.PullFindings, selection)
		for _, f := range v.Pull.Remembered([]store.Finding{v.Finding}) {
			v.Finding = either(f.ID == selection["id"], f, v.Finding)
		}
	}
	if v.ID == "" {
		return e.unknown("finding")
	}
	for _, rule := range rules.All() {
		v.About = either(rule.ID == v.Rule, rule, v.About)
	}
	if v.SubjectID != "" {
		delete(selection, "id")
		selection["subject"], selection["state"] = v.SubjectID, "standing"
		v.Reach = e.reach(v.SubjectID)
		v.Uses = e.of(subjects, store.Selection{"subject": v.SubjectID}, excerptRows).as("uses")
		v.Related = e.of(from, selection, excerptRows)
		if listed, _ := v.Related.Items.([]store.Finding); listed != nil {
			others := slices.DeleteFunc(listed, func(f store.Finding) bool { return f.ID == v.ID })
			v.Related.Items, v.Related.Shown = others, len(others)
		}
	}
	return e.show(w, "finding", page{text.Line(v.Message, 80), section.Path, v})
}

func (d *dashboard) subject(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.Server
		Reach                 store.Reach
		Findings, Uses, Pulls rows
		PackageUses           string
	}
	e, id := d.excerpts(r.Context()), r.PathValue("id")
	selection := store.Selection{"subject": id}
	if v.Server = one(e, store.Subjects, selection); v.SubjectID == "" {
		// It is only proposed, or has been removed.
		f := one(e, store.Findings, selection)
		if f.ID == "" {
			f = one(e, store.PullFindings, selection)
		}
		v.Server = store.Server{SubjectID: f.SubjectID, SubjectKind: f.SubjectKind, Name: f.Server, Endpoint: f.Endpoint}
	}
	if v.SubjectID == "" {
		return e.unknown("subject")
	}
	v.Reach, v.Findings, v.Pulls = e.reach(id), e.of(findings, selection, excerptRows/2), e.of(pulls, selection, excerptRows/2)
	v.Uses = e.of(subjects, selection, excerptRows).as("uses")
	v.PackageUses = subjects.address(store.Selection{"package": v.Package})
	return e.show(w, "subject", page{text.Line(cmp.Or(v.Name, v.Endpoint), 80), either(v.SubjectKind == scan.ServerSubject.String(), servers, subjects).Path, v})
}

func (d *dashboard) repository(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.Repository
		Covered                           bool
		Findings, Entries, Pulls, Alerted rows
	}
	e, name := d.excerpts(r.Context()), repositoryIn(r)
	selection := store.Selection{"repository": name}
	v.Repository = one(e, store.Repositories, selection)
	v.Covered, v.Name = v.Name != "", name
	v.Findings, v.Entries = e.of(findings, selection, excerptRows), e.of(subjects, selection, 5*excerptRows).as("entries")
	v.Entries.Commit = v.Head
	v.Pulls, v.Alerted = e.of(pulls, selection, excerptRows/2), e.of(alerts, selection, excerptRows/2)
	if !v.Covered && v.Findings.Total+v.Pulls.Total+v.Alerted.Total == 0 && one(e, store.BurstAccounts, selection).Pulls == 0 {
		return e.unknown("repository")
	}
	return e.show(w, "repository", page{name, repositories.Path, v})
}

func (d *dashboard) pull(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		store.Pull
		InBurst             store.BurstPull
		Findings, Approvals rows
	}
	e, name := d.excerpts(r.Context()), repositoryIn(r)
	var number int
	v.Pull, number = e.pullIn(r)
	v.InBurst = read(e, func(ctx context.Context) (store.BurstPull, error) { return d.Store.BurstOf(ctx, name, number) })
	if b := v.InBurst; v.Number == 0 {
		v.Pull = store.Pull{Repository: b.Repository, Number: b.Number, Author: b.Author, Created: b.Created, State: either(b.Merged, store.Merged, "")}
	}
	if v.Number == 0 {
		return e.unknown("pull request")
	}
	selection := store.Selection{"repository": name, "number": strconv.Itoa(number)}
	v.Findings, v.Approvals = e.of(pullFindings, selection, 5*excerptRows), e.of(approvals, selection, excerptRows)
	if remembered := v.Remembered(nil); v.Findings.Total == 0 {
		v.Findings.Items, v.Findings.Shown, v.Findings.Total = remembered, len(remembered), len(remembered)
	}
	return e.show(w, "pull", page{pullName(name, number), pulls.Path, v})
}
