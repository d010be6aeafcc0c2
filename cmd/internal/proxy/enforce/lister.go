package enforce

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/poll"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

const (
	// listingWait is how long calls wait for a listing that the client asked for before them.
	listingWait = 10 * time.Second
	maxPages    = 1000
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

// usedKind returns the kind of definition that a method uses, or "".
func usedKind(method string) scan.DefinitionKind {
	switch method {
	case "tools/call":
		return scan.Tool
	case "prompts/get":
		return scan.Prompt
	}
	return ""
}

// A lister keeps one client's catalogs current: it judges the pages that the
// client asks for, and lists by itself when a call needs that.
type lister struct {
	life     context.Context
	policy   *serverPolicy
	client   *client
	journal  *journal
	content  *contentCheck
	pins     *pinCheck
	decoys   *decoySet
	catalogs map[scan.DefinitionKind]*catalog
}

// A pageRequest says how a page of a listing was asked for.
type pageRequest struct {
	*listing
	round   int
	cursor  json.RawMessage
	modern  bool
	byProxy bool
}

// lookUp returns an offer, and whether a request can be decided by it without a
// new listing. A request that uses no kind of definition always can.
func (l *lister) lookUp(kind scan.DefinitionKind, name string) (offer, bool) {
	if kind == "" {
		return offer{}, true
	}
	found, pinVersion, current := l.catalogs[kind].find(name)
	if found.withheld != "" {
		l.pins.reload() // the user may just have approved it
	}
	return found, current && pinVersion == l.pins.version()
}

// await returns the offer that a call uses, after a listing if one is needed. If
// that fails, it answers the call and returns false.
func (l *lister) await(c rpc.Call) (offer, bool) {
	r := c.Request()
	kind := usedKind(r.Method)
	if offered, known := l.lookUp(kind, r.Name); known {
		return offered, true
	}
	// A listing that the client sent before the call decides it.
	if pending := l.catalogs[kind].takePending(); pending != nil {
		poll.Until(l.life, listingWait, func() bool { return !pending.Open() })
	}
	if _, known := l.lookUp(kind, r.Name); !known && !l.decoys.calledBy(r) && !l.listFor(c, kind) {
		return offer{}, false
	}
	offered, _ := l.lookUp(kind, r.Name)
	return offered, true
}

// listFor lists on the proxy's own account, so that a call can be held to the
// pin. If that fails, it answers the call and returns false.
func (l *lister) listFor(c rpc.Call, kind scan.DefinitionKind) bool {
	asked := pageRequest{listing: listingOf(string(kind) + "s/list"), round: l.catalogs[kind].begin(nil, nil), modern: c.Request().Modern, byProxy: true}
	var params json.RawMessage
	for range maxPages {
		reply := c.AskServer(asked.method, params)
		if reply.Error != nil && string(asked.cursor) == `""` { // it stood for the end of the list
			reply.Result, reply.Error = json.RawMessage("{}"), nil
		}
		if reply.Error != nil {
			if l.policy.OnDrift != policies.ActionBlock {
				return true
			}
			if why := l.content.checkText(subjectOf(c.Request()), reply.Error); why != nil {
				c.Refuse(why)
			} else {
				c.Answer(reply)
			}
			return false
		}
		_, last, why := l.takePage(asked, reply.Result)
		if why != nil {
			c.Refuse(why)
			return false
		}
		if last {
			return true
		}
		asked.cursor = rawjson.Get(reply.Result, "nextCursor")
		params = rpc.Object("cursor", asked.cursor)
	}
	c.Refuse(rpc.Refuse(rpc.CodeRefused, "the server's list of %ss has more than %d pages", kind, maxPages))
	return false
}

// expectPage notes a client's request for a page, and returns the check of its result.
func (l *lister) expectPage(c rpc.Call, list *listing) rpc.ResultCheck {
	cursor := rawjson.Get(c.Request().Params, "cursor")
	asked := pageRequest{listing: list, round: l.catalogs[list.kind].begin(c, cursor), cursor: cursor, modern: c.Request().Modern}
	return rpc.ResultCheck{Check: func(_ rpc.Call, page json.RawMessage) (json.RawMessage, *rpc.Refusal) {
		return l.checkPage(asked, page)
	}}
}

// checkPage returns a page of a listing as the client may see it.
func (l *lister) checkPage(asked pageRequest, page json.RawMessage) (json.RawMessage, *rpc.Refusal) {
	shown, last, why := l.takePage(asked, page)
	if why == nil {
		why = l.content.checkText(asked.method, rawjson.With(page, asked.key, nil))
	}
	if why != nil {
		return nil, why
	}
	if last && rawjson.Text(page, "nextCursor") != "" || last && string(asked.cursor) == `""` {
		page = rawjson.With(page, "nextCursor", nil) // the client would go round for ever
	}
	l.journal.recordShown(shown)
	var entries [][]byte
	for _, d := range shown {
		entries = append(entries, d.Raw)
	}
	listed := 0
	for range rawjson.Elements(rawjson.Get(page, asked.key)) {
		listed++
	}
	untouched := len(entries) == listed
	if !untouched {
		page = uncached(page)
	}
	if last && asked.kind == scan.Tool {
		if l.decoys.enabled() {
			entries, untouched = l.decoys.blend(entries), false
		}
		if notice := l.noticeTool(); notice != nil {
			page, entries, untouched = uncached(page), append(entries, notice), false
		}
	}
	if untouched {
		return page, nil
	}
	return rawjson.With(page, asked.key, rawjson.Array(entries)), nil
}

// uncached keeps a client from caching a result with something withheld, so that
// a new approval takes effect at once.
func uncached(result json.RawMessage) json.RawMessage {
	if rawjson.Get(result, "ttlMs") == nil {
		return result
	}
	return rawjson.With(result, "ttlMs", json.RawMessage("0"))
}

// takePage judges a page and enters it in the catalog. It returns what may be shown.
func (l *lister) takePage(asked pageRequest, page json.RawMessage) (shown []scan.Definition, last bool, why *rpc.Refusal) {
	entries := rawjson.Get(page, asked.key)
	if !rawjson.IsObject(page) || rpc.HasMiscased(page, asked.key, "nextCursor") || !rawjson.IsNull(entries) && entries[0] != '[' {
		l.journal.violation("an answer to " + asked.method + " is malformed or ambiguous")
		return nil, false, rpc.Refuse(rpc.CodeRefused, "the server's list is malformed, or could be read in two ways")
	}
	var definitions []scan.Definition
	for entry := range rawjson.Elements(entries) {
		if len(definitions) == maxOffers {
			return nil, false, tooManyOffers(asked.kind)
		}
		definitions = append(definitions, scan.Definition{Kind: asked.kind, Name: rawjson.Text(entry, "name"), Raw: entry})
	}
	// Before revision 2026-07-28 most clients stop at an empty cursor, so for them it ends a listing.
	next := rawjson.Get(page, "nextCursor")
	last = rawjson.IsNull(next) || string(next) == `""` && !asked.modern && !asked.byProxy
	if l.catalogs[asked.kind].repeats(asked, definitions, next) {
		definitions, last = nil, true
	}
	l.pins.reload()
	pinVersion := l.pins.version()
	offers := l.offersOf(definitions, l.pins.judge(asked.kind, definitions, last))
	if !l.catalogs[asked.kind].enter(asked, offers, last, pinVersion) {
		return nil, false, tooManyOffers(asked.kind)
	}
	for i, d := range definitions {
		if offers[i].withheld == "" && (!offers[i].denied || l.policy.OnDenied != policies.ActionBlock) {
			shown = append(shown, d)
		}
	}
	return shown, last, nil
}

func tooManyOffers(kind scan.DefinitionKind) *rpc.Refusal {
	return rpc.Refuse(rpc.CodeRefused, "the server lists more than %d %ss", maxOffers, kind)
}

func (l *lister) offersOf(definitions []scan.Definition, withheld []incident.Kind) []offer {
	screen := screens.Get().(*rules.Screen)
	defer screens.Put(screen)
	offers := make([]offer, len(definitions))
	for i, d := range definitions {
		offers[i] = offer{name: d.Name, raw: d.Raw, withheld: withheld[i]}
		if d.Kind == scan.Tool {
			offers[i].denied = l.policy.OnDenied != policies.ActionOff && l.policy.denies(d.Name)
			offers[i].risk = l.policy.riskOf(screen, d)
		}
	}
	return offers
}

// checkUse refuses a request for a tool or prompt that is withheld, unknown or denied.
func (l *lister) checkUse(r *rpc.Request, offered offer) *rpc.Refusal {
	switch kind := usedKind(r.Method); {
	case kind == "":
	case offered.withheld != "":
		l.journal.record(incident.Record{Kind: offered.withheld, Outcome: incident.Blocked, Name: r.Name, Message: fmt.Sprintf("the client asked for a withheld %s", kind)})
		return rpc.Refuse(rpc.CodeRefused, "this %s is withheld: %s", kind, l.pins.explain(offered.withheld))
	case offered.raw == nil && l.policy.OnDrift == policies.ActionBlock:
		return rpc.Refuse(rpc.CodeInvalidParams, "unknown %s %.128q: the server does not list it", kind, r.Name)
	case kind == scan.Tool && (offered.denied || offered.raw == nil && l.policy.denies(r.Name)):
		if l.journal.blocks(l.policy.OnDenied, incident.Record{Kind: incident.Denied, Name: r.Name, Message: "the client called a tool that the policy denies"}) {
			return rpc.Refuse(rpc.CodeRefused, "this tool is refused: %s", l.pins.explain(incident.Denied))
		}
	}
	return nil
}

// outdate takes note that the server has announced a change.
func (l *lister) outdate() {
	for _, catalog := range l.catalogs {
		catalog.outdate()
	}
}

// announce has the client list again if something was withheld from it.
func (l *lister) announce() {
	for _, list := range listings {
		if l.catalogs[list.kind].takeWithheld() {
			topic, _, _ := strings.Cut(list.method, "/")
			l.client.ListChanged(topic)
		}
	}
}
