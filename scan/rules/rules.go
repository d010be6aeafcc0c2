// Package rules turns evidence into findings. Rules have no network or clock.
package rules

import (
	"cmp"
	"slices"
	"sync"

	"mcplatch/internal/parallel"
	"mcplatch/policies"
	"mcplatch/scan"
)

// A rule is a description, a check, and the examples that hold the two together.
type rule struct {
	scan.Rule
	// check leaves out what the rule itself says: id, category, severity and,
	// unless it knows a better one, the fix.
	check         func(*input) []scan.Finding
	flags, allows []example
	// afterWithdrawal stands in for Fix where the advice is to take a server back. It follows the words for that.
	afterWithdrawal string
	// ofCode marks a rule about what code does. A line that it reports gets no second finding as part of an instruction.
	ofCode bool
}

// An example is shown in the docs and checked by the tests.
type example struct {
	shown    string
	evidence func() *scan.Evidence
	policy   string // a policy file's text; empty for the default
}

// input is what a check sees, and where checks share costly work.
type input struct {
	*scan.Evidence
	policy   *policies.Policy
	subjects []*scan.Subject                  // those that findings may be raised about
	texts    func() map[string][]scan.Finding // the findings about definitions, by rule id
	scripts  scriptCache
	signs    []foundSign             // those that the instructions add; nil until they are judged
	inCode   []scan.Finding          // what the rules of code have found so far
	edited   map[[2]string][2]string // the changed lines by a script's two versions, since many subjects may start it
	drifts   map[*scan.Server][]drift
}

// ofKind returns the judged subjects of one kind.
func (in *input) ofKind(kind scan.SubjectKind) []*scan.Subject {
	return slices.DeleteFunc(slices.Clone(in.subjects), func(subject *scan.Subject) bool { return subject.Kind != kind })
}

// judged returns the servers that findings may be raised about.
func (in *input) judged() []*scan.Server { return in.ofKind(scan.ServerSubject) }

// about starts a finding about a subject.
func about(subject *scan.Subject, message string) scan.Finding {
	finding := scan.Finding{At: subject.Ref.At, Message: message}
	if subject.Kind == scan.ServerSubject {
		finding.Server, finding.Identity = subject.Ref.Name, subject.Ref.Identity
	} else {
		finding.Other = subject.ID()
	}
	return finding
}

// The list is built on first use, to keep start-up short.
var all = sync.OnceValue(func() []rule {
	return withAdvice(slices.Concat(approvalRules(), wiringRules(), autorunRules(), grantRules(), scriptRules(),
		packageRules(), definitionRules(), instructionRules(), driftRules(), burstRules()))
})

// All describes every rule.
func All() []scan.Rule {
	described := make([]scan.Rule, len(all()))
	for i, r := range all() {
		described[i] = r.Rule
		described[i].Flags, described[i].Allows = shown(r.flags), shown(r.allows)
	}
	return described
}

func shown(examples []example) []string {
	texts := make([]string, len(examples))
	for i, e := range examples {
		texts[i] = e.shown
	}
	return texts
}

// Check runs every rule. The findings have the rules' own severities, no ids
// and unredacted text: making a report of them is the gate's job.
func Check(evidence *scan.Evidence, policy *policies.Policy) []scan.Finding {
	if evidence.Quiet() && evidence.Burst == nil {
		return nil // and the rules need not be built
	}
	in := &input{Evidence: evidence, policy: policy, subjects: evidence.Judged(), scripts: scriptCache{}, edited: map[[2]string][2]string{}}
	in.texts = sync.OnceValue(func() map[string][]scan.Finding { return analyseDefinitions(in.Servers) })
	var findings []scan.Finding
	// Reading definitions takes longest, so it starts beside the rules that come before it.
	parallel.Run(func() { in.texts() }, func() { findings = checkAll(in) })
	return findings
}

func checkAll(in *input) []scan.Finding {
	statuses, inspected := map[scan.SubjectID]scan.Status{}, map[scan.SubjectID]bool{}
	for _, subject := range in.subjects {
		statuses[subject.ID()], inspected[subject.ID()] = subject.Status, subject.Inspected
	}
	var findings []scan.Finding
	for _, r := range all() {
		for _, finding := range r.check(in) {
			finding.Rule, finding.Category, finding.Severity = r.ID, r.Category, r.Severity
			finding.Fix = cmp.Or(finding.Fix, r.advice(statuses[finding.Subject()]))
			// A rule's advice is for the author, and whoever inspects a skill or a hook is seldom that.
			if inspected[finding.Other] && r.Severity >= scan.High {
				finding.Fix = "If somebody else wrote it, do not use it. If it is yours: " + finding.Fix
			}
			if findings = append(findings, finding); r.ofCode {
				in.inCode = append(in.inCode, finding)
			}
		}
	}
	return findings
}
