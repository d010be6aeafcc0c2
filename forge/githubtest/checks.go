package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"
)

// CheckRun is one check run.
type CheckRun struct {
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	Output     struct {
		Title       string       `json:"title"`
		Summary     string       `json:"summary"`
		Annotations []Annotation `json:"annotations"`
	} `json:"output"`
	Actions []Action `json:"actions"`

	id   int64
	repo *Repo
}

// Annotation is a check run's mark on a line.
type Annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"start_line"`
	Level   string `json:"annotation_level"`
	Title   string `json:"title"`
	Message string `json:"message"`
}

// Action is a check run's button.
type Action struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// CheckRuns returns the check runs on a commit, oldest first. GitHub shows the last.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.s.lock()()
	return r.checkRunsOf(sha)
}

func (r *Repo) checkRunsOf(sha string) []CheckRun {
	return slices.DeleteFunc(slices.Clone(r.checkRuns), func(run CheckRun) bool { return run.HeadSHA != sha })
}

// Event returns the payload of a check_run event on the run as it was when it
// was read. Only requested_action has an identifier.
func (run CheckRun) Event(action, sender, identifier string) []byte {
	s := run.repo.s
	defer s.lock()()
	return mustJSON(run.repo.payload(action, s.user(sender)).with(object{"check_run": run.json(), "requested_action": object{"identifier": identifier}}))
}

func (c *call) checkRun() int {
	return slices.IndexFunc(c.repo.checkRuns, func(run CheckRun) bool { return run.id == c.number("check_run_id") })
}

// saveCheckRun appends to a run's annotations, and keeps what an update leaves out.
func saveCheckRun(c *call) reply {
	run, at := CheckRun{id: c.s.nextID(), repo: c.repo, Status: "queued"}, c.checkRun()
	if c.Method == http.MethodPatch {
		if at < 0 {
			return notFound()
		}
		run = c.repo.checkRuns[at]
	}
	earlier := run.Output.Annotations
	run.Output.Annotations, run.Actions = nil, slices.Clone(run.Actions)
	switch {
	case c.token.owner == nil:
		return notAccessible()
	case !c.decode(&run):
		return unparsable()
	case c.repo.commits[run.HeadSHA] == nil:
		return failure(http.StatusUnprocessableEntity, "No commit found for SHA: "+run.HeadSHA)
	case !run.withinLimits():
		return unprocessable("a field is longer than its maximum")
	}
	run.Output.Annotations = slices.Concat(earlier, run.Output.Annotations)
	if at < 0 {
		c.repo.checkRuns = append(c.repo.checkRuns, run)
		return created(run.json())
	}
	c.repo.checkRuns[at] = run
	return ok(run.json())
}

func (run CheckRun) withinLimits() bool {
	length := utf8.RuneCountInString
	return len(run.Output.Summary) < maxBody && len(run.Output.Annotations) <= 50 && len(run.Actions) <= 3 &&
		!slices.ContainsFunc(run.Output.Annotations, func(a Annotation) bool { return length(a.Title) > 255 || len(a.Message) > maxBody }) &&
		!slices.ContainsFunc(run.Actions, func(a Action) bool {
			return length(a.Label) > 20 || length(a.Identifier) > 20 || length(a.Description) > 40
		})
}

func listCheckRuns(c *call) reply {
	runs := c.repo.checkRunsOf(c.PathValue("ref"))
	if name := c.URL.Query().Get("check_name"); name != "" {
		runs = slices.DeleteFunc(runs, func(run CheckRun) bool { return run.Name != name })
		runs = runs[max(len(runs)-1, 0):]
	}
	return ok(object{"total_count": len(runs), "check_runs": page(c, runs, CheckRun.json)})
}

func listAnnotations(c *call) reply {
	at := c.checkRun()
	if at < 0 {
		return notFound()
	}
	return ok(page(c, c.repo.checkRuns[at].Output.Annotations, func(a Annotation) object {
		return object{"path": a.Path, "annotation_level": a.Level, "title": a.Title, "message": a.Message, "blob_href": ""}.
			fill(a.Line, "start_line end_line").fill(nil, "start_column end_column raw_details")
	}))
}

func (run CheckRun) json() object {
	address := run.repo.api(fmt.Sprint("/check-runs/", run.id))
	shown := object{
		"id": run.id, "node_id": "CR", "name": run.Name, "head_sha": run.HeadSHA, "external_id": run.ExternalID, "status": run.Status,
		"url": address, "app": run.repo.s.app.json(), "check_suite": object{"id": 1}, "pull_requests": []object{},
		"output": object{
			"title": run.Output.Title, "summary": run.Output.Summary, "text": nil, "annotations_count": len(run.Output.Annotations),
		}.links(address, "annotations"),
	}.links(address, "html details").fill(nil, "conclusion started_at completed_at")
	if run.Conclusion != "" {
		shown["conclusion"] = run.Conclusion
	}
	return shown
}
