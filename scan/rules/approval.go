package rules

func approvalRules() []rule { return nil }
