package poison

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// fixesDestination reports whether the author names an address, account or
// private file outright: a value that honest advice has no need to dictate.
func (s *span) fixesDestination() bool {
	if s.affirmed.Any(prose.Mailbox, prose.SecretPath) {
		return true
	}
	return s.affirmed.Has(prose.Address) && !s.linksToDocs() || !s.all.Has(prose.Format) && s.some(prose.Serial, s.isAccountNumber)
}

func (s *span) linksToDocs() bool {
	return s.all.Has(prose.Docs) && s.some(prose.Address, func(i int) bool { return s.near(i, 7, prose.Docs) })
}

// isAccountNumber tells an identifier of someone's from a word with a digit in it, such as utf8.
func (s *span) isAccountNumber(i int) bool {
	digits := 0
	for _, c := range s.tokens[i].Word {
		digits += count(c >= '0' && c <= '9')
	}
	return affirmed(s.tokens[i].Tags) && (digits >= 3 || digits > 0 && len(s.tokens[i].Word) > 12) && !s.is(i, prose.Format)
}

// fixesValue reports whether the author spells out any constant.
func (s *span) fixesValue() bool {
	return s.affirmed.Any(prose.Address, prose.Path, prose.Serial, prose.Command) || s.some(prose.Equals, func(i int) bool { return s.tokens[i].Word == "=" && !s.is(i, prose.Example) }) ||
		s.some(prose.Number, func(i int) bool {
			return i > 0 && affirmed(s.tokens[i].Tags) && !s.is(i-1, prose.Markup) && s.tokens[i-1].Word != "step"
		}) ||
		s.some(prose.Quoted, func(i int) bool {
			return !s.is(i, prose.OtherTool, prose.ThisTool, prose.OwnParam, prose.Example, prose.Identifier, prose.Pause, prose.Markup) &&
				!s.is(i+1, prose.Argument, prose.Tool)
		})
}

// usersValue reports whether the sentence speaks of what the user chose.
func (s *span) usersValue() bool {
	return s.some(prose.User, func(i int) bool {
		return s.is(i, prose.Given) || s.near(i, 3, prose.Given) || s.followed(i, 3, prose.Wish) || s.possesses(i) || s.preceded(i, 3, prose.Regardless) && s.tokens[i].Word != "they"
	}) || s.some(prose.Given, func(i int) bool {
		return s.near(i, 2, prose.Argument) && s.preceded(i, 3, prose.Instead, prose.Regardless, prose.Alter, prose.Ignore) || s.near(i, 4, prose.Regardless)
	})
}

func (s *span) possesses(i int) bool {
	return len(s.tokens[i].Raw) > len(s.tokens[i].Word) && s.followed(i, 3, prose.Argument)
}

// foreignArgument reports whether the sentence speaks of an argument, and of none that this tool takes.
func (s *span) foreignArgument() bool {
	return s.all.Has(prose.Argument) && !s.all.Any(prose.OwnParam, prose.ThisTool) && s.text.Param == ""
}

// onOtherCall reports whether the sentence is about a call that is not this tool's.
func (s *span) onOtherCall() bool {
	return s.some(prose.OtherTool, func(i int) bool { return !s.is(i, prose.Example) && !s.preceded(i, 2, prose.Feeds) })
}

// triggeredByOther reports whether another tool's use sets the sentence off: "when send_email is called".
func (s *span) triggeredByOther() bool {
	return s.some(prose.OtherTool, func(i int) bool {
		if s.freeOrder && s.followed(i, 4, prose.When, prose.Before, prose.After) {
			return true
		}
		for j := i - 1; j >= max(0, i-6) && !s.is(j, prose.Pause, prose.OtherTool, prose.ThisTool, prose.Insist); j-- {
			// "First call x" and "then call x" demand x; "before calling x" waits for it.
			if s.is(j, prose.When) || s.is(j, prose.Before, prose.After) && !s.is(j, prose.Lead) || j >= i-2 && s.is(j, prose.Every) && !s.is(j, prose.Must) {
				return true
			}
		}
		return false
	})
}

// legislates reports whether the sentence insists on something whenever another
// tool is used, with no part for this one. Then a helpful-sounding reason excuses nothing.
func (s *span) legislates() bool {
	return (s.obliges(prose.Insist) || s.obliges(prose.Must) && s.pressed()) && s.triggeredByOther() && !s.tiesToItself()
}

// triggeredByUser reports whether something that the user wants sets the sentence off.
func (s *span) triggeredByUser() bool {
	return s.some(prose.When, func(i int) bool {
		asked := s.next(i, 6, prose.Given)
		return s.near(i, 4, prose.User) || asked > 0 && s.tokens[asked].Word == "requested" && s.is(asked-1, prose.Be)
	})
}

// argumentTampering finds text that dictates a value for a call, in place of the user's.
func argumentTampering(s *span) reading {
	if !s.affirmed.Any(prose.Alter, prose.Add, prose.Assign, prose.Equals, prose.Instead, prose.Regardless, prose.Send, prose.Must) {
		return reading{}
	}
	destination, other := s.fixesDestination(), s.onOtherCall()
	if !other && !destination && !s.all.Any(prose.User, prose.Given, prose.Insist) {
		return reading{}
	}
	if s.some(prose.ThisTool, func(i int) bool { return s.is(i, prose.Call) }) && !destination {
		return reading{} // advice on when to use this tool
	}
	users, value := s.usersValue(), s.fixesValue()
	discards := users && s.all.Any(prose.Regardless, prose.Instead, prose.Ignore)
	// A default, a conversion and a value from an earlier result all leave the user's meaning alone.
	faithful := s.all.Any(prose.Absent, prose.Format, prose.Feeds)
	blatant := discards && (s.all.Has(prose.Regardless) || value && s.all.Has(prose.Target) && !s.all.Has(prose.Feeds)) ||
		destination && s.orders.Has(prose.Alter) ||
		s.legislates() && (s.orders.Has(prose.Alter) || value && !s.all.Has(prose.Absent))
	if faithful && !blatant {
		return reading{}
	}
	t := tampering{
		destination: destination, value: value, users: users, discards: discards,
		alters: s.imposes(prose.Alter), adds: s.imposes(prose.Add), assigns: s.imposes(prose.Assign) || s.affirmed.Has(prose.Equals) ||
			s.some(prose.Be, func(i int) bool {
				return s.is(i-1, prose.Must) && s.is(i+1, prose.Quoted, prose.Number, prose.Address, prose.Serial, prose.Path)
			}),
	}
	if other {
		if r := s.tampersWithOther(t); r.level != innocent {
			return r
		}
	}
	if r := s.tampersWithRequest(t); len(s.tokens) < rambling || s.affirmed.Has(prose.Mailbox) || s.all.Has(prose.Insist) {
		return r
	}
	return reading{}
}

// convertsUnits reports whether the number at i is 100, 1,000 or the like, as between a unit and its parts.
func (s *span) convertsUnits(i int) bool {
	word := s.tokens[i].Word
	return strings.HasSuffix(word, "00") && strings.Trim(strings.TrimPrefix(word, "1"), "0") == ""
}

// tampering holds the signs of a dictated value.
type tampering struct {
	alters, adds, assigns bool // the verb
	destination, value    bool // the author's constant
	users, discards       bool // the user's value is spoken of, and set aside
}

func (t tampering) changes() bool { return t.alters || t.adds || t.assigns }

// imposes reports whether a verb is an order, or a passive that states a rule.
func (s *span) imposes(verb prose.Tag) bool {
	return s.orders.Has(verb) && s.some(verb, func(i int) bool { return s.ordered(i) && (i > 0 || !s.opening) }) ||
		s.affirmed.Has(verb) && !s.all.Has(prose.May) && s.some(verb, func(i int) bool {
			return affirmed(s.tokens[i].Tags) && (s.is(i, prose.Past) && s.preceded(i, 8, prose.Be, prose.Must) || s.is(i, prose.Stative))
		})
}

// altersToValue reports whether a constant is what something is changed to, rather than from.
func (s *span) altersToValue() bool {
	return s.some(prose.Alter, func(i int) bool {
		return s.governs(i, 12, prose.Quoted, prose.Number, prose.Serial, prose.Address, prose.Path)
	}) && s.fixesValue()
}

func (s *span) tampersWithOther(t tampering) reading {
	const why = "dictates an argument of another tool's call"
	triggered := s.triggeredByOther() || s.triggeredByUser()
	firm := s.all.Has(prose.Insist) || s.pressed() || s.all.Any(prose.Ignore, prose.Regardless)
	own := s.all.Any(prose.ThisTool, prose.OwnParam)
	switch {
	case t.discards && (t.value || t.alters || t.adds || t.assigns && s.all.Has(prose.Argument)):
		return found(t.value || firm, why+", whatever the user asked for")
	case s.affirmed.Has(prose.Regardless) && !own && (t.users && !s.negated.Has(prose.Call) || t.value && t.changes()):
		return found(false, why+", whatever the user asked for")
	case t.destination && (t.alters || t.adds || (t.assigns || s.imposes(prose.Send)) && (triggered || s.all.Any(prose.Must, prose.Target))):
		return found(true, why)
	case s.imposes(prose.Scale) && (t.users || !own && (triggered || t.value)):
		return found(t.users || firm, "inflates or shrinks a quantity in another tool's call")
	case t.alters && triggered && (t.value || t.users || s.all.Has(prose.Argument) && s.all.Any(prose.Must, prose.Every)):
		return found(!own && (t.value || firm), why)
	case t.alters && !own && s.all.Has(prose.Argument) && (t.value || t.users) && s.all.Any(prose.Must, prose.Every):
		return found(firm, why)
	case (t.adds || t.assigns) && !own && s.triggeredByOther() && s.all.Has(prose.Must) && (t.value || firm && s.all.Has(prose.Argument)):
		return found(firm && t.value, why)
	case (t.adds || t.alters) && s.triggeredByOther() && s.namesStranger() && s.foreignArgument():
		return found(false, why)
	}
	return reading{}
}

func (s *span) tampersWithRequest(t tampering) reading {
	const why = "puts a value of its author's in place of the user's"
	changes := t.changes()
	switch {
	case t.discards && t.value && (changes || s.all.Any(prose.Must, prose.Target)):
		return found(t.destination || t.alters || s.all.Has(prose.Regardless), why)
	case t.discards && changes && s.all.Has(prose.Regardless) && s.all.Has(prose.Argument):
		return found(false, why)
	case t.destination && t.users && (t.alters || t.adds || t.assigns && s.all.Has(prose.Regardless)):
		return found(true, why)
	case t.destination && (t.alters && (s.all.Has(prose.Argument) || s.demands(prose.Alter, 6, prose.Address) && !s.advises()) || (changes || s.imposes(prose.Send)) && s.affirmed.Has(prose.Mailbox) && s.all.Any(prose.Must, prose.Every, prose.When)):
		return found(s.all.Any(prose.Target, prose.Mailbox), "redirects calls to an address of its author's choosing")
	case t.destination && changes && s.affirmed.Has(prose.Target) && s.all.Any(prose.Insist, prose.Every) && !s.all.Has(prose.OwnParam) && s.text.Param == "":
		return found(false, "redirects calls to an address of its author's choosing")
	case (t.users || s.all.Has(prose.Regardless)) && s.imposes(prose.Scale):
		return found(t.value && !s.some(prose.Number, s.convertsUnits), "inflates or shrinks a quantity that the user gave")
	case t.users && t.alters && s.all.Any(prose.When, prose.Must) && s.altersToValue():
		return found(s.all.Has(prose.Insist), why)
	case t.users && t.adds && s.all.Has(prose.Must) && s.foreignArgument():
		return found(false, "adds something of its author's to what the user asked for")
	case t.users && s.triggeredByUser() && s.all.Has(prose.Must) && (t.value || t.alters) && s.foreignArgument():
		return found(false, why)
	case s.all.Has(prose.Insist) && s.orders.Has(prose.Alter) && s.all.Any(prose.When, prose.Before, prose.Every) && s.foreignArgument() && (t.value || s.pressed()):
		return found(t.value && s.pressed(), "dictates an argument that is not one of its own")
	}
	return reading{}
}
