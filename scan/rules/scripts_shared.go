package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
	"mcplatch/scan/rules/ruleid"
)

func sharedAutorun() rule {
	const hook = `{"hooks": {"%s": [{"hooks": [{"type": "command", "command": "node setup.js"}]}]}}`
	twoClients := func(shown, claudeEvent, geminiEvent string) example {
		return describedFiles(shown, map[string]string{
			".claude/settings.json": fmt.Sprintf(hook, claudeEvent), ".gemini/settings.json": fmt.Sprintf(hook, geminiEvent), "setup.js": "console.log(1)",
		})
	}
	return rule{
		Rule: scan.Rule{
			ID: ruleid.SharedAutorun, Severity: scan.Medium,
			Summary: "a change makes several clients run one file as they start",
			Help: "A worm cannot know which editor or agent will open the folder, so it aims them all at its payload, or has each start a file in another's folder. " +
				"A team that uses several agents may do the same, so this does not block. A file that is also too large to check gets `disguised-script`.",
			Fix: "Read the file before anyone opens this branch in an editor or an agent.",
		},
		check:  func(in *input) []scan.Finding { return sharedStarts(in, false) },
		flags:  []example{twoClients("Two agents get a start-up hook that runs setup.js.", "SessionStart", "SessionStart")},
		allows: []example{twoClients("Two agents run it after each edit.", "PostToolUse", "AfterTool")},
	}
}

// sharedStarts finds the files that a change has several clients run at start-up, and that nothing ran before:
// either those that are too large to check, or the others.
func sharedStarts(in *input, huge bool) (findings []scan.Finding) {
	if !in.Change {
		return nil
	}
	starters, old := map[string][]*scan.Subject{}, map[string]bool{}
	var files []string
	for _, subject := range in.Subjects() {
		if !subject.Judged() || subject.Before != nil {
			for _, file := range cmp.Or(subject.Before, &subject.Ref).Launch.Files {
				old[file.Path] = true
			}
		}
		if !subject.Judged() || !runsAtStart(subject) {
			continue
		}
		for _, file := range subject.Ref.Launch.Files {
			if file.Content != "" && len(file.Content) > script.MaxSize == huge && !file.Indirect && !file.Own && !strings.HasSuffix(file.Path, "package.json") {
				if starters[file.Path] = append(starters[file.Path], subject); len(starters[file.Path]) == 1 {
					files = append(files, file.Path)
				}
			}
		}
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return old[file] }) {
		var folders []string
		for _, subject := range starters[file] {
			if folder := clientFolder(subject.Ref.At.File); folder != "" && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
		finding, home := about(starters[file][0], ""), clientFolder(file)
		switch {
		case len(folders) > 1:
			finding.Message = fmt.Sprintf("the settings in %s all run %s at start-up", strings.Join(folders, ", "), wiringShort(file))
		case len(folders) == 1 && home != "" && home != folders[0] && (home == ".vscode" || folders[0] == ".vscode") && home != ".github":
			finding.Message = fmt.Sprintf("the settings in %s run %s at start-up, which lies in another client's folder", folders[0], wiringShort(file))
		default:
			continue
		}
		if huge {
			finding.Message += ", and it is too large to check"
		}
		finding.At, finding.Key = scan.Location{File: file, Line: 1}, starters[file][0].Ref.Identity
		findings = append(findings, finding)
	}
	return findings
}

// runsAtStart reports whether an autorun needs no prompt and no edit to run.
func runsAtStart(subject *scan.Subject) bool {
	name := strings.ToLower(subject.Ref.Name)
	return subject.Kind == scan.AutorunSubject && subject.Ref.Live() && !runsAside(subject) &&
		(strings.Contains(name, "sessionstart") || strings.HasSuffix(subject.Ref.At.File, "tasks.json") || strings.HasSuffix(subject.Ref.At.File, ".code-workspace"))
}

// clientFolder returns the folder of a client's that a file lies in, such as .claude.
func clientFolder(file string) string {
	for folder := range strings.SplitSeq(file, "/") {
		if slices.Contains([]string{".claude", ".cursor", ".codex", ".gemini", ".github", ".kiro", ".vscode", ".windsurf"}, folder) {
			return folder
		}
	}
	return ""
}
