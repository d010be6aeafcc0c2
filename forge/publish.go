package forge

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"mcplatch/internal/version"
	"mcplatch/sarif"
	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/rules/ruleid"
)

const (
	// maxBody is the host's limit in characters, applied to bytes.
	maxBody = 65_000
	// maxCreations bounds the attempts to create something when the host's answers keep getting
	// lost.
	maxCreations = 3

	resolvedText = "### Resolved: nothing blocks this change\n\nThis pull request no longer changes what agents run or obey, or mcplatch's settings.\n"
)

// publish goes from the most important to the least, in case a limit cuts it short.
func (p *pullRun) publish(ctx context.Context) {
	switch {
	case !p.Pull.Open:
	case p.change == nil:
		// The change could not be read, so an earlier report is left as it is.
		if !p.sweeping {
			p.publishStatus(ctx)
		}
	case p.Quiet:
		p.publishQuiet(ctx)
	default:
		p.publishReport(ctx)
	}
}

// publishQuiet says nothing, unless there is an earlier report to take back.
func (p *pullRun) publishQuiet(ctx context.Context) {
	if wasRight := p.publishHeadStatus(ctx, false); p.sweeping && wasRight && !slices.Contains(p.Pull.Labels, Label) {
		return
	}
	if p.Publish.Comment && !p.Pull.NoComments && !p.change.unmarked {
		if p.readThread(ctx); p.thread.err != nil && !refused(p.thread.err) {
			p.warn("Could not look for an earlier comment", p.thread.err)
		}
		if len(p.thread.own) > 0 {
			p.saveComment(ctx, func(int) string { return resolvedText })
		}
	}
	p.publishLabel(ctx)
	// An empty analysis closes earlier alerts, and a ruleset that requires our results waits for
	// one. Where there is no code scanning, nothing is lost.
	if err := p.sendSARIF(ctx, p.Pull.Ref); !refused(err) {
		p.reportWrite("upload SARIF", p.needs().Scanning, err)
	}
}

func (p *pullRun) publishReport(ctx context.Context) {
	closing := p.shouldClose()
	if closing {
		p.notice("The policy closes a pull request that is part of a burst. If a maintainer reopens this one, it stays open.")
	}
	changed, allowed := true, true
	if len(p.thread.own) == 0 && p.isRoutine() {
		changed = false
	} else if p.Publish.Comment {
		p.thread.memory.remember(slices.Concat(criticals(p.Report), p.request.Remembered))
		p.thread.memory.Closed = p.thread.memory.Closed || closing
		options := render.MarkdownOptions{Commit: p.Commit, Notices: slices.Clone(p.Notices)}
		changed, allowed = p.saveComment(ctx, func(limit int) string {
			options.Limit = limit
			return render.Markdown(p.Report, options)
		})
		if allowed {
			p.saveNote(ctx)
		}
	}
	p.publishHeadStatus(ctx, changed && p.Publish.Comment)
	if allowed {
		if p.Publish.Comment {
			p.publishLines(ctx)
		}
		p.publishLabel(ctx)
	}
	if changed || !p.sweeping {
		p.upload(ctx, p.Pull.Ref)
	}
	if allowed && closing {
		p.reportWrite("close the pull request", p.needs().Comment, p.Repository.Marks.Close(ctx, p.Pull.Number))
	}
}

// isRoutine reports whether the change passes with no more than notes about docs and links,
// clean edits to instructions, and work on the project's own program. That is for the job
// summary, not worth a notification.
func (p *pullRun) isRoutine() bool {
	report, ownProgram := p.Report, map[scan.SubjectID]bool{}
	for _, finding := range report.Findings {
		if finding.Rule == ruleid.ProgramEdited {
			ownProgram[finding.Subject()] = true
		} else if finding.Severity > scan.Info {
			return false
		}
	}
	return report.Verdict == scan.Pass && report.ApprovedBy == "" && report.Burst == nil &&
		!slices.ContainsFunc(report.Servers, func(s scan.ReportedServer) bool { return s.Live && !ownProgram[s.ID()] }) &&
		!slices.ContainsFunc(report.Unchecked, func(gap scan.Gap) bool { return gap.What == historyGap })
}

func (p *pullRun) shouldClose() bool {
	return p.Publish.Label && p.change.policy.Burst.Close && p.thread.err == nil && !p.thread.memory.Closed &&
		slices.ContainsFunc(p.Report.Findings, func(f scan.Finding) bool { return f.Rule == ruleid.PRBurst && f.Blocking })
}

// saveComment brings the one comment up to date. It reports whether that was
// needed, and whether the token may write to the pull request at all.
func (p *pullRun) saveComment(ctx context.Context, markdown func(limit int) string) (changed, allowed bool) {
	err := p.thread.err // without the thread, a new comment might be a second one
	if err == nil {
		header := p.thread.memory.header()
		body := header + markdown(maxBody-len(header))
		if len(p.thread.own) > 0 && sameText(p.thread.own[0].Body, body) {
			p.thread.saved = true
			return false, true
		}
		if err = p.putComment(ctx, body); errors.Is(err, ErrRejected) {
			err = p.putComment(ctx, header+markdown(maxBody/16)) // the host counts length in its own way
		}
	}
	p.thread.saved = p.reportWrite("comment on the pull request", p.needs().Comment, err)
	return true, !refused(err)
}

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

func (p *pullRun) putComment(ctx context.Context, body string) error {
	conversation := p.Repository.Conversation
	for _, comment := range p.thread.own {
		// It may have been deleted since, or be another bot's that this token cannot edit.
		if err := conversation.SaveComment(ctx, p.Pull.Number, comment.ID, body); !refused(err) {
			return err
		}
	}
	return createOnce(func() error { return conversation.SaveComment(ctx, p.Pull.Number, 0, body) }, func() (bool, error) {
		comments, err := conversation.Comments(ctx, p.Pull.Number)
		return containsBody(comments, body), err
	})
}

func containsBody(comments []Comment, body string) bool {
	return slices.ContainsFunc(comments, func(c Comment) bool { return sameText(c.Body, body) })
}

// createOnce tries a write again only after seeing that it did not happen: a
// host can fail after doing the work.
func createOnce(create func() error, exists func() (bool, error)) error {
	for attempt := 1; ; attempt++ {
		err := create()
		if err == nil || refused(err) || errors.Is(err, ErrRejected) || errors.As(err, new(*LimitError)) {
			return err
		}
		done, unknown := exists()
		if done {
			return nil
		}
		if unknown != nil || attempt == maxCreations {
			return err
		}
	}
}

// publishLabel leaves the label as it is when the verdict is incomplete.
func (p *pullRun) publishLabel(ctx context.Context) {
	blocked := p.Report.Verdict == scan.Fail
	if p.Publish.Label && p.Report.Verdict != scan.Incomplete && blocked != slices.Contains(p.Pull.Labels, Label) {
		needs := p.needs()
		permission := needs.Comment
		if blocked && needs.NewLabel != "" {
			// Adding a label that does not exist yet creates it.
			permission = needs.NewLabel
			if !p.thread.saved {
				permission = needs.Comment + ", and " + permission
			}
		}
		p.reportWrite("change the label", permission, p.Repository.Marks.SetLabel(ctx, p.Pull.Number, blocked))
	}
}

func (r *run) upload(ctx context.Context, ref string) {
	if host := r.host(); r.Publish.SARIF && !host.Has(CodeScanning) {
		r.notice("%s has no %s, so no SARIF was uploaded. The verdict is the same.", host.Name, CodeScanning)
	}
	r.reportWrite("upload SARIF", r.needs().Scanning, r.sendSARIF(ctx, ref))
}

func (r *run) uploadsSARIF() bool { return r.Publish.SARIF && r.host().Has(CodeScanning) }

func (r *run) sendSARIF(ctx context.Context, ref string) error {
	if !r.uploadsSARIF() {
		return nil
	}
	var log bytes.Buffer
	if err := sarif.Write(&log, r.Report, sarif.Options{Version: version.String(), Category: SARIFCategory}); err != nil {
		return err
	}
	return r.Repository.Alerts.Upload(ctx, ref, r.Commit, log.Bytes())
}
