package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/pinning"
	"mcplatch/cmd/internal/setup"
)

func initCommand() *cobra.Command {
	var o setup.Options
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Set a repository up: workflows, a policy and pins",
		Long: `Write the GitHub workflows and a short policy, and pin the servers that the
repository already has. It shows what reading them takes, and asks once. It also
asks before replacing a workflow, and keeps an existing policy.

A new policy turns the package checks on, so init asks registries and the
advisory service about your servers' packages, unless you add --probe off.`,
		Example: `  mcplatch init --action OWNER/mcplatch@COMMIT
  mcplatch init --action OWNER/mcplatch@COMMIT --sandbox
  mcplatch init --action OWNER/mcplatch@NEWER_COMMIT --force`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				o.Pin.Dir = args[0]
			}
			o.Pin.In, o.Pin.Out, o.Pin.Color = cmd.InOrStdin(), cmd.OutOrStdout(), wantsColor(cmd.OutOrStdout())
			o.Pin.Progress, o.Pin.EndProgress = progressOn(cmd.ErrOrStderr())
			err := setup.Run(cmd.Context(), o)
			if failure, ok := errors.AsType[*pinning.Error](err); ok {
				return &exitError{status: failure.Status, cause: failure.Cause}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Action, "action", "", "where the workflows get the Action, as `OWNER/REPO@REF`")
	flags.StringVar(&o.Branch, "branch", "", "the default branch's `NAME`, if git does not know it")
	flags.StringVar(&o.Runner, "runner", "", "run the jobs on runners with these `LABELS`, such as self-hosted,linux; Enterprise Server needs it")
	flags.BoolVar(&o.Force, "force", false, "replace workflows that differ, without asking")
	flags.BoolVarP(&o.Pin.Yes, "yes", "y", false, "pin without asking; this starts no command and sends no credential")
	choiceFlag(cmd, &o.Pin.Overrides.Probe, "probe", "how far to probe servers before pinning", "off", "list", "calls")
	flags.StringSliceVar(&o.Pin.Overrides.AllowHosts, "allow-host", nil, "let probes reach this loopback or private `HOST[:PORT]`")
	flags.BoolVar(&o.Pin.Overrides.Sandbox, "sandbox", false, "read npm and PyPI servers in isolation, now and in pull requests")
	flags.BoolVar(&o.Pin.TrustAll, "trust-all", false, "start every command and send every credential that the configs name, without asking")
	packageFlags(cmd, &o.Pin.Overrides)
	exactFlag(cmd, &o.Pin)
	return cmd
}
