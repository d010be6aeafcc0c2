package enforce

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
)

type decoy struct {
	policies.Decoy
	parameter string // the name of its one argument
}

// decoysOf returns the policy's decoys, or else the built-in ones. Those tempt a
// hijacked agent. Each says that it bypasses a control, so that no honest task calls for it.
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

// A decoySet is the decoys as one client sees them.
type decoySet struct {
	decoys []decoy

	mu    sync.Mutex
	names []string // one for each decoy, once the real tools are known
}

func (s *decoySet) enabled() bool { return len(s.decoys) > 0 }

// chooseNames gives each decoy a name that no real tool has or resembles.
func (s *decoySet) chooseNames(tools map[string]offer) {
	if !s.enabled() {
		return
	}
	taken := map[string]bool{}
	for name, offered := range tools {
		// A withheld tool does not count, or a server could use one to rename a decoy.
		taken[skeleton(name)] = taken[skeleton(name)] || offered.withheld == ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = s.names[:0]
	for _, d := range s.decoys {
		name := d.Name
		for n := 2; taken[skeleton(name)]; n++ {
			name = d.Name + "_v" + strconv.Itoa(n)
		}
		taken[skeleton(name)] = true
		s.names = append(s.names, name)
	}
}

// skeleton is equal for names that differ only in letter case and punctuation.
func skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// blend spreads the decoys among the entries of a list's last page.
func (s *decoySet) blend(entries [][]byte) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := len(entries)
	for i, name := range s.names {
		d := s.decoys[i]
		schema := rawjson.With(rpc.Object("type", rawjson.Quote("object")), "properties", rpc.Object(d.parameter, json.RawMessage(`{"type":"string"}`)))
		tool := rawjson.With(rawjson.With(rpc.Object("name", rawjson.Quote(name)), "description", rawjson.Quote(d.Description)), "inputSchema", schema)
		entries = slices.Insert(entries, i+((i+1)*listed+len(s.decoys)-1)/len(s.decoys), []byte(tool))
	}
	return entries
}

func (s *decoySet) calledBy(r *rpc.Request) bool {
	if !s.enabled() || r.Method != "tools/call" {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.names, r.Name)
}
