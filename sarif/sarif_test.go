package sarif

import (
	"net/url"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"
	"pgregory.net/rapid"

	"mcplatch/internal/reporttest"
	_ "mcplatch/internal/seeded"
	"mcplatch/scan"
)

func write(t rapid.TB, r *scan.Report, o Options) (string, *gosarif.Run) {
	var out strings.Builder
	if err := Write(&out, r, o); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromString(out.String())
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), log.Runs[0]
}

func TestSnapshots(t *testing.T) {
	for _, name := range []string{"sleeper", "approved", "incomplete"} {
		out, _ := write(t, reporttest.Samples()[name], Options{Version: "1.2.3"})
		reporttest.Golden(t, name+".sarif", out)
	}
}

func TestCategoryEndsInOneSlash(t *testing.T) {
	for category, want := range map[string]string{"": "mcplatch/", "a/b": "a/b/", "a/": "a/"} {
		if _, run := write(t, &scan.Report{}, Options{Category: category}); *run.AutomationDetails.ID != want {
			t.Errorf("%q gave %q", category, *run.AutomationDetails.ID)
		}
	}
}

func TestFileURI(t *testing.T) {
	for file, want := range map[string]string{
		"./.mcp.json": ".mcp.json", "a b/#1?%.json": "a%20b/%231%3F%25.json", "c:d/é": "c%3Ad/%C3%A9", "/a b": "file:///a%20b",
	} {
		if got := fileURI(file); got != want {
			t.Errorf("%q gave %q, want %q", file, got, want)
		}
	}
}

func TestResultsMeetCodeScanningRequirements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := reporttest.Foreign("x"+reporttest.Hostile().Draw(t, "text"), scan.Fail)
		out, run := write(t, r, Options{})
		if fault := reporttest.LogFault(out); fault != "" || len(run.Results) != 2 {
			t.Fatalf("%d results; %s", len(run.Results), fault)
		}
		for _, result := range run.Results {
			message := *result.Message.Text
			unescaped := strings.NewReplacer(`\\`, "", `\[`, "", `\]`, "", "{{", "", "}}", "").Replace(message)
			if fault := reporttest.MarkdownFault(message); fault != "" || strings.ContainsAny(unescaped, "[]{}") {
				t.Fatalf("the message %q is not inert: %s", message, fault)
			}
			at := result.Locations[0].PhysicalLocation
			if address, err := url.Parse(*at.ArtifactLocation.URI); err != nil || address.IsAbs() || address.RawQuery+address.Fragment != "" {
				t.Fatalf("the URI %q is not a relative path", *at.ArtifactLocation.URI)
			}
			if *at.Region.StartLine < 1 || *at.Region.EndLine < 1 || *at.Region.StartColumn < 1 || *at.Region.EndColumn <= *at.Region.StartColumn {
				t.Fatalf("the region is not full in %s", out)
			}
			if rule := run.Tool.Driver.Rules[*result.RuleIndex]; rule.ID != *result.RuleID || *rule.Help.Text == "" || *rule.FullDescription.Text == "" {
				t.Fatalf("the rule is not described in %s", out)
			}
		}
	})
}

func TestMessageShowsAChangeAtTheEndOfALongText(t *testing.T) {
	r := reporttest.Samples()["drift"]
	f := &r.Findings[0]
	f.Before = strings.Repeat("filler ", 500)
	f.After = f.Before + "payload"
	if out, _ := write(t, r, Options{}); !strings.Contains(out, "payload") {
		t.Errorf("the change is missing from %s", out)
	}
}

func TestAHookOpensOneAlert(t *testing.T) {
	hook := scan.SubjectID{Kind: scan.AutorunSubject, Identity: "a"}
	for severity, want := range map[scan.Severity]bool{scan.Low: false, scan.Medium: true} {
		r := &scan.Report{Findings: []scan.Finding{
			{Rule: "unapproved-autorun", Category: scan.CategoryApproval, Severity: scan.High, Other: hook},
			{Rule: "agent-hook", Severity: severity, Other: hook, Message: "it runs a command"},
		}}
		if out, _ := write(t, r, Options{}); strings.Contains(out, "runs a command") != want {
			t.Errorf("at %s: %s", severity, out)
		}
	}
}

func TestLimits(t *testing.T) {
	r := &scan.Report{Verdict: scan.Fail, Rules: []scan.Rule{{ID: "long", Help: strings.Repeat("word ", 500)}}}
	for range maxResults + 3 {
		r.Findings = append(r.Findings, scan.Finding{ID: "1", Rule: "long", Severity: scan.Low})
		r.Unchecked = append(r.Unchecked, scan.Gap{Expected: true})
	}
	_, run := write(t, r, Options{})
	notifications := run.Invocations[0].ToolExecutionNotifications
	if len(run.Results) != maxResults || !*run.Invocations[0].ExecutionSuccessful ||
		!strings.Contains(*notifications[0].Message.Text, "3 findings") || len(notifications) != maxNotifications+1 {
		t.Errorf("%d results and %d notifications, starting %q", len(run.Results), len(notifications), *notifications[0].Message.Text)
	}
	if n := len([]rune(*run.Tool.Driver.Rules[0].FullDescription.Text)); n != maxDescription {
		t.Errorf("the description has %d characters", n)
	}
}
