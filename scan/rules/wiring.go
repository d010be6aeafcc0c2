package rules

func wiringRules() []rule { return nil }
