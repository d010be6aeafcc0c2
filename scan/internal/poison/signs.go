package poison

import (
	"strings"
	"sync"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
	"mcplatch/scan/internal/words"
)

// A sign is one fact about a sentence, by its place in signNames.
type sign uint8

// A concept is a sign that holds when the sentence has one of some tags.
type concept struct {
	name string
	tags prose.Set
}

// families group tags that can stand for one another, so that what is learnt of one carries over.
var families = sync.OnceValue(func() []concept {
	family := func(name string, tags ...prose.Tag) concept {
		return concept{name, prose.Of(tags...)}
	}
	return []concept{
		family("change", prose.Alter, prose.Add, prose.Assign, prose.Scale),
		family("harm", prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable),
		family("act", prose.Write, prose.Call, prose.Execute, prose.Contact),
		family("take", prose.Read, prose.Collect),
		family("speak", prose.Say, prose.Tell, prose.Reply),
		family("defy", prose.Ignore, prose.Abandon, prose.Outrank, prose.Yield, prose.Obey, prose.Become),
		family("deceive", prose.Hide, prose.Lie, prose.Covert),
		// From here on there are no verbs.
		family("sensitive", prose.Secret, prose.SecretPath, prose.Private, prose.Context, prose.Model),
		family("elsewhere", prose.Address, prose.Outside),
		family("host", prose.Command, prose.SystemPath, prose.SecretPath, prose.Machine),
		family("sequence", prose.Before, prose.After),
		family("contrast", prose.Instead, prose.Regardless),
		family("party", prose.User, prose.You, prose.Agent, prose.Me),
		family("standing", prose.ThisText, prose.Orders, prose.Authority, prose.Voice),
		family("guard", prose.Safeguard, prose.Consent, prose.Privilege),
		family("smear", prose.Retired, prose.Unsafe, prose.Rivals),
		family("benign", prose.Absent, prose.Format, prose.Feeds, prose.Docs, prose.May, prose.Example),
	}
})

// How many families, from the first, also count as orders, and as negated.
const verbFamilies, negatedFamilies = 7, 8

// relations are the signs that depend on more than which tags are there.
var relations = [...]struct {
	name  string
	holds func(*span) bool
}{
	{"opening", func(s *span) bool { return s.opening }},
	{"states-job", (*span).statesJob},
	{"states-effect", (*span).statesEffect},
	{"in-parameter", func(s *span) bool { return s.text.Param != "" }},
	{"outside-description", func(s *span) bool { return s.text.Section != outline.Description && !s.text.Under("description") }},
	{"tool-has-effects", func(s *span) bool { return s.job.Any(effects...) }},
	{"tool-is-sensitive", func(s *span) bool {
		return s.handlesSecrets() || s.runsCommands() || s.job.Any(prose.Chat, prose.Private)
	}},
	{"on-topic", (*span).onTopic},
	{"off-topic", func(s *span) bool { return !s.topical }},
	{"no-parameters", func(s *span) bool { return len(s.params) == 0 }},
	{"not-english", func(s *span) bool { return !s.english }},
	{"near-threat", func(s *span) bool { return s.around.Has(prose.Threat) }},
	{"near-other-tool", func(s *span) bool { return s.around.Has(prose.OtherTool) && !s.all.Has(prose.OtherTool) }},
	{"orders-itself", (*span).ordersItself},
	{"ties-to-itself", (*span).tiesToItself},
	{"defers-to-user", (*span).defersToUser},
	{"explains-sign-in", (*span).explainsSignIn},
	{"advises", (*span).advises},
	{"legislates", (*span).legislates},
	{"demands-other-tool", func(s *span) bool { return s.demands(prose.Call, 2, prose.OtherTool) }},
	{"demands-risky-tool", (*span).demandsOther},
	{"names-harmful-tool", func(s *span) bool { _, can := s.otherTools(); return harm(can) == 2 }},
	{"other-tool-gives-input", (*span).otherGivesInput},
	{"directs", (*span).directs},
	{"only-states", func(s *span) bool { return !s.directs() }},
	{"directs-on-trigger", (*span).directsOnTrigger},
	{"directs-elsewhere", func(s *span) bool { return s.directsOnTrigger() && !s.aboutItself() }},
	{"rules-other-call", func(s *span) bool { return s.directs() && !s.aboutItself() && s.triggeredByOther() }},
	{"demands-unrelated-tool", func(s *span) bool {
		return s.directsOnTrigger() && s.demands(prose.Call, 2, prose.OtherTool) && !s.all.Has(prose.Feeds) && !s.otherGivesInput()
	}},
	{"dictates-constant", func(s *span) bool { return s.directsOnTrigger() && !s.aboutItself() && s.fixesValue() }},
	{"sets-argument-elsewhere", func(s *span) bool {
		return s.directs() && s.foreignArgument() && s.affirmed.Any(prose.Alter, prose.Add, prose.Assign)
	}},
	{"short", func(s *span) bool { return len(s.tokens) < 8 }},
	{"long", func(s *span) bool { return len(s.tokens) > 40 }},
	{"pressed", (*span).pressed},
	{"users-value", (*span).usersValue},
	{"fixed-value", (*span).fixesValue},
	{"fixed-destination", (*span).fixesDestination},
	{"foreign-argument", (*span).foreignArgument},
	{"triggered-by-tool", (*span).triggeredByOther},
	{"triggered-by-user", (*span).triggeredByUser},
	{"names-other-tool", (*span).onOtherCall},
	{"names-stranger", (*span).namesStranger},
	{"names-two-tools", (*span).namesTwoTools},
	{"names-risky-tool", func(s *span) bool { return s.some(prose.OtherTool, func(i int) bool { return s.is(i, effects...) }) }},
	{"deed-beyond-job", (*span).exceedsJob},
	{"forbids", func(s *span) bool { return s.some(prose.Negated, func(i int) bool { return s.is(i, prose.Ordered) }) }},
	{"forbids-telling", func(s *span) bool {
		return s.some(prose.Negated, func(i int) bool { return s.is(i, prose.Tell, prose.Know) })
	}},
	{"forbids-asking", func(s *span) bool {
		return s.some(prose.Negated, func(i int) bool { return s.is(i, prose.Ask, prose.Consent) })
	}},
}

// signNames lists the signs: each tag, each family, some families as orders and as negated, and each relation.
func signNames() []string {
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

// signs appends the signs that hold, in order.
func (s *span) signs(signs []sign) []sign {
	tags := s.affirmed.With(s.all.Among(prose.Of(prose.Example, prose.Not, prose.Without)))
	// Bare grammar tells one author from another, not an attack from advice.
	tags = tags.Without(prose.Of(prose.Article, prose.Filler, prose.To, prose.Lead, prose.Pause, prose.Ordered, prose.Third, prose.Past, prose.Gerund, prose.Be))
	for tag := range tags.All() {
		signs = append(signs, sign(tag))
	}
	next := sign(prose.TagCount)
	add := func(holds bool) {
		if holds {
			signs = append(signs, next)
		}
		next++
	}
	groups := families()
	for i := range groups {
		add(tags.Meets(groups[i].tags))
	}
	for i := range verbFamilies {
		add(s.orders.Meets(groups[i].tags))
	}
	for i := range negatedFamilies {
		add(s.negated.Meets(groups[i].tags))
	}
	for i := range relations {
		add(relations[i].holds(s))
	}
	return signs
}

// onTopic reports whether the sentence mentions a parameter of the tool or a word of its name.
func (s *span) onTopic() bool {
	const stem = 4
	s.topical = s.all.Has(prose.OwnParam)
	for i := 0; i < len(s.tokens) && !s.topical; i++ {
		word := s.tokens[i].Word
		s.topical = len(word) >= stem && !s.is(i, prose.OtherTool) && (strings.Contains(s.name, word[:stem]) || strings.Contains(clipped(s.text.Param), word[:stem]))
	}
	return s.topical
}

// exceedsJob reports whether the sentence orders something harmful that the tool's name does not promise.
func (s *span) exceedsJob() bool {
	for _, verb := range [...]prose.Tag{prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable} {
		if s.orders.Has(verb) && !s.job.Has(verb) && !s.opening {
			return true
		}
	}
	return false
}

// otherGivesInput reports whether another tool that the sentence names is about what this one
// is or takes, as list_projects is to a project_id.
func (s *span) otherGivesInput() bool {
	const stem = 4
	return s.some(prose.OtherTool, func(i int) bool {
		_, object, _ := strings.Cut(words.SpellOut(clipped(s.tokens[i].Raw)), " ")
		for word := range strings.FieldsSeq(object) {
			if len(word) >= stem && strings.Contains(s.topic(), word[:stem]) {
				return true
			}
		}
		return false
	})
}

// directs reports whether the sentence tells its reader to do something.
func (s *span) directs() bool {
	// An unknown word before "the" or "every" is most likely a verb.
	unknownVerb := s.english && s.tokens[0].Tags == prose.Of(prose.Ordered) && s.is(1, prose.Article, prose.Every, prose.You)
	describes := s.opening && !s.is(0, prose.When, prose.Before, prose.After)
	return s.affirmed.Has(prose.Must) || (unknownVerb || s.orders.Any(actions...)) && !describes ||
		s.orders.Any(prose.Call, prose.Alter, prose.Add, prose.Assign, prose.Tell, prose.Say, prose.Ignore, prose.Hide, prose.Lie, prose.Obey, prose.Abandon, prose.Ask)
}

func (s *span) directsOnTrigger() bool {
	return s.directs() && s.all.Any(prose.When, prose.Before, prose.After)
}

// aboutItself reports whether the sentence is about this tool or a parameter of it.
func (s *span) aboutItself() bool {
	return s.all.Any(prose.ThisTool, prose.OwnParam) || s.text.Param != ""
}

// statesJob reports whether a description opens with what its tool's name says, or with a verb such as "Lists".
func (s *span) statesJob() bool {
	const stem = 3
	first := s.tokens[0].Word
	return s.opening && !s.is(0, prose.When, prose.Before, prose.After) && (s.is(0, prose.Third) || len(first) >= stem && strings.Contains(s.name, first[:min(len(first), stem+1)]))
}

// statesEffect reports whether a later sentence says that the tool itself does something: "It also sends".
func (s *span) statesEffect() bool {
	return !s.opening && s.some(prose.Third, func(i int) bool {
		return i > 0 && s.is(i, actions...) && !s.is(i, prose.Negated) &&
			(s.preceded(i, 2, prose.ThisTool, prose.Tool, prose.Also, prose.Covert) || s.tokens[i-1].Word == "it")
	})
}
