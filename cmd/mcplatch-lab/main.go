// Command mcplatch-lab runs mcplatch against hostile servers on this machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/demo"
	"mcplatch/scan/text"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// errUnfinished marks a failure that is not the user's mistake.
var errUnfinished = errors.New("could not finish")

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := benchmarkCommand()
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	root.AddCommand(&cobra.Command{
		Use:   "demo",
		Short: "Stop a Deadbugz pull request in a scratch repository",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), stdout) },
	}, &cobra.Command{
		Use:   "cases",
		Short: "List the benchmark's cases",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return listCases(stdout) },
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exit.Pass
	}
	fmt.Fprintln(stderr, "mcplatch-lab:", text.Terminal(err.Error()))
	if errors.Is(err, errUnfinished) {
		return exit.Incomplete
	}
	return exit.Usage
}

func listCases(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, c := range cases.All() {
		fmt.Fprintf(out, "%s\t%s\n", c.ID, c.Story)
	}
	return out.Flush()
}
