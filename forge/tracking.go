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

// track keeps one issue open for as long as a branch has something to look at.
// Its first line names the branch and the servers that it is about.
func (b *branchRun) track(ctx context.Context, servers []scan.Server) error {
	marker := fmt.Sprintf("%swatch 1 %s", markerStart, short(b.ref))
	issue, err := b.findIssue(ctx, b.Repository.Issues.OpenIssues, marker)
	if err != nil {
		return err
	}
	tracked, open := b.troubled()
	header, _, _ := strings.Cut(issue.Body, markerEnd)
	unsettled := b.unsettled(servers, strings.Fields(header), tracked)
	if !open && (issue.ID == 0 || b.Partial || len(unsettled) > 0) {
		return nil
	}
	tracked = slices.Compact(slices.Sorted(slices.Values(append(tracked, unsettled...))))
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
		return holds(issues, body), err
	})
}

// hostile marks, in the issue's first line, a server that had a critical finding.
const hostile = "!"

// troubled names the servers that said something wrong, and reports whether
// anything at all calls for the issue.
func (b *branchRun) troubled() (servers []string, found bool) {
	for _, finding := range b.Report.Findings {
		// Under a policy that never blocks, drift is still what the watch is for.
		if !finding.Blocking && (finding.Waived != "" || finding.Severity < scan.High) {
			continue
		}
		if found = true; fromProbe(finding.Category) {
			servers = append(servers, short(finding.Identity))
			if finding.Severity == scan.Critical {
				servers = append(servers, hostile+short(finding.Identity))
			}
		}
	}
	return servers, found
}

// unsettled returns the entries of the issue that this run does not repeat, and
// that still stand: neither silence nor a spell of good behaviour mends a server.
func (b *branchRun) unsettled(servers []scan.Server, before, now []string) (entries []string) {
	gone := func(entry string) bool { return slices.Contains(before, entry) && !slices.Contains(now, entry) }
	for _, server := range servers {
		id := short(server.Ref.Identity)
		if gone(hostile + id) {
			entries = append(entries, hostile+id)
			b.notice("`%s` had a critical finding in an earlier run. The tracking issue stays open until the server is removed or a person closes it.", server.Ref.Name)
		} else if gone(id) && !seenInFull(server) {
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
	return "mcplatch: MCP servers on " + text.Code(text.Truncate(b.name, 100)) + " need a look"
}

func short(s string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(s))) }
