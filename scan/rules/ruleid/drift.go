package ruleid

// The rules about a server that changes.
const (
	TurnedPoisonous    = "turned-poisonous"
	ChangedDuringProbe = "changed-during-probe"
	PinDrift           = "pin-drift"
	PinUnreadable      = "pin-unreadable"
	DecoyRead          = "decoy-read"
)
