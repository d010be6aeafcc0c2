package render

import (
	"io"
	"time"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// jsonSchema is the version of the format that docs/schemas/report.schema.json describes.
const jsonSchema = 1

type jsonReport struct {
	Schema     int           `json:"schema"`
	Verdict    scan.Verdict  `json:"verdict"`
	Change     bool          `json:"change"`
	Servers    []jsonServer  `json:"servers"`
	Subjects   []jsonSubject `json:"subjects"`
	Findings   []jsonFinding `json:"findings"`
	Unchecked  []jsonGap     `json:"unchecked"`
	Burst      *jsonBurst    `json:"burst"`
	Digest     *string       `json:"digest"`
	ApprovedBy *string       `json:"approved_by"`
}

type jsonPlace struct {
	File   *string `json:"file"`
	Line   *int    `json:"line"`
	Column *int    `json:"column"`
}

type jsonServer struct {
	Name    *string    `json:"name"`
	URL     *string    `json:"url"`
	Command *string    `json:"command"`
	Args    []string   `json:"args"`
	Kind    *scan.Kind `json:"kind"`
	jsonPlace
	Client   *string      `json:"client"`
	Identity *string      `json:"identity"`
	Status   *scan.Status `json:"status"`
	Live     bool         `json:"live"`
	Disabled bool         `json:"disabled"`
	Pinned   bool         `json:"pinned"`
	Probed   bool         `json:"probed"`
	Tools    int          `json:"tools"`
	Calls    int          `json:"calls"`
	Seed     uint32       `json:"seed,omitempty"`
	Package  *jsonPackage `json:"package"`
}

type jsonPackage struct {
	Registry string   `json:"registry"`
	Name     string   `json:"name"`
	Version  *string  `json:"version"`
	Resolved *string  `json:"resolved"`
	Digests  []string `json:"digests"`
}

// A jsonSubject is a subject that is no server.
type jsonSubject struct {
	jsonSubjectID
	Value *string `json:"value"`
	jsonPlace
	Client  *string      `json:"client"`
	Status  *scan.Status `json:"status"`
	Live    bool         `json:"live"`
	Pinned  bool         `json:"pinned"`
	Package *jsonPackage `json:"package"`
}

type jsonSubjectID struct {
	Kind     string  `json:"kind"`
	Name     *string `json:"name"`
	Identity *string `json:"identity"`
}

type jsonFinding struct {
	ID       string        `json:"id"`
	Rule     string        `json:"rule"`
	Category scan.Category `json:"category"`
	Severity scan.Severity `json:"severity"`
	Server   *string       `json:"server"`
	Tool     *string       `json:"tool"`
	jsonPlace
	Message  string         `json:"message"`
	Evidence string         `json:"evidence"`
	Fix      string         `json:"fix"`
	Before   *string        `json:"before"`
	After    *string        `json:"after"`
	Identity *string        `json:"identity"`
	Blocking bool           `json:"blocking"`
	Waived   *string        `json:"waived"`
	Subject  *jsonSubjectID `json:"subject"`
}

type jsonGap struct {
	What string `json:"what"`
	Why  string `json:"why"`
	jsonPlace
	Expected bool `json:"expected"`
}

type jsonBurst struct {
	Author         string            `json:"author"`
	AccountCreated *time.Time        `json:"account_created"`
	PullRequests   []jsonPullRequest `json:"pull_requests"`
	Unread         int               `json:"unread"`
	Shared         []string          `json:"shared"`
}

type jsonPullRequest struct {
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	Created    time.Time `json:"created"`
	Live       bool      `json:"live"`
	Merged     bool      `json:"merged"`
	Current    bool      `json:"current"`
}

// JSON writes a report as one object. Every key is always there: a value that
// does not apply is null, and a list is never null.
func JSON(w io.Writer, r *scan.Report) error {
	return text.WriteJSON(w, jsonReport{
		Schema: jsonSchema, Verdict: r.Verdict, Change: r.Change,
		Servers: each(r.Servers, serverJSON), Subjects: each(r.Others, subjectJSON),
		Findings: each(r.Findings, findingJSON), Unchecked: each(r.Unchecked, gapJSON),
		Burst: burstJSON(r.Burst), Digest: orNull(r.Digest), ApprovedBy: orNull(r.ApprovedBy),
	})
}

// each converts a list, and never returns nil.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func placeJSON(at scan.Location) jsonPlace {
	return jsonPlace{File: orNull(at.File), Line: orNull(at.Line), Column: orNull(at.Column)}
}

func serverJSON(s scan.ReportedServer) jsonServer {
	return jsonServer{
		Name: orNull(s.Name), URL: orNull(s.URL), Command: orNull(s.Command), Args: append([]string{}, s.Args...),
		Kind: orNull(s.Kind), jsonPlace: placeJSON(s.At), Client: orNull(s.Client), Identity: orNull(s.Identity), Status: orNull(s.Status),
		Live: s.Live, Disabled: s.Disabled, Pinned: s.Pinned, Probed: s.Probed, Tools: s.Tools, Calls: s.Calls, Seed: s.Seed, Package: packageJSON(s),
	}
}

func subjectJSON(s scan.ReportedSubject) jsonSubject {
	return jsonSubject{
		jsonSubjectID: subjectIDJSON(s.ID()), Value: orNull(s.Value), jsonPlace: placeJSON(s.At),
		Client: orNull(s.Client), Status: orNull(s.Status), Live: s.Live, Pinned: s.Pinned, Package: packageJSON(s),
	}
}

func packageJSON(s scan.ReportedSubject) *jsonPackage {
	if s.Package == nil {
		return nil
	}
	pkg := &jsonPackage{Registry: s.Package.Registry, Name: s.Package.Name, Version: orNull(s.Package.Version), Digests: []string{}}
	if s.Release != nil {
		pkg.Resolved, pkg.Digests = orNull(s.Release.Version), s.Release.Digests
	}
	return pkg
}

func subjectIDJSON(id scan.SubjectID) jsonSubjectID {
	return jsonSubjectID{Kind: id.Kind.String(), Name: orNull(id.Name), Identity: orNull(id.Identity)}
}

func findingJSON(f scan.Finding) jsonFinding {
	var subject *jsonSubjectID
	if id := f.Subject(); id != (scan.SubjectID{}) {
		subject = new(subjectIDJSON(id))
	}
	return jsonFinding{
		ID: f.ID, Rule: f.Rule, Category: f.Category, Severity: f.Severity, Server: orNull(f.Server), Tool: orNull(f.Tool),
		jsonPlace: placeJSON(f.At), Message: f.Message, Evidence: f.Evidence, Fix: f.Fix, Before: orNull(f.Before), After: orNull(f.After),
		Identity: orNull(f.Identity), Blocking: f.Blocking, Waived: orNull(f.Waived), Subject: subject,
	}
}

func gapJSON(gap scan.Gap) jsonGap {
	return jsonGap{What: gap.What, Why: gap.Why, jsonPlace: placeJSON(gap.At), Expected: gap.Expected}
}

func burstJSON(b *scan.Burst) *jsonBurst {
	if b == nil {
		return nil
	}
	return &jsonBurst{
		Author: b.Author, AccountCreated: orNull(b.AccountCreated.UTC()), Unread: b.Unread, Shared: each(b.Shared, text.RedactURL),
		PullRequests: each(b.PullRequests, func(pr scan.BurstPullRequest) jsonPullRequest {
			return jsonPullRequest{pr.Repository, pr.Number, pr.Created.UTC(), pr.Live, pr.Merged, pr.Current}
		}),
	}
}
