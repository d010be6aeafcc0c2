package rules

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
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

// withoutEchoes drops the signs that another finding already reports, at least as seriously. A skill's
// script may also be its hook's, its inline shell is an autorun, and a hook's prompt may stand in its front matter.
func (in *input) withoutEchoes(signs []foundSign) []foundSign {
	if len(signs) == 0 || len(in.ofKind(scan.AutorunSubject)) == 0 {
		return signs
	}
	inScripts, inPages := in.reportedLines()
	asText := map[[3]string]bool{} // the instructions' signs come before the hooks'
	return slices.DeleteFunc(signs, func(sign foundSign) bool {
		said := [3]string{sign.At.File, sign.Rule, sign.Parts.Says}
		if sign.Other.Kind == scan.AutorunSubject {
			return asText[said]
		}
		asText[said] = true
		own, at := scan.High, fileLine{sign.At.File, sign.At.Line}
		if sign.Rule == ruleid.DoubtfulInstruction || sign.Rule == ruleid.DoubtfulSkillScript {
			own = scan.Medium
		}
		own = max(in.policy.Severity(sign.Rule, at.file, own), scan.Info)
		return inScripts[at] >= own || slices.ContainsFunc(inPages[at], func(command reportedCommand) bool {
			return command.Severity >= own && strings.Contains(command.text, strings.Trim(sign.quote, "\"'`. "))
		})
	})
}

// reportedLines returns what the rules about code find on the lines of started files, and in the commands of autoruns.
func (in *input) reportedLines() (inScripts map[fileLine]scan.Severity, inPages map[fileLine][]reportedCommand) {
	inScripts, inPages = map[fileLine]scan.Severity{}, map[fileLine][]reportedCommand{}
	worst := map[scan.Location]scan.Severity{}
	for id, own := range map[string]scan.Severity{
		ruleid.DownloadToShell: scan.High, ruleid.EncodedCommand: scan.High, ruleid.DataTheft: scan.High, ruleid.Persistence: scan.High,
		ruleid.DestructiveCommand: scan.High, ruleid.DisguisedScript: scan.High, ruleid.SuspiciousScript: scan.Medium,
	} {
		for _, f := range behaviours(id)(in) {
			if at, severity := (fileLine{f.At.File, f.At.Line}), in.policy.Severity(id, f.At.File, own); f.At.Column == 0 {
				inScripts[at] = max(inScripts[at], severity)
			} else {
				worst[f.At] = max(worst[f.At], severity)
			}
		}
	}
	for _, autorun := range in.ofKind(scan.AutorunSubject) {
		ref := autorun.Ref
		// A block's command starts on the line after its fence.
		for n, last := 0, strings.Count(ref.Command, "\n")+1; worst[ref.At] > 0 && n <= last; n++ {
			at := fileLine{ref.At.File, ref.At.Line + n}
			inPages[at] = append(inPages[at], reportedCommand{ref.Command, worst[ref.At]})
		}
	}
	return inScripts, inPages
}
