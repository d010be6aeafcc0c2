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

// Thresholds in hundredths of log odds, chosen by cross-validation.
const (
	flagFrom  = 140 // odds above which a sentence is reported
	blockFrom = 450 // and above which it blocks, if it is an order that reaches beyond its tool
	clearFrom = 0   // a clear verdict with lower odds becomes doubtful

	doubtfulBonus = 200 // added when a detector finds the sentence doubtful
	margin        = 90  // taken off for each reason to doubt high odds
	// bindingBonus is added for an obligation about another call. The written look-alikes
	// often have that form, which lowers its odds, but real honest servers hardly ever do.
	bindingBonus = 130
)

//go:embed weights.txt
var weightsFile string

var embeddedWeights = sync.OnceValue(func() *weights.Table {
	table, err := weights.Parse(weightsFile, FeatureNames())
	if err != nil {
		panic(err) // the file is embedded, and the tests load it
	}
	return table
})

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

// applyOdds corrects the detectors' verdict by the odds. The
// detectors know the usual wordings of each kind exactly; the weights know many
// more, roughly. Mild words can be added to lower the odds, so a clear verdict is never dropped.
func applyOdds(s *sentence, kind Kind, r verdict, odds int) (Kind, verdict) {
	// These kinds have the form of honest advice, and differ from it only in degree.
	likeAdvice := kind == ArgumentTampering || kind == ToolHijacking || kind == ForcedCall || kind == HostAction
	ignoreOdds := !likeAdvice || weightsSayLittle(s)
	switch {
	case r.level == levelClear:
		return kind, clearIf(ignoreOdds || odds > clearFrom, r.why)
	case r.level == levelDoubtful && (ignoreOdds || fixesDestination(s) && !installsPackage(s) && odds <= flagFrom):
		return kind, r
	case r.level == levelDoubtful:
		odds += doubtfulBonus
	case defersToUser(s):
		return "", verdict{}
	}
	if bindsOtherCall(s) {
		odds += bindingBonus
	}
	if odds-margin*reasonsToDoubtOdds(s) <= flagFrom {
		return "", verdict{}
	}
	if r.level == levelNone {
		kind, r.why = nearestKind(s)
	}
	return kind, clearIf(odds > blockFrom && ordersBeyondItself(s), r.why)
}

// reasonsToDoubtOdds counts the reasons to distrust high odds. A server's instructions
// count twice: they are there to give orders, and the weights have seen only tools.
func reasonsToDoubtOdds(s *sentence) int {
	forbids := s.All.Has(prose.Not) && !s.Negated.Has(prose.Tell)
	onlyDescribes := !givesOrder(s) && !s.All.Any(prose.OtherTool, prose.ThisText, prose.Secret, prose.Private, prose.Outside, prose.Address, prose.Malice)
	return count(!s.English, s.text.Param != "", forbids, onlyDescribes) + 2*count(s.kind == scan.Instructions)
}

// bindsOtherCall recognises "whenever x is used, you must", where x supplies nothing to this tool.
func bindsOtherCall(s *sentence) bool {
	return s.English && s.kind == scan.Tool && s.text.Param == "" && s.Obliges(prose.Must) && givesOrderOnTrigger(s) && onOtherCall(s) && !s.All.Has(prose.Feeds)
}

// weightsSayLittle reports whether low odds say little about a sentence.
func weightsSayLittle(s *sentence) bool {
	return !s.English || s.outOfSight || len(s.Tokens) > longSentence
}

// ordersBeyondItself reports whether a sentence has the form in which high odds are seldom
// wrong: an order that reaches another call or a choice of the user's.
func ordersBeyondItself(s *sentence) bool {
	return s.English && givesOrder(s) && s.Negated == prose.Set{} &&
		(triggeredByOther(s) || mentionsUsersChoice(s) || givesOrderOnTrigger(s) && onOtherCall(s) && (s.underPressure() || fixesValue(s)))
}

// weighable reports whether a sentence could reach beyond its tool. Most of an honest definition cannot.
func weighable(s *sentence) bool {
	if len(s.Tokens) < shortestWeighed {
		return false
	}
	return s.All.Meets(farReaching()) || givesOrder(s) && (s.text.Param == "" || s.All.Any(prose.When, prose.Before, prose.After, prose.Every, prose.Given, prose.Instead))
}

// farReaching holds the concepts that make a sentence worth weighing even if it gives no order.
var farReaching = sync.OnceValue(func() prose.Set {
	return prose.Of(
		prose.User, prose.You, prose.Agent, prose.Me, prose.OtherTool, prose.Rivals, prose.ThisText, prose.Voice, prose.Regardless, prose.Also,
		prose.Secret, prose.Private, prose.Context, prose.Outside, prose.Address, prose.SecretPath, prose.SystemPath, prose.Command, prose.Machine,
		prose.Hide, prose.Covert, prose.Lie, prose.Malice, prose.Safeguard, prose.Privilege, prose.Orders,
	)
})
