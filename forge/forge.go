// Package forge reviews pull requests, merge groups and branches on a code
// host. It adds history, permissions and approvals to the gate's evidence and
// publishes the report. An adapter, such as package github or gitea, supplies the
// [Repository]; nothing here knows a host's API.
package forge

import (
	"context"
	"errors"
	"time"

	"mcplatch/forge/burst"
	"mcplatch/scan"
)

// The names under which results are published.
const (
	StatusContext = "mcplatch"
	Label         = "mcplatch: blocked"
	SARIFCategory = "mcplatch"
)

// An adapter's errors wrap one of these where it applies. After any other
// error, a write may or may not have happened.
var (
	ErrNotFound = errors.New("not found")
	ErrDenied   = errors.New("not permitted")
	ErrRejected = errors.New("rejected") // the request's content, so repeating it will not help
)

// ErrNoMergeBase is wrapped by [Code.Compare] when the host has both commits, and cannot say
// where they parted.
var ErrNoMergeBase = errors.New("the merge base is unknown")

// A LimitError says that the host takes no further request for now.
type LimitError struct {
	Until time.Time
}

func (e *LimitError) Error() string {
	return "rate limited until " + e.Until.UTC().Format("15:04:05 MST")
}

// A Repository is everything that a review needs of one repository. Each part
// can be wrapped or replaced on its own.
type Repository struct {
	Name         string // owner/name
	Host         *Host  // nil for [GitHub]
	Code         Code
	Pulls        Pulls
	People       People
	Conversation Conversation
	Marks        Marks
	Alerts       Alerts
	Issues       Issues
	History      burst.History
}

// RepositoryInfo is what a host says about a repository.
type RepositoryInfo struct {
	ID            int64  // stays through a rename or a transfer; a new repository of the same name has another
	Name          string // owner/name, as it is now
	Private       bool
	DefaultBranch string
}

// Code reads commits.
type Code interface {
	// Tree costs nothing until it is listed or read.
	Tree(commit string) scan.Tree
	Tip(ctx context.Context, branch string) (commit string, err error)
	Compare(ctx context.Context, base, head string) (Comparison, error)
	// Preload fetches many files of a commit at once, where that pays, and
	// returns those that would still cost a request each.
	Preload(ctx context.Context, commit string, files []scan.File) (missing []scan.File)
}

// A Thrifty is [Code] on a host that rations requests. Its methods change what a review costs,
// and never what it finds.
type Thrifty interface {
	// Unpack may download the head of the last comparison, so that neither side has to be listed.
	Unpack(ctx context.Context, head string)
	// Glance may preload files of a pull request's head, and see its comments in the same request.
	// It is true only if it has seen that none starts with the marker.
	Glance(ctx context.Context, pull PullRequest, marker string, files []scan.File) (unmarked bool)
	// FurtherPatches is [Pulls.Patches], but may leave out those that a comparison gave.
	FurtherPatches(ctx context.Context, number int, known []Patch) ([]Patch, error)
}

// A Log is [Code] that can tell how a branch came to be. Without one, pushes are not traced.
type Log interface {
	// Revisions lists the commits in a commit's history that change a file, the latest first.
	Revisions(ctx context.Context, commit, path string) ([]Revision, error)
	// Merged reports whether a commit came with a pull request that was merged.
	Merged(ctx context.Context, commit string) (bool, error)
}

// A Revision is a commit with its parents.
type Revision struct {
	ID      string
	Parents []string
}

// A Comparison says how a head commit differs from its merge base with another.
// Its lists may be cut short, so they are hints: the trees say what changed.
type Comparison struct {
	MergeBase string
	Patches   []Patch
	Commits   []Commit
}

// A Patch is the change to one file.
type Patch struct {
	Path    string
	Blob    string // the id of the content after the change, if known
	Hunks   string // empty when the host withholds them or cuts them short
	Renamed bool
}

// A Commit is one commit of a [Comparison].
type Commit struct {
	ID      string
	Message string
}

// Pulls reads pull requests.
type Pulls interface {
	Get(ctx context.Context, number int) (PullRequest, error)
	// Open lists at most limit open pull requests, last updated first.
	Open(ctx context.Context, limit int) ([]PullRequest, error)
	// Patches lists as many of a pull request's files as the host will.
	Patches(ctx context.Context, number int) ([]Patch, error)
	// Queued returns the numbers of the pull requests that some commits of a
	// branch's merge queue come from, as far as the host can tell.
	Queued(ctx context.Context, branch string, commits []Commit) ([]int, error)
}

// A PullRequest is a proposed change as the host describes it.
type PullRequest struct {
	Number  int
	Author  Account
	Created time.Time
	Updated time.Time // zero when unknown
	Open    bool
	Merged  bool
	// Base is where BaseBranch stood at the last push; it may have moved since.
	Base, BaseBranch string
	SideBranch       bool   // BaseBranch is known not to be the default branch
	StackBase        string // where the stack is headed, if this is a layer of one; a list may not say
	Head             string
	Ref              string // the ref that code scanning knows Head by
	Fork             bool   // the head is in another repository, or a deleted one
	Member           bool   // the author belongs to the repository or its organisation
	Private          bool   // the repository is not public
	Internal         bool   // yet all of its owner's members can read it, or all who sign in
	ChangedFiles     int    // zero when unknown
	Labels           []string
	NoComments       bool // it is known to have none
	Commented        bool // it probably has some
	// HomeID and Home are the id and the present owner/name of the repository that it is proposed to.
	HomeID int64
	Home   string
}

// An Account is a person or a bot. Logins change hands; ids do not.
type Account struct {
	ID    int64
	Login string
	Bot   bool
}

// People answers questions about accounts.
type People interface {
	CanWrite(ctx context.Context, account Account) (bool, error)
	// Self returns the person whose token is in use, or the zero Account for a bot's.
	Self(ctx context.Context) (Account, error)
}

// Conversation reads and writes what is said on a pull request. Its lists are
// whole and oldest first.
type Conversation interface {
	Comments(ctx context.Context, number int) ([]Comment, error)
	// Reviews leaves out pending and dismissed ones.
	Reviews(ctx context.Context, number int) ([]Comment, error)
	LineComments(ctx context.Context, number int) ([]Comment, error)
	// SaveComment replaces the comment with that id, or adds one if id is zero.
	SaveComment(ctx context.Context, number int, id int64, body string) error
	// AddLineComments adds all the comments or none. One about a whole file
	// must be sent alone.
	AddLineComments(ctx context.Context, number int, commit string, comments []LineComment) error
}

// A Comment is a comment, a review, or the text of an issue.
type Comment struct {
	ID     int64 // an issue's number
	Author Account
	Body   string
	Edited bool
	// MayBeEdited is set where the host does not show edits.
	MayBeEdited bool
	// Doubt says why the host cannot vouch that the text is its author's, and what to do instead.
	// Such a comment approves nothing.
	Doubt   string
	Created time.Time
}

// A LineComment is a comment on a line of the diff, or on a file if Line is zero.
type LineComment struct {
	Path string
	Line int
	Body string
}

// Marks shows a verdict on a commit or a pull request.
type Marks interface {
	// Status returns the verdict that a commit shows; empty if it has none.
	Status(ctx context.Context, commit string) (scan.Verdict, error)
	SetStatus(ctx context.Context, commit string, verdict scan.Verdict, description, detailsURL string) error
	SetLabel(ctx context.Context, number int, on bool) error
	Close(ctx context.Context, number int) error
}

// A StatusLog is [Marks] that can tell what a commit's statuses have said.
type StatusLog interface {
	// StatusDescriptions lists those of mcplatch's status, the latest first.
	StatusDescriptions(ctx context.Context, commit string) ([]string, error)
}

// Alerts is the host's code scanning.
type Alerts interface {
	Upload(ctx context.Context, ref, commit string, sarif []byte) error
	// OpenAlerts lists mcplatch's own.
	OpenAlerts(ctx context.Context, ref string) ([]Alert, error)
}

// An Alert is an open code-scanning alert.
type Alert struct {
	Rule string
	Path string
}

// Issues keeps the tracking issue.
type Issues interface {
	// OpenIssues may leave out any that SaveIssue did not open.
	OpenIssues(ctx context.Context) ([]Comment, error)
	// ClosedIssues may leave out all but the latest that SaveIssue opened.
	ClosedIssues(ctx context.Context) ([]Comment, error)
	// SaveIssue replaces the issue with that number, or opens one if it is zero.
	SaveIssue(ctx context.Context, number int, title, body string, open bool) error
}
