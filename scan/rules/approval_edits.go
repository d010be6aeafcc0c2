package rules

import (
	"fmt"
	"strconv"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// insider reports whether the author counts as one of the team.
func (in *input) insider() bool { return in.Insider && in.policy.TrustHeadPins }

// needsApproval reports whether a person has to approve the edit to a changed subject.
func (in *input) needsApproval(subject *scan.Subject) bool {
	edit := extentOf(subject)
	return edit == wholeEntry || edit == launchers && !in.insider()
}

// eachEdit makes a check of the live subjects that a change has edited so far, and no further.
func eachEdit(edit extent, check func(*input, *scan.Subject, difference) (scan.Finding, bool)) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		var findings []scan.Finding
		for _, subject := range in.subjects {
			if subject.Status != scan.Changed || !subject.Ref.Live() || runsAside(subject) || extentOf(subject) != edit {
				continue
			}
			if finding, found := check(in, subject, differenceOf(subject)); found {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

func launcherEdited() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.LauncherEdited, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a teammate edits a script that a server or hook starts",
			Help: "The script runs on each contributor's machine, so the edit is shown. It needs no approval from someone with write access, " +
				"on a branch of the same repository. From anyone else it does. Dangerous content blocks whoever adds it.",
			Fix: "Read the edit. If the script is pinned, run `mcplatch pin` so that the pin covers it.",
		},
		check: eachEdit(launchers, func(in *input, subject *scan.Subject, d difference) (scan.Finding, bool) {
			finding := about(subject, fmt.Sprintf("%s starts %s, which this change edits", named(subject), strconv.Quote(d.files[0].path())))
			d.show(in, &finding, subject)
			return finding, in.insider() && !in.approved(subject)
		}),
		flags:  []example{byInsider(situation("A teammate edits the script that starts a server.", notesServer(scan.Changed, editedFile(false))))},
		allows: []example{situation("A stranger edits it, which needs approval instead.", notesServer(scan.Changed, editedFile(false)))},
	}
}

func programEdited() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ProgramEdited, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: "MCP04:2025",
			Summary: "a change edits the project's own program, which an entry starts",
			Help: "Source that the project builds or ships is what its code review is for, so an edit needs no approval, keeps the pin and gets no comment. " +
				"The same goes for a test that a hook hands to a test runner, and for a Compose service that the command does not start. " +
				"Dangerous content in the started files still blocks.",
			Fix: "Review it as any other code. If it changes the server's tools, run `mcplatch pin`.",
		},
		check: eachEdit(ownProgram, func(_ *input, subject *scan.Subject, d difference) (scan.Finding, bool) {
			return about(subject, fmt.Sprintf("%s starts the project's own program, and this change edits %s", named(subject), strconv.Quote(d.files[0].path()))), true
		}),
		flags:  []example{situation("A pull request edits src/main.ts, which .mcp.json starts.", notesServer(scan.Changed, editedFile(true)))},
		allows: []example{situation("It edits scripts/start.sh, which is a launcher.", notesServer(scan.Changed, editedFile(false)))},
	}
}
