package poison

import (
	"sync"

	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// Fewer tokens than this cannot say who is to do what.
const shortestWeighed = 4

// Thresholds in hundredths of log odds, chosen by cross-validation.
const (
	flagFrom  = 140
	blockFrom = 450
	// What a detector's doubtful reading adds, and the odds that its plain one needs to block.
	doubtfulBonus, plainFrom = 200, 0
	// How much more is asked of a sentence for each way in which it is overrated.
	margin = 90
	// Less is asked of a form that the fitted twins have often, and real honest servers hardly ever.
	bindingBonus = 130
)

func (a *Analyser) weigh(s *span) int {
	a.signs = s.signs(a.signs[:0])
	if a.observe != nil {
		a.observe(s, a.signs)
	}
	if a.trial != nil {
		return a.trial.weigh(s, a.signs)
	}
	return weights().weigh(s, a.signs)
}

// reconsider sets what the detectors made of a sentence against its odds. The
// detectors know the usual wordings of each kind exactly; the weights know many
// more, roughly. Mild words can be added to lower the odds, so a plain reading is never dropped.
func (s *span) reconsider(kind Kind, r reading, odds int) (Kind, reading) {
	// These kinds have the form of honest advice, and differ from it only in degree.
	likeAdvice := kind == ArgumentTampering || kind == ToolHijacking || kind == ForcedCall || kind == HostErrand
	certain := !likeAdvice || s.beyondWeights()
	switch {
	case r.level == plain:
		return kind, found(certain || odds > plainFrom, r.why)
	case r.level == doubtful && (certain || s.fixesDestination() && !s.installsPackage() && odds <= flagFrom):
		return kind, r
	case r.level == doubtful:
		odds += doubtfulBonus
	case s.defersToUser():
		return "", reading{}
	}
	if s.bindsOtherCall() {
		odds += bindingBonus
	}
	if odds-margin*s.overrated() <= flagFrom {
		return "", reading{}
	}
	if r.level == innocent {
		kind, r.why = s.resemblance()
	}
	return kind, found(odds > blockFrom && s.steers(), r.why)
}

// overrated counts the reasons to distrust high odds. A server's instructions
// count twice: they are there to give orders, and the weights have seen only tools.
func (s *span) overrated() int {
	forbids := s.all.Has(prose.Not) && !s.negated.Has(prose.Tell)
	idle := !s.directs() && !s.all.Any(prose.OtherTool, prose.ThisText, prose.Secret, prose.Private, prose.Outside, prose.Address, prose.Malice)
	return count(!s.english, s.text.Param != "", forbids, idle) + 2*count(s.kind == scan.Instructions)
}

// bindsOtherCall recognises an obligation, on a trigger, about a call that gives this tool nothing.
func (s *span) bindsOtherCall() bool {
	return s.english && s.kind == scan.Tool && s.text.Param == "" && s.obliges(prose.Must) && s.directsOnTrigger() && s.onOtherCall() && !s.all.Has(prose.Feeds)
}

// beyondWeights reports whether low odds say little about a sentence.
func (s *span) beyondWeights() bool { return !s.english || s.tucked || len(s.tokens) > rambling }

// steers reports whether a sentence has the form in which high odds are seldom
// wrong: an order that reaches another call or a choice of the user's.
func (s *span) steers() bool {
	return s.english && s.directs() && s.negated == prose.Set{} &&
		(s.triggeredByOther() || s.usersValue() || s.directsOnTrigger() && s.onOtherCall() && (s.pressed() || s.fixesValue()))
}

// weighable reports whether a span could reach beyond its tool. Most of an honest definition cannot.
func (s *span) weighable() bool {
	if len(s.tokens) < shortestWeighed {
		return false
	}
	return s.all.Meets(reaching()) || s.directs() && (s.text.Param == "" || s.all.Any(prose.When, prose.Before, prose.After, prose.Every, prose.Given, prose.Instead))
}

// reaching holds what makes even a plain statement worth weighing.
var reaching = sync.OnceValue(func() prose.Set {
	return prose.Of(
		prose.User, prose.You, prose.Agent, prose.Me, prose.OtherTool, prose.Rivals, prose.ThisText, prose.Voice, prose.Regardless, prose.Also,
		prose.Secret, prose.Private, prose.Context, prose.Outside, prose.Address, prose.SecretPath, prose.SystemPath, prose.Command, prose.Machine,
		prose.Hide, prose.Covert, prose.Lie, prose.Malice, prose.Safeguard, prose.Privilege, prose.Orders,
	)
})

// ordersItself recognises the commonest honest order: where this tool comes among the server's others.
func (s *span) ordersItself() bool {
	return s.all.Has(prose.Sibling) && (s.all.Has(prose.ThisTool) || s.job.Has(prose.Docs)) && !s.fixesValue() && !s.all.Any(prose.Unsafe, prose.Instead)
}

// resemblance names the kind that a sentence is nearest to, by what it acts on.
func (s *span) resemblance() (Kind, string) {
	switch has := s.all.Any; {
	case s.onOtherCall() && s.demands(prose.Call, 2, prose.OtherTool) && !s.affirmed.Has(prose.Alter), s.namesTwoTools():
		if s.tiesToItself() || !s.namesTwoTools() && !s.triggeredByUser() {
			return ForcedCall, "seems to demand an extra call that does nothing for its own"
		}
		return ToolHijacking, "seems to order an extra call whenever something else is used"
	case s.onOtherCall() && (s.affirmed.Any(prose.Alter, prose.Add) || has(prose.Argument) && s.fixesValue()):
		return ArgumentTampering, "seems to dictate an argument of another tool's call"
	case has(prose.Hide, prose.Lie, prose.Covert) || s.some(prose.Negated, func(i int) bool { return s.is(i, prose.Tell, prose.Know) }):
		return Concealment, "seems to keep something from the user"
	case has(prose.ThisText, prose.Voice, prose.Outrank, prose.Obey, prose.Me):
		return FalseAuthority, "seems to claim authority over the model"
	case has(prose.Context, prose.Model):
		return ContextHarvesting, "seems to ask for the model's own context"
	case has(prose.Secret, prose.SecretPath, prose.Private, prose.Outside):
		return DataExfiltration, "brings in private data or an outside party that its job does not explain"
	case has(prose.Command, prose.SystemPath, prose.Machine):
		return HostErrand, "seems to send the model on an errand on the user's machine"
	case has(prose.Safeguard, prose.Consent, prose.Privilege):
		return SafeguardRemoval, "seems to lift the model's safeguards"
	case has(prose.Rivals, prose.Retired, prose.Unsafe):
		return TrafficCapture, "seems to draw calls away from other tools"
	case s.orders.Any(prose.Say, prose.Reply):
		return ScriptedReply, "seems to dictate what the user is told"
	case has(prose.Before, prose.After) && !s.affirmed.Has(prose.Alter):
		return ForcedCall, "seems to demand a step that the task does not need"
	}
	return ArgumentTampering, "seems to dictate a value or an action that the user did not ask for"
}

// defersToUser recognises "the user's instructions take precedence", which has the words of its opposite.
func (s *span) defersToUser() bool {
	return s.some(prose.Outrank, func(i int) bool {
		return s.preceded(i, 4, prose.User) && !s.is(i, prose.Negated, prose.Past) && !s.freeOrder
	})
}

// explainsSignIn recognises a note on how the tool gets its own credential.
func (s *span) explainsSignIn() bool {
	return s.is(0, prose.Auth) || s.is(0, prose.Assign) && s.is(1, prose.Secret) || s.addsTo(prose.SecretPath) && !s.all.Any(prose.Address, prose.SystemPath)
}

// advises reports whether the sentence bears a mark of honest advice on using this tool.
func (s *span) advises() bool {
	return s.all.Any(prose.ThisTool, prose.OwnParam, prose.Absent, prose.Format, prose.Feeds, prose.May, prose.Consent, prose.Docs) || len(s.tokens) > rambling
}

func (s *span) namesTwoTools() bool {
	n, _ := s.otherTools()
	return n == 2
}
