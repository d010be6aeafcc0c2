package forge

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/text"
)

// maxTracked bounds the servers that the issue's first line names.
const maxTracked = 200

// track keeps one issue open for as long as a branch has a serious finding. The issue's hidden
// first line names the branch and the servers that it is about.
func (b *branchRun) track(ctx context.Context, servers []scan.Server) error {
	marker := fmt.Sprintf("%swatch 1 %s", markerStart, shortHash(b.ref))
	issue, err := b.findIssue(ctx, b.Repository.Issues.OpenIssues, marker)
	if err != nil {
		return err
	}
	tracked, open := b.flaggedServers()
	header, _, _ := strings.Cut(issue.Body, markerEnd)
	kept := b.carriedOver(servers, strings.Fields(header), tracked)
	if !open && (issue.ID == 0 || b.Partial || len(kept) > 0) {
		return nil
	}
	tracked = slices.Compact(slices.Sorted(slices.Values(append(tracked, kept...))))
	header = strings.Join(append([]string{marker}, tracked[:min(len(tracked), maxTracked)]...), " ") + markerEnd
	body := header + render.Markdown(b.Report, render.MarkdownOptions{Limit: maxBody - len(header), Commit: b.Commit, Notices: b.Notices})
	if sameText(body, issue.Body) {
		return nil
	}
	if issue.ID == 0 {
		// Reopening keeps the history in one place, but a new issue will do.
		issue, _ = b.findIssue(ctx, b.Repository.Issues.ClosedIssues, marker)
	}
	save := func() error { return b.Repository.Issues.SaveIssue(ctx, int(issue.ID), b.issueTitle(), body, open) }
	if issue.ID != 0 {
		return save()
	}
	return createOnce(save, func() (bool, error) {
		issues, err := b.Repository.Issues.OpenIssues(ctx)
		return containsBody(issues, body), err
	})
}

// criticalMark marks, in the issue's first line, a server that had a critical finding.
const criticalMark = "!"

// flaggedServers names the servers whose probe gave a serious finding, and reports whether any
// finding calls for the issue.
func (b *branchRun) flaggedServers() (servers []string, found bool) {
	for _, finding := range b.Report.Findings {
		// High findings count even if they do not block, so that drift is tracked under any policy.
		if !finding.Blocking && (finding.Waived != "" || finding.Severity < scan.High) {
			continue
		}
		if found = true; fromProbe(finding.Category) && finding.Identity != "" {
			servers = append(servers, shortHash(finding.Identity))
			if finding.Severity == scan.Critical {
				servers = append(servers, criticalMark+shortHash(finding.Identity))
			}
		}
	}
	return servers, found
}

// carriedOver returns the entries of the issue that this run did not find again, but that must
// stay. A server is not cleared by failing to answer, nor by behaving well after a critical
// finding.
func (b *branchRun) carriedOver(servers []scan.Server, before, now []string) (entries []string) {
	missing := func(entry string) bool { return slices.Contains(before, entry) && !slices.Contains(now, entry) }
	for _, server := range servers {
		id := shortHash(server.Ref.Identity)
		if missing(criticalMark + id) {
			entries = append(entries, criticalMark+id)
			b.notice("`%s` had a critical finding in an earlier run. The tracking issue stays open until the server is removed or a person closes it.", server.Ref.Name)
		} else if missing(id) && !seenInFull(server) {
			entries = append(entries, id)
			b.notice("`%s` had a finding when it last answered, and could not be probed this time.", server.Ref.Name)
		}
	}
	return entries
}

func (b *branchRun) findIssue(ctx context.Context, list func(context.Context) ([]Comment, error), marker string) (Comment, error) {
	issues, err := list(ctx)
	if err == nil {
		issues, err = b.own(ctx, issues, marker)
	}
	if err != nil || len(issues) == 0 {
		return Comment{}, err
	}
	return issues[0], nil
}

func (b *branchRun) issueTitle() string {
	return "mcplatch: what agents run or obey on " + text.Code(text.Truncate(b.name, 100)) + " needs a look"
}

func shortHash(s string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(s))) }
