package policies

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/endpoint"
	"mcplatch/scan"
)

// wildcard matches text against a pattern in which * stands for any characters.
func wildcard(pattern, text string) bool {
	first, rest, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !wild {
		return ok && text == ""
	}
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

// A hostPattern is one host, or with "*." before it, every host below it.
type hostPattern string

func parseHostPattern(text string) (hostPattern, error) {
	name, below := strings.CutPrefix(text, "*.")
	name, port := endpoint.SplitPort(name)
	host := endpoint.Host(name)
	if port != "" || !consistsOf(host, alphanumeric+"-_.:") {
		return "", fmt.Errorf("%.60q is not a host; write mcp.example.com or \"*.example.com\", without a scheme, port or path", text)
	}
	if below {
		host = "*." + host
	}
	return hostPattern(host), nil
}

func (p hostPattern) match(host string) bool {
	if suffix, below := strings.CutPrefix(string(p), "*"); below {
		return strings.HasSuffix(host, suffix)
	}
	return host == string(p)
}

// A packagePattern is REGISTRY:NAME, where NAME may hold *, and its versions.
type packagePattern struct {
	registry, name string
	versions       []versionRange // any of them; none for every version
}

var registries = []string{"npm", "pypi", "oci", "git", "go", "nuget", "jsr", "smithery"}

// parsePackagePattern reads REGISTRY:NAME[@VERSIONS].
func parsePackagePattern(text string) (packagePattern, error) {
	registry, name, _ := strings.Cut(text, ":")
	if name == "" || !consistsOf(registry, alphanumeric) {
		return packagePattern{}, fmt.Errorf("%.60q names no registry; write it like npm:NAME, pypi:NAME or oci:IMAGE", text)
	}
	var p packagePattern
	var err error
	if p.registry, err = oneOf(registries...)(registry); err != nil {
		return p, err
	}
	// The first character of a scoped npm name is an @ too.
	if at := strings.IndexByte(name[1:], '@') + 1; at > 0 {
		for alternative := range strings.SplitSeq(name[at+1:], "||") {
			if err := onto(&p.versions, parseVersionRange)(alternative); err != nil {
				return p, err
			}
		}
		name = name[:at]
	}
	tagged := p.registry == "oci" && strings.Contains(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tagged || !consistsOf(name, alphanumeric+"@/._-*:+~") {
		return p, fmt.Errorf("%.60q is not a package's name; a version or tag goes after an @", name)
	}
	p.name = artifact.Name(p.registry, name)
	return p, nil
}

func (p packagePattern) names(pkg *scan.Package) bool {
	return pkg != nil && pkg.Registry == p.registry && wildcard(p.name, artifact.Name(pkg.Registry, pkg.Name))
}

// alwaysMatches reports whether pkg is one of the pattern's versions, whenever it is fetched.
func (p packagePattern) alwaysMatches(pkg *scan.Package) bool {
	if !p.names(pkg) {
		return false
	}
	version, exact := artifact.Exact(*pkg)
	return len(p.versions) == 0 || slices.ContainsFunc(p.versions, func(r versionRange) bool {
		return exact && r.holds(version) || len(r) == 1 && r[0] == bound{"=", pkg.Version}
	})
}

// mayMatch is also true of an unpinned version, which may one day resolve to one of the
// pattern's.
func (p packagePattern) mayMatch(pkg *scan.Package) bool {
	if !p.names(pkg) {
		return false
	}
	version, exact := artifact.Exact(*pkg)
	_, ordered := artifact.Compare(version, "0")
	return !exact || !ordered && version != "0" || p.alwaysMatches(pkg)
}

// A versionRange is bounds that must all hold, such as ">=0.0.5 <0.1.16".
type versionRange []bound

type bound struct{ operator, version string }

func parseVersionRange(text string) (versionRange, error) {
	var r versionRange
	for word := range strings.FieldsSeq(text) {
		version := strings.TrimLeft(word, "<>=")
		b := bound{strings.TrimSuffix(word, version), version}
		if b.operator == "" || b.operator == "==" {
			b.operator = "="
		}
		_, ordered := artifact.Compare(version, "0.0.0")
		valid := b.operator == "=" && !strings.HasSuffix(version, ".x") || ordered && slices.Contains([]string{"<", "<=", ">", ">="}, b.operator)
		if !valid || !consistsOf(version, alphanumeric+".-+_:") {
			return nil, fmt.Errorf("%.60q is not a version; write 1.2.3, or bounds such as >=1.2.0 <2.0.0", word)
		}
		r = append(r, b)
	}
	if len(r) == 0 {
		return nil, errors.New("a version is missing after the @")
	}
	return r, nil
}

func (r versionRange) holds(version string) bool {
	for _, b := range r {
		order, ok := artifact.Compare(version, b.version)
		if !ok || !strings.Contains(b.operator, "<=>"[order+1:order+2]) {
			return false
		}
	}
	return true
}
