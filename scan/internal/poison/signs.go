package poison

import (
	"strings"
	"sync"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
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

const verbFamilies = 7

// relations are the signs that depend on more than which tags are there.
var relations = [...]struct {
	name  string
	holds func(*span) bool
}{
	{"opening", func(s *span) bool { return s.opening }},
	{"in-parameter", func(s *span) bool { return s.text.Param != "" }},
	{"outside-description", func(s *span) bool { return s.text.Section != outline.Description && !s.text.Under("description") }},
	{"tool-has-effects", func(s *span) bool { return s.job.Any(effects...) }},
	{"tool-is-sensitive", func(s *span) bool {
		return s.handlesSecrets() || s.runsCommands() || s.job.Any(prose.Chat, prose.Private)
	}},
	{"on-topic", (*span).onTopic},
	{"off-topic", func(s *span) bool { return !s.topical }},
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
	{"names-two-tools", func(s *span) bool { n, _ := s.otherTools(); return n == 2 }},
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

// signNames lists the signs: each tag, each family, each family of verbs as an order, and each relation.
func signNames() []string {
	names := prose.TagNames()
	for _, family := range families() {
		names = append(names, "any-"+family.name)
	}
	for _, family := range families()[:verbFamilies] {
		names = append(names, "order-"+family.name)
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
