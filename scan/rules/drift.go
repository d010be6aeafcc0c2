package rules

func driftRules() []rule { return nil }
