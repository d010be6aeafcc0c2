package action

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcplatch/forge"
	"mcplatch/internal/version"
	"mcplatch/sarif"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// summaryReserve is kept free in the job summary for what surrounds the reports.
const summaryReserve = 64 << 10

// show hands the outcome to the runner. Each part is tried whatever became of
// the others, and one that fails leaves the run unfinished.
func (s *step) show(done *outcome) {
	attempt := func(err error) {
		if err != nil {
			done.unfinished = errors.Join(done.unfinished, fmt.Errorf("a result could not be written: %w", err))
		}
	}
	s.logReports(*done)
	sarifFile, err := s.writeSARIF(done.worst())
	attempt(err)
	attempt(s.writeOutput(done.worst()))
	attempt(s.addSummary(s.summary(*done)))
	attempt(s.setOutputs(*done, sarifFile))
	for _, a := range withinLimits(slices.Concat(s.problems(done.unfinished), s.annotations(*done))) {
		s.annotate(a)
	}
}

// showRefusal reports wrong usage or an invalid policy.
func (s *step) showRefusal(cause error) {
	summary := "### mcplatch could not run\n"
	for _, a := range withinLimits(s.problems(cause)) {
		s.annotate(a)
		summary += "\n- " + text.Prose(a.lines[0])
	}
	// If these writes fail, the annotations and the exit status still tell the user.
	_ = s.addSummary(summary + "\n")
	_ = s.setOutput("verdict", string(scan.Incomplete))
}

// problems makes an annotation of each of the joined errors.
func (s *step) problems(err error) []annotation {
	if err == nil {
		return nil
	}
	var all []annotation
	for line := range strings.SplitSeq(text.Redact(err.Error(), s.inputs.token), "\n") {
		all = append(all, annotation{level: levelError, title: "mcplatch", lines: []string{line}})
	}
	return all
}

func (s *step) logReports(done outcome) {
	if len(done.results) == 0 && done.unfinished == nil {
		fmt.Fprintf(s.log, "Nothing to do: %s.\n", done.skipped)
	}
	format := s.inputs.format
	if s.inputs.output != "" {
		format = "text"
	}
	for _, result := range done.results {
		if s.event.runsOnDefaultBranch() {
			fmt.Fprintf(s.log, "Pull request #%d:\n", result.Pull.Number)
		}
		if report := string(formatted(result, format)); format == "markdown" {
			s.logVerbatim(report) // code spans keep foreign text as it is
		} else {
			fmt.Fprint(s.log, report)
		}
	}
	for _, result := range done.swept {
		fmt.Fprintf(s.log, "Judged pull request #%d again: %s\n", result.Pull.Number, result.Report.Verdict)
	}
}

// formatted cannot fail: it writes plain values to memory.
func formatted(result *forge.Result, format string) []byte {
	var out bytes.Buffer
	switch format {
	case "json":
		_ = render.JSON(&out, result.Report)
	case "sarif":
		_ = sarif.Write(&out, result.Report, sarif.Options{Version: version.String(), Category: forge.SARIFCategory})
	case "markdown":
		out.WriteString(markdown(result, 0))
	default:
		_ = render.Text(&out, result.Report, render.TextOptions{})
	}
	return out.Bytes()
}

func markdown(result *forge.Result, limit int) string {
	return render.Markdown(result.Report, render.MarkdownOptions{
		Limit: limit, Commit: result.Commit, Notices: slices.Concat(result.Warnings, result.Notices),
	})
}

func (s *step) summary(done outcome) string {
	var parts []string
	for _, result := range done.results {
		if s.event.runsOnDefaultBranch() {
			parts = append(parts, fmt.Sprintf("## Pull request #%d\n", result.Pull.Number))
		}
		parts = append(parts, markdown(result, (maxSummary-summaryReserve)/len(done.results)))
	}
	if len(done.swept) > 0 {
		parts = append(parts, sweepSummary(done.swept))
	}
	if problems := s.problems(done.unfinished); len(problems) > 0 {
		parts = append(parts, "**Could not finish:** "+text.Prose(text.Truncate(problems[0].lines[0], maxMessage))+"\n")
	}
	return strings.Join(parts, "\n")
}

func sweepSummary(swept []*forge.Result) string {
	var held []string
	for _, result := range swept {
		if result.Report.Verdict != scan.Pass {
			held = append(held, fmt.Sprintf("#%d", result.Pull.Number))
		}
	}
	return fmt.Sprintf("Judged %s again. Not passing: %s.\n", text.Plural(len(swept), "open pull request"), cmp.Or(strings.Join(held, ", "), "none"))
}

func (s *step) setOutputs(done outcome, sarifFile string) error {
	verdict, report := string(done.verdict()), &scan.Report{}
	if worst := done.worst(); worst != nil {
		report = worst.Report
	} else if done.unfinished == nil {
		verdict = "skipped"
	}
	blocking := 0
	for _, finding := range report.Findings {
		if finding.Blocking {
			blocking++
		}
	}
	return errors.Join(
		s.setOutput("verdict", verdict),
		s.setOutput("findings", strconv.Itoa(len(report.Findings))),
		s.setOutput("blocking-findings", strconv.Itoa(blocking)),
		s.setOutput("approval-digest", report.Digest),
		s.setOutput("sarif-file", sarifFile),
	)
}

// writeSARIF returns the file's name, or "" if there is none. A later upload-sarif step would
// send the file to GITHUB_REF, and close every alert there that it lacks. So a partial tree's
// results are never written, and a change's only if GITHUB_REF is the pull request or the user
// names a file.
func (s *step) writeSARIF(result *forge.Result) (string, error) {
	name := s.inputs.sarifFile
	if result == nil || result.Partial || name == "" && result.Report.Change && !s.event.runsProposedWorkflow() {
		return "", nil
	}
	name = cmp.Or(name, filepath.Join(cmp.Or(s.getenv("RUNNER_TEMP"), os.TempDir()), "mcplatch.sarif"))
	if err := writeFile(name, formatted(result, "sarif")); err != nil {
		return "", err
	}
	return name, nil
}

func (s *step) writeOutput(result *forge.Result) error {
	if result == nil || s.inputs.output == "" {
		return nil
	}
	return writeFile(s.inputs.output, formatted(result, s.inputs.format))
}

// writeFile follows no symlink out of the workspace, which a checkout of the
// pull request could have planted at a relative name.
func writeFile(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644))
	}
	workspace, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer workspace.Close()
	return errors.Join(workspace.MkdirAll(filepath.Dir(name), 0o755), workspace.WriteFile(name, data, 0o644))
}
