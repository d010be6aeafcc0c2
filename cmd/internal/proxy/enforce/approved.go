package enforce

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/pin"
	"mcplatch/scan/probe"
	"mcplatch/scan/text"
)

// approved holds the definitions that a server may show. They come from the lock
// file or, without one, from the first listing of each kind.
type approved struct {
	fromLock bool
	values   []string // the user's, which the lock file has redacted

	mu      sync.Mutex
	entries map[definitionKey]*approval
	learned map[scan.DefinitionKind]bool // the first listing of these is over
}

type definitionKey struct {
	kind scan.DefinitionKind
	name string
}

// An approval is what is approved under one name.
type approval struct {
	variants []scan.Definition
	accepted json.RawMessage // the last bytes that matched, to spare the comparison
	// poisoned is set where the rules object to a first listing.
	poisoned *incident.Record
	// arguments are those with which a prompt's text was first fetched.
	arguments json.RawMessage
}

func newApproved() *approved {
	return &approved{entries: map[definitionKey]*approval{}, learned: map[scan.DefinitionKind]bool{}}
}

func approvedByLock(definitions []scan.Definition, values []string) *approved {
	a := newApproved()
	a.fromLock, a.values = true, values
	for _, d := range definitions {
		a.add(d)
	}
	return a
}

func (a *approved) add(d scan.Definition) *approval {
	key := definitionKey{d.Kind, d.Name}
	if a.entries[key] == nil {
		a.entries[key] = &approval{}
	}
	a.entries[key].variants = append(a.entries[key].variants, d)
	return a.entries[key]
}

func (a *approved) stopLearning(kind scan.DefinitionKind) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.learned[kind] = true
}

// drift returns how a definition differs from what is approved, or nil. The
// caller holds the lock.
func (a *approved) drift(d scan.Definition) *scan.Difference {
	entry := a.entries[definitionKey{d.Kind, d.Name}]
	if entry == nil {
		return &scan.Difference{Kind: d.Kind, Name: d.Name, After: d.Raw}
	}
	if bytes.Equal(entry.accepted, d.Raw) {
		return nil
	}
	difference := entry.differs(d)
	if difference == nil || entry.differs(entry.redacted(a.values, d)) == nil {
		entry.accepted = bytes.Clone(d.Raw)
		return nil
	}
	return difference
}

func (e *approval) differs(d scan.Definition) *scan.Difference {
	for _, difference := range pin.Diff(e.variants, []scan.Definition{d}) {
		if difference.After != nil {
			return &difference
		}
	}
	return nil
}

// redacted masks the user's values in a definition, if the pin has masks too.
func (e *approval) redacted(values []string, d scan.Definition) scan.Definition {
	const shortest = 4
	pinned := func(text string) bool {
		return slices.ContainsFunc(e.variants, func(v scan.Definition) bool { return bytes.Contains(v.Raw, []byte(text)) })
	}
	if !pinned(text.Mask) {
		return d
	}
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(value) < shortest || pinned(value) })
	redacted, _ := pin.Redact([]scan.Definition{d}, values...)
	return redacted[0]
}

// check returns a fault or nil for each definition of a page. If the page is part
// of a first listing, it is judged and learned first.
func (a *approved) check(page []scan.Definition, last bool, judge func([]scan.Definition) []*incident.Record) []*incident.Record {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(page) > 0 && !a.fromLock && !a.learned[page[0].Kind] {
		a.learn(page, judge)
		a.learned[page[0].Kind] = last || len(a.entries) > 3*maxOffers
	}
	faults := make([]*incident.Record, len(page))
	for i, d := range page {
		if difference := a.drift(d); difference != nil {
			faults[i] = driftRecord(*difference)
		} else {
			faults[i] = a.entries[definitionKey{d.Kind, d.Name}].poisoned
		}
	}
	return faults
}

func (a *approved) learn(page []scan.Definition, judge func([]scan.Definition) []*incident.Record) {
	fresh := slices.DeleteFunc(slices.Clone(page), func(d scan.Definition) bool { return a.entries[definitionKey{d.Kind, d.Name}] != nil })
	if len(fresh) == 0 {
		return
	}
	// The rules object to mentions of other servers' tools, so they also get the
	// names of the tools on earlier pages.
	together := slices.Clone(fresh)
	for known := range a.entries {
		if known.kind == scan.Tool {
			together = append(together, scan.Definition{Kind: known.kind, Name: known.name, Raw: rpc.Object("name", rawjson.Quote(known.name))})
		}
	}
	for i, fault := range judge(together)[:len(fresh)] {
		if entry := a.add(fresh[i]); fault != nil {
			entry.poisoned = fault
		}
	}
}

func driftRecord(difference scan.Difference) *incident.Record {
	what, _, after := pin.Describe(difference)
	message := "the " + what + " changed since it was pinned"
	if difference.Before == nil {
		message = "the pin has no " + what
	}
	return &incident.Record{Kind: incident.Drift, Name: difference.Name, Message: message, Evidence: after}
}

// promptText returns the arguments with which a prompt's text is pinned, or nil
// if it is not, and how the given text differs.
func (a *approved) promptText(got scan.Definition) (pinnedWith json.RawMessage, difference *scan.Difference) {
	a.mu.Lock()
	defer a.mu.Unlock()
	entry, prompt := a.entries[definitionKey{got.Kind, got.Name}], a.entries[definitionKey{scan.Prompt, got.Name}]
	if entry == nil {
		return nil, nil
	}
	if entry.arguments == nil {
		entry.arguments = json.RawMessage("{}")
		if prompt != nil {
			entry.arguments, _ = json.Marshal(probe.PromptArguments(prompt.variants[0].Raw)) // strings always encode
		}
	}
	return entry.arguments, a.drift(got)
}

func (a *approved) learnPromptText(got scan.Definition, arguments json.RawMessage) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.fromLock && a.entries[definitionKey{got.Kind, got.Name}] == nil && a.entries[definitionKey{scan.Prompt, got.Name}] != nil {
		a.add(got).arguments = rawjson.With(arguments, "", nil)
	}
}
