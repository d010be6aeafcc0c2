package github

import (
	"context"
	"errors"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
	"mcplatch/scan"
)

// MaxAnnotations is as many as one request can carry.
const MaxAnnotations = 50

// A Check is what a check run says.
type Check struct {
	// Subject tells the runs on one commit apart, and comes back in their events.
	Subject string
	// Verdict is empty while the check is under way. Anything but a pass
	// fails, as a neutral conclusion would satisfy a required check.
	Verdict        scan.Verdict
	Title, Summary string
	Annotations    []Annotation
	Button         *Button
}

// An Annotation marks one line.
type Annotation struct {
	Path           string
	Line           int
	Level          string // notice, warning or failure
	Title, Message string
}

// A Button is a check run's requested action.
type Button struct {
	Label, Description, Identifier string
}

// A CheckRun is the App's latest run on one commit, which may not exist yet.
type CheckRun struct {
	// Subject is that of the run as it stands; empty if there is none.
	Subject string

	repo      *repository
	commit    string
	app, id   int64
	annotated bool
}

// CheckRun sends no request: call [CheckRun.Refresh] before each use, unless a new run is wanted.
func (i *Installation) CheckRun(fullName, commit string) (*CheckRun, error) {
	r, err := i.repository(fullName)
	return &CheckRun{repo: r, app: i.app.id, commit: commit}, err
}

// Refresh moves on to the latest run that GitHub lists, unless it knows a later one.
func (c *CheckRun) Refresh(ctx context.Context) error {
	list, _, err := c.repo.api.Checks.ListCheckRunsForRef(ctx, c.repo.owner, c.repo.name, c.commit, &gh.ListCheckRunsOptions{
		CheckName: gh.String(forge.StatusContext), AppID: &c.app, ListOptions: gh.ListOptions{PerPage: pageSize},
	})
	if err = explain(err); errors.Is(err, forge.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	for _, found := range list.CheckRuns {
		if found.GetID() >= c.id && found.GetName() == forge.StatusContext {
			c.id, c.Subject, c.annotated = found.GetID(), found.GetExternalID(), found.GetOutput().GetAnnotationsCount() > 0
		}
	}
	return nil
}

// Set makes the commit show a check. GitHub only ever adds to a run's
// annotations and does not reopen a run, so for either a new run takes its place.
func (c *CheckRun) Set(ctx context.Context, check Check) error {
	shown, err := c.annotations(ctx)
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return err
	}
	outdated := func(a Annotation) bool { return !slices.Contains(check.Annotations, a) }
	if c.id != 0 && check.Verdict != "" && err == nil && !slices.ContainsFunc(shown, outdated) {
		if err := c.send(ctx, check, shown); !errors.Is(err, forge.ErrNotFound) {
			return err
		}
	}
	c.id = 0
	return c.send(ctx, check, nil)
}

func (c *CheckRun) annotations(ctx context.Context) ([]Annotation, error) {
	if !c.annotated {
		return nil, nil
	}
	shown, _, err := c.repo.api.Checks.ListCheckRunAnnotations(ctx, c.repo.owner, c.repo.name, c.id, &gh.ListOptions{PerPage: pageSize})
	return convert(shown, func(a *gh.CheckRunAnnotation) Annotation {
		return Annotation{a.GetPath(), a.GetStartLine(), a.GetAnnotationLevel(), a.GetTitle(), a.GetMessage()}
	}), explain(err)
}

// checkRequest serves to create a run and to update one. go-github's types
// cannot send the empty list that takes a button away.
type checkRequest struct {
	Name       string              `json:"name"`
	HeadSHA    string              `json:"head_sha,omitempty"`
	ExternalID string              `json:"external_id"`
	Status     string              `json:"status"`
	Conclusion string              `json:"conclusion,omitempty"`
	Output     gh.CheckRunOutput   `json:"output"`
	Actions    []gh.CheckRunAction `json:"actions"`
}

func (c *CheckRun) send(ctx context.Context, check Check, shown []Annotation) error {
	body := checkRequest{
		Name: forge.StatusContext, ExternalID: check.Subject, Status: "completed", Conclusion: "failure",
		Output: gh.CheckRunOutput{Title: &check.Title, Summary: &check.Summary}, Actions: []gh.CheckRunAction{},
	}
	switch check.Verdict {
	case "":
		body.Status, body.Conclusion = "in_progress", ""
	case scan.Pass:
		body.Conclusion = "success"
	}
	if b := check.Button; b != nil {
		body.Actions = append(body.Actions, gh.CheckRunAction(*b))
	}
	for _, a := range check.Annotations {
		if !slices.Contains(shown, a) {
			body.Output.Annotations = append(body.Output.Annotations, &gh.CheckRunAnnotation{
				Path: &a.Path, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message,
			})
		}
	}
	method, path := http.MethodPatch, c.repo.path("check-runs/%d", c.id)
	if c.id == 0 {
		method, path, body.HeadSHA = http.MethodPost, c.repo.path("check-runs"), c.commit
	}
	if c.id == 0 || len(body.Output.Annotations) > 0 {
		ctx = sendOnce(ctx)
	}
	req, err := c.repo.api.NewRequest(method, path, body)
	if err != nil {
		return err
	}
	var run gh.CheckRun
	if _, err := c.repo.api.Do(ctx, req, &run); err != nil {
		return explain(err)
	}
	c.id, c.Subject, c.annotated = run.GetID(), check.Subject, len(check.Annotations) > 0
	return nil
}
