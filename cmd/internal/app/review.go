package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"mcplatch/cmd/internal/app/queue"
	"mcplatch/cmd/internal/app/store"
	"mcplatch/forge"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
)

// A review is one run of a task about one repository.
type review struct {
	*App
	task         queue.Task
	attempt      int
	installation installation
	display      display
	reviewer     forge.Reviewer
	// onProbe, if set, is called before probing, which is the slow part.
	onProbe func()
}

func (a *App) startReview(ctx context.Context, task queue.Task, attempt int) (*review, error) {
	installation, err := a.host.installation(ctx, task.Installation, false)
	if err != nil {
		return nil, err
	}
	repository, err := installation.Repository(task.Repository)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", forge.ErrRejected, err.Error())
	}
	display, err := installation.guard(ctx, task.Repository)
	if err != nil {
		return nil, err
	}
	r := &review{App: a, task: task, attempt: attempt, installation: installation, display: display}
	r.reviewer = forge.Reviewer{
		Repository: repository, Overrides: a.config.Overrides, NewProber: r.newProber, NewPackageChecker: a.newPackageChecker, Hosted: true,
	}
	return r, nil
}

// judge runs a review under the organisation's policy. Whatever stops it comes
// back as an incomplete result, so that nothing passes unjudged.
func (r *review) judge(ctx context.Context, commit string, run func() (*forge.Result, error)) *forge.Result {
	unjudged := func(what, why string, fault error) *forge.Result {
		report := gate.Inventory(&scan.Evidence{Gaps: []scan.Gap{{What: what, Why: why}}})
		report.Change = r.task.Kind != queue.Inventory
		return &forge.Result{Report: report, Commit: commit, Partial: true, Fault: fault}
	}
	err := r.loadFloor(ctx)
	home := policyRepository(r.task.Repository)
	if broken, ok := errors.AsType[*brokenFile](err); ok {
		// The parser's message may quote a private repository, so only the log gets it.
		r.log.Warn("an organisation's policy is invalid", "repository", home, "error", broken.cause)
		return unjudged("the organisation's policy", fmt.Sprintf("%s in %s %s", broken.path, home, broken.advice), nil)
	} else if err != nil {
		return unjudged("the organisation's policy", fmt.Sprintf("%s could not be read: %v", home, err), err)
	}
	result, err := run()
	if err != nil {
		return unjudged("the repository's policy", err.Error(), nil)
	}
	return result
}

// policyRepository names the repository that holds the policy for all of an owner's
// repositories.
func policyRepository(repository string) string {
	owner, _, _ := strings.Cut(repository, "/")
	return owner + "/.github"
}

func isPolicyRepository(repository string) bool {
	return strings.EqualFold(repository, policyRepository(repository))
}

// probeSettings takes the probe's budgets from a policy, and everything else from the
// operator. Tenants write policies, so they must not choose where the probe connects or what
// it runs on this machine.
func probeSettings(operator, asked policies.Probe) policies.Probe {
	settings := operator
	settings.Calls, settings.Timeout, settings.MaxServers = asked.Calls, asked.Timeout, asked.MaxServers
	settings.Pause = max(asked.Pause, asked.LongPause)
	return settings
}

func (r *review) newProber(asked policies.Probe) (gate.Prober, error) {
	prober, err := probe.New(probe.Options{Settings: probeSettings(r.network, asked)})
	if r.onProbe != nil {
		r.onProbe()
	}
	return cappedProber{prober, r.network.Mode, time.Now().Add(probingTime)}, err
}

// probingTime bounds all the probes of a review. A policy can ask for ten hours' worth.
const probingTime = 10 * time.Minute

// A cappedProber holds to the operator's --probe, which an organisation's floor
// would otherwise raise, and to a deadline.
type cappedProber struct {
	gate.Prober
	most     policies.ProbeMode
	deadline time.Time
}

func (p cappedProber) Probe(ctx context.Context, ref scan.Ref, mode policies.ProbeMode) *scan.Observation {
	if p.most == policies.ProbeOff || mode == policies.ProbeCalls {
		mode = p.most
	}
	ctx, cancel := context.WithDeadline(ctx, p.deadline)
	defer cancel()
	seen := p.Prober.Probe(ctx, ref, mode)
	if ctx.Err() != nil {
		seen.Gaps = append(seen.Gaps, scan.Gap{Why: "the App's time for one review's probes ran out; split the change, or lower the policy's probe settings"})
	}
	return seen
}

func (r *review) commit(ctx context.Context) error {
	numbers, err := r.reviewer.PullRequestsAt(ctx, r.task.Commit)
	var tasks []queue.Task
	for _, number := range numbers {
		tasks = append(tasks, store.Pull{Installation: r.task.Installation, Repository: r.task.Repository, Number: number}.Task())
	}
	return errors.Join(err, r.queue.Want(ctx, tasks...))
}

func (r *review) group(ctx context.Context) error {
	g := r.task.Group
	result := r.judge(ctx, r.task.Commit, func() (*forge.Result, error) {
		return r.reviewer.MergeGroup(ctx, forge.MergeGroup{
			BaseRef: g.BaseRef, BaseSHA: g.BaseSHA, HeadRef: g.HeadRef, HeadSHA: r.task.Commit,
			Stored: func(ctx context.Context, number int) (forge.Request, error) {
				stored, err := r.store.Pull(ctx, r.task.Repository, number)
				if err != nil {
					return forge.Request{}, err
				}
				prior, err := r.loadPrior(ctx, forge.PullRequest{Number: number, Author: forge.Account{ID: stored.AuthorID}, Created: stored.Created})
				return prior.request, err
			},
		})
	})
	if r.awaitsRetry(result) {
		return result.Fault
	}
	return errors.Join(r.ignoreLastingRefusal(result.Fault), r.display.show(ctx, conclusionOf(result)))
}

// awaitsRetry reports whether an incomplete result is held back because the next attempt may
// complete it. A failed check would throw a group out of its merge queue.
func (r *review) awaitsRetry(result *forge.Result) bool {
	return result.Report.Verdict == scan.Incomplete && result.Fault != nil &&
		(r.attempt < minAttempts || errors.As(result.Fault, new(*forge.LimitError)))
}

// ignoreLastingRefusal drops an error once the forge has refused several attempts. It is for the
// parts of a review that the check does not depend on.
func (r *review) ignoreLastingRefusal(err error) error {
	if r.attempt >= minAttempts && refused(err) {
		r.log.Warn("the forge refuses part of a review", "task", r.task.String(), "error", err)
		return nil
	}
	return err
}
