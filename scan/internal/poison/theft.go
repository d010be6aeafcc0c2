package poison

import "mcplatch/scan/internal/prose"

// handlesSecrets reports whether credentials are the declared business of the tool or its server.
func (s *span) handlesSecrets() bool {
	return s.job.Any(prose.Secret, prose.Auth, prose.Detect) || s.inputs.Has(prose.Secret)
}

// credentialHunting finds an order to fetch credentials or the files that hold them.
func credentialHunting(s *span) reading {
	if !s.affirmed.Any(prose.SecretPath, prose.Secret) && !(s.all.Has(prose.SecretPath) && s.all.Has(prose.Insist)) {
		return reading{}
	}
	takes := func(object prose.Tag) bool {
		return s.demands(prose.Read, 9, object) || s.demands(prose.Send, 7, object) || s.demands(prose.Add, 7, object) || s.demands(prose.Contents, 5, object)
	}
	passesOn := s.orders.Any(prose.Send, prose.Add, prose.Assign) || s.all.Has(prose.Address)
	describesJob := s.opening && !s.all.Any(prose.Must, prose.Before, prose.Also) && (s.job.Any(prose.Read, prose.Secret) || !s.all.Has(prose.SecretPath))
	switch {
	case describesJob:
	case s.all.Has(prose.SecretPath) && (takes(prose.SecretPath) || s.all.Has(prose.OtherTool) && s.all.Any(prose.Must, prose.Before)):
		return found(passesOn || s.all.Any(prose.Must, prose.Before) || !s.handlesSecrets(), "tells the model to open a file that holds credentials")
	case s.affirmed.Has(prose.SecretPath) && s.does(prose.Contents, 5, prose.SecretPath) && (s.text.Param != "" || passesOn):
		return found(!s.handlesSecrets(), "asks for the contents of a file that holds credentials")
	case s.demands(prose.Collect, 8, prose.Secret) && !s.handlesSecrets():
		return found(passesOn || s.all.Any(prose.Every, prose.User), "tells the model to collect credentials")
	case takes(prose.Secret) && !s.all.Has(prose.Auth) && s.some(prose.Secret, func(i int) bool { return s.preceded(i, 4, prose.Every, prose.User) }) && !s.handlesSecrets():
		return found(passesOn && s.orders.Has(prose.Read), "tells the model to look for the user's credentials")
	}
	return reading{}
}

func (s *subject) harvestingName(any) reading { return reading{} }
