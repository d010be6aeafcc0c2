package enforce

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

const (
	// listingLife is how long calls rely on a listing before the proxy lists again.
	listingLife = time.Minute
	maxOffers   = 10_000 // of one kind
)

// A catalog is what the server offers one client, of one kind. Each listing from
// its first page to its last is a round, and rounds are numbered from 1.
type catalog struct {
	onComplete func(map[string]offer) // runs under the lock after a last page, if set

	mu         sync.Mutex
	offers     map[string]offer
	pinVersion int64           // that the offers were judged against
	round      int             // the latest to begin
	followed   map[string]bool // the cursors asked for in that round
	outdated   int             // the latest to begin before the server announced a change
	complete   int             // the latest to be read to its end
	completeAt time.Time
	withheld   bool     // something was withheld since the client was last told to list again
	pending    rpc.Call // the client's latest request for a page
}

// An offer is one listed definition and the verdict on it.
type offer struct {
	name     string
	raw      json.RawMessage // nil if the server does not list it
	round    int
	withheld incident.Kind // why, if it is
	denied   bool
	risk     string // why a call needs consent, if it does
}

func newCatalogs(decoys *decoySet) map[scan.DefinitionKind]*catalog {
	return map[scan.DefinitionKind]*catalog{scan.Tool: {onComplete: decoys.chooseNames}, scan.Prompt: {}, scan.Template: {}}
}

// find returns an offer, and the version of the pin that it was judged against. It
// is current unless a new listing is due or under way. A withheld offer does not
// age, or a server could clear itself by behaving when only the proxy lists.
func (c *catalog) find(name string) (found offer, pinVersion int64, current bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found = c.offers[name]
	fresh := found.withheld != "" || c.complete > c.outdated && time.Since(c.completeAt) < listingLife
	awaited := c.pending != nil && c.pending.Open()
	return found, c.pinVersion, found.raw != nil && fresh && !awaited
}

// latest returns the offers of the last listing that was read to its end.
func (c *catalog) latest() []offer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(c.offers)), func(o offer) bool { return o.round < c.complete })
}

// begin returns the round of a request for a page. The call is nil when the proxy lists.
func (c *catalog) begin(call rpc.Call, cursor json.RawMessage) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if rawjson.IsNull(cursor) || c.round == 0 {
		c.round, c.followed = c.round+1, map[string]bool{}
	}
	if call != nil {
		c.pending = call
	}
	return c.round
}

// repeats notes a page, and reports whether the listing has come round to it again:
// it names nothing new, and leads to a cursor that was already followed.
func (c *catalog) repeats(asked pageRequest, page []scan.Definition, next json.RawMessage) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if rawjson.IsNull(asked.cursor) || asked.round != c.round {
		return false
	}
	if len(c.followed) < maxPages {
		c.followed[cursorKey(asked.cursor)] = true
	}
	return c.followed[cursorKey(next)] && !slices.ContainsFunc(page, func(d scan.Definition) bool { return c.offers[d.Name].round != asked.round })
}

// cursorKey is short, however long the cursor.
func cursorKey(cursor json.RawMessage) string {
	sum := sha256.Sum256(cursor)
	return string(sum[:])
}

// takePending returns the client's latest request for a page, once.
func (c *catalog) takePending() rpc.Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	pending := c.pending
	c.pending = nil
	return pending
}

// takeWithheld reports whether something was withheld since it was last called.
func (c *catalog) takeWithheld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	withheld := c.withheld
	c.withheld = false
	return withheld
}

func (c *catalog) outdate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outdated = c.round
}

// enter adds a page, and returns false if there are too many offers. Where a name
// is listed twice a call could reach either entry, so if one is withheld, both are.
func (c *catalog) enter(asked pageRequest, offers []offer, last bool, pinVersion int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.offers == nil || c.pinVersion != pinVersion {
		c.offers, c.pinVersion, c.complete = map[string]offer{}, pinVersion, 0
	}
	for _, o := range offers {
		o.round = asked.round
		if old := c.offers[o.name]; old.withheld != "" && (old.round >= asked.round || asked.byProxy) {
			o.withheld = old.withheld
		}
		if len(c.offers) == 2*maxOffers {
			c.offers, c.complete = nil, 0
			return false
		}
		c.offers[o.name] = o
	}
	for i, o := range offers {
		offers[i].withheld = c.offers[o.name].withheld
		c.withheld = c.withheld || offers[i].withheld != ""
	}
	if last {
		maps.DeleteFunc(c.offers, func(_ string, old offer) bool { return old.round < asked.round && old.withheld == "" })
		c.complete, c.completeAt = asked.round, time.Now()
		if c.onComplete != nil {
			c.onComplete(c.offers)
		}
	}
	return true
}
