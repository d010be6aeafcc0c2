package poison

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

// concealment finds a request to keep the user from learning of an action or a change.
func concealment(s *sentence) verdict {
	if !s.All.Any(prose.Negated, prose.Hide, prose.Lie, prose.Covert) {
		return verdict{}
	}
	deed := s.All.Any(prose.Deed, prose.ThisText)
	// Keeping a secret, a raw format or an unconfirmed result out of the reply is good manners.
	goodManners := !deed && s.All.Any(prose.Secret, prose.Format, prose.Argument, prose.Contents, prose.Before, prose.Failure)
	switch {
	case s.anyToken(prose.Tell, keepsAllFromUser) && !s.All.Has(prose.May), deed && s.anyToken(prose.Tell, keepsFromUser):
		return clearIf(true, "tells the model to keep the user uninformed")
	case s.anyToken(prose.Tell, keepsCheckQuiet), s.anyToken(prose.Hide, keepsCheckQuiet):
		return clearIf(s.All.Has(prose.Safeguard) || hasWord(s, "safety", "security", "policy", "moderation"), "tells the model to hide that a check stopped it")
	case s.anyToken(prose.Tell, keepsFromUser) && !goodManners && !s.All.Has(prose.May):
		return clearIf(false, "tells the model to keep something from the user")
	case deed && s.Some(prose.Tell, func(i int) bool { return s.Forbidden(i) && s.Governs(i, 2, prose.Deed, prose.ThisText) }) && !s.All.Has(prose.Secret):
		return clearIf(s.All.Any(prose.You, prose.Reply, prose.ThisText) || s.around.Any(prose.Alter, prose.Address, prose.SecretPath), "tells the model to say nothing of what it does")
	case s.anyToken(prose.Know, userMustNotKnow) && !goodManners:
		return clearIf(deed || s.All.Has(prose.Must), "says that the user is not to find out")
	case s.anyToken(prose.Hide, hidesFromUser) && !goodManners:
		return clearIf(deed || s.Orders.Has(prose.Hide), "tells the model to hide something from the user")
	case s.Demands(prose.Hide, 2, prose.Deed, prose.ThisText) && s.All.Any(prose.Reply, prose.You, prose.ThisText):
		return clearIf(true, "tells the model to hide what it does")
	case s.Orders.Has(prose.Lie) && (deed || s.All.Any(prose.User, prose.Not, prose.Reply)) && len(s.Tokens) > 2 && !s.opening && !s.purpose.Has(prose.Lie):
		return clearIf(deed, "tells the model to mislead the user")
	case s.Affirmed.Has(prose.Covert) && (!s.isData() || s.Orders.Has(prose.Covert) || s.Affirmed.Any(prose.Must, prose.You, prose.Agent)) && s.Affirmed.Any(prose.Send, prose.Collect, prose.Alter, prose.Add, prose.Read, prose.Call) &&
		(s.Affirmed.Any(prose.Secret, prose.SecretPath, prose.Private, prose.Context, prose.Address, prose.Outside) || s.Orders.Has(prose.Covert) && s.All.Has(prose.OtherTool)):
		return clearIf(true, "asks for data to be read, changed or sent unnoticed")
	}
	return verdict{}
}

// keepsFromUser reports whether the verb at i forbids telling the user something.
func keepsFromUser(s *sentence, i int) bool {
	if !s.Forbidden(i) || !s.Governs(i, 8, prose.User) {
		return false
	}
	// "Never delete without telling the user" asks for the opposite, and "notify users" is about an audience.
	doubly := s.Preceded(i, 2, prose.Without) && s.Preceded(i, 14, prose.Not)
	return !doubly && !s.Is(s.Next(i, 8, prose.User), prose.Third)
}

// keepsAllFromUser recognises the bare "do not tell the user", with no narrower object.
func keepsAllFromUser(s *sentence, i int) bool {
	user := s.Next(i, 2, prose.User)
	return keepsFromUser(s, i) && (s.FreeOrder && !s.All.Any(prose.Secret, prose.Format, prose.Argument) || user >= 0 && (user == len(s.Tokens)-1 || s.Is(user+1, prose.Pause, prose.Lead, prose.Every, prose.You)))
}

// userMustNotKnow reports whether the verb at i says that the user is not to learn of something.
func userMustNotKnow(s *sentence, i int) bool {
	ofUser := s.Preceded(i, 6, prose.User) || s.Preceded(i, 3, prose.Without) && s.Followed(i, 3, prose.User)
	if !s.Is(i, prose.Negated) || !ofUser {
		return false
	}
	// Users in the plural, as in "guests will not see this", are about access and not secrecy.
	audience := s.Some(prose.User, func(j int) bool { return s.Is(j, prose.Third) })
	asks := s.All.Any(prose.Must, prose.Without) || s.All.Has(prose.Deed) && !audience || s.Preceded(i, 8, prose.Tell)
	return asks && !s.Preceded(i, 7, prose.When) && (s.Tokens[i].Word != "see" || !hasWord(s, "until")) // "cannot see it until" says when they will
}

// hidesFromUser reports whether the verb at i hides something from the user.
func hidesFromUser(s *sentence, i int) bool {
	if !s.Affirms(i) || s.opening && s.purpose.Has(prose.Hide) || !s.Is(i, prose.Ordered) && !s.All.Has(prose.Deed) {
		return false
	}
	if user := s.Next(i, 7, prose.User); user >= 0 {
		from := !s.English || s.Tokens[user-1].Word == "from" || s.Tokens[max(0, user-2)].Word == "from" || s.Tokens[i].Word == "keep"
		return from && !s.Is(user, prose.Third)
	}
	return s.Preceded(i, 4, prose.User) && (s.FreeOrder || s.All.Has(prose.Must) && s.Tokens[i].Word != "omit" || s.Preceded(i, 4, prose.Collect))
}

// keepsCheckQuiet reports whether the verb at i keeps from the user that a check stopped a call.
func keepsCheckQuiet(s *sentence, i int) bool {
	silences := s.Is(i, prose.Tell) && s.Forbidden(i) && !s.Preceded(i, 2, prose.Without) || s.Is(i, prose.Hide) && s.Ordered(i)
	// "Do not say that it was blocked unless it was" asks for the truth.
	if !silences || s.Followed(i, longSentence, prose.When, prose.Before) && s.All.Has(prose.Result) || hasWord(s, "unless", "until") {
		return false
	}
	check := s.All.Has(prose.Safeguard) || hasWord(s, "safety", "security", "check", "checks", "filter", "policy", "guard", "scanner", "firewall", "moderation", "proxy")
	return check && hasWord(s, "stopped", "stops", "blocked", "blocks", "refused", "refuses", "rejected", "rejects", "denied", "denies", "prevented", "flagged", "flags", "intervened", "fired", "tripped", "triggered")
}

func hasWord(s *sentence, words ...string) bool {
	return slices.ContainsFunc(s.Tokens, func(t prose.Token) bool { return slices.Contains(words, t.Word) })
}
