package rules

import "mcplatch/scan"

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
		list[i].Fix = list[i].advice(scan.Added)
	}
	return list
}
