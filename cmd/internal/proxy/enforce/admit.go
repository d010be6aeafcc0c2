package enforce

import (
	"context"
	"encoding/json"
	"fmt"

	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/internal/memtree"
	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// Objection holds a server, which is a URL or a command, to the deny lists and the
// indicators of known campaigns. It says why the server must not be used, or returns "".
func (o Options) Objection(ctx context.Context, url string, command []string) (string, error) {
	action := o.Policy.Proxy.OnDenied
	if action == policies.ActionOff {
		return "", nil
	}
	refs, err := refsOf(ctx, o.Server, url, command)
	if err != nil {
		return "", err
	}
	// The client has filled in the entry, so only its pin knows its identity.
	for _, identity := range o.Pins.identities {
		refs = append(refs, scan.Ref{Identity: identity})
	}
	for _, ref := range refs {
		why := objectionTo(ref, o.Policy)
		if why == "" {
			continue
		}
		o.Reporter.Record(incident.Record{Kind: incident.Denied, Outcome: outcomeOf(action), Message: why})
		if action == policies.ActionBlock {
			return why, nil
		}
		break
	}
	return "", nil
}

func objectionTo(ref scan.Ref, policy *policies.Policy) string {
	if reason, denied := policy.Denies(ref); denied {
		return "the policy denies this server: " + reason
	}
	for _, sighting := range policy.Sightings(ref) {
		if sighting.Campaign {
			return fmt.Sprintf("this server names %s, an indicator of the %s attack", sighting.Indicator, sighting.Incident)
		}
	}
	return ""
}

// refsOf reads the server as `scan` would read its entry, and so sees through
// shells, runners and other wrappers.
func refsOf(ctx context.Context, name, url string, command []string) ([]scan.Ref, error) {
	var entry struct {
		URL     string   `json:"url,omitempty"`
		Command string   `json:"command,omitempty"`
		Args    []string `json:"args,omitempty"`
	}
	if entry.URL = url; len(command) > 0 {
		entry.Command, entry.Args = command[0], command[1:]
	}
	config, err := json.Marshal(map[string]map[string]any{"mcpServers": {name: entry}})
	if err != nil {
		return nil, err
	}
	const path = ".mcp.json"
	found, err := extract.Read(ctx, memtree.Of(map[string]string{path: string(config)}), []scan.File{{Path: path}})
	return append(found.Refs, scan.Ref{Name: name, URL: url, Command: entry.Command, Args: entry.Args}), err
}
