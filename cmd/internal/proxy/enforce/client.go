package enforce

import (
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
)

// A client is a session's client, and what it has said about itself.
type client struct {
	rpc.Session
	// showsLogs is set once the server has offered logging. Only then does a
	// client expect log messages.
	showsLogs atomic.Bool

	mu           sync.Mutex
	identified   bool
	nameVersion  string
	capabilities json.RawMessage // as declared in the handshake
	firstProfile string
}

// identify notes who the client is, if the request says.
func (c *client) identify(r *rpc.Request) {
	if !r.Modern && r.Method != "initialize" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.identified && r.Modern {
		return
	}
	info, capabilities := rawjson.Get(r.Meta, rpc.MetaClient), rawjson.Get(r.Meta, rpc.MetaCapabilities)
	if !r.Modern {
		info, capabilities = rawjson.Get(r.Params, "clientInfo"), rawjson.Get(r.Params, "capabilities")
		c.capabilities = capabilities
	}
	c.nameVersion = strings.TrimSpace(rawjson.Text(info, "name") + " " + rawjson.Text(info, "version"))
	if !c.identified { // a second handshake must not earn a new first listing
		c.identified, c.firstProfile = true, profileOf(capabilities)
	}
}

func (c *client) name() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nameVersion
}

func (c *client) profile() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.firstProfile
}

// showsForms reports whether the client can put a question about a request to its user.
func (c *client) showsForms(r *rpc.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	capabilities := c.capabilities
	if r.Modern {
		capabilities = rawjson.Get(r.Meta, rpc.MetaCapabilities)
	}
	modes := rawjson.Get(capabilities, "elicitation")
	return rawjson.IsObject(modes) && (rawjson.Get(modes, "form") != nil || rawjson.Get(modes, "url") == nil)
}

// profileOf names the capabilities to which honest servers tailor their offer.
func profileOf(capabilities json.RawMessage) (profile string) {
	for _, name := range []string{"elicitation", "roots", "sampling"} {
		if !rawjson.IsNull(rawjson.Get(capabilities, name)) {
			profile += name + " "
		}
	}
	return profile
}
