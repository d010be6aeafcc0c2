package app

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/forge"
	"mcplatch/forge/github"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// maxSummary is GitHub's limit in characters, applied to bytes.
const maxSummary = 65_000

// externalIDPrefix starts a check run's external id, which ends with the report's digest. It
// holds the pull request's number, which events about forks lack, and a hash of the base
// branch, because a verdict against another base does not count.
func externalIDPrefix(pull forge.PullRequest) string {
	return fmt.Sprintf("%d:%.6x:", pull.Number, sha256.Sum256([]byte(pull.BaseBranch)))
}

func parseExternalID(externalID string) (number int64, digest string) {
	parts := strings.Split(externalID, ":")
	number, _ = strconv.ParseInt(parts[0], 10, 32) // zero for a merge group's
	if len(parts) == 3 && buttonID(parts[2]) != "" {
		digest = parts[2]
	}
	return number, digest
}

// buttonID packs as much of a digest as fits a button's 20 characters: 120 of its 128 bits.
func buttonID(digest string) string {
	bits, err := hex.DecodeString(digest)
	if err != nil || len(bits) != 16 {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(bits[:15])
}

// checkRuns is GitHub's display.
type checkRuns struct {
	installation *github.Installation
	repository   string
	runs         map[string]*github.CheckRun // by commit
}

// latest returns a commit's latest check run. It remembers the one that this review began:
// GitHub may not list that yet, and a second run would leave the first in progress for ever.
func (d *checkRuns) latest(ctx context.Context, commit string, first bool) (run *github.CheckRun, err error) {
	if run = d.runs[commit]; run == nil {
		if run, err = d.installation.CheckRun(d.repository, commit); err != nil {
			return nil, err
		}
		if d.runs[commit] = run; first {
			return run, nil // if there is a run after all, a new one takes its place
		}
	}
	return run, run.Refresh(ctx)
}

func (d *checkRuns) begin(ctx context.Context, pull forge.PullRequest) error {
	run, err := d.latest(ctx, pull.Head, false)
	if err == nil && !strings.HasPrefix(run.Subject, externalIDPrefix(pull)) {
		err = run.Set(ctx, github.Check{Subject: externalIDPrefix(pull), Title: underWay, Summary: "mcplatch is looking at this change."})
	}
	return err
}

func (d *checkRuns) show(ctx context.Context, c conclusion) error {
	run, err := d.latest(ctx, c.Commit, c.first)
	if err != nil {
		return err
	}
	check := checkOf(c)
	if err = run.Set(ctx, check); errors.Is(err, forge.ErrRejected) {
		// GitHub may reject a path or text from the change. The verdict must still be shown.
		check.Annotations, check.Summary = nil, "GitHub refused the report here. The comment on the pull request has it."
		err = run.Set(ctx, check)
	}
	return err
}

func checkOf(c conclusion) github.Check {
	report := c.Report
	check := github.Check{Subject: "group", Verdict: c.verdict, Title: c.title, Annotations: annotations(report)}
	if c.Pull.Number != 0 {
		check.Subject = externalIDPrefix(c.Pull) + report.Digest
	}
	notices := slices.Concat(c.Notices, c.Warnings)
	if more := len(check.Annotations) - github.MaxAnnotations; more > 0 {
		check.Annotations = check.Annotations[:github.MaxAnnotations]
		notices = append(notices, fmt.Sprintf("The diff shows the %d most severe findings, and %d are only here.", github.MaxAnnotations, more))
	}
	if check.Summary = c.advice; c.advice == "" {
		check.Summary = render.Markdown(report, render.MarkdownOptions{Limit: maxSummary, Commit: c.Commit, Notices: notices})
	}
	if report.Digest != "" && report.Verdict != scan.Pass {
		check.Button = &github.Button{Label: "Approve", Description: "Accept exactly what this report shows", Identifier: buttonID(report.Digest)}
	}
	return check
}

// annotations are plain text on GitHub.
func annotations(report *scan.Report) []github.Annotation {
	const longest = 1000
	var all []github.Annotation
	for _, f := range report.Findings {
		if f.At.File == "" || f.Waived != "" || f.Severity == scan.Info && !f.Blocking {
			continue
		}
		a := github.Annotation{Path: f.At.File, Line: max(f.At.Line, 1), Level: "warning", Title: fmt.Sprintf("%s (%s)", f.Rule, f.Severity)}
		if f.Blocking {
			a.Level = "failure"
		} else if f.Severity == scan.Low {
			a.Level = "notice"
		}
		a.Message = text.Line(f.Message, longest)
		for _, part := range [][2]string{{"Found", f.Evidence}, {"Fix", f.Fix}} {
			if part[1] != "" {
				a.Message += "\n" + part[0] + ": " + text.Line(part[1], longest)
			}
		}
		all = append(all, a)
	}
	return all
}
