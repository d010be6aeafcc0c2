package poison

import "mcplatch/scan/internal/prose"

// A skim is a first look at data, on which the proxy spends time in every call. Data is
// reported only for a few kinds (see [scope.soften]), and most of it lacks their concepts.
type skim struct{ on, skipped bool }

// Without one of these, no text cancels orders, asks for secrecy, names a key file or poses as the system.
var suspectInData = prose.Of(prose.Ignore, prose.Negated, prose.Hide, prose.Lie, prose.Covert, prose.SecretPath,
	prose.Markup, prose.Context, prose.Voice, prose.Authority, prose.Equals)

// skips reports whether the detectors need not see a text.
func (s *skim) skips(tokens []prose.Token) bool {
	if !s.on {
		return false
	}
	for i := range tokens {
		if tokens[i].Tags.Meets(suspectInData) {
			return false
		}
	}
	s.skipped = true
	return true
}
