package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/wrap"
	"mcplatch/forge/git"
	"mcplatch/scan"
	"mcplatch/scan/extract"
	"mcplatch/scan/text"
)

// A configEditor runs wrap or unwrap.
type configEditor struct {
	wrap.Options
	verb string
	edit func(context.Context, string, wrap.Options) ([]wrap.Result, error)
}

func wrapCommand() *cobra.Command {
	e := &configEditor{verb: "wrap", edit: wrap.Wrap}
	cmd := e.command("Start a config's servers through the proxy", `Edit MCP configs so that each server starts through `+"`mcplatch proxy`"+`, held to its
pin in the repository's lock file if it has one. Comments, formatting and the
servers' identities are kept. Without a FILE: the configs under this directory.`)
	cmd.Example = "  mcplatch wrap\n  mcplatch wrap --decoys ~/.cursor/mcp.json"
	cmd.Flags().StringVar(&e.Lock, "lock", "", "take the pins from this lock `FILE`")
	cmd.Flags().BoolVar(&e.Decoys, "decoys", false, "have the proxy offer decoy tools")
	return cmd
}

func unwrapCommand() *cobra.Command {
	e := &configEditor{verb: "unwrap", edit: wrap.Unwrap}
	return e.command("Take the proxy out of a config again", "Undo `mcplatch wrap`. Without a FILE: in the configs under this directory.")
}

func (e *configEditor) command(short, long string) *cobra.Command {
	cmd := &cobra.Command{Use: e.verb + " [FILE...]", Short: short, Long: long, RunE: e.run}
	cmd.Flags().StringArrayVar(&e.Servers, "server", nil, e.verb+" only the server with this `NAME`; may be repeated")
	cmd.Flags().BoolVar(&e.DryRun, "dry-run", false, "say what would change, and write nothing")
	return cmd
}

func (e *configEditor) run(cmd *cobra.Command, files []string) (err error) {
	if len(files) == 0 {
		if files, err = liveConfigs(cmd.Context()); err != nil {
			return unfinished(err)
		}
	}
	if log, err := incident.DefaultPath(); err == nil {
		e.Originals = filepath.Join(filepath.Dir(log), "unwrap")
	}
	var all []wrap.Result
	var failures error
	for _, file := range files {
		results, err := e.edit(cmd.Context(), file, e.Options)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s was not changed: %w", file, err))
		}
		for _, result := range results {
			fmt.Fprintln(cmd.OutOrStdout(), text.Terminal(text.Redact(e.describe(file, result))))
		}
		all = append(all, results...)
	}
	if failures != nil {
		return unfinished(failures)
	}
	for _, name := range e.Servers {
		if !slices.ContainsFunc(all, func(r wrap.Result) bool { return r.Name == name }) {
			return fmt.Errorf("no server is named %q; `mcplatch list` shows the names", name)
		}
	}
	fmt.Fprintln(cmd.OutOrStdout(), e.summary(all))
	return nil
}

func (e *configEditor) past() string {
	if e.DryRun {
		return "would be " + e.verb + "ped"
	}
	return e.verb + "ped"
}

func (e *configEditor) describe(file string, r wrap.Result) string {
	outcome := "left alone"
	if r.Changed {
		outcome = e.past()
	}
	return strings.TrimSuffix(fmt.Sprintf("%s:%d: %q %s: %s", file, r.Line, r.Name, outcome, r.Note), ": ")
}

func (e *configEditor) summary(all []wrap.Result) string {
	if len(all) == 0 {
		return "No MCP servers found; name a client's config file."
	}
	alone := len(slices.DeleteFunc(slices.Clone(all), func(r wrap.Result) bool { return r.Changed }))
	summary := fmt.Sprintf("%s %s, %d left alone.", text.Plural(len(all)-alone, "server"), e.past(), alone)
	if alone == len(all) || e.DryRun {
		return summary
	}
	if _, err := exec.LookPath("mcplatch"); err != nil && e.verb == "wrap" {
		return summary + " Put mcplatch on your PATH, where the client will look for it, then restart the client."
	}
	return summary + " Restart the client."
}

// liveConfigs lists the files under this directory from which a client loads servers.
func liveConfigs(ctx context.Context) ([]string, error) {
	tree, err := git.Dir(".")
	if err != nil {
		return nil, err
	}
	files, err := tree.Files(ctx)
	if err != nil {
		return nil, err
	}
	inventory, err := extract.Read(ctx, tree, extract.Configs(files))
	var paths []string
	for _, ref := range inventory.Refs {
		if ref.Kind == scan.KindConfig && ref.Live() {
			paths = append(paths, filepath.FromSlash(ref.At.File))
		}
	}
	return slices.Compact(paths), err
}
