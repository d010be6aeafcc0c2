package cli

import (
	"github.com/spf13/cobra"

	"mcplatch/forge/git"
	"mcplatch/scan/gate"
	"mcplatch/scan/render"
)

func listCommand() *cobra.Command {
	var output outputFlags
	var flags policyFlags
	cmd := &cobra.Command{
		Use:   "list [DIR]",
		Short: "List the servers, hooks and skills in a directory",
		Long:  "List the MCP servers, autoruns, grants and instructions under DIR.\nIt works offline, and needs no git.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tree, err := git.Dir(append(args, ".")[0])
			if err != nil {
				return err
			}
			// An inventory leaves nothing out unless it is asked to.
			policy, err := flags.load(cmd.Context(), gate.Input{})
			if err != nil {
				return err
			}
			evidence, err := gate.Collect(cmd.Context(), gate.Input{Head: tree}, policy)
			if err != nil {
				return output.abandon(cmd, "the directory", err)
			}
			return output.finish(cmd, gate.Inventory(evidence))
		},
	}
	output.register(cmd, "cyclonedx")
	output.asText = render.Inventory
	flags.register(cmd)
	cmd.Flags().Lookup("policy").Usage = "leave out the paths that this policy `FILE` ignores"
	// A script may pass the same flags to every command, though these have no say in a list.
	for _, name := range []string{"fail-on", "probe", "allow-host", "sandbox", "egress-proxy", "ca-file", "seed"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	return cmd
}
