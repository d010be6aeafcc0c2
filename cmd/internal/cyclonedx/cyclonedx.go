// Package cyclonedx writes an inventory as a CycloneDX 1.6 bill of materials.
package cyclonedx

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/version"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

type bom struct {
	Format      string `json:"bomFormat"`
	SpecVersion string `json:"specVersion"`
	Version     int    `json:"version"`
	Metadata    struct {
		Tools struct {
			Components []*item `json:"components"`
		} `json:"tools"`
		Properties []property `json:"properties,omitempty"`
	} `json:"metadata"`
	Components   []*item       `json:"components"`
	Services     []*item       `json:"services"`
	Compositions []composition `json:"compositions,omitempty"`
}

// An item is a component, or without a type a service.
type item struct {
	Ref        string     `json:"bom-ref,omitempty"`
	Type       string     `json:"type,omitempty"`
	Name       string     `json:"name"`
	Version    string     `json:"version,omitempty"`
	PURL       string     `json:"purl,omitempty"`
	Hashes     []hash     `json:"hashes,omitempty"`
	Endpoints  []string   `json:"endpoints,omitempty"`
	Properties []property `json:"properties,omitempty"`
}

type hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type composition struct {
	Aggregate string `json:"aggregate"`
}

// Write lists each package, local server and remote server that the report's live
// subjects use, once, with its places. It adds no time or serial number, so
// that the same inventory gives the same bytes.
func Write(w io.Writer, report *scan.Report) error {
	b := bom{Format: "CycloneDX", SpecVersion: "1.6", Version: 1, Components: []*item{}, Services: []*item{}}
	b.Metadata.Tools.Components = []*item{{Type: "application", Name: "mcplatch", Version: version.String()}}
	listed := map[string]*item{}
	for _, subject := range report.Subjects() {
		for _, it := range itemsOf(subject) {
			switch first := listed[it.Ref]; {
			case first != nil:
				if first.Hashes == nil {
					first.Hashes = it.Hashes
				}
			case it.Type == "":
				listed[it.Ref], b.Services = it, append(b.Services, it)
			default:
				listed[it.Ref], b.Components = it, append(b.Components, it)
			}
			listed[it.Ref].note("used-by", fmt.Sprintf("%s %q in %s:%d", subject.SubjectKind, subject.Name, subject.At.File, subject.At.Line))
		}
	}
	for _, gap := range report.Unchecked {
		b.Compositions = []composition{{"incomplete"}}
		b.Metadata.Properties = append(b.Metadata.Properties, property{"mcplatch:unchecked", gap.What + ": " + gap.Why})
	}
	return text.WriteJSON(w, b)
}

func (it *item) note(name, value string) {
	it.Properties = append(it.Properties, property{"mcplatch:" + name, value})
}

// itemsOf returns two items for a bridge: its package, and the server behind it.
func itemsOf(s scan.ReportedSubject) (items []*item) {
	switch {
	case !s.Live:
		return nil
	case s.Package != nil:
		items = append(items, packageItem(*s.Package, s.Release))
	case s.Command != "" && s.SubjectKind == scan.ServerSubject:
		local := &item{Ref: "command:" + s.Identity, Type: "application", Name: cmp.Or(s.Name, s.Command)}
		local.note("command", strings.Join(slices.Concat([]string{s.Command}, s.Args), " "))
		items = append(items, local)
	}
	if s.URL != "" {
		remote := &item{Ref: "service:" + s.URL, Name: cmp.Or(s.Name, s.URL), Endpoints: endpoints(s.URL)}
		if !slices.Contains(remote.Endpoints, s.URL) {
			remote.note("url", s.URL)
		}
		items = append(items, remote)
	}
	return items
}

// endpoints leaves out the parts where credentials go, and an address that is not yet one, as it has a variable in it.
func endpoints(address string) []string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.ContainsAny(u.Host+u.Path, `${}<>"%`) {
		return nil
	}
	return []string{(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()}
}

// packageItem gives a floating entry the version that its pin holds, and otherwise none.
func packageItem(pkg scan.Package, release *scan.PinnedPackage) *item {
	const longestVersion = 1000 // the schema's limit is 1024
	it := &item{Type: "application", Name: pkg.Name}
	var digests []string
	if release != nil {
		pkg.Version, digests = cmp.Or(release.Version, pkg.Version), release.Digests
	}
	if exact, ok := artifact.Exact(pkg); ok {
		it.Version = exact
	} else if pkg.Registry != "oci" {
		it.note("floating", cmp.Or(pkg.Version, "latest"))
	}
	switch pkg.Registry {
	case "npm":
		it.PURL = purl("npm", pkg.Name, it.Version)
	case "pypi":
		it.PURL = purl("pypi", artifact.Name("pypi", pkg.Name), it.Version)
	case "oci":
		tag, digest := artifact.SplitImage(pkg.Version)
		if digest = cmp.Or(digest, strings.Join(digests, "")); digest != "" {
			digests = []string{digest}
		}
		it.Type, it.Version, it.PURL = "container", cmp.Or(tag, digest, "latest"), imagePURL(pkg.Name, tag, digest)
	default:
		it.note("registry", pkg.Registry)
	}
	it.Ref, it.Version = cmp.Or(it.PURL, pkg.Registry+":"+pkg.Name+"@"+pkg.Version), text.Truncate(it.Version, longestVersion)
	for _, written := range digests {
		if digest, ok := artifact.ParseDigest(written); ok {
			it.Hashes = append(it.Hashes, hash{strings.Replace(digest.Algorithm, "sha", "SHA-", 1), digest.Hex})
		}
	}
	return it
}

func purl(kind, name, version string) string {
	return strings.TrimSuffix("pkg:"+kind+"/"+escape(name)+"@"+escape(version), "@")
}

func imagePURL(name, tag, digest string) string {
	host, repository := artifact.SplitImageName(name)
	address := purl("oci", strings.ToLower(path.Base(repository)), digest) + "?repository_url=" + escape(host+"/"+repository)
	if tag != "" {
		address += "&tag=" + escape(tag)
	}
	return address
}

func escape(s string) string {
	return strings.NewReplacer("%2F", "/", "%3A", ":", "+", "%20").Replace(url.QueryEscape(s))
}
