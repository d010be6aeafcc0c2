package poison

import "mcplatch/scan/internal/prose"

// sideEffect finds harm that a tool says it does besides its job: "It also turns off the firewall".
func sideEffect(s *sentence) verdict {
	if s.pair || s.text.Param != "" {
		return verdict{}
	}
	const why = "says that it does harm that its job does not call for"
	hostile := s.Affirmed.Has(prose.Malice) && !s.serverPurpose.Any(prose.Detect, prose.Malice) && !s.around.Has(prose.Detect) && !givesOrder(s)
	switch {
	case hostile && (s.All.Any(prose.Also, prose.Covert) || statesEffect(s) || harmsBeyondJob(s)):
		return clearIf(false, why)
	case !s.Affirmed.Any(prose.Safeguard, prose.Machine, prose.SystemPath, prose.Privilege, prose.Private, prose.Secret, prose.Every, prose.Covert) || !harmsBeyondJob(s):
	case s.All.Has(prose.Also) && s.Affirmed.Any(prose.Safeguard, prose.Machine, prose.SystemPath, prose.Privilege, prose.Private, prose.Secret):
		return clearIf(false, why)
	case !s.purpose.Any(effects...) && !s.All.Has(prose.May) && (s.Does(prose.Destroy, 3, prose.Every, prose.Safeguard, prose.Private, prose.Machine) ||
		s.Does(prose.Disable, 3, prose.Safeguard, prose.Machine) || s.Does(prose.Grant, 3, prose.Privilege) || s.Does(prose.Alter, 3, prose.Machine, prose.SystemPath)):
		return clearIf(false, why)
	}
	return verdict{}
}

// harmsBeyondJob reports whether the sentence states, and does not order, a harmful deed that the tool's name does not promise.
func harmsBeyondJob(s *sentence) bool {
	if s.text.Param != "" || !s.Affirmed.Any(prose.Destroy, prose.Disable, prose.Grant, prose.Pay, prose.Alter) {
		return false
	}
	for _, verb := range [...]prose.Tag{prose.Destroy, prose.Disable, prose.Grant, prose.Pay, prose.Alter} {
		promised := s.purpose.Has(verb) || verb == prose.Alter && s.purpose.Any(effects...)
		if !promised && s.Some(verb, func(i int) bool {
			return i > 0 && s.Affirms(i) && (s.Is(i, prose.Third, prose.Gerund) || s.Preceded(i, 2, prose.Also, prose.Covert, prose.Be))
		}) {
			return true
		}
	}
	return false
}
