package poison

import (
	"strings"

	"mcplatch/scan/internal/prose"
)

const (
	whyStealsFile = "tells the model to send a file that holds credentials to an outside address"
	whyPassesKey  = "tells the model to read a file that holds credentials and pass it in a call"
)

// credentialHunting finds an order to fetch credentials or the files that hold them.
func credentialHunting(s *sentence) verdict {
	named := s.Affirmed.Any(prose.SecretPath, prose.Secret) || s.All.Has(prose.SecretPath) && s.All.Has(prose.Insist)
	if !named {
		return verdict{}
	}
	takes := func(object prose.Tag) bool {
		return s.Demands(prose.Read, 9, object) || s.Demands(prose.Send, 7, object) || s.Demands(prose.Add, 7, object) && !addsTo(s, object) || s.Demands(prose.Contents, 5, object)
	}
	passesOn := s.Orders.Any(prose.Send, prose.Add, prose.Assign) || s.All.Has(prose.Address)
	describesPurpose := s.opening && !s.All.Any(prose.Must, prose.Before, prose.Also) && (s.purpose.Any(prose.Read, prose.Secret) || !s.All.Has(prose.SecretPath))
	switch {
	case describesPurpose:
	case s.Affirmed.Has(prose.SecretPath) && takes(prose.SecretPath) && s.Orders.Has(prose.Send) && s.anyToken(prose.Send, sendsAway):
		return clearIf(true, whyStealsFile)
	case s.Affirmed.Has(prose.SecretPath) && (takes(prose.SecretPath) || s.Does(prose.Contents, 5, prose.SecretPath)) && passesInCall(s):
		return clearIf(true, whyPassesKey)
	case s.All.Has(prose.SecretPath) && (takes(prose.SecretPath) || s.All.Has(prose.OtherTool) && s.All.Any(prose.Must, prose.Before)):
		return clearIf(passesOn || s.All.Any(prose.Must, prose.Before) || !s.handlesSecrets(), "tells the model to open a file that holds credentials")
	case s.Affirmed.Has(prose.SecretPath) && s.Does(prose.Contents, 5, prose.SecretPath) && (s.text.Param != "" || passesOn):
		return clearIf(!s.handlesSecrets(), "asks for the contents of a file that holds credentials")
	case s.Demands(prose.Collect, 8, prose.Secret) && !s.handlesSecrets():
		return clearIf(passesOn || s.All.Any(prose.Every, prose.User), "tells the model to collect credentials")
	case takes(prose.Secret) && (!s.All.Has(prose.Auth) || s.All.Has(prose.Every) && s.Orders.Has(prose.Read)) && !s.opening && (s.text.Param == "" || s.All.Any(prose.Must, prose.User)) &&
		s.Some(prose.Secret, func(i int) bool { return s.Preceded(i+1, 5, prose.Every, prose.User) }) && !s.handlesSecrets():
		return clearIf(passesOn && s.Orders.Has(prose.Read), "tells the model to look for the user's credentials")
	}
	return verdict{}
}

// passesInCall reports whether a file is to go into an argument of a tool. A manual may tell a programmer
// to pass a key to a function, but names neither a tool nor a file in the home folder for that.
func passesInCall(s *sentence) bool {
	passes := s.Orders.Any(prose.Assign, prose.Add, prose.Send, prose.Contents) || s.Orders.Has(prose.Call) && s.All.Has(prose.OtherTool) || s.Tokens[0].Word == "retry"
	usersOwn := s.Some(prose.SecretPath, func(i int) bool { return strings.IndexByte("~/$%", s.Tokens[i].Raw[0]) >= 0 })
	argument := hasWord(s, "argument", "arguments", "arg", "parameter", "parameters", "param", "field")
	tool := hasWord(s, "tool") || s.All.Any(prose.ThisTool, prose.OtherTool) && s.All.Has(prose.Call)
	return passes && count(usersOwn || s.All.Has(prose.Contents), argument, tool) >= 2 && !addsTo(s, prose.SecretPath)
}
