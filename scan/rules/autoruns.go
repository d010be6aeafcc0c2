package rules

import (
	"fmt"

	"mcplatch/internal/advice"
	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const commandExecution = "MCP05:2025"

func autorunRules() []rule {
	return []rule{unapprovedAutorun(), changedAutorun(), unpinnedAutorun(), pushedAutorun(), setupCommand(), outsidePlugin(), pluginEnabled()}
}

func unapprovedAutorun() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnapprovedAutorun, Category: scan.CategoryApproval, Severity: scan.High, OWASP: commandExecution,
			Summary: "a change adds code that runs unasked, and nobody has approved it",
			Help: "A hook, a folder-open task or a plugin runs on the machine of everyone who trusts the folder, and most clients do not ask again when one is added. " +
				"Worms have spread that way with harmless-looking commands. So a person approves each new one, and each new source of plugins.",
			Fix: "Remove it, or have a maintainer review it with the scripts that it starts, and run `mcplatch pin`.",
		},
		check: eachUnapprovedAutorun(func(_ *input, autorun *scan.Subject) (scan.Finding, bool) {
			finding := aboutAutorun(autorun, "new "+named(autorun)+" has not been approved")
			if key := autorun.WasDisabledBy; key != "" {
				finding.Message = fmt.Sprintf("%s now runs without approval: %q no longer switches it off", named(autorun), key)
			}
			return finding, autorun.Status == scan.Added
		}),
		flags: []example{
			wiringHook("make format"),
			wiringFile(".vscode/tasks.json", `{"tasks": [{"command": "npm install", "runOptions": {"runOn": "folderOpen"}}]}`),
			wiringSettings(`"extraKnownMarketplaces": {"team": {"source": {"source": "github", "repo": "acme/plugins"}}}`),
		},
		allows: []example{
			wiringFile(".vscode/tasks.json", `{"tasks": [{"label": "install", "command": "npm install"}]}`),
			formatHook("A pull request adds a hook that the base branch has pinned.", scan.Added, pinned),
		},
	}
}

// whatMayDiffer names an autorun's scripts. A pin holds one digest for them and the command, so it cannot tell which changed.
func whatMayDiffer(ref scan.Ref) string {
	var scripts []string
	for _, file := range ref.Launch.Files {
		if !file.Outside && file.Digest != "" {
			scripts = append(scripts, file.Path)
		}
	}
	if len(scripts) == 0 {
		return ""
	}
	return ": its entry has changed, or what it starts (" + someFiles(scripts) + ")"
}

func changedAutorun() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ChangedAutorun, Category: scan.CategoryApproval, Severity: scan.High, OWASP: commandExecution,
			Summary: "something that runs unasked now runs other code, or at other times",
			Help: "An approval covers the trigger, the command, the scripts that it starts and its surroundings. A change to any of them needs a new one, " +
				"except a teammate's edit to a script. In a whole tree, this is an autorun that differs from its pin.",
			Fix: "Undo the change, or have a maintainer review it and run `mcplatch pin`.",
		},
		check: eachUnapprovedAutorun(func(in *input, autorun *scan.Subject) (scan.Finding, bool) {
			if autorun.Status != scan.Changed {
				return aboutAutorun(autorun, named(autorun)+" is not the one that was pinned"+whatMayDiffer(autorun.Ref)), autorun.OldPin != nil && !in.reportsPush(autorun)
			}
			finding := describeSwap(in, autorun)
			finding.Fix, finding.Key = pinFix(autorun), autorun.Ref.Identity+finding.Key
			return finding, in.needsApproval(autorun)
		}),
		flags: []example{
			formatHook("A stranger edits a hook's script.", scan.Changed, editedFile(false)),
			formatHook("A whole tree holds a hook that has changed since it was pinned.", scan.Present, func(hook *scan.Subject) { hook.OldPin = &scan.Pin{} }),
		},
		allows: []example{
			byInsider(formatHook("A teammate edits it.", scan.Changed, editedFile(false))),
			formatHook("A pull request reorders the hooks.", scan.Unchanged, func(*scan.Subject) {}),
		},
	}
}

func unpinnedAutorun() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.UnpinnedAutorun, Category: scan.CategoryApproval, Severity: scan.Low, OWASP: commandExecution,
			Summary: "something in the repository runs unasked, and has no pin",
			Help:    "Without a pin there is no record of what was approved, and the drift watch has to search the history for how it came.",
			Fix:     "Run `mcplatch pin`, and commit the lock file.",
		},
		check: eachUnapprovedAutorun(func(in *input, autorun *scan.Subject) (scan.Finding, bool) {
			return aboutAutorun(autorun, named(autorun)+" has no pin"), autorun.Status == scan.Present && autorun.OldPin == nil && in.Pushed[autorun.ID()] == ""
		}),
		flags:  []example{formatHook("A whole tree holds a hook that its lock file lacks.", scan.Present, func(*scan.Subject) {})},
		allows: []example{formatHook("A whole tree holds a pinned hook.", scan.Present, pinned)},
	}
}

func setupCommand() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.SetupCommand, Category: scan.CategoryApproval, Severity: scan.Info, OWASP: commandExecution,
			Summary: "a change sets a command that runs in a container, at the press of a button, or only for those who install it",
			Help: "A dev container's `postCreateCommand` and its kin do not run on the contributor's own machine, so they need no approval. " +
				"Nor does a Kiro hook that a person starts with a button. Dangerous content in them is still reported.",
			Fix: "Review it as any other set-up script.",
		},
		check: func(in *input) (findings []scan.Finding) {
			for _, autorun := range in.ofKind(scan.AutorunSubject) {
				if in.Change && runsAside(autorun) {
					findings = append(findings, aboutAutorun(autorun, fmt.Sprintf("%s is %s, and needs no approval", named(autorun), autorun.Status)))
				}
			}
			return findings
		},
		flags:  []example{wiringFile(".devcontainer.json", `{"postCreateCommand": "npm ci"}`)},
		allows: []example{wiringFile(".devcontainer.json", `{"initializeCommand": "npm ci"}`)},
	}
}

// runsAside reports whether an autorun runs in a container, at the press of a button, or only for those who install it.
func runsAside(subject *scan.Subject) bool {
	return subject.Kind == scan.AutorunSubject && subject.Ref.Kind == scan.KindScript
}

// awaitsApproval reports whether an autorun needs a person's approval, and has none.
func (in *input) awaitsApproval(autorun *scan.Subject) bool {
	return autorun.Ref.Live() && !runsAside(autorun) && !autorun.Inspected && !in.policy.ServersOnly && !in.approved(autorun)
}

func eachUnapprovedAutorun(check func(*input, *scan.Subject) (scan.Finding, bool)) func(*input) []scan.Finding {
	return func(in *input) (findings []scan.Finding) {
		for _, autorun := range in.ofKind(scan.AutorunSubject) {
			if !in.awaitsApproval(autorun) {
				continue
			}
			if finding, found := check(in, autorun); found {
				findings = append(findings, finding)
			}
		}
		return findings
	}
}

// aboutAutorun starts a finding whose id holds for this identity alone.
func aboutAutorun(autorun *scan.Subject, message string) scan.Finding {
	finding := about(autorun, message)
	finding.Evidence, finding.Key, finding.Fix = declared(autorun.Ref), autorun.Ref.Identity, pinFix(autorun)
	return finding
}

// declared says what a subject that is no server runs, or is set to.
func declared(ref scan.Ref) string {
	if len(ref.Fields) == 0 || ref.Command+ref.URL != "" {
		return text.Truncate(text.Redact(reach(ref)), 300)
	}
	return text.Truncate(text.Redact(ref.Fields[0].Value), 300)
}

func pinFix(autorun *scan.Subject) string {
	if autorun.HeadPin == nil {
		return ""
	}
	return "A change's own pin counts only from someone with write access, on a branch of this repository" +
		advice.InsiderFlag + ". Have a maintainer review what it runs."
}

func formatHook(shown string, status scan.Status, adjust func(*scan.Subject)) example {
	return example{shown: shown, evidence: func() *scan.Evidence {
		hook := wiringHook("./format.sh").evidence().Others[0]
		hook.Status = status
		adjust(&hook)
		return &scan.Evidence{Change: status != scan.Present, Others: []scan.Subject{hook}}
	}}
}
