// Package localprobe probes configured servers on the user's own machine. Unlike a
// scan it can start their commands and send their credentials, but only once
// the user has agreed.
package localprobe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mcplatch/cmd/internal/signin"
	"mcplatch/internal/artifact"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

const probesAtOnce = 16

// A Target is a server to probe.
type Target struct {
	Ref  scan.Ref
	Root string // the directory that its client works in
	// Trusted means that the user has already agreed to whatever it takes.
	Trusted bool
	// Warnings are shown with the question. They are safe for a terminal.
	Warnings []string
}

// Credentials are what the user gives on the command line.
type Credentials struct {
	Env    map[string]string
	Header http.Header
	OAuth  bool
	// These go ahead of the entry's own oauth keys. With no id in either, a client is registered on the spot.
	OAuthClientID, OAuthClientSecret string
	OAuthCallbackPort                uint16
}

// Options steer [All].
type Options struct {
	Settings policies.Probe
	// Own holds the settings for probes with the user's rights. They must not
	// come from a repository, whose proxy could collect the credentials.
	Own         policies.Probe
	Credentials Credentials
	Console     Console
	// Ask is false when nobody is there to answer. Only trusted targets are then
	// started or sent credentials.
	Ask      bool
	Progress func(server, step string)
}

// A Result is the outcome of probing one target.
type Result struct {
	*scan.Observation
	Secrets  []string // the user's values that the server was given
	SignedIn bool     // a remote server was sent them
	// Withheld is true when its command was not started, or its credentials
	// not sent, for want of the user's consent.
	Withheld bool
}

// All asks about each target in turn, and then probes them side by side.
func All(ctx context.Context, targets []Target, o Options) ([]Result, error) {
	var done atomic.Int32
	if show := o.Progress; show != nil && len(targets) > 1 {
		o.Progress = func(server, step string) {
			show(server, fmt.Sprintf("%s (%d of %d done)", step, done.Load(), len(targets)))
		}
	}
	anonymous, err := probe.New(probe.Options{Settings: o.Settings, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	asUser, err := probe.New(probe.Options{Settings: o.Own, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	jobs := make([]*job, len(targets))
	for i, target := range targets {
		jobs[i] = &job{Target: target, options: o, plan: newPlan(target, o.Credentials)}
		if err := jobs[i].prepare(ctx); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(jobs))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, j := range jobs {
		probes.Go(func() error {
			results[i] = j.run(ctx, anonymous, asUser)
			done.Add(1)
			return ctx.Err()
		})
	}
	return results, probes.Wait()
}

// A job is the probe of one target.
type job struct {
	Target
	options  Options
	plan     *plan
	client   signin.Client
	signedIn *signin.Handler
	agreed   bool
	withheld bool
	obstacle string // why the plan is not carried out
}

func (j *job) sandboxed() bool { return j.options.Settings.Sandbox && artifact.FitsSandbox(j.Ref) }

// prepare gets the user's consent if the plan needs it, and then signs in if
// asked to.
func (j *job) prepare(ctx context.Context) (err error) {
	signIn := j.options.Credentials.OAuth && j.Ref.URL != ""
	if j.options.Settings.Mode == policies.ProbeOff || j.sandboxed() || !j.plan.needsConsent() && !signIn {
		return nil
	}
	if signIn {
		j.planSignIn()
	}
	question, withheld := "Go ahead?", "its credentials were not sent"
	if j.plan.own.Command != nil {
		question, withheld = "It runs as you, outside any sandbox. Go ahead?", "its command was not started"
	}
	if len(j.plan.missing) > 0 && (j.Trusted || j.options.Ask) {
		j.obstacle = "it needs a value for " + strings.Join(j.plan.missing, ", ") + "; set it in the environment or with --env"
		return nil
	}
	if j.agreed, err = j.consent(ctx, question); err != nil {
		return err
	}
	if !j.agreed {
		j.withheld, j.obstacle = true, withheld
	} else if signIn {
		if err := j.signIn(ctx); err != nil {
			return fmt.Errorf("signing in to %s: %w", Label(j.Ref), err)
		}
	}
	return nil
}

func (j *job) consent(ctx context.Context, question string) (bool, error) {
	if !j.Trusted && !j.options.Ask {
		return false, nil
	}
	console := j.options.Console
	fmt.Fprint(console.Out, j.plan.describe(j.Ref))
	for _, warning := range j.Warnings {
		fmt.Fprintln(console.Out, " ", warning)
	}
	defer fmt.Fprintln(console.Out)
	if j.Trusted {
		return true, nil
	}
	agreed, err := console.Confirm(ctx, question)
	if errors.Is(err, ErrNoAnswer) {
		return false, nil
	}
	return agreed, err
}

func (j *job) run(ctx context.Context, anonymous, asUser *probe.Prober) Result {
	result := Result{Observation: &scan.Observation{}, Secrets: j.plan.secrets, Withheld: j.withheld}
	switch {
	case j.options.Settings.Mode == policies.ProbeOff:
		result.Gaps = []scan.Gap{{Why: "probing is turned off", Expected: true}}
	case j.agreed:
		result.Observation = asUser.ProbeOwn(ctx, j.Ref.Name, j.plan.own, j.options.Own.Mode)
		result.Secrets = j.secrets()
		if result.SignedIn = j.Ref.URL != ""; result.SignedIn {
			// A scan probes without credentials and may be offered other definitions. The pin
			// must hold those too.
			merge(result.Observation, anonymous.Probe(ctx, j.Ref, j.options.Settings.Mode))
		}
	case j.Ref.URL != "" || j.obstacle == "":
		result.Observation = anonymous.Probe(ctx, j.Ref, j.options.Settings.Mode)
	}
	if j.obstacle != "" && !result.Listed {
		result.Gaps = slices.DeleteFunc(result.Gaps, func(gap scan.Gap) bool { return gap.Expected })
	}
	if j.obstacle != "" {
		result.Gaps = append(result.Gaps, scan.Gap{Why: j.obstacle, Expected: true})
	}
	for i := range result.Gaps {
		result.Gaps[i].Why = text.Redact(result.Gaps[i].Why, result.Secrets...)
	}
	return result
}

// merge adds what only the other observation saw.
func merge(into, other *scan.Observation) {
	for _, difference := range pin.Diff(into.Definitions, other.Definitions) {
		if difference.After != nil {
			into.Definitions = append(into.Definitions, scan.Definition{Kind: difference.Kind, Name: difference.Name, Raw: difference.After})
		}
	}
	for _, d := range other.Definitions {
		if d.Kind == scan.CallResult {
			into.Definitions = append(into.Definitions, d)
		}
	}
	into.Turns = append(into.Turns, other.Turns...)
	into.Calls, into.Succeeded = into.Calls+other.Calls, into.Succeeded+other.Succeeded
}

// OwnSettings returns the settings for probes with the user's rights: the
// network as the flags give it, and no tool calls unless the flags ask for them.
func OwnSettings(settings policies.Probe, flags policies.Overrides) policies.Probe {
	settings.Proxy, settings.CAFile, settings.AllowHosts = flags.Proxy, flags.CAFile, flags.AllowHosts
	if flags.Probe == "" && settings.Mode == policies.ProbeCalls {
		settings.Mode = policies.ProbeList
	}
	return settings
}

// Conceal takes the user's values out of findings that quote a server.
func Conceal(findings []scan.Finding, results []Result) {
	var secrets []string
	for _, result := range results {
		secrets = append(secrets, result.Secrets...)
	}
	redactor := text.NewRedactor(secrets...)
	for i := range findings {
		f := &findings[i]
		for _, s := range []*string{&f.Tool, &f.Message, &f.Evidence, &f.Before, &f.After, &f.Fix} {
			*s = redactor.Redact(*s)
		}
	}
}
