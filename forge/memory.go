package forge

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"mcplatch/forge/burst"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// Whatever mcplatch writes starts with a marker. Foreign text never comes first, so it cannot
// forge one.
const (
	markerStart = "<!-- mcplatch:"
	markerEnd   = " -->\n"
	// The report's second line holds a memory: its version, a blank, and base64 of its JSON.
	reportMarker  = markerStart + "report" + markerEnd + markerStart + "memory "
	memoryVersion = "1"
	maxMemory     = 15_000 // bytes of JSON
	maxKeptPulls  = 10
)

// A memory is what one run on a pull request hands to the next.
type memory struct {
	Findings []keptFinding       `json:"findings,omitempty"`
	Burst    []burst.PullRequest `json:"burst,omitempty"`
	Closed   bool                `json:"closed,omitempty"` // it is closed only once, so that a maintainer can reopen it
}

// A keptFinding is a critical finding. Its place is not kept, as lines move.
type keptFinding struct {
	ID       string        `json:"id"`
	Rule     string        `json:"rule"`
	Category scan.Category `json:"category"`
	Identity string        `json:"identity"`
	Target   string        `json:"target,omitempty"`
	Tool     string        `json:"tool,omitempty"`
	Message  string        `json:"message"`
	Evidence string        `json:"evidence,omitempty"`
	Before   string        `json:"before,omitempty"`
	After    string        `json:"after,omitempty"`
	Fix      string        `json:"fix,omitempty"`
}

func criticals(report *scan.Report) []scan.Finding {
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f scan.Finding) bool { return f.Severity != scan.Critical })
}

func (m memory) findings() []scan.Finding {
	findings := make([]scan.Finding, len(m.Findings))
	for i, f := range m.Findings {
		findings[i] = scan.Finding{
			ID: f.ID, Rule: f.Rule, Category: f.Category, Severity: scan.Critical, Identity: f.Identity, Target: f.Target, Tool: f.Tool,
			Message: f.Message, Evidence: f.Evidence, Before: f.Before, After: f.After, Fix: f.Fix,
		}
	}
	return findings
}

// remember puts findings ahead of the earlier ones. Those stay, since a server
// that is taken out of a change can be put back.
func (m *memory) remember(findings []scan.Finding) {
	all := slices.Concat(findings, m.findings())
	m.Findings = nil
	seen := map[string]bool{}
	for _, f := range all {
		if !seen[f.ID] {
			seen[f.ID] = true
			m.Findings = append(m.Findings, keptFinding{
				ID: f.ID, Rule: f.Rule, Category: f.Category, Identity: f.Identity, Target: f.Target, Tool: text.Truncate(f.Tool, 128),
				Message: text.Truncate(f.Message, 300), Evidence: text.Truncate(f.Evidence, 500),
				Before: text.Truncate(f.Before, 1000), After: text.Truncate(f.After, 1000), Fix: text.Truncate(f.Fix, 500),
			})
		}
	}
}

// header returns the hidden start of the comment. To fit, it drops the end of the burst first,
// then the findings' texts, then further findings about the same server, and only then a
// server's last finding.
func (m memory) header() string {
	m.Burst, m.Findings = m.Burst[:min(len(m.Burst), maxKeptPulls)], slices.Clone(m.Findings)
	var firsts, repeats []keptFinding
	seen := map[string]bool{}
	for _, f := range m.Findings {
		if seen[f.Identity] {
			repeats = append(repeats, f)
		} else {
			firsts, seen[f.Identity] = append(firsts, f), true
		}
	}
	const smallestFinding = 150
	m.Findings = append(firsts, repeats...)[:min(len(m.Findings), maxMemory/smallestFinding)]
	for detailed := len(m.Findings); ; {
		encoded, _ := json.Marshal(m) // strings and times from JSON cannot fail
		switch {
		case len(encoded) <= maxMemory:
			return reportMarker + memoryVersion + " " + base64.StdEncoding.EncodeToString(encoded) + markerEnd
		case len(m.Burst) > maxKeptPulls/2:
			m.Burst = m.Burst[:len(m.Burst)-1]
		case detailed > 0:
			detailed--
			f := &m.Findings[detailed]
			f.Evidence, f.Before, f.After, f.Fix = "", "", "", ""
		case len(m.Findings) > 1:
			m.Findings = m.Findings[:len(m.Findings)-1]
		default:
			m.Burst = nil
		}
	}
}

func parseMemory(body string) (m memory, ok bool) {
	line, _, _ := strings.Cut(strings.TrimPrefix(body, reportMarker), markerEnd)
	version, encoded, _ := strings.Cut(line, " ")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if version != memoryVersion || err != nil || json.Unmarshal(decoded, &m) != nil {
		return memory{}, false
	}
	return m, true
}

// A thread is a pull request's conversation.
type thread struct {
	comments []Comment
	own      []Comment // the report; more than one only if two runs raced
	memory   memory
	err      error // why it could not be read
	saved    bool  // the comment holds this run's report
	recalled bool  // the head's status already names a critical finding

	remembers bool   // an earlier run left a memory
	noted     memory // what the notes of a [Ledger] hold
	unnoted   bool   // a note was due, and could not be added
}

func (p *pullRun) readThread(ctx context.Context) {
	var t thread
	if t.comments, t.err = p.Repository.Conversation.Comments(ctx, p.Pull.Number); t.err == nil {
		t.own, t.err = p.own(ctx, t.comments, reportMarker)
	}
	keeping := t.own
	if ledger, kept := p.Repository.Conversation.(Ledger); kept && t.err == nil {
		keeping, t.err = p.readNotes(ctx, ledger)
	}
	for _, comment := range slices.Backward(keeping) {
		m, ok := parseMemory(comment.Body)
		if !ok {
			p.notice("What the earlier report remembered cannot be read: it was edited, or written by a newer mcplatch.")
		}
		t.memory.remember(m.findings())
		t.memory.Burst, t.memory.Closed = append(m.Burst, t.memory.Burst...), t.memory.Closed || m.Closed
	}
	t.remembers, t.noted = len(keeping) > 0, t.memory
	p.thread = t
}

// own picks out what mcplatch wrote. Anyone can type a marker, so the author
// must be the token's owner or a bot: the Action and the App share a comment,
// and neither knows the other's name.
func (r *run) own(ctx context.Context, comments []Comment, marker string) ([]Comment, error) {
	var own []Comment
	for _, comment := range comments {
		// An edit in a browser changes the line ends.
		if comment.Body = strings.ReplaceAll(comment.Body, "\r\n", "\n"); !strings.HasPrefix(comment.Body, marker) {
			continue
		}
		if !comment.Author.Bot && r.self == nil {
			self, err := r.Repository.People.Self(ctx)
			if err != nil {
				return nil, err
			}
			r.self = &self
		}
		if comment.Author.Bot || r.self.ID != 0 && comment.Author.ID == r.self.ID {
			own = append(own, comment)
		}
	}
	return own, nil
}
