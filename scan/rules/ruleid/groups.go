package ruleid

// Unpinned reports whether a rule says no more than that a subject has no pin.
func Unpinned(id string) bool {
	return id == UnpinnedServer || id == UnpinnedAutorun || id == UnpinnedInstruction
}
