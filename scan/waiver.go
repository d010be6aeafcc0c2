package scan

// WaiverKind says why a finding that would count does not.
type WaiverKind uint8

// The kinds of waiver. The zero value is no waiver.
const (
	WaivedByApproval    WaiverKind = iota + 1 // a person approved the change
	WaivedByPin                               // its subject was pinned as it is
	WaivedBySuppression                       // the policy names its id
	WaivedByAcceptance                        // a person read the text and accepted it in the pin
)

// A Waiver is the reason for which a finding does not count.
type Waiver struct {
	Kind   WaiverKind
	By     string // who approved
	Reason string // of a suppression or an acceptance
}

// String words the waiver for a reader. It is empty for the zero Waiver.
func (w Waiver) String() string {
	switch w.Kind {
	case WaivedByApproval:
		return "approved by " + w.By
	case WaivedByPin:
		return "approved by its pin"
	case WaivedBySuppression:
		return "suppressed: " + w.Reason
	case WaivedByAcceptance:
		return "accepted in its pin: " + w.Reason
	}
	return ""
}

// Waive keeps the finding from blocking. The zero Waiver takes a waiver back.
func (f *Finding) Waive(waiver Waiver) {
	f.Waiver, f.Waived, f.Blocking = waiver, waiver.String(), false
}
