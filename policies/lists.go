package policies

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
)

// An entry of the allow or deny list names servers in exactly one way.
type entry struct {
	url      endpoint.Endpoint
	host     hostPattern
	pkg      packagePattern
	identity string
	name     string // deny only

	args, env []string // allow only: patterns for what a package may be given
	reason    string
}

func (e *entry) read(key string, n *yaml.Node, more keys, ways ...string) *Error {
	more["url"] = value(&e.url, parseURL)
	more["host"] = value(&e.host, parseHostPattern)
	more["package"] = value(&e.pkg, parsePackagePattern)
	more["identity"] = value(&e.identity, parseIdentity)
	more["reason"] = value(&e.reason, parseText)
	if err := more.read(key, n); err != nil {
		return err
	}
	given := slices.DeleteFunc(slices.Clone(ways), func(way string) bool { return find(n, way) == nil })
	if len(given) != 1 {
		return errorAt(n, "%s: an entry takes exactly one of %s; start each entry with its own dash", key, strings.Join(ways, ", "))
	}
	return nil
}

func (l *loader) allowEntry(key string, n *yaml.Node) *Error {
	if name := find(n, "name"); name != nil {
		return errorAt(name, "%s: a name approves nothing, as anyone can give it to another server; use url, host, package or identity", key)
	}
	var e entry
	more := keys{"args": list(&e.args, parseText), "env": list(&e.env, parseText)}
	if err := e.read(key, n, more, "url", "host", "package", "identity"); err != nil {
		return err
	}
	domain, below := strings.CutPrefix(string(e.host), "*.")
	owner, _, wild := strings.Cut(e.pkg.name, "*")
	switch {
	case e.pkg.name == "" && len(e.args)+len(e.env) > 0:
		return errorAt(n, `%s: "args" and "env" go with "package"`, key)
	case slices.Contains([]string{"git", "jsr", "smithery"}, e.pkg.registry):
		return errorAt(n, "%s: a %s package can only be allowed by its identity", key, e.pkg.registry)
	case below && sharedDomain(domain):
		return errorAt(n, "%s: anyone can get a host under %s; name the one that you trust", key, domain)
	case wild && !ownedPrefix(e.pkg.registry, owner):
		return errorAt(n, "%s: anyone can publish a package that matches %q; a * may only follow a scope or an owner, as in npm:@example/*", key, e.pkg.name)
	}
	l.allow = append(l.allow, e)
	return nil
}

// sharedDomain reports whether strangers can get names below domain.
func sharedDomain(domain string) bool {
	private := slices.Contains([]string{"internal", "localhost", "corp", "lan", "test"}, domain)
	return !private && endpoint.Site("host."+domain) == "host."+domain
}

// ownedPrefix reports whether one party controls every package name with that prefix.
func ownedPrefix(registry, prefix string) bool {
	if _, address, ok := strings.Cut(prefix, "://"); ok {
		prefix = address
	}
	first, _, _ := strings.Cut(prefix, "/")
	if registry != "npm" && strings.Contains(first, ".") {
		return strings.Count(prefix, "/") >= 2
	}
	return strings.Contains(prefix, "/")
}

func (l *loader) denyEntry(key string, n *yaml.Node) *Error {
	var e entry
	err := e.read(key, n, keys{"name": value(&e.name, parseText)}, "url", "host", "package", "identity", "name")
	l.deny = append(l.deny, e)
	return err
}

func parseURL(text string) (endpoint.Endpoint, error) {
	e, ok := endpoint.Parse(text)
	if !ok || e.Variable || e.User != "" || strings.Contains(text, "*") {
		return e, errors.New(`expected a whole address such as https://mcp.example.com/mcp, without a login or a *; for a pattern, use "host"`)
	}
	return e, nil
}

func parseIdentity(text string) (string, error) {
	digest, _ := strings.CutPrefix(strings.ToLower(text), "sha256:")
	if len(digest) != 64 || !consistsOf(digest, digits+"abcdef") {
		return "", fmt.Errorf("%.80q is not an identity; `mcplatch list --format json` prints each server's", text)
	}
	return "sha256:" + digest, nil
}

// Denies reports whether the deny list names the server, and why. It errs
// towards a match: an address counts in any field and any spelling.
func (p *Policy) Denies(ref scan.Ref) (reason string, ok bool) {
	if p.floor != nil {
		if reason, ok := p.floor.Denies(ref); ok {
			return reason, true
		}
	}
	if len(p.deny) == 0 {
		return "", false
	}
	addresses := addressesOf(ref)
	for _, e := range p.deny {
		if what := e.denies(ref, addresses); what != "" {
			return cmp.Or(e.reason, "the deny list names "+what), true
		}
	}
	return "", false
}

func addressesOf(ref scan.Ref) []endpoint.Endpoint {
	var addresses []endpoint.Endpoint
	if own, ok := endpoint.Parse(ref.URL); ok {
		addresses = append(addresses, own)
	}
	for _, field := range ref.Fields {
		addresses = append(addresses, endpoint.In(field.Value)...)
	}
	return addresses
}

func (e entry) denies(ref scan.Ref, addresses []endpoint.Endpoint) (what string) {
	switch {
	case e.identity != "" && e.identity == ref.Identity:
		return "its identity"
	case e.name != "" && wildcard(strings.ToLower(e.name), strings.ToLower(ref.Name)):
		return e.name
	case e.pkg.mayMatch(ref.Launch.Package):
		return "the package " + e.pkg.name
	}
	for _, address := range addresses {
		if e.host.match(address.Host) {
			return "the host " + string(e.host)
		}
		if address.Host == e.url.Host && (e.url.Port == "" || address.Port == e.url.Port) &&
			strings.HasPrefix(strings.ToLower(address.Path)+"/", strings.ToLower(e.url.Path)+"/") {
			return e.url.Host + e.url.Path
		}
	}
	return ""
}
