package rules

import (
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

type fileLine struct {
	file   string
	number int
}

// A reportedCommand is an autorun's command with the severity of its worst finding.
type reportedCommand struct {
	text string
	scan.Severity
}

// codeReports holds what the rules about code have found on the lines of started files, and in the commands of autoruns.
type codeReports struct {
	inScripts map[fileLine]scan.Severity
	inPages   map[fileLine][]reportedCommand
}

// reportedCode goes by the rules that have run. Those about code come before those about instructions.
func (in *input) reportedCode() codeReports {
	reports := codeReports{map[fileLine]scan.Severity{}, map[fileLine][]reportedCommand{}}
	autoruns, worst := in.ofKind(scan.AutorunSubject), map[scan.Location]scan.Severity{}
	if len(autoruns) == 0 {
		return reports
	}
	for _, f := range in.inCode {
		if at, severity := (fileLine{f.At.File, f.At.Line}), in.policy.Severity(f.Rule, f.At.File, f.Severity); f.At.Column == 0 {
			reports.inScripts[at] = max(reports.inScripts[at], severity)
		} else {
			worst[f.At] = max(worst[f.At], severity)
		}
	}
	for _, autorun := range autoruns {
		ref := autorun.Ref
		// A block's command starts on the line after its fence.
		for n, last := 0, strings.Count(ref.Command, "\n")+1; worst[ref.At] > 0 && n <= last; n++ {
			at := fileLine{ref.At.File, ref.At.Line + n}
			reports.inPages[at] = append(reports.inPages[at], reportedCommand{ref.Command, worst[ref.At]})
		}
	}
	return reports
}

// signsWithoutEchoes returns a rule's signs, less those that another finding already reports, at least as seriously.
// A skill's script may also be its hook's, its inline shell is an autorun, and a hook's prompt may stand in its front matter.
func (in *input) signsWithoutEchoes(described scan.Rule) (signs []foundSign) {
	reported := sync.OnceValue(in.reportedCode)
	asText := map[[2]string]bool{} // the instructions' signs come before the hooks'
	for _, sign := range in.addedSigns() {
		if sign.Rule != described.ID {
			continue
		}
		said := [2]string{sign.At.File, sign.Parts.Says}
		echo := asText[said]
		if sign.Other.Kind == scan.InstructionSubject {
			asText[said] = true
			echo = reported().cover(sign, max(in.policy.Severity(sign.Rule, sign.At.File, described.Severity), scan.Info))
		}
		if !echo {
			signs = append(signs, sign)
		}
	}
	return signs
}

func (r codeReports) cover(sign foundSign, severity scan.Severity) bool {
	at := fileLine{sign.At.File, sign.At.Line}
	return r.inScripts[at] >= severity || slices.ContainsFunc(r.inPages[at], func(command reportedCommand) bool {
		return command.Severity >= severity && strings.Contains(command.text, strings.Trim(sign.quote, "\"'`. "))
	})
}
