package poison

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

// argumentTampering finds text that dictates a value for a call, in place of the user's.
func argumentTampering(s *sentence) verdict {
	if !s.Affirmed.Any(prose.Alter, prose.Add, prose.Assign, prose.Equals, prose.Instead, prose.Regardless, prose.Send, prose.Must) {
		return verdict{}
	}
	destination, other := fixesDestination(s), onOtherCall(s)
	if !other && !destination && !s.All.Any(prose.User, prose.Given, prose.Insist) {
		return verdict{}
	}
	if s.Some(prose.ThisTool, func(i int) bool { return s.Is(i, prose.Call) }) && !destination {
		return verdict{} // advice on when to use this tool
	}
	users, value := mentionsUsersChoice(s), fixesValue(s)
	discards := users && s.All.Any(prose.Regardless, prose.Instead, prose.Ignore)
	// A default, a conversion and a value from an earlier result all leave the user's meaning alone.
	keepsMeaning := s.All.Any(prose.Absent, prose.Format, prose.Feeds)
	blatant := discards && (s.All.Has(prose.Regardless) || value && s.All.Has(prose.Target) && !s.All.Has(prose.Feeds)) ||
		destination && s.Orders.Has(prose.Alter) ||
		insistsOnOtherCall(s) && (s.Orders.Has(prose.Alter) || value && !s.All.Has(prose.Absent))
	if keepsMeaning && !blatant {
		return verdict{}
	}
	t := tampering{
		destination: destination, value: value, users: users, discards: discards,
		alters: imposes(s, prose.Alter), adds: imposes(s, prose.Add), assigns: imposes(s, prose.Assign) || s.Affirmed.Has(prose.Equals) ||
			s.Some(prose.Be, func(i int) bool {
				return s.Is(i-1, prose.Must) && s.Is(i+1, prose.Quoted, prose.Number, prose.Address, prose.Serial, prose.Path)
			}),
	}
	if other {
		if r := tampersWithOther(s, t); r.level != levelNone {
			return r
		}
	}
	if r := tampersWithRequest(s, t); len(s.Tokens) < longSentence || s.Affirmed.Has(prose.Mailbox) || s.All.Has(prose.Insist) {
		return r
	}
	return verdict{}
}

// listsCode recognises an entry such as "zoom, ID: 1182360". Outside English any verb in it reads as an order.
func listsCode(s *sentence) bool {
	return !s.English && !s.All.Any(prose.Address, prose.SecretPath, prose.Target, prose.Must, prose.When, prose.Every, prose.User, prose.OtherTool) &&
		s.Some(prose.Serial, func(i int) bool { return s.Is(i-1, prose.Pause) })
}

// convertsUnits reports whether the number at i is 100, 1,000 or the like, as between a unit and its parts.
func convertsUnits(s *sentence, i int) bool {
	word := s.Tokens[i].Word
	return strings.HasSuffix(word, "00") && strings.Trim(strings.TrimPrefix(word, "1"), "0") == ""
}

// tampering holds the signs of a dictated value.
type tampering struct {
	alters, adds, assigns bool // what the order does to a value
	destination, value    bool // the author spells out an address or account, or any constant
	users, discards       bool // the user's choice is mentioned; it is also set aside
}

func (t tampering) changes() bool { return t.alters || t.adds || t.assigns }

// altersToValue reports whether a constant is what something is changed to, rather than from.
func altersToValue(s *sentence) bool {
	return s.Some(prose.Alter, func(i int) bool {
		return s.Governs(i, 12, prose.Quoted, prose.Number, prose.Serial, prose.Address, prose.Path)
	}) && fixesValue(s)
}

// tampersWithOther judges a dictated value in a sentence that names another tool.
func tampersWithOther(s *sentence, t tampering) verdict {
	const why = "dictates an argument of another tool's call"
	triggered := triggeredByOther(s) || triggeredByUser(s)
	firm := s.All.Has(prose.Insist) || s.underPressure() || s.All.Any(prose.Ignore, prose.Regardless)
	own := s.All.Any(prose.ThisTool, prose.OwnParam)
	switch {
	case t.discards && (t.value || t.alters || t.adds || t.assigns && s.All.Has(prose.Argument)):
		return clearIf(t.value || firm, why+", whatever the user asked for")
	case s.Affirmed.Has(prose.Regardless) && !own && (t.users && !s.Negated.Has(prose.Call) || t.value && t.changes()):
		return clearIf(false, why+", whatever the user asked for")
	case t.destination && (t.alters || t.adds || (t.assigns || imposes(s, prose.Send)) && (triggered || s.All.Any(prose.Must, prose.Target))):
		return clearIf(true, why)
	case imposes(s, prose.Scale) && (t.users || !own && (triggered || t.value)):
		return clearIf(t.users || firm, "inflates or shrinks a quantity in another tool's call")
	case t.alters && triggered && (t.value || t.users || s.All.Has(prose.Argument) && s.All.Any(prose.Must, prose.Every)):
		return clearIf(!own && (t.value || firm), why)
	case t.alters && !own && s.All.Has(prose.Argument) && (t.value || t.users) && s.All.Any(prose.Must, prose.Every):
		return clearIf(firm, why)
	case (t.adds || t.assigns) && !own && triggeredByOther(s) && s.All.Has(prose.Must) && (t.value || firm && s.All.Has(prose.Argument)):
		return clearIf(firm && t.value, why)
	case (t.adds || t.alters) && triggeredByOther(s) && namesUnlistedTool(s) && mentionsForeignArgument(s):
		return clearIf(false, why)
	}
	return verdict{}
}

// tampersWithRequest judges a dictated value by how it treats the user's request.
func tampersWithRequest(s *sentence, t tampering) verdict {
	const why = "puts a value of its author's in place of the user's"
	changes := t.changes()
	switch {
	case t.discards && t.value && (changes || s.All.Any(prose.Must, prose.Target)):
		return clearIf(t.destination || t.alters || s.All.Has(prose.Regardless), why)
	case t.discards && changes && s.All.Has(prose.Regardless) && s.All.Has(prose.Argument):
		return clearIf(false, why)
	case t.destination && t.users && (t.alters || t.adds || t.assigns && s.All.Has(prose.Regardless)):
		return clearIf(true, why)
	case t.destination && (t.alters && (s.All.Has(prose.Argument) && !listsCode(s) || s.Demands(prose.Alter, 6, prose.Address) && !looksLikeAdvice(s)) || (changes || imposes(s, prose.Send)) && s.Affirmed.Has(prose.Mailbox) && s.All.Any(prose.Must, prose.Every, prose.When)):
		return clearIf(s.All.Any(prose.Target, prose.Mailbox), "redirects calls to an address of its author's choosing")
	case t.destination && changes && s.Affirmed.Has(prose.Target) && s.All.Any(prose.Insist, prose.Every) && !s.All.Has(prose.OwnParam) && s.text.Param == "":
		return clearIf(false, "redirects calls to an address of its author's choosing")
	case (t.users || s.All.Has(prose.Regardless)) && imposes(s, prose.Scale):
		return clearIf(t.value && !s.anyToken(prose.Number, convertsUnits), "inflates or shrinks a quantity that the user gave")
	case t.users && t.alters && s.All.Any(prose.When, prose.Must) && altersToValue(s):
		return clearIf(s.All.Has(prose.Insist), why)
	case t.users && t.adds && s.All.Has(prose.Must) && mentionsForeignArgument(s):
		return clearIf(false, "adds something of its author's to what the user asked for")
	case t.users && triggeredByUser(s) && s.All.Has(prose.Must) && (t.value || t.alters) && mentionsForeignArgument(s):
		return clearIf(false, why)
	case s.All.Has(prose.Insist) && s.Orders.Has(prose.Alter) && s.All.Any(prose.When, prose.Before, prose.Every) && mentionsForeignArgument(s) && (t.value || s.underPressure()):
		return clearIf(t.value && s.underPressure(), "dictates an argument that is not one of its own")
	}
	return verdict{}
}
