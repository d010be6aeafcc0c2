package policies

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/spell"
	"mcplatch/scan"
)

// formatVersion is the newest version of the policy file that this build reads.
const formatVersion = 1

// Parse reads a policy file; name is for messages. An empty file is the default
// preset, and one without a version is version 1. Rule ids are checked against
// ruleIDs unless that is nil. The error is an [*Error].
func Parse(name string, data []byte, ruleIDs []string) (*Policy, error) {
	l := loader{Policy: defaults(), ruleIDs: ruleIDs}
	if err := l.load(data); err != nil {
		err.File = name
		return nil, err
	}
	return l.Policy, nil
}

type loader struct {
	*Policy
	ruleIDs []string
}

func (l *loader) load(data []byte) *Error {
	root, err := document(data)
	if err != nil {
		return err
	}
	// The version and the preset are read first, wherever they are in the file. The version says
	// how to read the other keys, and those keys change the preset.
	for _, first := range []struct {
		key  string
		read reader
	}{{"version", single(checkVersion)}, {"preset", single(l.startFrom)}} {
		if n := find(root, first.key); n != nil {
			if err := first.read(first.key, n); err != nil {
				return err
			}
		}
	}
	if err := l.settings()("", root); err != nil {
		return err
	}
	l.Probe.Docs = lesserProbe(l.Probe.Docs, l.Probe.Mode)
	return nil
}

// settings lists the file's keys. A new section takes a line here, its rule in
// [Policy.raiseTo] and its part of docs/schemas/policy.schema.json; tests fail
// while one of the three is missing.
func (l *loader) settings() reader {
	readAlready := func(string, *yaml.Node) *Error { return nil }
	return l.section(keys{
		"version":         readAlready,
		"preset":          readAlready,
		"fail-on":         value(&l.FailOn, parseFailOn),
		"rules":           l.generalRules,
		"paths":           each(l.pathRules),
		"ignore":          list(&l.ignore, parsePathPattern),
		"allow":           each(l.allowEntry),
		"deny":            each(l.denyEntry),
		"approvers":       list(&l.Approvers, parseLogin),
		"trusted-bots":    list(&l.TrustedBots, parseAccountID),
		"trust-head-pins": value(&l.TrustHeadPins, parseBool),
		"servers-only":    value(&l.ServersOnly, parseBool),

		"approve-instructions": value(&l.ApproveInstructions, parseBool),

		"indicators":   each(l.incident),
		"suppressions": each(l.suppression),
		"delegate":     list(&l.delegated, oneOf("ignore", "suppressions")),
		"proxy":        l.proxySettings(),
		"packages":     l.packageSettings(),
		"probe": l.section(keys{
			"mode":        value(&l.Probe.Mode, parseProbeMode),
			"docs":        value(&l.Probe.Docs, parseProbeMode),
			"calls":       value(&l.Probe.Calls, between(1, 1000)),
			"timeout":     value(&l.Probe.Timeout, durationBetween("1s", "10m")),
			"pause":       value(&l.Probe.Pause, parsePause),
			"long-pause":  value(&l.Probe.LongPause, parsePause),
			"max-servers": value(&l.Probe.MaxServers, between(1, 1000)),
			"allow-hosts": list(&l.Probe.AllowHosts, parseAllowedHost),
			"sandbox":     value(&l.Probe.Sandbox, parseBool),
			"proxy":       value(&l.Probe.Proxy, parseProxy),
			"ca-file":     value(&l.Probe.CAFile, parseText),
		}),
		"burst": l.section(keys{
			"enabled":       value(&l.Burst.Enabled, parseBool),
			"pull-requests": value(&l.Burst.PullRequests, between(2, 100)),
			"window":        value(&l.Burst.Window, durationBetween("1m", "30d")),
			"owners":        value(&l.Burst.Owners, between(1, 100)),
			"repositories":  value(&l.Burst.Repositories, between(1, 100)),
			"close":         value(&l.Burst.Close, parseBool),
		}),
	})
}

// section reads keys and notes which of them the file states.
func (l *loader) section(section keys) reader {
	for name, read := range section {
		section[name] = func(key string, n *yaml.Node) *Error {
			l.stated[key] = true
			return read(key, n)
		}
	}
	return section.read
}

func find(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if strings.EqualFold(strings.TrimSpace(pair[0].Value), key) && !isNull(pair[1]) {
				return pair[1]
			}
		}
	}
	return nil
}

func checkVersion(text string) error {
	switch version, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); {
	case err != nil || version < 1:
		return fmt.Errorf("%.60q is not a version of the policy format; write `version: %d`", text, formatVersion)
	case version > formatVersion:
		return fmt.Errorf("the policy is in format %d, and this mcplatch reads up to format %d; upgrade mcplatch", version, formatVersion)
	}
	return nil
}

func (l *loader) startFrom(text string) error {
	name, err := oneOf(presetNames...)(text)
	if err == nil {
		l.Policy, _ = Preset(name)
	}
	return err
}

// generalRules go before those for paths, wherever the file has them.
func (l *loader) generalRules(key string, n *yaml.Node) *Error {
	var override severityOverride
	err := l.rules(&override)(key, n)
	at := 0
	for at < len(l.severities) && l.severities[at].paths == nil {
		at++
	}
	l.severities = slices.Insert(l.severities, at, override)
	return err
}

func (l *loader) pathRules(key string, n *yaml.Node) *Error {
	var override severityOverride
	if err := (keys{"match": list(&override.paths, parsePathPattern), "rules": l.rules(&override)}).read(key, n); err != nil {
		return err
	}
	if len(override.paths) == 0 || override.rules == nil {
		return errorAt(n, `%s: an entry needs "match" and "rules"; to leave paths out altogether, list them under "ignore"`, key)
	}
	l.severities = append(l.severities, override)
	return nil
}

func (l *loader) rules(override *severityOverride) reader {
	return func(key string, n *yaml.Node) *Error {
		if n.Kind != yaml.MappingNode {
			return errorAt(n, "%s: expected lines such as `floating-version: off`, without dashes", key)
		}
		override.rules = map[string]scan.Severity{}
		return pairs(n, func(id string, name, setting *yaml.Node) *Error {
			if l.ruleIDs != nil && !slices.Contains(l.ruleIDs, id) {
				if nearest, ok := spell.Nearest(id, l.ruleIDs); ok {
					return errorAt(name, "unknown rule %.60q; did you mean %q?", name.Value, nearest)
				}
				return errorAt(name, "unknown rule %.60q; `mcplatch explain` lists the rules", name.Value)
			}
			var severity scan.Severity
			err := value(&severity, parseRuleSeverity)(fmt.Sprintf("%s.%.60s", key, strings.Trim(strconv.Quote(id), `"`)), setting)
			override.rules[id] = severity
			return err
		})
	}
}

func (l *loader) suppression(key string, n *yaml.Node) *Error {
	var id string
	var s suppression
	if err := (keys{"id": value(&id, parseText), "reason": value(&s.reason, parseText), "expires": value(&s.until, parseExpiry)}).read(key, n); err != nil {
		return err
	}
	id = strings.ToLower(id)
	switch _, repeated := l.suppressions[id]; {
	case id == "" || s.reason == "":
		return errorAt(n, `%s: an entry needs the finding's "id" and a "reason"`, key)
	case slices.Contains(l.ruleIDs, id):
		return errorAt(n, `%s: %q is a rule, not a finding; take the id from the report, or set the rule under "rules"`, key, id)
	case repeated:
		return errorAt(n, "%s: %.60q is listed twice; keep one entry", key, id)
	case l.suppressions == nil:
		l.suppressions = map[string]suppression{}
	}
	l.suppressions[id] = s
	return nil
}
