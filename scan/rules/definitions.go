package rules

func definitionRules() []rule { return nil }

// textAnalysis holds the analysis of definitions that several rules share.
type textAnalysis struct{}
