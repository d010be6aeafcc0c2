package policies

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An Action is what the runtime proxy does when one of its checks objects.
type Action string

// The actions, from the laxest.
const (
	ActionOff    Action = "off"
	ActionReport Action = "report"
	ActionBlock  Action = "block"
)

var actions = []string{string(ActionOff), string(ActionReport), string(ActionBlock)}

// Proxy holds the settings of the runtime proxy.
type Proxy struct {
	AllowTools  ToolPatterns // when not empty, every other tool is denied
	DenyTools   ToolPatterns
	RiskyTools  ToolPatterns // need consent, besides those that run code, destroy things or move money
	SafeTools   ToolPatterns // need no consent, unless RiskyTools names them
	SecretTools ToolPatterns // may be given credentials
	MaxResultKB int
	Decoys      []Decoy // when empty, the built-in ones

	OnDrift, OnDenied, OnRisky, OnOversize, OnInjection, OnSecret Action
}

// A Decoy is a tool that exists only to give away an agent that calls it.
type Decoy struct{ Name, Description string }

// ToolPatterns are lower-case globs for tool names. One with a colon is for SERVER:TOOL.
type ToolPatterns []string

// Match reports whether a pattern covers the tool of that server, in any letter case.
func (patterns ToolPatterns) Match(server, tool string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		serverPattern, toolPattern, scoped := strings.Cut(pattern, ":")
		return matchName(pattern, tool) || scoped && matchName(serverPattern, server) && matchName(toolPattern, tool)
	})
}

// matchName gives a slash no special meaning: names are not paths.
func matchName(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(strings.ToLower(name), "/", "\x00")) // checked on loading
	return matched
}

func proxyDefaults(on Action) Proxy {
	return Proxy{MaxResultKB: 8192, OnDrift: on, OnDenied: on, OnRisky: on, OnOversize: on, OnInjection: on, OnSecret: on}
}

func (l *loader) proxySettings() reader {
	p := &l.Proxy
	return l.section(keys{
		"allow-tools":   list(&p.AllowTools, parseToolPattern),
		"deny-tools":    list(&p.DenyTools, parseToolPattern),
		"risky-tools":   list(&p.RiskyTools, parseToolPattern),
		"safe-tools":    list(&p.SafeTools, parseToolPattern),
		"secret-tools":  list(&p.SecretTools, parseToolPattern),
		"max-result-kb": value(&p.MaxResultKB, between(1, 65536)),
		"decoys":        each(l.decoy),
		"on-drift":      value(&p.OnDrift, parseAction),
		"on-denied":     value(&p.OnDenied, parseAction),
		"on-risky":      value(&p.OnRisky, parseAction),
		"on-oversize":   value(&p.OnOversize, parseAction),
		"on-injection":  value(&p.OnInjection, parseAction),
		"on-secret":     value(&p.OnSecret, parseAction),
	})
}

func (l *loader) decoy(key string, n *yaml.Node) *Error {
	var d Decoy
	if err := (keys{"name": value(&d.Name, parseToolName), "description": value(&d.Description, parseText)}).read(key, n); err != nil {
		return err
	}
	if d.Name == "" || d.Description == "" {
		return errorAt(n, `%s: an entry needs a "name" and a "description"`, key)
	}
	l.Proxy.Decoys = append(l.Proxy.Decoys, d)
	return nil
}

func parseAction(text string) (Action, error) {
	action, err := oneOf(actions...)(text)
	return Action(action), err
}

func parseToolName(text string) (string, error) {
	if !consistsOf(text, alphanumeric+"-_") || len(text) > 56 {
		return "", fmt.Errorf("%.60q is not a name that every client accepts; use up to 56 letters, digits, _ and -", text)
	}
	return text, nil
}

func parseToolPattern(text string) (string, error) {
	if _, err := path.Match(text, ""); err != nil || text == "" {
		return "", fmt.Errorf("%.60q is not a pattern for tool names; write it like delete_* or github:merge_*", text)
	}
	return strings.ToLower(text), nil
}

func (p *Policy) raiseProxy(standard, floor Proxy) {
	own := &p.Proxy
	settleTools := func(key string, own *ToolPatterns, floor ToolPatterns, stricter func(own, floor []string) []string) {
		settleList(p, key, (*[]string)(own), nil, floor, stricter)
	}
	settleTools("proxy.allow-tools", &own.AllowTools, floor.AllowTools, narrower)
	settleTools("proxy.deny-tools", &own.DenyTools, floor.DenyTools, union)
	settleTools("proxy.risky-tools", &own.RiskyTools, floor.RiskyTools, union)
	settleTools("proxy.safe-tools", &own.SafeTools, floor.SafeTools, common)
	settleTools("proxy.secret-tools", &own.SecretTools, floor.SecretTools, common)
	settleList(p, "proxy.decoys", &own.Decoys, nil, floor.Decoys, floorWins)
	settle(p, "proxy.max-result-kb", &own.MaxResultKB, standard.MaxResultKB, floor.MaxResultKB, lower)
	settle(p, "proxy.on-drift", &own.OnDrift, standard.OnDrift, floor.OnDrift, stricterAction)
	settle(p, "proxy.on-denied", &own.OnDenied, standard.OnDenied, floor.OnDenied, stricterAction)
	settle(p, "proxy.on-risky", &own.OnRisky, standard.OnRisky, floor.OnRisky, stricterAction)
	settle(p, "proxy.on-oversize", &own.OnOversize, standard.OnOversize, floor.OnOversize, stricterAction)
	settle(p, "proxy.on-injection", &own.OnInjection, standard.OnInjection, floor.OnInjection, stricterAction)
	settle(p, "proxy.on-secret", &own.OnSecret, standard.OnSecret, floor.OnSecret, stricterAction)
}

func union(own, floor []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(own, floor))))
}

func stricterAction(own, floor Action) Action {
	return Action(actions[max(slices.Index(actions, string(own)), slices.Index(actions, string(floor)))])
}
