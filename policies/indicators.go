package policies

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"mcplatch/internal/endpoint"
	"mcplatch/scan"
)

//go:embed indicators.yml
var knownIncidentsFile []byte

var knownIncidents = sync.OnceValue(func() []incident {
	p, err := Parse("indicators.yml", knownIncidentsFile, nil)
	if err != nil {
		panic(err) // the file is part of the build, and tests load it
	}
	return p.incidents
})

// An incident is a known campaign or vulnerability, with its indicators.
type incident struct {
	name, kind, about string
	hosts             []hostPattern
	files             []string
	packages          []packagePattern
}

// A Sighting is one indicator of an incident in a server's entry or a setting.
type Sighting struct {
	Incident  string
	About     string // what happened; may be empty
	Campaign  bool   // an attack, as against a flaw in honest software
	Indicator string // such as "the host mcp.example.com"
	Field     scan.Field
}

func (l *loader) incident(key string, n *yaml.Node) *Error {
	in := incident{kind: "campaign"}
	err := keys{
		"name":     value(&in.name, parseText),
		"kind":     value(&in.kind, oneOf("campaign", "vulnerability")),
		"about":    value(&in.about, parseText),
		"hosts":    list(&in.hosts, parseHostPattern),
		"files":    list(&in.files, parseText),
		"packages": list(&in.packages, parsePackagePattern),
	}.read(key, n)
	if err == nil && (in.name == "" || len(in.hosts)+len(in.files)+len(in.packages) == 0) {
		return errorAt(n, `%s: an entry needs a "name", and "hosts", "files" or "packages"`, key)
	}
	l.incidents = append(l.incidents, in)
	return err
}

// Sightings returns the built-in, the floor's and the policy's own indicators
// that a reference matches. A sighting's Field is zero when no one field shows it.
func (p *Policy) Sightings(ref scan.Ref) []Sighting {
	incidents := slices.Clip(knownIncidents())
	for layer := p; layer != nil; layer = layer.floor {
		incidents = append(incidents, layer.incidents...)
	}
	var sightings []Sighting
	for _, t := range tracesOf(ref) {
		for _, in := range incidents {
			if indicator := in.indicator(t); indicator != "" {
				sightings = append(sightings, Sighting{in.name, in.about, in.kind == "campaign", indicator, t.field})
			}
		}
	}
	return sightings
}

// A trace is one host, path or package that a reference names.
type trace struct {
	field      scan.Field
	host, path string
	pkg        *scan.Package
}

func tracesOf(ref scan.Ref) []trace {
	var traces []trace
	if pkg := ref.Launch.Package; pkg != nil {
		t := trace{pkg: pkg}
		if i := slices.IndexFunc(ref.Fields, func(f scan.Field) bool { return strings.Contains(f.Value, pkg.Name) }); i >= 0 {
			t.field = ref.Fields[i]
		}
		traces = append(traces, t)
	}
	if own, ok := endpoint.Parse(ref.URL); ok && len(ref.FieldsOf(scan.RoleURL)) == 0 {
		traces = append(traces, trace{host: own.Host})
	}
	for _, field := range ref.Fields {
		for _, address := range endpoint.In(field.Value) {
			traces = append(traces, trace{field: field, host: address.Host})
		}
		for word := range strings.FieldsFuncSeq(field.Value, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;&|()=,", r) }) {
			t := trace{field: field, path: "/" + strings.ToLower(strings.ReplaceAll(word, `\`, "/"))}
			// NAME@VERSION counts as a package anywhere in a command. A bare word could be anything.
			if at := strings.LastIndexByte(word, '@'); at > 0 {
				t.pkg = &scan.Package{Registry: "npm", Name: word[:at], Version: word[at+1:]}
			}
			traces = append(traces, t)
		}
	}
	return traces
}

func (in incident) indicator(t trace) string {
	if t.host != "" && slices.ContainsFunc(in.hosts, func(p hostPattern) bool { return p.match(t.host) }) {
		return "the host " + t.host
	}
	for _, file := range in.files {
		if strings.HasSuffix(t.path, "/"+strings.TrimLeft(strings.ToLower(file), "~/")) {
			return "the file " + file
		}
	}
	for _, pattern := range in.packages {
		// An unpinned version counts only for a campaign: the newest release of honest software has
		// the fix, but an attacker's is still malicious.
		if pattern.alwaysMatches(t.pkg) || in.kind == "campaign" && pattern.mayMatch(t.pkg) {
			return "the package " + strings.TrimSuffix(t.pkg.Name+"@"+t.pkg.Version, "@")
		}
	}
	return ""
}
