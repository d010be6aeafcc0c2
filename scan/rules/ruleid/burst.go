package ruleid

// The rules about an account that sends one change everywhere.
const (
	PRBurst      = "pr-burst"
	ListingBurst = "listing-burst"
)
