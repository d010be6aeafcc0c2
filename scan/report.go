package scan

import "slices"

// Category groups rules by what they look at.
type Category string

// The categories of rule.
const (
	CategoryApproval   Category = "approval"
	CategoryConfig     Category = "config"
	CategoryPoisoning  Category = "poisoning"
	CategoryCapability Category = "capability"
	CategoryDrift      Category = "drift"
	CategoryBurst      Category = "burst"
)

// A Rule describes one sort of finding. All its text is mcplatch's own.
type Rule struct {
	ID       string
	Category Category
	Severity Severity
	OWASP    string // the OWASP MCP Top 10 entry, such as "MCP03:2025"
	Summary  string // one lower-case line without a full stop
	Help     string // Markdown: what the rule looks for and why that matters
	Fix      string // the next step, as sentences; commands are in backticks
	// Flags and Allows are examples that the rule must and must not report.
	Flags, Allows []string
}

// A Finding is one thing that a rule reports. Its strings may hold foreign
// text: secrets in it are redacted, but each renderer must escape it.
type Finding struct {
	ID       string // stable across runs and moved lines
	Rule     string
	Category Category
	Severity Severity
	Server   string
	Identity string // the server's, if the finding is about one
	// Target is a digest of that server's endpoint or package. It is set for a
	// critical finding, which is held against any entry that leads there.
	Target string
	// Other is set in place of Server and Identity for any other kind of subject.
	Other    SubjectID
	Tool     string
	At       Location
	Message  string // one lower-case line without a full stop
	Evidence string // the text that shows it
	// Before and After hold a changed text, for a word-level comparison.
	Before, After string
	Fix           string
	// Key tells apart findings of one rule about one server and tool. It goes
	// into ID, so it must not depend on lines or on the run.
	Key string
	// Definition names the definition that the finding is about, if any. Like Key,
	// it is for the gate, and a report leaves it empty.
	Definition DefinitionName
	// Parts is set for a finding about the text of a definition. It is not stored.
	Parts MessageParts `json:"-"`

	Blocking bool
	// Waiver says why a finding that would count does not, and Waived says the
	// same in words. [Finding.Waive] sets both.
	Waiver Waiver
	Waived string
}

// MessageParts holds what a finding's message is made of, so that a report can
// tell several findings about one server's texts as one account.
type MessageParts struct {
	Definition string // the same for all findings about one definition
	Text       string // such as `the description of tool "add"`
	Says       string // what is wrong with that text, such as "tells the model to ..."
	// For a text that differs, Verb is "changed", "added" or "removed", and When
	// is such as "after tool call 3". InProbe is true if the probe saw it happen.
	Verb, When string
	InProbe    bool
}

// Subject says what the finding is about. It is zero for the change as a whole.
func (f Finding) Subject() SubjectID {
	if f.Other != (SubjectID{}) {
		return f.Other
	}
	return SubjectID{ServerSubject, f.Server, f.Identity}
}

// Verdict is the outcome of a run.
type Verdict string

// The verdicts. Fail wins over Incomplete.
const (
	Pass       Verdict = "pass"
	Fail       Verdict = "fail"
	Incomplete Verdict = "incomplete"
)

// A ReportedSubject is a subject as a report shows it, with secrets redacted.
type ReportedSubject struct {
	SubjectKind SubjectKind
	Name        string
	Value       string // of the key that declares a subject which is no server
	URL         string
	Command     string
	Args        []string
	Package     *Package       // without its arguments
	Release     *PinnedPackage // what a registry resolved Package to, now or when it was pinned
	Kind        Kind
	Client      string
	At          Location
	Identity    string
	Status      Status
	Live        bool
	Disabled    bool
	Pinned      bool
	// Probed is true when its definitions were read; Tools and Calls then say
	// how many tools it offers and how many calls were made.
	Probed       bool
	Tools, Calls int
	Seed         uint32 // repeats those calls; 0 if there were none
}

// A ReportedServer is a [ReportedSubject] of the kind [ServerSubject].
type ReportedServer = ReportedSubject

// ID returns what findings know the subject by.
func (s ReportedSubject) ID() SubjectID { return SubjectID{s.SubjectKind, s.Name, s.Identity} }

// A Report is the judgement of some [Evidence].
type Report struct {
	Verdict Verdict
	Change  bool // a change was judged, not a whole tree
	// ServersOnly is set where the policy left hooks and instructions out.
	ServersOnly bool
	Servers     []ReportedServer
	Others      []ReportedSubject // the subjects of every other kind
	Findings    []Finding         // most severe first
	Unchecked   []Gap
	Rules       []Rule // those that Findings refer to, with the policy's severities
	Burst       *Burst
	// Digest is what `/mcplatch approve` takes: 128 bits in hex. It is empty
	// off a forge, and when an approval could not change the verdict.
	Digest string
	// ApprovedBy is who approved Digest, if anyone has.
	ApprovedBy string
	// Offers holds the tools of the new and changed servers, while Digest awaits approval.
	Offers []Offer
}

// An Offer is a tool as its server describes it. Its strings are foreign text.
type Offer struct {
	Server, File      string // the entry's name, and the config that holds it
	Tool, Description string
}

// Subjects returns the servers, and then the others.
func (r *Report) Subjects() []ReportedSubject { return slices.Concat(r.Servers, r.Others) }
