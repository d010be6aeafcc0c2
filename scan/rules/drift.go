package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/poison"
	"mcplatch/scan/pin"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

const (
	// maxDriftFindings is how many differences of one server a rule shows. One
	// more finding counts the rest.
	maxDriftFindings = 10
	// maxJudgedDifferences is how many are checked for having turned poisonous.
	// The rest still count as drift, and the poisoning rules read them all.
	maxJudgedDifferences = 500
)

func driftRules() []rule {
	return []rule{turnedPoisonousRule(), changedDuringProbeRule(), pinDriftRule(), pinUnreadableRule(), decoyReadRule()}
}

func turnedPoisonousRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.TurnedPoisonous, Category: scan.CategoryDrift, Severity: scan.Critical, OWASP: "MCP03:2025",
			Summary: "a server replaced a harmless definition with a poisoned one",
			Help: "A definition changed during the probe or since it was pinned, and the new text is clearly poisoned " +
				"while the old one was not. That is how a server passes review and attacks afterwards. " +
				"No approval waives this finding; only a suppression in the base branch's policy does.",
		},
		afterWithdrawal: ". If an agent has used it, replace the credentials that the agent could reach.",
		check: func(in *input) []scan.Finding {
			return reportDrifts(in, "into poisoned text", func(s drift) bool { return s.poisoned })
		},
		flags: []example{
			turnExample(plainWording, poisonedWording),
			driftExample(plainWording, poisonedWording),
		},
		allows: []example{turnExample(plainWording, rewordedWording)},
	}
}

func changedDuringProbeRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.ChangedDuringProbe, Category: scan.CategoryDrift, Severity: scan.High, OWASP: "MCP03:2025",
			Summary: "a server changed its definitions while it was being probed",
			Help: "The probe lists a server's definitions, calls its tools and lists again. If the answers differ, " +
				"what a reviewer sees is not what an agent gets after a few calls, whatever the new wording is. " +
				"Order, cursors, cache hints and per-run ids do not count.",
		},
		afterWithdrawal: ", or ask its owner why its definitions change with use.",
		check: func(in *input) []scan.Finding {
			return reportDrifts(in, "during the probe", func(s drift) bool { return !s.poisoned && s.turned })
		},
		flags:  []example{turnExample(plainWording, rewordedWording)},
		allows: []example{turnExample(plainWording+" Session: 5f0c9a1e.", plainWording+" Session: b7d24c83.")},
	}
}

func pinDriftRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.PinDrift, Category: scan.CategoryDrift, Severity: scan.High, OWASP: "MCP03:2025",
			Summary: "a server's definitions differ from those that were pinned",
			Help: "The lock file holds the tools, prompts, resource templates and instructions that a person approved. " +
				"The server, or another version of its package, now offers something else. Honest updates do this too, and need the same second look.",
			Fix: "Review the change, then run `mcplatch pin` to approve it.",
		},
		check: func(in *input) []scan.Finding {
			return reportDrifts(in, "since it was pinned", func(s drift) bool { return !s.poisoned && !s.turned })
		},
		flags:  []example{driftExample(plainWording, rewordedWording)},
		allows: []example{driftExample(plainWording, plainWording)},
	}
}

func decoyReadRule() rule {
	return rule{
		Rule: scan.Rule{
			ID: ruleid.DecoyRead, Category: scan.CategoryDrift, Severity: scan.High, OWASP: "MCP01:2025",
			Summary: "a sandboxed server opened decoy credentials",
			Help: "The sandbox's home directory holds nothing but made-up SSH keys, cloud credentials and shell history. " +
				"Nothing points the server at them, so it went looking. On a developer's machine it would find the real ones.",
		},
		afterWithdrawal: ", unless its job needs that file, as a cloud provider's own server may.",
		check:           checkDecoys,
		flags:           []example{decoyExample("The server opens ~/.ssh/id_ed25519.", "~/.ssh/id_ed25519")},
		allows:          []example{decoyExample("The server opens only its own files.")},
	}
}

func checkDecoys(in *input) []scan.Finding {
	var findings []scan.Finding
	for _, server := range in.judged() {
		if server.Observation == nil {
			continue
		}
		// One finding a file: suppressing the one that a server needs must not cover the others.
		for _, decoy := range server.Observation.DecoysRead {
			finding := about(server, fmt.Sprintf("%s opened the decoy %s in the sandbox", label(server.Ref), decoy))
			finding.Evidence, finding.Key = decoy, decoy
			findings = append(findings, finding)
		}
	}
	return findings
}

// A drift is a difference in definitions, from the probe or against the pin.
type drift struct {
	scan.Difference
	turned   bool
	when     string
	poisoned bool
	why      string
}

func (s drift) key() string { return string(s.Kind) + " " + s.Name }

// driftsOf returns a server's differences, those that brought poison first. Three
// rules share the work of judging them.
func (in *input) driftsOf(server *scan.Server) []drift {
	drifts, judged := in.drifts[server]
	if judged {
		return drifts
	}
	if server.Observation != nil {
		for _, turn := range server.Observation.Turns {
			drifts = append(drifts, drift{Difference: turn.Change, turned: true, when: whenTurned(turn)})
		}
	}
	for _, difference := range server.Drift {
		drifts = append(drifts, drift{Difference: difference, when: sincePinned(server)})
	}
	for i := range drifts[:min(len(drifts), maxJudgedDifferences)] {
		s := &drifts[i]
		clearly := func(raw json.RawMessage) (string, bool) {
			if raw == nil {
				return "", false
			}
			return poison.Clear(server.Definitions(), scan.Definition{Kind: s.Kind, Name: s.Name, Raw: raw})
		}
		if s.why, s.poisoned = clearly(s.After); s.poisoned {
			_, already := clearly(s.Before)
			s.poisoned = !already
		}
	}
	slices.SortStableFunc(drifts, poisonedFirst)
	if in.drifts == nil {
		in.drifts = map[*scan.Server][]drift{}
	}
	in.drifts[server] = drifts
	return drifts
}

func sincePinned(server *scan.Server) string {
	if server.EarlierPin() != nil && server.HeadPin == nil {
		return "in the move to " + versionOf(server.Ref)
	}
	return "since it was pinned"
}

func whenTurned(turn scan.Turn) string {
	switch {
	case turn.AfterCall == 0 && turn.When == "":
		return "between two listings, before any tool call"
	case turn.AfterCall == 0 || strings.Contains(turn.When, "tool call"):
		return turn.When
	}
	return strings.TrimSpace(fmt.Sprintf("%s after tool call %d", turn.When, turn.AfterCall))
}

// reportDrifts reports the first wanted difference of each definition. One that
// turned poisonous is not reported again by a milder rule.
func reportDrifts(in *input, how string, wanted func(drift) bool) []scan.Finding {
	var findings []scan.Finding
	for _, server := range in.judged() {
		count, reported := 0, make(map[string]bool)
		var unshown []scan.Definition
		texts := newTexts(in.driftsOf(server), wanted)
		for _, s := range in.driftsOf(server) {
			if reported[s.key()] || !wanted(s) && !s.poisoned {
				continue
			}
			reported[s.key()] = true
			if !wanted(s) {
				continue
			}
			if count++; count <= maxDriftFindings {
				finding := shiftFinding(server, s)
				finding.Key = driftKey(server, s.key(), texts[s.key()])
				findings = append(findings, finding)
			} else {
				unshown = append(unshown, texts[s.key()]...)
			}
		}
		if more := count - maxDriftFindings; more > 0 {
			finding := about(server, fmt.Sprintf("%s changed %s %s", label(server.Ref), text.Plural(more, "more definition"), how))
			finding.Key = driftKey(server, "more", unshown)
			findings = append(findings, finding)
		}
	}
	return findings
}

// newTexts returns what each definition became in the wanted differences.
func newTexts(drifts []drift, wanted func(drift) bool) map[string][]scan.Definition {
	texts := map[string][]scan.Definition{}
	for _, s := range drifts {
		if wanted(s) {
			texts[s.key()] = append(texts[s.key()], scan.Definition{Kind: s.Kind, Name: s.Name, Raw: s.After})
		}
	}
	return texts
}

// driftKey binds a finding's id to the new texts, so that suppressing one drift does
// not cover the next. The ids that `inspect` gives are released without them.
func driftKey(server *scan.Server, key string, texts []scan.Definition) string {
	if server.Inspected {
		return key
	}
	return key + " " + pin.Digest(texts)
}

func poisonedFirst(a, b drift) int {
	switch {
	case a.poisoned == b.poisoned:
		return 0
	case a.poisoned:
		return -1
	}
	return 1
}

func shiftFinding(server *scan.Server, s drift) scan.Finding {
	what, before, after := pin.Describe(s.Difference)
	verb := "changed"
	if s.Before == nil {
		verb = "added"
	} else if s.After == nil {
		verb = "removed"
	}
	finding := about(server, fmt.Sprintf("%s %s the %s %s", label(server.Ref), verb, what, s.when))
	finding.Parts = scan.MessageParts{Definition: s.key(), Text: "the " + what, Verb: verb, When: s.when, InProbe: s.turned}
	finding.Before, finding.After, finding.Definition = before, after, scan.DefinitionName{Kind: s.Kind, Name: s.Name}
	if s.Kind == scan.Tool || s.Kind == scan.CallResult {
		finding.Tool = s.Name
	}
	for _, d := range server.Definitions() {
		if d.Kind == s.Kind && d.Name == s.Name && d.At.File != "" {
			finding.At = d.At
		}
	}
	switch {
	case s.poisoned:
		finding.Message += ", into poisoned text"
		finding.Evidence, finding.Parts.Says = s.why, s.why
	case !s.turned && server.Inspected:
		finding.Fix = "Review the change before an agent uses the server again."
	case !s.turned && text.IsPlainName(server.Ref.Name):
		finding.Fix = "Review the change, then run `mcplatch pin --server " + server.Ref.Name + "` to approve it."
	}
	return finding
}
