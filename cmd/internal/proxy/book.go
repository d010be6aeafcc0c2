package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/gate"
	"mcplatch/scan/pin"
	"mcplatch/scan/text"
)

// A book holds approved definitions. One that is not from a lock file learns
// the first listing of each kind, as far as the rules find no fault with it.
type book struct {
	fromLock bool
	values   []string

	mu      sync.Mutex
	entries map[subject]*approval
	sealed  map[scan.DefinitionKind]bool
}

type subject struct {
	kind scan.DefinitionKind
	name string
}

type approval struct {
	variants []scan.Definition
	accepted json.RawMessage // the last bytes that matched, to spare the comparison
	// poisoned is set where the rules object to a first listing.
	poisoned *incident.Record
	// arguments are those with which a prompt's text was first got.
	arguments json.RawMessage
}

func newBook() *book {
	return &book{entries: map[subject]*approval{}, sealed: map[scan.DefinitionKind]bool{}}
}

func lockedBook(definitions []scan.Definition, values []string) *book {
	b := newBook()
	b.fromLock, b.values = true, values
	for _, d := range definitions {
		b.add(d)
	}
	return b
}

func (b *book) add(d scan.Definition) *approval {
	of := subject{d.Kind, d.Name}
	if b.entries[of] == nil {
		b.entries[of] = &approval{}
	}
	b.entries[of].variants = append(b.entries[of].variants, d)
	return b.entries[of]
}

func (b *book) seal(kind scan.DefinitionKind) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealed[kind] = true
}

// drift returns how a definition differs from what is approved, or nil. The
// caller holds the lock.
func (b *book) drift(d scan.Definition) *scan.Change {
	approved := b.entries[subject{d.Kind, d.Name}]
	if approved == nil {
		return &scan.Change{Kind: d.Kind, Name: d.Name, After: d.Raw}
	}
	if bytes.Equal(approved.accepted, d.Raw) {
		return nil
	}
	change := approved.differs(d)
	if change == nil || approved.differs(approved.without(b.values, d)) == nil {
		approved.accepted = bytes.Clone(d.Raw)
		return nil
	}
	return change
}

func (a *approval) differs(d scan.Definition) *scan.Change {
	for _, change := range pin.Diff(a.variants, []scan.Definition{d}) {
		if change.After != nil {
			return &change
		}
	}
	return nil
}

// without takes the user's values out of a definition where the pin has them taken out.
func (a *approval) without(values []string, d scan.Definition) scan.Definition {
	const shortest = 4
	pinned := func(text string) bool {
		return slices.ContainsFunc(a.variants, func(v scan.Definition) bool { return bytes.Contains(v.Raw, []byte(text)) })
	}
	if !pinned(text.Mask) {
		return d
	}
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(value) < shortest || pinned(value) })
	redacted, _ := pin.Redact([]scan.Definition{d}, values...)
	return redacted[0]
}

// check returns, for each definition of a page of one kind, what is wrong with it or nil.
func (b *book) check(page []scan.Definition, last bool, judge func([]scan.Definition) []*incident.Record) []*incident.Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(page) > 0 && !b.fromLock && !b.sealed[page[0].Kind] {
		b.learn(page, judge)
		b.sealed[page[0].Kind] = last || len(b.entries) > 3*maxOffers
	}
	faults := make([]*incident.Record, len(page))
	for i, d := range page {
		if change := b.drift(d); change != nil {
			faults[i] = driftRecord(*change)
		} else {
			faults[i] = b.entries[subject{d.Kind, d.Name}].poisoned
		}
	}
	return faults
}

func (b *book) learn(page []scan.Definition, judge func([]scan.Definition) []*incident.Record) {
	fresh := slices.DeleteFunc(slices.Clone(page), func(d scan.Definition) bool { return b.entries[subject{d.Kind, d.Name}] != nil })
	if len(fresh) == 0 {
		return
	}
	// Earlier pages go along by name, so that mentioning one of their tools is not foreign.
	together := slices.Clone(fresh)
	for known := range b.entries {
		if known.kind == scan.Tool {
			together = append(together, scan.Definition{Kind: known.kind, Name: known.name, Raw: objectOf("name", quote(known.name))})
		}
	}
	for i, fault := range judge(together)[:len(fresh)] {
		if approved := b.add(fresh[i]); fault != nil {
			approved.poisoned = fault
		}
	}
}

func driftRecord(change scan.Change) *incident.Record {
	what, _, after := pin.Describe(change)
	message := "the " + what + " changed since it was pinned"
	if change.Before == nil {
		message = "the pin has no " + what
	}
	return &incident.Record{Kind: incident.Drift, Name: change.Name, Message: message, Evidence: after}
}

// byRules judges a first listing as `mcplatch inspect` would.
func (p *Proxy) byRules(definitions []scan.Definition) []*incident.Record {
	faults := make([]*incident.Record, len(definitions))
	for i, d := range definitions {
		definitions[i].At = scan.Location{File: "listing", Line: i + 1} // findings lead back by it
		if hasMiscased(d.Raw, "name") {
			faults[i] = &incident.Record{Kind: incident.Poisoning, Name: d.Name, Message: "a definition has a second name, under a key in another letter case"}
		}
	}
	server := scan.Server{
		Ref: scan.Ref{Name: p.name, Kind: scan.KindConfig}, Status: scan.Present, Inspected: true, Alone: true,
		Observation: &scan.Observation{Definitions: definitions, Listed: true},
	}
	report := gate.Decide(&scan.Evidence{Servers: []scan.Server{server}, Now: time.Now()}, p.policy)
	for _, f := range slices.Backward(report.Findings) { // so that the most severe stays
		i := f.At.Line - 1
		if i < 0 || f.Waived != "" {
			continue
		}
		fault := &incident.Record{Kind: incident.Poisoning, Name: definitions[i].Name, Message: fmt.Sprintf("%s [%s]", f.Message, f.Rule), Evidence: f.Evidence}
		if f.Severity >= min(p.policy.FailOn, scan.High) {
			faults[i] = fault
		} else if f.Category == scan.CategoryPoisoning && f.Severity >= scan.Medium && faults[i] == nil {
			faults[i], fault.Outcome = fault, incident.Reported // doubtful
		}
	}
	return faults
}

// judge holds a page to the pin, reports what is wrong, and says for each
// definition why it is withheld, or "".
func (s *session) judge(kind scan.DefinitionKind, page []scan.Definition, last bool) []incident.Kind {
	withheld := make([]incident.Kind, len(page))
	book := s.book()
	for i, fault := range book.check(page, last, s.byRules) {
		if fault != nil && s.withholds(*fault) {
			withheld[i] = fault.Kind
		}
	}
	if last {
		book.seal(kind)
	}
	return withheld
}

// withholds reports a fault in a definition, once, and says whether it blocks.
func (s *session) withholds(fault incident.Record) bool {
	action := s.settings.OnDrift
	if fault.Kind == incident.Poisoning {
		action = s.settings.OnInjection
	}
	if action == policies.ActionOff {
		return false
	}
	if fault.Outcome == incident.Reported {
		action = policies.ActionReport
	}
	if fault.Outcome = outcomeOf(action); s.reportOnce(fault) && action == policies.ActionBlock {
		s.advise("something that the server offers is withheld: " + s.explain(fault.Kind))
	}
	return action == policies.ActionBlock
}

// advise tells the user, once, also through the client if it shows the server's log.
func (s *session) advise(advice string) {
	if !s.firstTime(advice) {
		return
	}
	s.reporter.notice("%s", advice)
	s.mu.Lock()
	logs := s.serverLogs
	s.mu.Unlock()
	if logs {
		s.standing.send(newMessage(nil, "notifications/message", with(json.RawMessage(`{"level":"warning","logger":"mcplatch"}`), "data", quote(advice))).Raw)
	}
}

// explain says why something is withheld, and how to review it.
func (s *session) explain(why incident.Kind) string {
	switch {
	case why == incident.Poisoning:
		return "the rules found it poisoned; the user can review it with `mcplatch incidents` and `mcplatch inspect`"
	case s.pins.path == "":
		return "it differs from the server's first listing; the user can review it with `mcplatch incidents`, and approve it with `mcplatch pin` and --lock"
	}
	return "it differs from the pin; the user can review and approve it with " + s.pinCommand()
}

func (p *Proxy) pinCommand() string {
	if strings.ContainsAny(p.name, " \"'") {
		return fmt.Sprintf("`mcplatch pin --server %q`", p.name)
	}
	return "`mcplatch pin --server " + p.name + "`"
}
