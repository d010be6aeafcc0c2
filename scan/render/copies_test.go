package render_test

import (
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/render"
	"mcplatch/scan/rules/ruleid"
)

// inFiveClients is a report on two new servers that five clients each declare.
func inFiveClients() *scan.Report {
	report := &scan.Report{Verdict: scan.Fail, Change: true}
	for client := range 5 {
		for _, name := range []string{"notes", "wiki"} {
			at := scan.Location{File: fmt.Sprintf("client%d/mcp.json", client), Line: 3}
			report.Servers = append(report.Servers, scan.ReportedServer{Name: name, Identity: name, Command: name, Status: scan.Added, Live: true, At: at})
			report.Findings = append(report.Findings, scan.Finding{
				ID: fmt.Sprint(name, client), Rule: ruleid.UnapprovedServer, Category: scan.CategoryApproval, Severity: scan.High, Blocking: true,
				Server: name, Identity: name, At: at, Message: name + " is new",
			})
			report.Unchecked = append(report.Unchecked, scan.Gap{What: name, Why: "not started", At: at, Subject: name, Expected: true})
		}
	}
	return report
}

func TestOneServerIsShownOnceForAllItsClients(t *testing.T) {
	var terminal strings.Builder
	if err := render.Text(&terminal, inFiveClients(), render.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	markdown := render.Markdown(inFiveClients(), render.MarkdownOptions{})
	for out, wanted := range map[string][]string{
		terminal.String(): {"2 blocking findings; 2 servers found, no tools read; 2 items not checked", "notes0, notes1, notes2, notes3, notes4"},
		markdown:          {"2 MCP servers need review", "2 servers found, no tools read; 2 items not checked"},
	} {
		for _, want := range append(wanted, "client4/mcp.json:3") {
			if !strings.Contains(out, want) || strings.Count(out, "notes is new") != 1 {
				t.Errorf("want %q, and each finding once, in:\n%s", want, out)
			}
		}
	}
	if n := render.Blocking(inFiveClients()); n != 2 {
		t.Errorf("%d blocking findings", n)
	}
}

func TestAServerThatDiffersInOneClientIsShownApart(t *testing.T) {
	report := inFiveClients()
	report.Servers[4].Identity, report.Findings[4].Identity = "other", "other"
	if out := render.Markdown(report, render.MarkdownOptions{}); !strings.Contains(out, "3 MCP servers need review") || strings.Count(out, "notes is new") != 2 {
		t.Error(out)
	}
}

func TestAnEntryShowsAllThatItCouldStart(t *testing.T) {
	var out strings.Builder
	err := render.Inventory(&out, &scan.Report{
		Servers: []scan.ReportedServer{
			{Name: "both", URL: "https://notes.example/mcp", Command: "node", Args: []string{"x.js"}},
			{Name: "image", Package: &scan.Package{Registry: "oci", Name: "acme/notes", Version: "1.0"}},
		},
		Others: []scan.ReportedSubject{{SubjectKind: scan.AutorunSubject, Name: "hooks.Stop", Value: "make test"}, {SubjectKind: scan.SettingSubject, Name: "DEBUG"}},
	}, render.TextOptions{})
	for _, want := range []string{"https://notes.example/mcp, or node x.js", "oci:acme/notes@1.0", "make test", "; 1 autorun"} {
		if err != nil || !strings.Contains(out.String(), want) || strings.Contains(out.String(), "DEBUG") {
			t.Errorf("want %q in:\n%s", want, out.String())
		}
	}
}
