package proxy

import (
	"bytes"
	"encoding/json"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
	"mcplatch/scan/wire"
)

const (
	// listingLife is how long calls go by a listing before the proxy lists again.
	listingLife = time.Minute
	// listingWait is how long calls wait for a listing that the client asked for before them.
	listingWait = 10 * time.Second
	maxPages    = 1000
	maxOffers   = 10_000 // of one kind
)

// A listing is a method that returns pinned definitions.
type listing struct {
	method, key string
	kind        scan.DefinitionKind
}

var listings = [...]listing{
	{"tools/list", "tools", scan.Tool},
	{"prompts/list", "prompts", scan.Prompt},
	{"resources/templates/list", "resourceTemplates", scan.Template},
}

func listingOf(method string) *listing {
	for i := range listings {
		if listings[i].method == method {
			return &listings[i]
		}
	}
	return nil
}

// A catalog is what the server offers one client, of one kind. It changes under
// the session's lock.
type catalog struct {
	offers map[string]offer
	// round counts the listings begun, and outdated is the last one that began
	// before the server announced a change.
	round, outdated int
	// complete is the last one read to its end, at that time and against that
	// edition of the pins.
	complete, edition int
	at                time.Time
	withheld          bool
	asked             *call // the client's latest request for a page
}

// An offer is one listed definition and the verdict on it.
type offer struct {
	raw      json.RawMessage
	round    int
	withheld incident.Kind // why, if it is
	denied   bool
	mirrored bool   // some arguments are repeated in HTTP headers
	risk     string // why a call needs consent, if it does
}

// lookUp returns an offer, and whether a call can go by it without a new listing.
func (s *session) lookUp(kind scan.DefinitionKind, name string) (offer, bool) {
	s.mu.Lock()
	c := s.catalogs[kind]
	found, edition := c.offers[name], c.edition
	fresh := c.complete > c.outdated && time.Since(c.at) < listingLife
	awaited := c.asked != nil && s.calls[c.asked.key] == c.asked
	s.mu.Unlock()
	if found.withheld != "" {
		// A server does not clear itself by behaving when only the proxy looks.
		s.reloadPins()
		fresh = true
	}
	return found, found.raw != nil && fresh && !awaited && edition == s.pins.currentEdition()
}

func (s *session) startListing(page *call, kind scan.DefinitionKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.catalogs[kind]
	if isNull(wire.Get(page.Params, "cursor")) || c.round == 0 {
		c.round++
	}
	page.round = c.round
	if page.ID != nil {
		c.asked = page
	}
}

// awaitListing lets the answer to the client's listing decide the calls that it
// sent behind it.
func (s *session) awaitListing(kind scan.DefinitionKind) {
	s.mu.Lock()
	asked := s.catalogs[kind].asked
	s.catalogs[kind].asked = nil
	s.mu.Unlock()
	if asked != nil {
		waitUntil(s.life, listingWait, func() bool { return !s.isOpen(asked) })
	}
}

func (s *session) outdate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.catalogs {
		c.outdated = c.round
	}
}

// listFor lists on the proxy's own account, so that a call can be held to the
// pin. If that fails, it answers the call and returns false.
func (s *session) listFor(c *call, kind scan.DefinitionKind) bool {
	list := listingOf(string(kind) + "s/list")
	own := &call{Message: wire.Message{Method: list.method}, modern: c.modern}
	s.startListing(own, kind)
	why := refuse(codeRefused, "the server's list of %ss has more than %d pages", kind, maxPages)
	for range maxPages {
		reply := s.ask(c, list.method, own.Params)
		if reply.Error != nil && s.settings.OnDrift == policies.ActionBlock {
			s.relayError(c, reply.Error)
			return false
		}
		if reply.Error != nil {
			return true
		}
		_, last, refused := s.takePage(own, list, reply.Result)
		if refused != nil {
			why = refused
			break
		}
		if last {
			return true
		}
		own.Params = objectOf("cursor", wire.Get(reply.Result, "nextCursor"))
	}
	s.refuse(c, why)
	return false
}

// checkPage returns a page of a listing as the client may see it.
func (s *session) checkPage(c *call, list *listing, page json.RawMessage) (json.RawMessage, *refusal) {
	shown, last, why := s.takePage(c, list, page)
	if why == nil {
		why = s.checkText(c.Method, with(page, list.key, nil))
	}
	if why != nil {
		return nil, why
	}
	s.recordShown(shown)
	var entries [][]byte
	for _, d := range shown {
		entries = append(entries, d.Raw)
	}
	listed := 0
	for range wire.Elements(wire.Get(page, list.key)) {
		listed++
	}
	untouched := len(entries) == listed
	if !untouched {
		page = uncached(page)
	}
	if last && list.kind == scan.Tool && len(s.decoys) > 0 {
		entries, untouched = s.blendDecoys(entries), false
	}
	if untouched {
		return page, nil
	}
	return with(page, list.key, enclose('[', entries, ']')), nil
}

// uncached keeps a client from holding on to a result with something withheld,
// or renewed consent would have to wait for its cache.
func uncached(result json.RawMessage) json.RawMessage {
	if wire.Get(result, "ttlMs") == nil {
		return result
	}
	return with(result, "ttlMs", json.RawMessage("0"))
}

// takePage judges a page and enters it in the catalog. It returns what may be shown.
func (s *session) takePage(c *call, list *listing, page json.RawMessage) (shown []scan.Definition, last bool, why *refusal) {
	entries := wire.Get(page, list.key)
	if !isObject(page) || hasMiscased(page, list.key, "nextCursor") || !isNull(entries) && entries[0] != '[' {
		s.reportOnce(incident.Record{Kind: incident.Protocol, Outcome: incident.Blocked, Message: "an answer to " + list.method + " is malformed or ambiguous"})
		return nil, false, refuse(codeRefused, "the server's list is malformed, or could be read in two ways")
	}
	var definitions []scan.Definition
	for entry := range wire.Elements(entries) {
		if len(definitions) == maxOffers {
			return nil, false, tooManyOffers(list.kind)
		}
		definitions = append(definitions, scan.Definition{Kind: list.kind, Name: wire.Text(entry, "name"), Raw: entry})
	}
	// Only in revision 2026-07-28 does an empty cursor lead on, and not for ever.
	next := string(wire.Get(page, "nextCursor"))
	last = next == "" || next == "null" || next == `""` && (!c.modern || string(wire.Get(c.Params, "cursor")) == next)
	s.reloadPins()
	edition := s.pins.currentEdition()
	offers := s.offersOf(definitions, s.judge(list.kind, definitions, last))
	if !s.enter(c, list.kind, definitions, offers, last, edition) {
		return nil, false, tooManyOffers(list.kind)
	}
	for i, d := range definitions {
		if offers[i].withheld == "" && (!offers[i].denied || s.settings.OnDenied != policies.ActionBlock) {
			shown = append(shown, d)
		}
	}
	return shown, last, nil
}

func tooManyOffers(kind scan.DefinitionKind) *refusal {
	return refuse(codeRefused, "the server lists more than %d %ss", maxOffers, kind)
}

func (s *session) offersOf(definitions []scan.Definition, withheld []incident.Kind) []offer {
	screen := screens.Get().(*rules.Screen)
	defer screens.Put(screen)
	offers := make([]offer, len(definitions))
	for i, d := range definitions {
		offers[i] = offer{raw: d.Raw, withheld: withheld[i]}
		if d.Kind == scan.Tool {
			offers[i].denied = s.settings.OnDenied != policies.ActionOff && s.denies(d.Name)
			offers[i].mirrored = bytes.Contains(d.Raw, []byte("x-mcp-header"))
			offers[i].risk = s.riskOf(screen, d)
		}
	}
	return offers
}

// enter puts a page into the catalog. Where one name has two entries, a call
// could reach either, so the verdict against one is set on both.
func (s *session) enter(c *call, kind scan.DefinitionKind, page []scan.Definition, offers []offer, last bool, edition int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	catalog := s.catalogs[kind]
	if catalog.offers == nil || catalog.edition != edition {
		catalog.offers, catalog.edition, catalog.complete = map[string]offer{}, edition, 0
	}
	unasked := c.ID == nil
	for i, d := range page {
		offers[i].round = c.round
		if old := catalog.offers[d.Name]; old.withheld != "" && (old.round >= c.round || unasked) {
			offers[i].withheld = old.withheld
		}
		if len(catalog.offers) == 2*maxOffers {
			catalog.offers, catalog.complete = nil, 0
			return false
		}
		catalog.offers[d.Name] = offers[i]
	}
	for i, d := range page {
		offers[i].withheld = catalog.offers[d.Name].withheld
		catalog.withheld = catalog.withheld || offers[i].withheld != ""
	}
	if last {
		for name, old := range catalog.offers {
			if old.round < c.round && old.withheld == "" {
				delete(catalog.offers, name)
			}
		}
		catalog.complete, catalog.at = c.round, time.Now()
		if kind == scan.Tool {
			s.nameDecoys()
		}
	}
	return true
}

// checkOpening returns the answer to initialize or server/discover as the client may see it.
func (s *session) checkOpening(c *call, opening json.RawMessage) (json.RawMessage, *refusal) {
	if !isObject(opening) || hasMiscased(opening, "instructions", "serverInfo") {
		s.reportOnce(incident.Record{Kind: incident.Protocol, Outcome: incident.Blocked, Message: "an answer to " + c.Method + " is malformed or ambiguous"})
		return nil, refuse(codeRefused, "the server's answer is malformed, or could be read in two ways")
	}
	s.mu.Lock()
	s.serverLogs = !c.modern && wire.Get(opening, "capabilities", "logging") != nil
	s.mu.Unlock()
	s.reloadPins()
	var given []scan.Definition
	if raw := wire.Get(opening, "instructions"); !isNull(raw) && string(raw) != `""` {
		given = []scan.Definition{{Kind: scan.Instructions, Raw: raw}}
	}
	if withheld := s.judge(scan.Instructions, given, true); len(withheld) > 0 && withheld[0] != "" {
		opening, given = uncached(with(opening, "instructions", nil)), nil
	}
	if why := s.checkText(c.Method, with(opening, "instructions", nil)); why != nil {
		return nil, why
	}
	s.recordShown(given)
	return opening, nil
}
