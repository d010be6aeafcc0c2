package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/discover"
	"mcplatch/cmd/internal/localprobe"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
)

// inspectDiscovered judges the servers and skills in the user's own client configs.
func (f *inspectFlags) inspectDiscovered(cmd *cobra.Command, args []string, policy *policies.Policy) error {
	if len(args)+len(f.headers) > 0 || f.against != "" {
		return errors.New("--discover finds the servers itself; leave out files, URLs, commands, --header and --against")
	}
	found, err := discover.Servers(cmd.Context())
	if err != nil {
		return f.output.abandon(cmd, "your client configs", err)
	}
	var own scan.Inventory
	if !policy.ServersOnly {
		if own, err = discover.Own(cmd.Context()); err != nil {
			return f.output.abandon(cmd, "your skills and hooks", err)
		}
	}
	if len(found.Refs)+len(found.Gaps)+len(own.Subjects) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "No servers are set up for you in Claude Desktop, Claude Code, Cursor, VS Code or Windsurf.")
	}
	home, _ := os.UserHomeDir() // discovery has just found it
	var targets []localprobe.Target
	for _, ref := range found.Refs {
		if !ref.Disabled {
			targets = append(targets, localprobe.Target{Ref: ref, Root: home, Trusted: f.trustAll})
		}
	}
	results, err := f.probeTargets(cmd, targets, policy)
	if err != nil {
		return f.output.abandon(cmd, "your servers", err)
	}
	evidence, next := &scan.Evidence{Gaps: found.Gaps}, results
	for _, ref := range found.Refs {
		server := inspected(ref, &scan.Observation{Gaps: []scan.Gap{{Why: "it is switched off", Expected: true}}})
		server.Alone = false // one client loads them together
		if !ref.Disabled {
			server.Observation, next = next[0].Observation, next[1:]
		}
		evidence.Servers = append(evidence.Servers, server)
	}
	addInventory(evidence, own)
	report := gate.Decide(evidence, policy)
	localprobe.Conceal(report.Findings, results)
	return f.output.finish(cmd, report)
}

func (f *inspectFlags) probeTargets(cmd *cobra.Command, targets []localprobe.Target, policy *policies.Policy) ([]localprobe.Result, error) {
	stdin, _ := cmd.InOrStdin().(*os.File)
	options := localprobe.Options{
		Settings: policy.Probe,
		Own:      localprobe.OwnSettings(policy.Probe, f.policy.overrides),
		Console:  localprobe.Console{In: cmd.InOrStdin(), Out: cmd.ErrOrStderr()},
		Ask:      stdin != nil && isTerminal(stdin) && isTerminal(cmd.ErrOrStderr()),
	}
	// A personal URL can be a credential that nothing marks as one, so no server gets calls unasked.
	options.Settings.Mode = options.Own.Mode
	show, end := progressOn(cmd.ErrOrStderr())
	defer end()
	options.Progress = show
	results, err := localprobe.All(cmd.Context(), targets, options)
	for _, result := range results {
		if result.Withheld && !options.Ask {
			result.Gaps[len(result.Gaps)-1].Why += "; use a terminal to be asked, or add --trust-all"
		}
	}
	return results, err
}
