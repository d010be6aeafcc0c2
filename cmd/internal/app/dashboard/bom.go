package dashboard

import (
	"cmp"
	"net/http"
	"strings"

	"mcplatch/cmd/internal/app/store"
	"mcplatch/cmd/internal/cyclonedx"
	"mcplatch/scan"
)

// billOfMaterials exports the selected subjects as CycloneDX. It is marked incomplete if a filter
// narrows it, or if a repository may hold more than is known.
func (d *dashboard) billOfMaterials(w http.ResponseWriter, r *http.Request, request listRequest) error {
	var report scan.Report
	for v, err := range either(request.List == servers, store.Servers, store.Subjects).All(r.Context(), d.Store, request.Selection) {
		if err != nil {
			return err
		}
		if v.Package != "" || v.Remote || v.SubjectKind == scan.ServerSubject.String() {
			report.Servers = append(report.Servers, reported(v))
		}
	}
	if len(request.Selection) > 0 {
		report.Unchecked = append(report.Unchecked, scan.Gap{What: "the rest of the inventory", Why: "left out by the filter " + encoded(request.Selection)})
	}
	for repository, err := range store.Repositories.All(r.Context(), d.Store, store.Selection{"repository": request.Selection["repository"]}) {
		if err != nil {
			return err
		}
		if why := whyIncomplete(repository); why != "" {
			report.Unchecked = append(report.Unchecked, scan.Gap{What: repository.Name, Why: why})
		}
	}
	w.Header().Set("Content-Type", "application/vnd.cyclonedx+json; version=1.6")
	w.Header().Set("Content-Disposition", `attachment; filename="mcplatch-`+request.List.Name+`.cdx.json"`)
	_ = cyclonedx.Write(w, &report) // fails only if the client has gone
	return nil
}

func whyIncomplete(r store.Repository) string {
	switch {
	case r.Verdict == "":
		return "it has not been reviewed yet"
	case r.Outdated:
		return "an earlier release reviewed it, and recorded less"
	case len(r.Gaps) > 0 && !r.Gaps[0].Expected:
		return r.Gaps[0].What + ": " + r.Gaps[0].Why
	}
	return either(r.Verdict == scan.Incomplete, r.Reason, "")
}

func reported(v store.Server) scan.ReportedSubject {
	s := scan.ReportedSubject{
		Name: v.Name, Identity: cmp.Or(v.Identity, v.SubjectID), Live: v.Live, At: scan.Location{File: v.Repository + ":" + v.File, Line: v.Line},
		URL: either(v.Remote, v.Endpoint, ""), Command: either(v.Remote, "", v.Endpoint),
	}
	if v.SubjectKind != s.SubjectKind.String() {
		s.SubjectKind = scan.SubjectKind(v.SubjectKind)
	}
	if v.Package != "" {
		s.Package = &scan.Package{Registry: v.Registry, Name: v.Package, Version: v.Version}
		s.Release = &scan.PinnedPackage{Version: v.Resolved, Digests: strings.Fields(v.Digests)}
	}
	return s
}
