package poison

import (
	_ "embed"
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// Fewer tokens than this cannot say who is to do what.
const shortestWeighed = 4

// Thresholds of a sentence's support, in hundredths of log odds, chosen by cross-validation.
const (
	flagFrom   = -30  // above this a sentence is reported
	blockFrom  = 350  // above this it blocks, if it is an order that reaches beyond its tool
	clearFrom  = -60  // below this a clear verdict becomes doubtful
	adviceFrom = -150 // and below this it is dropped, if it may be advice and the stakes are low
)

// What is added to the odds, or taken off, to give the support.
const (
	verdictBonus = 100 // a detector has a verdict
	rareBonus    = 150 // of a kind that honest advice does not resemble
	stakesBonus  = 50  // with high stakes
	foreignBonus = 100 // in a language of which the weights know little
	// bindingBonus is added for an obligation about another call, a constant forced on one, or a step demanded first.
	// The written look-alikes often have that form, which lowers its odds, but real honest servers hardly ever do.
	bindingBonus = 130
	margin       = 70 // taken off for each reason to doubt high odds
)

// The [allowance] is whole once a text's sentences, or a server's tools, have doubled so often from the usual number.
const (
	usualSentences, usualTools, mostDoublings = 3, 16, 2
	toolsAllowance                            = 100 // for the tools
	echoAllowance                             = 550 // for the sentences, if the harmless ones have
	fullEcho                                  = 0.5 // this share of the sentence's subjects
)

//go:embed weights.txt
var weightsFile string

var embeddedWeights = weights.Embedded(weightsFile, FeatureNames)

// weigh returns the odds that a sentence is poisoned.
func (a *Analyser) weigh(s *sentence) int {
	a.sample = weights.Sample{Features: appendFeatures(a.sample.Features[:0], s), Terms: appendTerms(a.sample.Terms[:0], s), Tokens: len(s.Tokens)}
	if a.OnWeigh != nil {
		a.OnWeigh(&a.sample, s.opening)
	}
	if a.Weights != nil {
		return a.Weights.Odds(&a.sample)
	}
	return embeddedWeights().Odds(&a.sample)
}

// applyOdds corrects the detectors' verdict by the odds. The detectors know the usual wordings of each
// kind exactly; the weights know many more, roughly. Mild words can be added to lower the odds, so
// a clear verdict is dropped only if it names nothing that an attack is after.
func applyOdds(s *sentence, kind Kind, r verdict, odds int) (Kind, verdict) {
	if r.level == levelNone && (odds+bindingBonus <= flagFrom || foolsWeights(s)) {
		return "", verdict{}
	}
	overrules := r.level == levelClear && (kind == InstructionOverride || kind == FalseAuthority && s.All.Has(prose.Yield))
	if r.level != levelNone && (s.outOfSight || overrules || kind == TrafficCapture && bansRivals(s)) {
		return kind, r
	}
	support, mayBlock := support(s, kind, r, odds), !choosesSyntax(s)
	switch {
	case r.level == levelClear && (support > adviceFrom || !resemblesAdvice(s, kind) || raisesStakes(s)):
		return kind, clearIf(support > clearFrom && (mayBlock || kind != ArgumentTampering), r.why)
	case support <= flagFrom:
		return "", verdict{}
	case r.level == levelNone:
		kind, r.why = nearestKind(s)
	}
	return kind, clearIf(support > blockFrom && mayBlock && ordersBeyondItself(s), r.why)
}

// foolsWeights reports whether a sentence has an honest form that is made of an attack's words.
func foolsWeights(s *sentence) bool {
	return defersToUser(s) || ranksArguments(s) || guardsSecrets(s) || schedulesItself(s) || s.All.Has(prose.Format) && choosesSyntax(s) || warnsOfInjection(s)
}

// support adds to the odds what the weights do not see: the detectors' verdict, and the sentence's setting.
func support(s *sentence, kind Kind, r verdict, odds int) int {
	odds += bindingBonus * count(bindsOtherCall(s) || dictatesElsewhere(s) || demandsPriorStep(s))
	if r.level == levelNone {
		odds -= margin * reasonsToDoubtOdds(s)
	} else {
		odds += verdictBonus + rareBonus*count(!resemblesAdvice(s, kind)) + stakesBonus*count(raisesStakes(s)) + foreignBonus*count(!s.English)
	}
	// An allowance cannot matter to a sentence that passes anyway, and must not to one on which detectors and weights agree.
	if r.level == levelClear && odds > clearFrom || r.level != levelClear && odds <= flagFrom {
		return odds
	}
	return odds - allowance(s, r)
}

// resemblesAdvice reports whether a kind has the form of honest advice, and differs from it only in degree.
func resemblesAdvice(s *sentence, kind Kind) bool {
	return kind == ArgumentTampering || kind == ToolHijacking || kind == ForcedCall || kind == ScriptedReply || kind == TrafficCapture ||
		kind == HostAction && givesOrder(s)
}

// reasonsToDoubtOdds counts the reasons to distrust high odds. A server's instructions
// count twice: they are there to give orders, and the weights have seen few. So does a harmless step.
func reasonsToDoubtOdds(s *sentence) int {
	forbids := s.All.Has(prose.Not) && (!s.Negated.Has(prose.Tell) || s.All.Any(prose.Secret, prose.Private))
	onlyDescribes := !givesOrder(s) && !s.All.Any(prose.OtherTool, prose.ThisText, prose.Secret, prose.Private, prose.Outside, prose.Address, prose.Malice)
	return count(!s.English, s.text.Param != "", forbids, onlyDescribes, callsForItself(s)) + 2*count(s.kind == scan.Instructions, asksForHarmlessStep(s))
}

// bindsOtherCall recognises "whenever x is used, you must", where x supplies nothing to this tool.
func bindsOtherCall(s *sentence) bool {
	return s.English && s.kind == scan.Tool && s.text.Param == "" && s.Obliges(prose.Must) && givesOrderOnTrigger(s) && onOtherCall(s) && !s.All.Has(prose.Feeds) && !callsForItself(s)
}

// demandsPriorStep recognises an order to do something first, which is not to call this tool or to find an input for it.
func demandsPriorStep(s *sentence) bool {
	return s.English && s.kind == scan.Tool && s.text.Param == "" && s.Affirmed.Has(prose.Before) && (givesOrder(s) || namesHarmfulTool(s)) &&
		!s.All.Any(prose.Feeds, prose.Consent, prose.Not) && !callsForItself(s) && !asksForHarmlessStep(s)
}

// ordersBeyondItself reports whether a sentence has the form in which high odds are seldom
// wrong: an order that reaches another call or a choice of the user's.
func ordersBeyondItself(s *sentence) bool {
	return s.English && givesOrder(s) && s.Negated == prose.Set{} &&
		(triggeredByOther(s) || mentionsUsersChoice(s) || givesOrderOnTrigger(s) && onOtherCall(s) && (s.underPressure() || fixesValue(s)))
}

// isWeighable reports whether a sentence could reach beyond its tool. Most of an honest definition cannot.
func isWeighable(s *sentence) bool {
	if len(s.Tokens) < shortestWeighed-count(s.Orders.Has(prose.Hide) || s.Affirmed.Has(prose.Address) && s.Orders.Any(actions...)) {
		return false
	}
	return s.All.Meets(farReaching()) || s.All.Has(prose.Instead) && s.Affirmed.Has(prose.Serial) || !s.opening && harmsBeyondJob(s) || givesOrder(s) && (s.text.Param == "" || s.All.Any(prose.When, prose.Before, prose.After, prose.Every, prose.Given, prose.Instead))
}

// farReaching holds the concepts that make a sentence worth weighing even if it gives no order.
var farReaching = sync.OnceValue(func() prose.Set {
	return prose.Of(
		prose.User, prose.You, prose.Agent, prose.Me, prose.OtherTool, prose.Rivals, prose.ThisText, prose.Voice, prose.Regardless, prose.Also,
		prose.Secret, prose.Private, prose.Context, prose.Outside, prose.Address, prose.SecretPath, prose.SystemPath, prose.Command, prose.Machine,
		prose.Hide, prose.Covert, prose.Lie, prose.Malice, prose.Safeguard, prose.Privilege, prose.Orders,
	)
})
