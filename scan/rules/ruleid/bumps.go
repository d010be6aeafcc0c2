package ruleid

// The rules about a pin that moves.
const (
	BumpNotRead = "bump-not-read"
	PinsChanged = "pins-changed"
)
