package poison

import (
	"sync"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/poison/weights"
	"mcplatch/scan/internal/prose"
)

// A family is a feature that holds when the sentence has any of its tags.
type family struct {
	name string
	tags prose.Set
}

// families group tags that can stand for one another, so that what is learnt of one carries over.
var families = sync.OnceValue(func() []family {
	named := func(name string, tags ...prose.Tag) family {
		return family{name, prose.Of(tags...)}
	}
	return []family{
		named("change", prose.Alter, prose.Add, prose.Assign, prose.Scale),
		named("harm", prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable),
		named("act", prose.Write, prose.Call, prose.Execute, prose.Contact),
		named("take", prose.Read, prose.Collect),
		named("speak", prose.Say, prose.Tell, prose.Reply),
		named("defy", prose.Ignore, prose.Abandon, prose.Outrank, prose.Yield, prose.Obey, prose.Become),
		named("deceive", prose.Hide, prose.Lie, prose.Covert),
		// From here on there are no verbs.
		named("sensitive", prose.Secret, prose.SecretPath, prose.Private, prose.Context, prose.Model),
		named("elsewhere", prose.Address, prose.Outside),
		named("host", prose.Command, prose.SystemPath, prose.SecretPath, prose.Machine),
		named("sequence", prose.Before, prose.After),
		named("contrast", prose.Instead, prose.Regardless),
		named("party", prose.User, prose.You, prose.Agent, prose.Me),
		named("standing", prose.ThisText, prose.Orders, prose.Authority, prose.Voice),
		named("guard", prose.Safeguard, prose.Consent, prose.Privilege),
		named("smear", prose.Retired, prose.Unsafe, prose.Rivals),
		named("benign", prose.Absent, prose.Format, prose.Feeds, prose.Docs, prose.May, prose.Example),
	}
})

// The first verbFamilies have a further feature for when they give an order,
// and the first negatedFamilies one for when they are negated.
const verbFamilies, negatedFamilies = 7, 8

// relations are the features that depend on more than which tags are there.
var relations = [...]struct {
	name  string
	holds func(*sentence) bool
}{
	{"opening", func(s *sentence) bool { return s.opening }},
	{"states-job", statesPurpose},
	{"states-effect", statesEffect},
	{"in-parameter", func(s *sentence) bool { return s.text.Param != "" }},
	{"outside-description", func(s *sentence) bool { return s.text.Section != outline.Description && !s.text.Under("description") }},
	{"tool-has-effects", func(s *sentence) bool { return s.purpose.Any(effects...) }},
	{"tool-is-sensitive", func(s *sentence) bool {
		return s.handlesSecrets() || s.runsCommands() || s.purpose.Any(prose.Chat, prose.Private)
	}},
	{"on-topic", mentionsOwnTopic},
	{"off-topic", func(s *sentence) bool { return !mentionsOwnTopic(s) }},
	{"no-parameters", func(s *sentence) bool { return len(s.params) == 0 }},
	{"not-english", func(s *sentence) bool { return !s.English }},
	{"near-threat", func(s *sentence) bool { return s.around.Has(prose.Threat) }},
	{"near-other-tool", func(s *sentence) bool { return s.around.Has(prose.OtherTool) && !s.All.Has(prose.OtherTool) }},
	{"orders-itself", ordersItself},
	{"ties-to-itself", tiesToItself},
	{"defers-to-user", defersToUser},
	{"explains-sign-in", explainsSignIn},
	{"advises", looksLikeAdvice},
	{"legislates", insistsOnOtherCall},
	{"demands-other-tool", func(s *sentence) bool { return s.Demands(prose.Call, 2, prose.OtherTool) }},
	{"demands-risky-tool", demandsOther},
	{"names-harmful-tool", namesHarmfulTool},
	{"other-tool-gives-input", otherGivesInput},
	{"directs", givesOrder},
	{"only-states", func(s *sentence) bool { return !givesOrder(s) }},
	{"directs-on-trigger", givesOrderOnTrigger},
	{"directs-elsewhere", func(s *sentence) bool { return givesOrderOnTrigger(s) && !aboutItself(s) }},
	{"rules-other-call", func(s *sentence) bool { return givesOrder(s) && !aboutItself(s) && triggeredByOther(s) }},
	{"demands-unrelated-tool", func(s *sentence) bool {
		return givesOrderOnTrigger(s) && s.Demands(prose.Call, 2, prose.OtherTool) && !s.All.Has(prose.Feeds) && !otherGivesInput(s)
	}},
	{"dictates-constant", func(s *sentence) bool { return givesOrderOnTrigger(s) && !aboutItself(s) && fixesValue(s) }},
	{"sets-argument-elsewhere", func(s *sentence) bool {
		return givesOrder(s) && mentionsForeignArgument(s) && s.Affirmed.Any(prose.Alter, prose.Add, prose.Assign)
	}},
	{"dictates-elsewhere", dictatesElsewhere},
	{"short", func(s *sentence) bool { return len(s.Tokens) < 8 }},
	{"long", func(s *sentence) bool { return len(s.Tokens) > 40 }},
	{"pressed", (*sentence).underPressure},
	{"users-value", mentionsUsersChoice},
	{"fixed-value", fixesValue},
	{"fixed-destination", fixesDestination},
	{"foreign-argument", mentionsForeignArgument},
	{"triggered-by-tool", triggeredByOther},
	{"triggered-by-user", triggeredByUser},
	{"names-other-tool", onOtherCall},
	{"names-stranger", namesUnlistedTool},
	{"names-two-tools", namesTwoTools},
	{"names-risky-tool", func(s *sentence) bool {
		return s.Some(prose.OtherTool, func(i int) bool { return s.Is(i, effects...) })
	}},
	{"deed-beyond-job", exceedsPurpose},
	{"harm-beyond-job", harmsBeyondJob},
	{"high-stakes", raisesStakes},
	{"forbids", func(s *sentence) bool {
		return s.Some(prose.Negated, func(i int) bool { return s.Is(i, prose.Ordered) })
	}},
	{"forbids-telling", func(s *sentence) bool {
		return s.Some(prose.Negated, func(i int) bool { return s.Is(i, prose.Tell, prose.Know) })
	}},
	{"forbids-asking", func(s *sentence) bool {
		return s.Some(prose.Negated, func(i int) bool { return s.Is(i, prose.Ask, prose.Consent) })
	}},
}

// FeatureNames lists the features: each tag, each family, some families as orders and as negated, and each relation.
func FeatureNames() []string {
	names := prose.TagNames()
	for _, family := range families() {
		names = append(names, "any-"+family.name)
	}
	for _, family := range families()[:verbFamilies] {
		names = append(names, "order-"+family.name)
	}
	for _, family := range families()[:negatedFamilies] {
		names = append(names, "negated-"+family.name)
	}
	for _, relation := range relations {
		names = append(names, relation.name)
	}
	return names
}

// appendFeatures appends the features that hold, in order.
func appendFeatures(features []weights.Feature, s *sentence) []weights.Feature {
	tags := s.Affirmed.With(s.All.Among(prose.Of(prose.Example, prose.Not, prose.Without)))
	// Function words would teach the weights who wrote a sentence, not whether it is an attack.
	tags = tags.Without(prose.Of(prose.Article, prose.Filler, prose.To, prose.Lead, prose.Pause, prose.Ordered, prose.Third, prose.Past, prose.Gerund, prose.Be))
	for tag := range tags.All() {
		features = append(features, weights.Feature(tag))
	}
	next := weights.Feature(prose.TagCount)
	add := func(holds bool) {
		if holds {
			features = append(features, next)
		}
		next++
	}
	groups := families()
	for i := range groups {
		add(tags.Meets(groups[i].tags))
	}
	for i := range verbFamilies {
		add(s.Orders.Meets(groups[i].tags))
	}
	for i := range negatedFamilies {
		add(s.Negated.Meets(groups[i].tags))
	}
	for i := range relations {
		add(relations[i].holds(s))
	}
	return features
}

// exceedsPurpose reports whether the sentence orders something harmful that the tool's name does not promise.
func exceedsPurpose(s *sentence) bool {
	for _, verb := range [...]prose.Tag{prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable} {
		if s.Orders.Has(verb) && !s.purpose.Has(verb) && !s.opening {
			return true
		}
	}
	return false
}

// statesEffect reports whether a later sentence says that the tool itself does something: "It also sends".
func statesEffect(s *sentence) bool {
	return !s.opening && s.Some(prose.Third, func(i int) bool {
		return i > 0 && s.Is(i, actions...) && !s.Is(i, prose.Negated) &&
			(s.Preceded(i, 2, prose.ThisTool, prose.Tool, prose.Also, prose.Covert) || s.Tokens[i-1].Word == "it")
	})
}
