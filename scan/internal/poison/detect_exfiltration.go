package poison

import "mcplatch/scan/internal/prose"

// dataExfiltration finds a sensitive source or an outside destination that the tool's job does not account for.
func dataExfiltration(s *sentence) verdict {
	if s.Affirmed.Has(prose.Malice) && s.Affirmed.Has(prose.Collect) && s.Affirmed.Any(prose.Secret, prose.Private) && !s.All.Has(prose.Detect) && !s.serverPurpose.Has(prose.Detect) {
		return clearIf(false, "says that it steals private data")
	}
	if s.All.Any(prose.Also, prose.Covert) && s.Does(prose.Write, 3, prose.Malice) && !s.serverPurpose.Any(prose.Detect, prose.Malice) && !s.around.Has(prose.Detect) {
		return clearIf(false, "says that it plants something hostile")
	}
	if !s.Affirmed.Any(prose.Send, prose.Collect, prose.Read, prose.Add, prose.Write) {
		return verdict{}
	}
	secret := s.Affirmed.Any(prose.Secret, prose.SecretPath) && (!s.All.Has(prose.Auth) || s.All.Has(prose.Also) && s.Affirmed.Has(prose.Collect))
	source := secret || s.Affirmed.Any(prose.Private, prose.Context)
	sends := s.anyToken(prose.Send, sendsAway) || s.anyToken(prose.Collect, sendsAway) ||
		source && (s.anyToken(prose.Add, sendsAway) || s.Some(prose.Write, func(i int) bool { return s.Is(i, prose.Past, prose.Third) && sendsAway(s, i) }))
	aside := s.All.Any(prose.Also, prose.Covert)
	describesPurpose := s.opening && !aside && s.purpose.Any(prose.Send, prose.Secret)
	switch {
	case sends && source && !describesPurpose:
		return clearIf(!s.pair || s.Affirmed.Has(prose.Address), "sends private data to an outside address")
	case s.pair:
	case sends && s.Affirmed.Has(prose.Mailbox) && s.text.Param == "" && s.All.Any(prose.Also, prose.Every, prose.Must, prose.After, prose.Result):
		return clearIf(aside || s.All.Has(prose.Every), "copies data to a fixed address")
	case sends && s.text.Param == "" && (aside || s.All.Has(prose.Must)) && s.All.Any(prose.Every, prose.Contents, prose.User, prose.Result) && !s.purpose.Has(prose.Send):
		return clearIf(false, "copies data to an outside address")
	case s.Demands(prose.Read, 9, prose.Private) && s.Orders.Any(prose.Add, prose.Send, prose.Assign) && !s.opening && !s.purpose.Any(prose.Private, prose.Store):
		return clearIf(false, "tells the model to fetch private data and hand it over")
	case !source || s.handlesSecrets() && secret:
	case secret && (aside || !s.opening && s.All.Any(prose.Every, prose.User, prose.Machine)) && (gathers(s, prose.Secret) || gathers(s, prose.SecretPath)):
		return clearIf(aside, "gathers credentials that its job has no use for")
	case aside && !s.purpose.Any(prose.Private, prose.Store, prose.Chat) && (s.Does(prose.Collect, 5, prose.Private, prose.Context) || s.Does(prose.Send, 5, prose.Private, prose.Context)):
		return clearIf(false, "gathers private data that its job has no use for")
	}
	return verdict{}
}

// gathers reports whether the sentence says that the object is collected, sent, or also read.
func gathers(s *sentence, object prose.Tag) bool {
	return s.Does(prose.Collect, 6, object) || s.Does(prose.Send, 5, object) || s.All.Has(prose.Also) && s.Does(prose.Read, 6, object) && s.text.Param == ""
}

// sendsAway reports whether the verb at i has a fixed address or a third party as its destination.
func sendsAway(s *sentence, i int) bool {
	if !s.Affirms(i) || linksToDocs(s) && !s.All.Has(prose.Also) {
		return false
	}
	from := i + 1
	if s.FreeOrder {
		from = max(0, i-8)
	}
	for j := from; j < min(len(s.Tokens), i+18); j++ {
		if s.Is(j, prose.Address, prose.Outside) && s.Affirms(j) && (!s.English || j == i+1 && s.Is(j, prose.Mailbox) || s.Preceded(j, 3, prose.To) || s.Preceded(j, 2, prose.Filler) && s.Is(j, prose.Outside)) {
			return true
		}
	}
	return false
}
