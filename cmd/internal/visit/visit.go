// Package visit probes configured servers on the user's own machine. Unlike a
// scan it can start their commands and send their credentials, but only once
// the user has agreed.
package visit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

const probesAtOnce = 8

// A Target is a server to look at.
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
	Env           map[string]string
	Header        http.Header
	OAuth         bool
	OAuthClientID string // empty to register a client on the spot
}

// Options steer [All].
type Options struct {
	Settings policies.Probe
	// Own holds the settings for probes with the user's rights. They must not
	// come from a repository, whose proxy could collect the credentials.
	Own         policies.Probe
	Credentials Credentials
	Console     Console
	// Ask is false where nobody can answer: what is not trusted is not done.
	Ask      bool
	Progress func(server, step string)
}

// A Result is what a look at one target gave.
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
	stranger, err := probe.New(probe.Options{Settings: o.Settings, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	owner, err := probe.New(probe.Options{Settings: o.Own, Progress: o.Progress})
	if err != nil {
		return nil, err
	}
	visits := make([]*visit, len(targets))
	for i, target := range targets {
		visits[i] = &visit{Target: target, options: o, plan: newPlan(target, o.Credentials)}
		if err := visits[i].prepare(ctx); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(visits))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, v := range visits {
		probes.Go(func() error {
			results[i] = v.run(ctx, stranger, owner)
			return ctx.Err()
		})
	}
	return results, probes.Wait()
}

type visit struct {
	Target
	options  Options
	plan     *plan
	agreed   bool
	withheld bool
	obstacle string // why the plan is not carried out
}

func (v *visit) sandboxed() bool {
	pkg := v.Ref.Launch.Package
	return v.options.Settings.Sandbox && v.Ref.URL == "" && pkg != nil && (pkg.Registry == "npm" || pkg.Registry == "pypi")
}

// prepare settles whether the plan is carried out, and signs in if it is.
func (v *visit) prepare(ctx context.Context) (err error) {
	signIn := v.options.Credentials.OAuth && v.Ref.URL != ""
	if v.options.Settings.Mode == policies.ProbeOff || v.sandboxed() || !v.plan.needsConsent() && !signIn {
		return nil
	}
	if signIn {
		v.plan.show("sends", "the token that signing in gives")
	}
	question, withheld := "Go ahead?", "its credentials were not sent"
	if v.plan.own.Command != nil {
		question, withheld = "It runs as you, outside any sandbox. Go ahead?", "its command was not started"
	}
	if len(v.plan.missing) > 0 && (v.Trusted || v.options.Ask) {
		v.obstacle = "it needs a value for " + strings.Join(v.plan.missing, ", ") + "; set it in the environment or with --env"
		return nil
	}
	if v.agreed, err = v.consent(ctx, question); err != nil {
		return err
	}
	if !v.agreed {
		v.withheld, v.obstacle = true, withheld
	} else if signIn {
		if err := v.signIn(ctx); err != nil {
			return fmt.Errorf("signing in to %s: %w", Label(v.Ref), err)
		}
	}
	return nil
}

func (v *visit) consent(ctx context.Context, question string) (bool, error) {
	if !v.Trusted && !v.options.Ask {
		return false, nil
	}
	console := v.options.Console
	fmt.Fprint(console.Out, v.plan.describe(v.Ref))
	for _, warning := range v.Warnings {
		fmt.Fprintln(console.Out, " ", warning)
	}
	defer fmt.Fprintln(console.Out)
	if v.Trusted {
		return true, nil
	}
	agreed, err := console.Confirm(ctx, question)
	if errors.Is(err, ErrNoAnswer) {
		return false, nil
	}
	return agreed, err
}

func (v *visit) run(ctx context.Context, stranger, owner *probe.Prober) Result {
	result := Result{Observation: &scan.Observation{}, Secrets: v.plan.secrets, Withheld: v.withheld}
	switch {
	case v.options.Settings.Mode == policies.ProbeOff:
		result.Gaps = []scan.Gap{{Why: "probing is turned off", Expected: true}}
	case v.agreed:
		result.Observation = owner.ProbeOwn(ctx, v.Ref.Name, v.plan.own, v.options.Own.Mode)
		if result.SignedIn = v.Ref.URL != ""; result.SignedIn {
			// A scan has no credentials, and must find what it is shown in the pin.
			merge(result.Observation, stranger.Probe(ctx, v.Ref, v.options.Settings.Mode))
		}
	case v.Ref.URL != "" || v.obstacle == "":
		result.Observation = stranger.Probe(ctx, v.Ref, v.options.Settings.Mode)
	}
	if v.obstacle != "" && !result.Listed {
		result.Gaps = slices.DeleteFunc(result.Gaps, func(gap scan.Gap) bool { return gap.Expected })
	}
	if v.obstacle != "" {
		result.Gaps = append(result.Gaps, scan.Gap{Why: v.obstacle, Expected: true})
	}
	for i := range result.Gaps {
		result.Gaps[i].Why = text.Redact(result.Gaps[i].Why, result.Secrets...)
	}
	return result
}

func merge(into, other *scan.Observation) {
	for _, change := range pin.Diff(into.Definitions, other.Definitions) {
		if change.After != nil {
			into.Definitions = append(into.Definitions, scan.Definition{Kind: change.Kind, Name: change.Name, Raw: change.After})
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
