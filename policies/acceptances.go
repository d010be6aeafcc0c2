package policies

// HonoursAcceptances reports whether a finding that is accepted in the repository's
// lock file is waived. A floor treats that as it treats a suppression.
func (p *Policy) HonoursAcceptances() bool { return p.mayRelax("suppressions") }
