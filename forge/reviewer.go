package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcplatch/forge/burst"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/probe"
)

// A Reviewer judges what happens in one repository and publishes the results.
//
// Its methods return an error only for an invalid policy or setting. A failed
// read is a gap in the report, and a failed write is a notice or a warning.
type Reviewer struct {
	Repository Repository
	PolicyPath string           // empty for the usual place
	Preset     *policies.Policy // if set, used in place of the repository's policy
	Overrides  policies.Overrides
	Floor      *policies.Policy // an organisation's minimum; no other field can go below it
	SharedPins []scan.Pin
	// NewPackageChecker replaces the client that asks registries.
	NewPackageChecker func(*policies.Policy) (gate.PackageChecker, error)
	// NoSandboxForForks keeps a fork's packages from being run, whatever the policy says.
	NoSandboxForForks bool
	// Hosted is for a service whose readers cannot pass flags or change the token. Advice that
	// takes either then refers them to the operator.
	Hosted bool
	// NewProber replaces the real probe.
	NewProber  func(policies.Probe) (gate.Prober, error)
	Publish    Publish
	DetailsURL string           // where the commit status links to
	Now        func() time.Time // nil for the real clock
}

// Publish says where results go.
type Publish struct {
	Comment bool // the comment, review comments and the tracking issue
	Label   bool // and closing, where the policy asks for that
	Status  bool
	SARIF   bool
}

// A Result is the outcome of one review.
type Result struct {
	Report *scan.Report
	Pull   PullRequest // zero for a branch or a merge group
	Commit string      // the one that was judged
	Quiet  bool        // it changes nothing that an agent runs or obeys
	// Partial marks a branch's results as not whole. Uploading them would close
	// alerts that still stand.
	Partial bool
	// Evidence is what a branch's report rests on; nil for any other review, or if the branch
	// could not be read. Unlike the report, it is not redacted.
	Evidence *scan.Evidence
	// StatusFailed is set when the commit status was asked for and not written.
	StatusFailed bool
	// Record says what the pull request adds, for a later [Request.Known].
	Record burst.PullRequest
	// Notices and Warnings are about the run. They may hold foreign text.
	Notices, Warnings []string
	// Fault joins the failures of the host that may be gone on a retry.
	Fault error
}

// A run is one review in progress.
type run struct {
	*Reviewer
	*Result
	prober      gate.Prober      // made on first use, unless it is shared
	self        *Account         // likewise
	writeAccess map[int64]access // by account, as far as asked
}

// An access is the host's answer to whether an account can write.
type access struct {
	granted bool
	err     error
}

func (r *Reviewer) start(commit string) *run {
	return &run{Reviewer: r, Result: &Result{Commit: commit}, writeAccess: map[int64]access{}}
}

func (r *run) notice(format string, args ...any) {
	if notice := fmt.Sprintf(format, args...); !slices.Contains(r.Notices, notice) {
		r.Notices = append(r.Notices, notice)
	}
}

// warn records a failure that leaves the verdict as it is.
func (r *run) warn(what string, err error) {
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s: %v.", what, err))
	r.fault(err)
}

func (r *run) fault(err error) {
	if !errors.Is(err, ErrRejected) && !refused(err) {
		r.Fault = errors.Join(r.Fault, err)
	}
}

// refused is true for a missing permission, which a host may report as not found.
func refused(err error) bool { return errors.Is(err, ErrDenied) || errors.Is(err, ErrNotFound) }

// reportWrite adds a notice or a warning for a failed write, and reports whether the write
// worked. The notice names the permission that the write needs.
func (r *run) reportWrite(what, permission string, err error) bool {
	if refused(err) {
		if r.Pull.Fork {
			permission += r.needs().OnForks
		}
		r.notice("Could not %s (%v). That takes %s. The verdict is the same.", what, err, permission)
	} else if err != nil {
		r.warn("Could not "+what, err)
	}
	return err == nil
}

// endUnread ends a review that could not read what it was to judge.
func (r *run) endUnread(what string, err error) {
	why := err.Error() + "; run the check again"
	if refused(err) {
		why = err.Error() + "; check that the token has " + r.needs().Read
	}
	r.Fault = errors.Join(r.Fault, err)
	r.Report = gate.Inventory(&scan.Evidence{Gaps: []scan.Gap{{What: what, Why: why}}})
}

// A settingsError is the fault of the policy or the inputs, not of the host.
type settingsError struct{ error }

func (e settingsError) Unwrap() error { return e.error }

func isSettingsError(err error) bool { return errors.As(err, new(settingsError)) }

// collect loads the policy and reads the trees. If the repository's policy is
// policyErr, the evidence is gathered under the strict one and comes with the error.
func (r *run) collect(ctx context.Context, in gate.Input) (*scan.Evidence, *policies.Policy, error) {
	in.PolicyPath, in.SharedPins = r.PolicyPath, r.SharedPins
	policy := r.Preset
	var policyErr, err error
	if policy == nil {
		if policy, err = gate.LoadPolicy(ctx, in); errors.As(err, new(*policies.Error)) {
			policyErr = settingsError{err}
			policy, _ = policies.Preset("strict")
		} else if err != nil {
			return nil, nil, err
		}
	}
	if keys := policy.AtLeast(r.Floor).Overruled(); len(keys) > 0 && policyErr == nil {
		r.notice("The organisation's policy overrules this repository's `%s`.", strings.Join(keys, "`, `"))
	}
	if policy, err = policy.With(r.Overrides); err != nil {
		return nil, nil, settingsError{err}
	}
	if r.Floor != nil {
		policy = policy.AtLeast(r.Floor)
	}
	evidence, err := gate.Collect(ctx, in, policy)
	if err != nil {
		return nil, nil, err
	}
	if r.Now != nil {
		evidence.Now = r.Now()
	}
	return evidence, policy, policyErr
}

func (r *run) observe(ctx context.Context, evidence *scan.Evidence, policy *policies.Policy) (err error) {
	if r.prober == nil {
		if r.prober, err = r.newProber(policy.Probe); err != nil {
			return settingsError{err}
		}
	}
	if err := r.checkPackages(ctx, evidence, policy); err != nil {
		return err
	}
	gate.Observe(ctx, evidence, policy, r.prober)
	return nil
}

func (r *Reviewer) newProber(settings policies.Probe) (gate.Prober, error) {
	if r.NewProber != nil {
		return r.NewProber(settings)
	}
	return probe.New(probe.Options{Settings: settings})
}

// canWrite asks once for each account. When the host does not say, the answer is no.
func (r *run) canWrite(ctx context.Context, account Account) bool {
	if known, asked := r.writeAccess[account.ID]; asked && account.ID != 0 {
		return known.granted
	}
	can, err := r.Repository.People.CanWrite(ctx, account)
	if err != nil {
		r.warn("Could not learn whether `"+account.Login+"` has write access", err)
	}
	r.writeAccess[account.ID] = access{can && err == nil, err}
	return r.writeAccess[account.ID].granted
}
