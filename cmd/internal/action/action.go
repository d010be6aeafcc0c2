// Package action is the GitHub Action: it turns a workflow's event into a call
// to a forge.Reviewer, and the result into what the runner shows.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"mcplatch/cmd/internal/exit"
	"mcplatch/forge"
	"mcplatch/forge/github"
	"mcplatch/policies"
	"mcplatch/sarif"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// step is one run of the Action.
type step struct {
	runner
	event    event
	inputs   inputs
	reviewer *forge.Reviewer
}

// outcome is the result of handling an event.
type outcome struct {
	// results decide the verdict. With none, skipped says why.
	results []*forge.Result
	skipped string
	// swept are open pull requests that were judged again. Their verdicts are
	// published on them, and are not this run's.
	swept []*forge.Result
	// unfinished is work that could not be done, outside any report.
	unfinished error
}

// Run handles the event that the variables describe, and returns the exit status.
func Run(ctx context.Context, getenv func(string) string, log io.Writer) int {
	// The first SARIF log takes a millisecond to prepare for, which can pass while GitHub answers.
	go func() { _ = sarif.Write(io.Discard, &scan.Report{}, sarif.Options{}) }()
	s := &step{runner: runner{getenv, log}}
	err := s.prepare()
	var done outcome
	if err == nil {
		done, err = s.judge(ctx)
	}
	if err != nil {
		s.showRefusal(err)
		return exit.Usage
	}
	s.show(&done)
	if done.verdict() == scan.Fail && !s.inputs.failJob && done.statusWritten() {
		return exit.Pass
	}
	return exit.Of(done.verdict())
}

func (s *step) prepare() (err error) {
	if s.event, err = readEvent(s.runner); err != nil {
		return err
	}
	if s.inputs, err = readInputs(s.runner, s.event); err != nil {
		return err
	}
	client, err := github.New(github.Options{APIURL: s.getenv("GITHUB_API_URL"), Token: s.inputs.token, HasGraphQL: s.getenv("GITHUB_GRAPHQL_URL") != ""})
	if err != nil {
		return fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	name := cmp.Or(s.getenv("GITHUB_REPOSITORY"), s.event.Repository.FullName)
	repository, err := client.Repository(name)
	if err != nil {
		return fmt.Errorf("GITHUB_REPOSITORY: %w", err)
	}
	in := s.inputs
	if in.status && s.event.head() != "" { // the open pull requests are listed anyway
		repository.Pulls = &listedPulls{Pulls: repository.Pulls, event: s.event, now: time.Now}
	}
	s.reviewer = &forge.Reviewer{
		Repository: repository, PolicyPath: in.policyPath, Preset: in.preset, Overrides: in.overrides, Floor: in.floor,
		NewProber: (&sandboxHost{runner: s.runner, limitFile: userNamespaceLimit}).newProber,
		Publish:   forge.Publish{Comment: in.comment, Label: in.label, Status: in.status, SARIF: in.uploadSARIF},
	}
	// Only the workflow's own input lets a stranger's code run beside a token that can write.
	s.reviewer.NoSandboxForForks = !s.event.runsProposedWorkflow() && !in.overrides.Sandbox
	if server, run := s.getenv("GITHUB_SERVER_URL"), s.getenv("GITHUB_RUN_ID"); server != "" && run != "" {
		s.reviewer.DetailsURL = strings.TrimSuffix(server, "/") + "/" + name + "/actions/runs/" + run
	}
	return nil
}

// judge returns an error only for wrong usage or an invalid policy.
func (s *step) judge(ctx context.Context) (outcome, error) {
	switch e := s.event; e.name {
	case "pull_request", "pull_request_target":
		return s.pullRequest(ctx, e.PullRequest.Number, e.head())
	case "pull_request_review":
		// A review is judged even if it holds no command. This job's check shows on the pull request,
		// and a skipped run would turn it green.
		return s.pullRequest(ctx, e.PullRequest.Number, "")
	case "issue_comment":
		return s.comment(ctx)
	case "workflow_run":
		return s.workflowRun(ctx)
	case "merge_group":
		group := e.MergeGroup
		if group.BaseSHA == "" || group.HeadSHA == "" {
			return outcome{}, e.lacks("merge_group with base_sha and head_sha")
		}
		return outcomeOf(s.reviewer.MergeGroup(ctx, forge.MergeGroup{BaseRef: group.BaseRef, BaseSHA: group.BaseSHA, HeadRef: group.HeadRef, HeadSHA: group.HeadSHA}))
	case "push", "schedule", "workflow_dispatch":
		return s.branch(ctx)
	}
	return outcome{}, fmt.Errorf("mcplatch does not handle the event %q; run it on pull_request, pull_request_target, pull_request_review, "+
		"issue_comment, workflow_run, merge_group, push, schedule or workflow_dispatch", s.event.name)
}

func outcomeOf(result *forge.Result, err error) (outcome, error) {
	return outcome{results: []*forge.Result{result}}, err
}

func (s *step) pullRequest(ctx context.Context, number int, head string) (outcome, error) {
	if number <= 0 {
		return outcome{}, s.event.lacks("pull request number")
	}
	return outcomeOf(s.reviewer.PullRequest(ctx, forge.Request{Number: number, Head: head}))
}

// comment judges again when an approval is made, edited away or deleted. The
// payload only says when to look: approvals are read from the API.
func (s *step) comment(ctx context.Context) (outcome, error) {
	switch e := s.event; {
	case e.Issue.PullRequest == nil:
		return outcome{skipped: "the comment is not on a pull request"}, nil
	case e.Comment.User.Type == "Bot":
		return outcome{skipped: "the comment is a bot's"}, nil
	case !forge.HasCommand(e.Comment.Body) && !forge.HasCommand(e.Changes.Body.From):
		return outcome{skipped: "the comment holds no /mcplatch command"}, nil
	}
	return s.pullRequest(ctx, s.event.Issue.Number, "")
}

// workflowRun takes nothing from the finished run but its commit: the pull
// request may have written that run's workflow, conclusion and artifacts.
func (s *step) workflowRun(ctx context.Context) (outcome, error) {
	run := s.event.WorkflowRun
	if run.HeadSHA == "" {
		return outcome{}, s.event.lacks("workflow_run.head_sha")
	}
	if run.Event != "" && !strings.HasPrefix(run.Event, "pull_request") {
		return outcome{skipped: "the finished run was not a pull request's"}, nil
	}
	done := outcome{skipped: "no open pull request is at the finished run's commit"}
	var numbers []int
	numbers, done.unfinished = s.reviewer.PullRequestsAt(ctx, run.HeadSHA)
	// A status belongs to the commit. Where pull requests share one, each is
	// judged without posting, and then the worst again to post for all.
	reviewer := *s.reviewer
	reviewer.Publish.Status = s.inputs.status && len(numbers) == 1
	for _, number := range numbers {
		result, err := reviewer.PullRequest(ctx, forge.Request{Number: number, Head: run.HeadSHA})
		if err != nil {
			return done, err
		}
		done.results = append(done.results, result)
	}
	if worst := done.worst(); len(numbers) > 1 && s.inputs.status {
		again, err := s.reviewer.PullRequest(ctx, forge.Request{Number: worst.Pull.Number, Head: run.HeadSHA})
		if err != nil {
			return done, err
		}
		*worst = *again
	}
	return done, nil
}

// branch judges a whole tree. On a schedule, or when started by hand on the default branch, it
// also keeps the tracking issue and judges the open pull requests again.
func (s *step) branch(ctx context.Context) (outcome, error) {
	e := s.event
	ref := cmp.Or(e.Ref, s.getenv("GITHUB_REF"))
	switch {
	case ref == "":
		return outcome{}, e.lacks("ref, and GITHUB_REF is not set")
	case e.Deleted:
		return outcome{skipped: "the branch was deleted"}, nil
	case strings.HasPrefix(ref, "refs/tags/"):
		return outcome{skipped: "tags are not judged"}, nil
	}
	onDefault := e.Repository.DefaultBranch == "" || e.Repository.DefaultBranch == strings.TrimPrefix(ref, "refs/heads/")
	watching := e.name == "schedule" || e.name == "workflow_dispatch" && onDefault
	reviewer := *s.reviewer
	if watching { // nobody waits for it, so it can afford the longer pause
		reviewer.NewProber = func(settings policies.Probe) (gate.Prober, error) {
			settings.Pause = max(settings.Pause, settings.LongPause)
			return s.reviewer.NewProber(settings)
		}
	}
	done, err := outcomeOf(reviewer.Branch(ctx, forge.Branch{Ref: ref, Commit: e.After, Track: watching, Pushes: onDefault, Workflow: s.workflowPath()}))
	if err == nil && watching {
		done.swept, done.unfinished = s.reviewer.Sweep(ctx)
	}
	return done, err
}

// workflowPath takes the file out of OWNER/REPO/PATH@REF. It is empty for another repository's.
func (s *step) workflowPath() string {
	located, _, _ := strings.Cut(s.getenv("GITHUB_WORKFLOW_REF"), "@")
	if path, ok := strings.CutPrefix(located, s.reviewer.Repository.Name+"/"); ok {
		return path
	}
	return ""
}

// worst is the result that outputs and files describe; nil if there is none.
func (o outcome) worst() *forge.Result {
	for _, verdict := range []scan.Verdict{scan.Fail, scan.Incomplete, scan.Pass} {
		for _, result := range o.results {
			if result.Report.Verdict == verdict {
				return result
			}
		}
	}
	return nil
}

func (o outcome) verdict() scan.Verdict {
	switch worst := o.worst(); {
	case worst != nil && worst.Report.Verdict != scan.Pass:
		return worst.Report.Verdict
	case o.unfinished != nil:
		return scan.Incomplete
	}
	return scan.Pass
}

// statusWritten is false if a commit status was asked for and could not be set, or if work is
// unfinished.
func (o outcome) statusWritten() bool {
	for _, result := range o.results {
		if result.StatusFailed {
			return false
		}
	}
	return o.unfinished == nil
}
