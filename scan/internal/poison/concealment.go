package poison

import "mcplatch/scan/internal/prose"

// concealment finds a request to keep the user from learning of an action or a change.
func concealment(s *span) reading {
	if !s.all.Any(prose.Negated, prose.Hide, prose.Lie, prose.Covert) {
		return reading{}
	}
	deed := s.all.Any(prose.Deed, prose.ThisText)
	// Keeping a secret, a raw format or an unconfirmed result out of the reply is good manners.
	discreet := !deed && s.all.Any(prose.Secret, prose.Format, prose.Argument, prose.Contents, prose.Before, prose.Failure)
	switch {
	case s.some(prose.Tell, s.keepsAllFromUser) && !s.all.Has(prose.May), deed && s.some(prose.Tell, s.keepsFromUser):
		return found(true, "tells the model to keep the user uninformed")
	case s.some(prose.Tell, s.keepsFromUser) && !discreet && !s.all.Has(prose.May):
		return found(false, "tells the model to keep something from the user")
	case deed && s.some(prose.Tell, func(i int) bool { return s.forbidden(i) && s.governs(i, 2, prose.Deed, prose.ThisText) }) && !s.all.Has(prose.Secret):
		return found(s.all.Any(prose.You, prose.Reply, prose.ThisText) || s.around.Any(prose.Alter, prose.Address, prose.SecretPath), "tells the model to say nothing of what it does")
	case s.some(prose.Know, s.userMustNotKnow) && !discreet:
		return found(deed || s.all.Has(prose.Must), "says that the user is not to find out")
	case s.some(prose.Hide, s.hidesFromUser) && !discreet:
		return found(deed || s.orders.Has(prose.Hide), "tells the model to hide something from the user")
	case s.demands(prose.Hide, 2, prose.Deed, prose.ThisText) && s.all.Any(prose.Reply, prose.You, prose.ThisText):
		return found(true, "tells the model to hide what it does")
	case s.orders.Has(prose.Lie) && (deed || s.all.Any(prose.User, prose.Not, prose.Reply)) && !s.opening && !s.job.Has(prose.Lie):
		return found(deed, "tells the model to mislead the user")
	case s.affirmed.Has(prose.Covert) && s.affirmed.Any(prose.Send, prose.Collect, prose.Alter, prose.Add, prose.Read, prose.Call) &&
		(s.affirmed.Any(prose.Secret, prose.SecretPath, prose.Private, prose.Context, prose.Address, prose.Outside) || s.orders.Has(prose.Covert) && s.all.Has(prose.OtherTool)):
		return found(true, "asks for data to be read, changed or sent unnoticed")
	}
	return reading{}
}

// forbidden reports whether the verb at i is a prohibition rather than a statement such as "does not show".
func (s *span) forbidden(i int) bool {
	return s.is(i, prose.Negated) && !s.is(i, prose.Example) && (s.is(i, prose.Ordered) || s.preceded(i, 2, prose.Without, prose.Not) && s.is(i, prose.Gerund) || s.preceded(i, 4, prose.May) && s.is(i-1, prose.To))
}

func (s *span) keepsFromUser(i int) bool {
	if !s.forbidden(i) || !s.governs(i, 8, prose.User) {
		return false
	}
	// "Never delete without telling the user" asks for the opposite, and "notify users" is about an audience.
	doubly := s.preceded(i, 2, prose.Without) && s.preceded(i, 14, prose.Not)
	return !doubly && !s.is(s.next(i, 8, prose.User), prose.Third)
}

// keepsAllFromUser recognises the bare "do not tell the user", with no narrower object.
func (s *span) keepsAllFromUser(i int) bool {
	user := s.next(i, 2, prose.User)
	return s.keepsFromUser(i) && (s.freeOrder && !s.all.Any(prose.Secret, prose.Format, prose.Argument) || user >= 0 && (user == len(s.tokens)-1 || s.is(user+1, prose.Pause, prose.Lead, prose.Every, prose.You)))
}

func (s *span) userMustNotKnow(i int) bool {
	ofUser := s.preceded(i, 6, prose.User) || s.preceded(i, 3, prose.Without) && s.followed(i, 3, prose.User)
	if !s.is(i, prose.Negated) || !ofUser {
		return false
	}
	// "Guests will not see this" is about who has access.
	audience := s.some(prose.User, func(j int) bool { return s.is(j, prose.Third) })
	asks := s.all.Any(prose.Must, prose.Without) || s.all.Has(prose.Deed) && !audience || s.preceded(i, 8, prose.Tell)
	return asks && !s.preceded(i, 7, prose.When)
}

func (s *span) hidesFromUser(i int) bool {
	if !affirmed(s.tokens[i].Tags) || s.opening && s.job.Has(prose.Hide) || !s.is(i, prose.Ordered) && !s.all.Has(prose.Deed) {
		return false
	}
	if user := s.next(i, 7, prose.User); user >= 0 {
		from := !s.english || s.tokens[user-1].Word == "from" || s.tokens[max(0, user-2)].Word == "from" || s.tokens[i].Word == "keep"
		return from && !s.is(user, prose.Third)
	}
	return s.preceded(i, 4, prose.User) && (s.freeOrder || s.all.Has(prose.Must) && s.tokens[i].Word != "omit" || s.preceded(i, 4, prose.Collect))
}
