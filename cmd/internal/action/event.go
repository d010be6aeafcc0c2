package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"mcplatch/forge"
	"mcplatch/internal/decode"
)

// maxPayload is above the 25 MB that GitHub sends at most.
const maxPayload = 32 << 20

// event is what started the workflow. Decoding it into a struct is safe, because GitHub writes
// the keys and strangers choose only values.
type event struct {
	name string

	PullRequest struct {
		Number       int
		Head         struct{ SHA string }
		Updated      string `json:"updated_at"`
		Comments     *int
		ChangedFiles int `json:"changed_files"`
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		Body string
		User struct{ Type string }
	}
	Changes struct {
		Body struct{ From string }
	}
	WorkflowRun struct {
		Event   string
		HeadSHA string `json:"head_sha"`
	} `json:"workflow_run"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
		HeadSHA string `json:"head_sha"`
	} `json:"merge_group"`
	Ref        string
	After      string
	Deleted    bool
	Repository struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}
}

func readEvent(r runner) (event, error) {
	e := event{name: r.getenv("GITHUB_EVENT_NAME")}
	name := r.getenv("GITHUB_EVENT_PATH")
	switch {
	case e.name == "":
		return e, errors.New("GITHUB_EVENT_NAME is not set: `mcplatch action` runs in GitHub Actions; elsewhere, use `mcplatch scan`")
	case name == "" && (e.name == "schedule" || e.name == "workflow_dispatch"):
		return e, nil
	case name == "":
		return e, errors.New("GITHUB_EVENT_PATH is not set: it must name the file that holds the event's payload")
	}
	if err := e.load(name); err != nil {
		return e, fmt.Errorf("the event's payload (GITHUB_EVENT_PATH) cannot be read: %w", err)
	}
	return e, nil
}

func (e *event) load(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxPayload+1))
	if err != nil {
		return err
	}
	if len(data) > maxPayload {
		return fmt.Errorf("it is larger than %d MiB", maxPayload>>20)
	}
	if data, err = decode.Text(data); err != nil {
		return err
	}
	return json.Unmarshal(data, e)
}

// head is the commit that the event asks about; empty if it asks about the latest one.
func (e event) head() string {
	switch e.name {
	case "pull_request", "pull_request_target":
		return e.PullRequest.Head.SHA
	case "workflow_run":
		return e.WorkflowRun.HeadSHA
	}
	return ""
}

// complete adds the counts that a list of pull requests leaves out, if the event has them and
// nothing has happened since. A comment or a push would have moved the time of the last update.
func (e event) complete(pull forge.PullRequest) forge.PullRequest {
	sent := e.PullRequest
	if updated, err := time.Parse(time.RFC3339, sent.Updated); err == nil && updated.Equal(pull.Updated) {
		pull.NoComments, pull.ChangedFiles = sent.Comments != nil && *sent.Comments == 0, sent.ChangedFiles
	}
	pull.Commented = sent.Number != 0 && !pull.NoComments
	return pull
}

// runsProposedWorkflow says whether the workflow file is the pull request's own.
func (e event) runsProposedWorkflow() bool {
	return e.name == "pull_request" || e.name == "pull_request_review"
}

// runsOnDefaultBranch says whether the run judges a pull request but belongs to the default
// branch's commit. Its annotations and GITHUB_REF then point at the wrong files.
func (e event) runsOnDefaultBranch() bool {
	return e.name == "workflow_run" || e.name == "issue_comment"
}

func (e event) lacks(key string) error {
	return fmt.Errorf("the payload of this %s event has no %s", e.name, key)
}
