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

// track keeps one open issue for as long as a branch has something to look at.
// Its first line names the branch and, shortened, the servers that it is about.
func (b *branchRun) track(ctx context.Context, unseen []scan.Server) error {
	marker := fmt.Sprintf("%swatch 1 %s", markerStart, short(b.ref))
	issue, err := b.findIssue(ctx, b.Repository.Issues.OpenIssues, marker)
	if err != nil {
		return err
	}

	var servers []string
	open := false
	for _, finding := range b.Report.Findings {
		// Under a policy that never blocks, drift is still what the watch is for.
		if finding.Blocking || finding.Waived == "" && finding.Severity >= scan.High {
			open = true
			if id := short(finding.Identity); fromProbe(finding.Category) && !slices.Contains(servers, id) {
				servers = append(servers, id)
			}
		}
	}
	// A server that stops answering has not mended.
	header, _, _ := strings.Cut(issue.Body, markerEnd)
	silent := false
	for _, server := range unseen {
		if id := short(server.Ref.Identity); slices.Contains(strings.Fields(header), id) && !slices.Contains(servers, id) {
			silent, servers = true, append(servers, id)
			b.notice("`%s` had a finding when it last answered, and could not be probed this time.", server.Ref.Name)
		}
	}
	if !open && (issue.ID == 0 || b.Partial || silent) {
		return nil
	}

	header = strings.Join(append([]string{marker}, servers[:min(len(servers), 200)]...), " ") + markerEnd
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
