package cli

import (
	"os"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/action"
)

func actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a GitHub Actions workflow",
		Long: `Judge the event that started a GitHub Actions workflow, and publish the result.

The event comes from the runner's GITHUB_* variables, and each input from one
such as INPUT_FAIL-ON or INPUT_FAIL_ON. action.yml lists them.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return exitWith(action.Run(cmd.Context(), os.Getenv, cmd.OutOrStdout()))
		},
	}
}
