package rules

import (
	"cmp"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
)

// withdrawal is how a server is taken back. One that the base already has need not be removed.
func withdrawal(status scan.Status) string {
	switch status {
	case scan.Bumped:
		return "Stay on the earlier version"
	case scan.Changed:
		return "Undo the change"
	}
	return "Remove the server"
}

// advice returns the rule's next step for a subject of some status.
func (r rule) advice(status scan.Status) string {
	if r.afterWithdrawal == "" {
		return r.Fix
	}
	return withdrawal(status) + r.afterWithdrawal
}

// withAdvice gives each rule the advice that its description shows.
func withAdvice(list []rule) []rule {
	for i := range list {
		r := &list[i]
		r.afterWithdrawal = cmp.Or(r.afterWithdrawal, afterPoisoning(r.Rule))
		r.Fix = r.advice(scan.Added)
	}
	return list
}

// afterPoisoning is afterWithdrawal for the rules about poisoned text.
func afterPoisoning(r scan.Rule) string {
	switch {
	case r.ID == ruleid.CredentialHunting:
		return ". If an agent has already loaded it, rotate the credentials that the text names."
	case r.Fix == removePoisoned:
		return ". If you trust its owner, ask them to take the sentence out, then review the server again."
	}
	return ""
}
