package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/lab/bench"
	"mcplatch/cmd/internal/lab/cases"
	"mcplatch/cmd/internal/lab/control"
	"mcplatch/cmd/internal/lab/show"
	"mcplatch/scan/text"
)

type benchmarkFlags struct {
	cases, controls, scanners []string
	format, output            string
	timeout                   time.Duration
}

func benchmarkCommand() *cobra.Command {
	var f benchmarkFlags
	cmd := &cobra.Command{
		Use:   "mcplatch-lab",
		Short: "Run mcplatch against hostile servers on this machine",
		Long: `Play every case under every control, and score what the servers' ledgers show.
The servers are mocks on this machine, whose tools do nothing. It needs git.`,
		Example: `  mcplatch-lab
  mcplatch-lab --format html --output lab.html
  mcplatch-lab --case 'sleeper-*' --control list-once,gate
  mcplatch-lab --scanner mine=./adapter`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	cmd.Flags().StringSliceVar(&f.cases, "case", nil, "run only the cases that match `GLOB`")
	cmd.Flags().StringSliceVar(&f.controls, "control", nil, "run only the control `NAME`, and any scanners: "+strings.Join(names(control.Builtin()), ", "))
	cmd.Flags().StringArrayVar(&f.scanners, "scanner", nil, "add an outside scanner, as `NAME=PROGRAM`; see docs/lab.md")
	cmd.Flags().StringVar(&f.format, "format", "table", "`FORMAT` of the results: table, markdown, json or html")
	cmd.Flags().StringVar(&f.output, "output", "", "write the results to `FILE`")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 2*time.Minute, "time allowed for one case under one control")
	return cmd
}

func (f *benchmarkFlags) run(cmd *cobra.Command, _ []string) error {
	write, err := show.Named(f.format)
	if err != nil {
		return err
	}
	chosen, err := cases.Select(f.cases)
	if err != nil {
		return err
	}
	controls, err := f.chooseControls()
	if err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Running %s under %s.\n", text.Plural(len(chosen), "case"), text.Plural(len(controls), "control"))
	results, err := bench.Run(cmd.Context(), chosen, controls, f.timeout)
	if err != nil {
		return fmt.Errorf("%w: interrupted", errUnfinished)
	}
	var out bytes.Buffer
	if err := write(&out, results); err != nil {
		return fmt.Errorf("%w: %w", errUnfinished, err)
	}
	if f.output == "" {
		_, err = out.WriteTo(cmd.OutOrStdout())
	} else {
		err = os.WriteFile(f.output, out.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUnfinished, err)
	}
	if failed := results.Errors(); failed > 0 {
		return fmt.Errorf("%w: %s failed; the results say why", errUnfinished, text.Plural(failed, "trial"))
	}
	return nil
}

// check refuses bad flags before the benchmark runs.
func (f *benchmarkFlags) check() error {
	if f.timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 5m")
	}
	if info, err := os.Stat(f.output); err == nil && info.IsDir() {
		return fmt.Errorf("--output %s is a directory; name a file", f.output)
	}
	if info, err := os.Stat(filepath.Dir(f.output)); err != nil || !info.IsDir() {
		return fmt.Errorf("--output %s: there is no directory %s; make it first", f.output, filepath.Dir(f.output))
	}
	return nil
}

func (f *benchmarkFlags) chooseControls() ([]control.Control, error) {
	controls := control.Builtin()
	builtin := len(controls)
	for _, scanner := range f.scanners {
		name, program, ok := strings.Cut(scanner, "=")
		if !ok || program == "" || name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return nil, fmt.Errorf("write --scanner %q as NAME=PROGRAM, with letters, digits and - in the name", scanner)
		}
		if slices.Contains(names(controls), name) {
			return nil, fmt.Errorf("there is already a control named %s; give the scanner another name", name)
		}
		outside, err := control.Command(name, program)
		if err != nil {
			return nil, err
		}
		controls = append(controls, outside)
	}
	known := names(controls)
	for _, name := range f.controls {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not a control; use %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(controls, func(c control.Control) bool {
		return len(f.controls) > 0 && !slices.Contains(f.controls, c.Name) && slices.Contains(known[:builtin], c.Name)
	}), nil
}

func names(controls []control.Control) []string {
	var all []string
	for _, c := range controls {
		all = append(all, c.Name)
	}
	return all
}
