// Package sarif writes a report as SARIF 2.1.0, within the requirements and
// limits of GitHub code scanning.
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// Options describe the run.
type Options struct {
	Version  string // of mcplatch
	Category string // tells this analysis from others of a commit; "mcplatch" if empty
}

const (
	toolName = "mcplatch"

	maxResults       = 5000    // code scanning keeps no more
	maxResultBytes   = 7 << 20 // of foreign text, to stay under 10 MB even if it does not compress
	maxNotifications = 200
	maxDescription   = 1024
	maxSentence      = 400
)

// Write writes the report as one run. Waived findings are notifications and
// not results, because code scanning would open an alert for any result.
func Write(w io.Writer, r *scan.Report, o Options) error {
	log, err := gosarif.New(gosarif.Version210)
	if err != nil {
		return err
	}
	run := gosarif.NewRun(*gosarif.NewSimpleTool(toolName))
	run.ColumnKind = "unicodeCodePoints"
	run.AutomationDetails = gosarif.NewRunAutomationDetails().WithID(cmp.Or(strings.TrimRight(o.Category, "/"), toolName) + "/")
	if o.Version != "" {
		run.Tool.Driver.Version = &o.Version
	}
	rules := newRuleList(r.Rules)
	left, room := 0, maxResultBytes
	repeats := repeatsApproval(r)
	for _, f := range r.Findings {
		switch {
		case f.Waived != "", repeats(f):
		case len(run.Results) == maxResults || room < 0:
			left++
		default:
			added := result(f, rules.index(f))
			run.Results = append(run.Results, added)
			room -= len(*added.Message.Text) + len(f.At.File)
		}
	}
	run.Tool.Driver.Rules = rules.descriptors
	run.Invocations = []*gosarif.Invocation{invocation(r, left)}
	log.AddRun(run)
	return text.WriteJSON(w, log)
}

// repeatsApproval returns a test for the note that a hook runs a command, where
// an alert about its approval stands at the same place. One that a policy has raised stays.
func repeatsApproval(r *scan.Report) func(scan.Finding) bool {
	told := map[scan.SubjectID]bool{}
	for _, f := range r.Findings {
		told[f.Other] = told[f.Other] || f.Category == scan.CategoryApproval && f.Waived == ""
	}
	return func(f scan.Finding) bool {
		return f.Rule == ruleid.AgentHook && f.Severity <= scan.Low && !f.Blocking && f.Other.Kind == scan.AutorunSubject && told[f.Other]
	}
}

func result(f scan.Finding, ruleIndex uint) *gosarif.Result {
	parts := []string{capitalised(inert(f.Message + "."))}
	before, after := fromFirstChange(f.Before, f.After)
	for _, detail := range []struct{ label, quote string }{{"Found", f.Evidence}, {"Before", before}, {"After", after}} {
		if quote := text.Code(clip(detail.quote)); quote != "" {
			parts = append(parts, detail.label+": "+withoutLinks(quote))
		}
	}
	if f.Fix != "" {
		parts = append(parts, "Fix: "+inert(f.Fix))
	}
	return &gosarif.Result{
		RuleID: &f.Rule, RuleIndex: &ruleIndex, Level: new(level(f.Severity)),
		Message: *gosarif.NewTextMessage(strings.Join(parts, "\n\n")),
		// Code scanning needs a file. An inspected server has none, so its name stands in.
		Locations:           []*gosarif.Location{location(f.At, cmp.Or(url.PathEscape(clip(f.Server)), toolName))},
		PartialFingerprints: map[string]any{"primaryLocationLineHash": f.ID},
		PropertyBag:         gosarif.PropertyBag{Properties: gosarif.Properties{"blocking": f.Blocking, "severity": f.Severity.String()}},
	}
}

// fromFirstChange drops most of a long shared start, which would fill both quotes.
func fromFirstChange(before, after string) (was, is string) {
	const context = 100
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	cut := strings.LastIndexByte(before[:max(0, same-context)], ' ')
	if cut < 0 {
		return before, after
	}
	return "…" + before[cut:], "…" + after[cut:]
}

func level(severity scan.Severity) string {
	switch {
	case severity >= scan.High:
		return "error"
	case severity == scan.Medium:
		return "warning"
	}
	return "note"
}

// location always has a full region, as code scanning requires.
func location(at scan.Location, fallbackURI string) *gosarif.Location {
	line, column := max(at.Line, 1), max(at.Column, 1)
	end := at.EndColumn
	if end <= column {
		end = max(column, len([]rune(at.Source))) + 1
	}
	return gosarif.NewLocationWithPhysicalLocation(gosarif.NewPhysicalLocation().
		WithArtifactLocation(gosarif.NewSimpleArtifactLocation(cmp.Or(fileURI(at.File), strings.ReplaceAll(fallbackURI, ":", "%3A")))).
		WithRegion(&gosarif.Region{StartLine: &line, EndLine: &line, StartColumn: &column, EndColumn: &end}))
}

// fileURI is relative for every file of a repository. Only a dump that the user
// named by an absolute path gets a scheme.
func fileURI(file string) string {
	address := url.URL{Path: strings.TrimPrefix(filepath.ToSlash(file), "./")}
	if filepath.IsAbs(file) || strings.HasPrefix(address.Path, "/") {
		address.Scheme, address.Path = "file", "/"+strings.TrimLeft(address.Path, "/")
		return address.String()
	}
	return strings.ReplaceAll(address.EscapedPath(), ":", "%3A") // or "a:b" would have the scheme a
}

// invocation tells what the results leave out.
func invocation(r *scan.Report, left int) *gosarif.Invocation {
	var notifications []*gosarif.Notification
	notify := func(level, message string, at scan.Location) {
		notification := &gosarif.Notification{Level: level, Message: gosarif.NewTextMessage(message)}
		if at.File != "" {
			notification.Locations = []*gosarif.Location{location(at, "")}
		}
		notifications = append(notifications, notification)
	}
	if left > 0 {
		notify("error", "Left out to fit the limits of code scanning: "+text.Plural(left, "finding")+".", scan.Location{})
	}
	complete := r.Verdict != scan.Incomplete
	for _, gap := range r.Unchecked {
		if !gap.Expected {
			complete = false
			notify("error", "Could not check "+inert(gap.What)+": "+inert(gap.Why), gap.At)
		}
	}
	for _, gap := range r.Unchecked {
		if gap.Expected {
			notify("note", "Not checked: "+inert(gap.What)+": "+inert(gap.Why), gap.At)
		}
	}
	for _, f := range r.Findings {
		if f.Waived != "" {
			notify("note", fmt.Sprintf("Waived (%s): %s", inert(f.Waived), inert(f.Message)), f.At)
		}
	}
	if more := len(notifications) - maxNotifications; more > 0 {
		notifications = notifications[:maxNotifications]
		notify("note", "Left out: "+text.Plural(more, "more notification")+".", scan.Location{})
	}
	// Code scanning keeps nothing of a run that did not succeed. That suits only a whole tree with
	// gaps, whose results would close alerts that still stand.
	return &gosarif.Invocation{ExecutionSuccessful: new(complete || r.Change), ToolExecutionNotifications: notifications}
}

func clip(s string) string { return text.Line(s, maxSentence) }

// inert is safe as SARIF's plain text, and as the Markdown that GitHub takes that for.
func inert(sentence string) string { return withoutLinks(text.Prose(clip(sentence))) }

// withoutLinks escapes SARIF's own syntax, which knows no code spans: [text](link)
// and the {0} of message arguments.
func withoutLinks(markdown string) string {
	var out strings.Builder
	escaped := false
	for _, r := range strings.ReplaceAll(markdown, "](", "] (") {
		switch {
		case !escaped && (r == '[' || r == ']'):
			out.WriteByte('\\')
		case r == '{' || r == '}':
			out.WriteRune(r)
		}
		out.WriteRune(r)
		escaped = r == '\\' && !escaped
	}
	return out.String()
}

func capitalised(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}
