package rules

func burstRules() []rule { return nil }
