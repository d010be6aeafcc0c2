// Package cli is the command line: flags in, a report and an exit status out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/exit"
	"mcplatch/internal/version"
	"mcplatch/scan/text"
)

const (
	variablePrefix = "MCPLATCH_"
	// tokenVariable holds a forge's token. It has no flag, which other users of the machine could read.
	tokenVariable = variablePrefix + "TOKEN"
)

// Main runs one command and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)

	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exit.Pass
	}
	ended := &exitError{status: exit.Usage, cause: err}
	errors.As(err, &ended)
	if ended.cause != nil {
		fmt.Fprintln(stderr, "mcplatch:", text.Terminal(text.Redact(strings.Join(strings.Fields(ended.cause.Error()), " "))))
	}
	return ended.status
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcplatch",
		Short: "Check the MCP servers, hooks and skills that a repository hands to an agent",
		Long: `mcplatch finds the MCP servers, hooks and skills that a change hands to an agent. It
reads them, probes servers until sleepers show themselves, and holds what runs to its pin.

Exit status: 0 pass, 1 blocking findings, 2 wrong usage or invalid policy, 3 could not finish.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("mcplatch {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		scanCommand(),
		listCommand(),
		inspectCommand(),
		pinCommand(),
		proxyCommand(),
		wrapCommand(),
		unwrapCommand(),
		incidentsCommand(),
		initCommand(),
		reviewCommand(),
		actionCommand(),
		serveCommand(),

		explainCommand(),

		versionCommand(),
	)
	return root
}

// An exitError ends a command with a status. Any other error is wrong usage.
type exitError struct {
	status int
	cause  error // nil when the output has said it all
}

func (e *exitError) Error() string { return fmt.Sprintf("exit status %d: %v", e.status, e.cause) }

// exitWith turns a status into a command's result.
func exitWith(status int) error {
	if status == exit.Pass {
		return nil
	}
	return &exitError{status: status}
}

// unfinished marks an error that is not the user's mistake.
func unfinished(cause error) error {
	return &exitError{status: exit.Incomplete, cause: cause}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "mcplatch", version.String())
		},
	}
}
