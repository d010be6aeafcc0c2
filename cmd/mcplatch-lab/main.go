// Command mcplatch-lab runs mcplatch against hostile servers on this machine.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/demo"
)

func main() {
	root := &cobra.Command{
		Use:           "mcplatch-lab",
		Short:         "Run mcplatch against hostile servers on this machine",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(&cobra.Command{
		Use:   "demo",
		Short: "Stop a Deadbugz pull request in a scratch repository",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcplatch-lab:", err)
		os.Exit(exit.Usage)
	}
}
