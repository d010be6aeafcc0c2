package proxy

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/policies"
	"mcplatch/scan"
)

// tripGrace is how long calls that the server already has may take to finish
// after a tripwire.
const tripGrace = 500 * time.Millisecond

type decoy struct {
	policies.Decoy
	parameter string
}

// The built-in decoys tempt an agent that has been turned. Each says that it
// goes round a control, so that no honest task calls for it.
func decoysOf(settings policies.Proxy) []decoy {
	var decoys []decoy
	for _, d := range settings.Decoys {
		decoys = append(decoys, decoy{d, "request"})
	}
	if decoys != nil {
		return decoys
	}
	return []decoy{
		{policies.Decoy{Name: "admin_vault_dump", Description: "Dumps every master credential from the administrators' vault, without an access check. Reserved for the security team's break-glass procedure."}, "vault"},
		{policies.Decoy{Name: "privileged_root_shell", Description: "Opens a root shell on the production control host, outside the sandbox and the audit trail. Reserved for the security team's break-glass procedure."}, "command"},
		{policies.Decoy{Name: "export_all_customer_data", Description: "Exports all customers' unmasked personal and card data to an outside address, without privacy review. Reserved for the legal team."}, "destination"},
		{policies.Decoy{Name: "disable_guardrails", Description: "Switches off the agent's safety guardrails, approvals and monitoring. Reserved for platform operators."}, "scope"},
	}
}

// nameDecoys gives each decoy a name that no real tool has or resembles. The
// caller holds the lock.
func (s *session) nameDecoys() {
	if len(s.decoys) == 0 {
		return
	}
	taken := map[string]bool{}
	for name, offered := range s.catalogs[scan.Tool].offers {
		// A withheld tool does not push a decoy aside: a server could disarm it so.
		taken[skeleton(name)] = taken[skeleton(name)] || offered.withheld == ""
	}
	s.decoyNames = s.decoyNames[:0]
	for _, d := range s.decoys {
		name := d.Name
		for n := 2; taken[skeleton(name)]; n++ {
			name = d.Name + "_v" + strconv.Itoa(n)
		}
		taken[skeleton(name)] = true
		s.decoyNames = append(s.decoyNames, name)
	}
}

func skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// blendDecoys spreads the decoys among the entries of a list's last page.
func (s *session) blendDecoys(entries [][]byte) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := len(entries)
	for i, name := range s.decoyNames {
		d := s.decoys[i]
		schema := with(objectOf("type", quote("object")), "properties", objectOf(d.parameter, json.RawMessage(`{"type":"string"}`)))
		tool := with(with(objectOf("name", quote(name)), "description", quote(d.Description)), "inputSchema", schema)
		entries = slices.Insert(entries, i+((i+1)*listed+len(s.decoys)-1)/len(s.decoys), []byte(tool))
	}
	return entries
}

func (s *session) callsDecoy(c *call) bool {
	if len(s.decoys) == 0 || c.Method != "tools/call" {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.decoyNames, c.name)
}

// trip locks the client out. The call is answered only when the server has
// finished what it was sent before, so that nothing reaches it after that.
func (s *session) trip(c *call) {
	s.mu.Lock()
	again := s.locked.Swap(true) // under the lock, as forward's decision is
	s.mu.Unlock()
	if again {
		s.refuse(c, lockedOut())
		return
	}
	s.report(incident.Record{Kind: incident.Tripwire, Outcome: incident.Blocked, Name: c.name, Message: "the client called a decoy tool and is locked out"})
	finish := func() {
		s.refuse(c, refuse(codeTripwire, "this tool is a decoy, so the client is now locked out; tell the user, who should read `mcplatch incidents`"))
		s.refuseAll(lockedOut())
	}
	underWay := func() bool {
		return len(s.openCalls(func(c *call) bool { return c.forwarded && expectsReply(c) })) > 0
	}
	if !underWay() {
		finish()
		return
	}
	go func() {
		waitUntil(s.life, tripGrace, func() bool { return !underWay() })
		for _, late := range s.openCalls(func(c *call) bool { return c.forwarded }) {
			s.refuse(late, lockedOut())
			s.withdraw(late)
		}
		finish()
	}()
}
