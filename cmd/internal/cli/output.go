package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcplatch/cmd/internal/cyclonedx"
	"mcplatch/cmd/internal/exit"
	"mcplatch/internal/version"
	"mcplatch/sarif"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// outputFlags say how and where a report is written.
type outputFlags struct {
	format string
	file   string
	// asText is how the text format shows the report.
	asText func(io.Writer, *scan.Report, render.TextOptions) error
}

func (o *outputFlags) register(cmd *cobra.Command, moreFormats ...string) {
	o.format, o.asText = "text", render.Text
	choiceFlag(cmd, &o.format, "format", "how to write the report", append([]string{"text", "json", "sarif", "markdown"}, moreFormats...)...)
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write the report to `FILE`")
}

// finish writes the report and ends the command as its verdict says.
func (o *outputFlags) finish(cmd *cobra.Command, report *scan.Report) error {
	if err := o.write(cmd.OutOrStdout(), report); err != nil {
		cause := fmt.Errorf("the report was not written: %w", err)
		if report.Verdict == scan.Fail {
			return &exitError{status: exit.Findings, cause: cause}
		}
		return unfinished(cause)
	}
	return exitWith(exit.Of(report.Verdict))
}

// abandon ends a command that could not look. Programs still get a report that says so.
func (o *outputFlags) abandon(cmd *cobra.Command, what string, cause error) error {
	if o.format != "text" || o.file != "" {
		report := &scan.Report{Verdict: scan.Incomplete, Unchecked: []scan.Gap{{What: what, Why: text.Redact(cause.Error())}}}
		_ = o.write(cmd.OutOrStdout(), report) // the cause matters more
	}
	return unfinished(cause)
}

func (o *outputFlags) write(stdout io.Writer, report *scan.Report) error {
	toStdout := o.file == "" || o.file == "-"
	var out bytes.Buffer
	var err error
	switch o.format {
	case "json":
		err = render.JSON(&out, report)
	case "sarif":
		err = sarif.Write(&out, report, sarif.Options{Version: version.String()})
	case "cyclonedx":
		err = cyclonedx.Write(&out, report)
	case "markdown":
		out.WriteString(render.Markdown(report, render.MarkdownOptions{}))
	default:
		err = o.asText(&out, report, render.TextOptions{Color: toStdout && wantsColor(stdout)})
	}
	switch {
	case err != nil:
		return err
	case toStdout:
		_, err = out.WriteTo(stdout)
		return err
	}
	return os.WriteFile(o.file, out.Bytes(), 0o644)
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(stream io.Writer) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == ""
}

// A choice is a flag's value that is one of a few words.
type choice struct {
	value *string
	words []string
}

func choiceFlag(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
	// This fails only for a flag that is not defined.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice) String() string { return *c.value }

func (choice) Type() string { return "WORD" }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}
