package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/exit"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/scan/text"
)

// logPath returns where the incident log is, and whether the user chose that.
func logPath(flag string) (path string, chosen bool, err error) {
	if path = cmp.Or(flag, os.Getenv("MCPLATCH_LOG")); path != "" {
		return path, true, nil
	}
	path, err = incident.DefaultPath()
	return path, false, err
}

func incidentsCommand() *cobra.Command {
	var format string
	var all bool
	cmd := &cobra.Command{
		Use:   "incidents [FILE]",
		Short: "Show what the proxy has stopped or reported",
		Long:  "Show the incident log of `mcplatch proxy`, oldest first, as far as its hash chain holds.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			shown := 0
			path, err := readIncidents(args, func(r incident.Record) {
				if all || r.Kind != incident.Shown {
					shown++
					showIncident(cmd.OutOrStdout(), r, format == "json")
				}
			})
			if len(args) == 0 && errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			if err == nil && shown == 0 && format != "json" {
				fmt.Fprintln(cmd.OutOrStdout(), "No incidents in", text.Terminal(path))
			}
			return incidentsError(path, err)
		},
	}
	choiceFlag(cmd, &format, "format", "how to print the records", "text", "json")
	cmd.Flags().BoolVar(&all, "all", false, "also show which definitions each client was shown")
	cmd.AddCommand(verifyIncidentsCommand())
	return cmd
}

func verifyIncidentsCommand() *cobra.Command {
	var anchor string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that no record of the incident log was edited, moved or removed",
		Long: `Check the hash chain of the incident log, and print its last hash.

The chain cannot show that its end was cut off, or that all of it was written
anew. Keep the last hash somewhere else, and give it to --contains later.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var last incident.Record
			anchored := anchor == ""
			path, err := readIncidents(args, func(r incident.Record) {
				last, anchored = r, anchored || strings.EqualFold(r.Hash, anchor)
			})
			if err != nil {
				return incidentsError(path, err)
			}
			if !anchored {
				return &exitError{status: exit.Findings, cause: fmt.Errorf("%s has no record with that hash: it was cut short or written anew", path)}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s, chain intact\n", text.Terminal(path), text.Plural(int(last.Sequence), "record"))
			if last.Hash != "" {
				fmt.Fprintln(cmd.OutOrStdout(), "last hash:", last.Hash)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&anchor, "contains", "", "fail unless a record has this `HASH`, from an earlier run or an alert's id")
	return cmd
}

func readIncidents(args []string, visit func(incident.Record)) (path string, err error) {
	if path, _, err = logPath(strings.Join(args, "")); err != nil {
		return path, err
	}
	return path, incident.ReadFile(path, visit)
}

func incidentsError(path string, err error) error {
	switch _, broken := errors.AsType[*incident.BrokenError](err); {
	case err == nil:
		return nil
	case broken:
		return &exitError{status: exit.Findings, cause: fmt.Errorf("%s fails verification at %w", path, err)}
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no incident log at %s; `mcplatch proxy` writes it", path)
	}
	return unfinished(err)
}

func showIncident(w io.Writer, r incident.Record, asJSON bool) {
	if asJSON {
		_ = json.NewEncoder(w).Encode(r) // a closed output ends the process
		return
	}
	line := func(format string, args ...any) { fmt.Fprintln(w, text.Terminal(fmt.Sprintf(format, args...))) }
	line("%s %s: %s [%s]", r.Time.Local().Format(time.DateTime), r.Server, r.Summary(), r.Kind)
	line("  client: %s, session %s", cmp.Or(r.Client, "unnamed"), r.Session)
	if r.Evidence != "" {
		line("  evidence: %s", r.Evidence)
	}
	for _, entry := range r.Shown {
		line("  %.12s %s %s", entry.Digest, entry.Kind, entry.Name)
	}
	if r.Omitted > 0 {
		line("  a flood crowded out %s before this one", text.Plural(int(r.Omitted), "record"))
	}
}
