package render

import (
	"slices"
	"strconv"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// maxPasted is the most servers or findings that one snippet names.
const maxPasted = 10

func (p page) critical() []scan.Finding {
	return slices.DeleteFunc(slices.Clone(p.blocking), func(f scan.Finding) bool { return f.Severity < scan.Critical })
}

// nextStep gives the ways forward, each ready to paste.
func (p page) nextStep() string {
	const heading = "#### Next step"
	if p.Verdict == scan.Pass {
		return ""
	}
	if critical := p.critical(); len(critical) > 0 {
		return blocks(heading, "**"+p.refusal()+"** No approval or pin waives a critical finding.", p.suppression(critical))
	}
	var steps []string
	if len(p.blocking) == 0 {
		steps = append(steps, "Mend what could not be checked, or run the check again if the cause has passed.")
	}
	// No pin waives what is dangerous in a hook or an instruction.
	outlastsPin := slices.ContainsFunc(p.blocking, func(f scan.Finding) bool { return f.Category != scan.CategoryApproval && f.Server == "" })
	if slices.ContainsFunc(p.blocking, isPush) {
		steps = append(steps, "Find out who pushed the commit. If nobody meant to, revert it and replace its author's credentials. "+
			"Until then, do not open this branch in an editor or an agent.")
		if outlastsPin {
			return blocks(heading, blocks(steps...), p.suppression(p.blocking))
		}
	}
	if awaitsApproval(p.Report) {
		steps = append(steps, "To accept this as it is, someone with write access comments:", p.approveCommand())
	}
	if pin := p.pinCommands(); pin != "" && !outlastsPin {
		lead := "If you trust it, pin it and commit `" + scan.LockPath + "`" + when(p.Change, " to the base branch") + "."
		if awaitsApproval(p.Report) {
			steps = append(steps, folded("Or pin it, so that later changes are caught too", blocks(lead, pin)))
		} else {
			steps = append(steps, lead, pin)
		}
	}
	if len(steps) == 0 {
		steps = append(steps, "Fix the findings above, then run the check again.")
	}
	return blocks(heading, blocks(steps...), p.suppression(p.blocking))
}

func (p page) refusal() string {
	if p.Change {
		return "Do not merge this."
	}
	return "Stop using this " + text.Markdown(p.critical()[0].Other.Kind.String()) + "."
}

// shortStep is the next step in the fewest bytes.
func (p page) shortStep() string {
	switch {
	case p.Verdict == scan.Pass:
		return ""
	case len(p.critical()) > 0:
		return p.refusal()
	case awaitsApproval(p.Report):
		return p.approveCommand()
	}
	return "Run `mcplatch scan` for the report."
}

func (p page) approveCommand() string {
	return text.CodeBlock("text", "/mcplatch approve "+text.Line(p.Digest, maxName))
}

// pinCommands pins the servers whose findings a pin settles. A name goes into
// the command only if no shell could read anything into it.
func (p page) pinCommands() string {
	var commands []string
	seen := once{}
	for _, f := range p.blocking {
		if pinSettles(f) && f.Server == "" {
			return text.CodeBlock("sh", "mcplatch pin")
		}
		if pinSettles(f) && seen.first(f.Server) {
			commands = append(commands, "mcplatch pin --server "+f.Server)
			if !text.IsPlainName(f.Server) || len(commands) > min(maxPasted, p.major) {
				return text.CodeBlock("sh", "mcplatch pin")
			}
		}
	}
	return when(len(commands) > 0, text.CodeBlock("sh", commands...))
}

func pinSettles(f scan.Finding) bool {
	return needsReview(f) || slices.Contains([]string{ruleid.UnpinnedServer, ruleid.VersionBump, ruleid.PinDrift}, f.Rule)
}

// suppression offers the policy entries for findings that could be false alarms.
// That a server awaits approval is never one.
func (p page) suppression(findings []scan.Finding) string {
	lines := []string{"suppressions:"}
	left := 0
	var all []scan.Finding
	for _, f := range findings {
		all = append(append(all, f), p.copies.of(f)...) // each file's copy has an id of its own
	}
	for _, f := range all {
		switch {
		case f.ID == "" || f.Category == scan.CategoryApproval && f.Severity < scan.Critical:
		case len(lines) > 2*min(maxPasted, max(p.major, 1)):
			left++
		default:
			lines = append(lines, "  - id: "+strconv.QuoteToASCII(f.ID)+" # "+text.Line(f.Rule, maxName), `    reason: "" # say why it is safe`)
		}
	}
	return when(len(lines) > 1, folded("If a finding is wrong, suppress it", blocks(
		"Add this to `"+scan.PolicyPath+"`"+when(p.Change, " on the base branch")+":", text.CodeBlock("yaml", lines...),
		when(left > 0, "The JSON report has the ids of "+text.Plural(left, "more finding")+"."))))
}
