package queue

import (
	"fmt"
	"strings"
)

// Kind says what a [Task] does.
type Kind string

// The kinds of task. Their names are stored.
const (
	ReviewPull        Kind = "pull"          // Repository, Number
	ReviewCommit      Kind = "commit"        // Repository, Commit: the pull requests at that head
	ReviewGroup       Kind = "group"         // Repository, Commit, Group
	Inventory         Kind = "inventory"     // Repository
	Follow            Kind = "follow"        // Repository, and perhaps the Commit before a push: reads its pushes from the forge
	SyncInstallation  Kind = "installation"  // lists its repositories
	ApplyPolicy       Kind = "policy"        // Repository, or none for the organisation: its policy or pins have changed
	ListInstallations Kind = "installations" // of the whole App
	CatchUp           Kind = "catch-up"      // on missed deliveries
	SendAlert         Kind = "alert"         // Alert, Sink
	Prune             Kind = "prune"
)

// A Task names something to bring up to date, such as a pull request. Its state
// is read when the task runs, so tasks may come in any order, and one run meets
// all the requests made before it began.
type Task struct {
	Kind         Kind   `json:"kind"`
	Installation int64  `json:"installation,omitempty"`
	Repository   string `json:"repository,omitempty"`
	Number       int    `json:"number,omitempty"`
	Commit       string `json:"commit,omitempty"`
	Group        Group  `json:"group,omitzero"`
	Alert        string `json:"alert,omitempty"`
	Sink         string `json:"sink,omitempty"`
}

// A Group identifies an entry of a merge queue, together with its commit.
type Group struct {
	BaseRef string `json:"base_ref"`
	BaseSHA string `json:"base_sha"`
	HeadRef string `json:"head_ref"`
}

// String is the task's name. Tasks with one name never run at the same time.
func (t Task) String() string {
	switch t.Kind {
	case ReviewPull:
		return fmt.Sprintf("%s %s#%d", t.Kind, strings.ToLower(t.Repository), t.Number)
	case SyncInstallation, ApplyPolicy:
		return strings.TrimSpace(fmt.Sprintf("%s %d %s", t.Kind, t.Installation, strings.ToLower(t.Repository)))
	}
	return strings.Join(strings.Fields(fmt.Sprintln(t.Kind, strings.ToLower(t.Repository), t.Commit, t.Alert, t.Sink)), " ")
}
