package store

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
)

// These keep a row within what an index can hold. npm's names end at 214 bytes.
const maxPackageKey, maxVersionKeys = 250, 250

func packageKey(registry, name string) string {
	return clip(artifact.Name(registry, name), maxPackageKey)
}

// versionKey drops what a registry ignores in a version. On PyPI 1.2 and 1.2.0 are one release.
func versionKey(registry, version string) string {
	version = strings.TrimLeft(strings.ToLower(strings.Join(strings.Fields(version), "")), "=@:")
	if len(version) > 1 && version[0] == 'v' && version[1] >= '0' && version[1] <= '9' {
		version = version[1:]
	}
	for registry == "pypi" && strings.HasSuffix(version, ".0") {
		version = strings.TrimSuffix(version, ".0")
	}
	return version
}

// versionKeys lists, between spaces, the versions by which a use is found: as written, and as resolved.
func (v Server) versionKeys() string {
	if v.Package == "" {
		return ""
	}
	versions := []string{cmp.Or(v.Version, "latest"), v.Resolved}
	if v.Registry == "oci" {
		tag, digest := artifact.SplitImage(v.Version)
		versions = append(versions, tag, digest)
	}
	var keys []string
	for _, version := range versions {
		if k := versionKey(v.Registry, version); k != "" && !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return clip(" "+strings.Join(keys, " ")+" ", maxVersionKeys)
}

// Floating reports whether the entry starts a package without naming one release of it.
func (v Server) Floating() bool {
	_, exact := artifact.Exact(scan.Package{Registry: v.Registry, Name: v.Package, Version: v.Version})
	return v.Package != "" && !exact
}

// isPackage compares a name as each registry does.
func (q *query) isPackage(name string) string {
	pypi, oci, other := q.bind(packageKey("pypi", name)), q.bind(packageKey("oci", name)), q.bind(packageKey("", name))
	return "package_key <> '' AND package_key IN (" + pypi + ", " + oci + ", " + other + ") AND package_key = CASE registry WHEN 'pypi' THEN " + pypi +
		" WHEN 'oci' THEN " + oci + " ELSE " + other + " END"
}

// hasVersion matches a version that is followed by end.
func (q *query) hasVersion(version, end string) string {
	return anyOf(q.like("version_keys", "% "+literal(versionKey("", version))+end+"%"),
		"registry = 'pypi' AND "+q.like("version_keys", "% "+literal(versionKey("pypi", version))+" %"))
}

var (
	// release matches NAME@VERSION and NAME==VERSION.
	release = regexp.MustCompile(`^(@?[\w./\[\],-]+)(?:@|==)(v?\d[\w.+-]*)$`)
	// versioned also matches a tag or a range.
	versioned = regexp.MustCompile(`^@?[\w./\[\],-]+\s*[@=<>~!]`)

	byPackage = Filter{Name: "package", Label: "Package", Input: "text", Example: "exact name", match: func(q *query, name string) (string, error) {
		if versioned.MatchString(name) {
			return "", badSelection("package takes a name alone. Give the version as version.")
		}
		return q.isPackage(name), nil
	}}
	byVersion = Filter{Name: "version", Label: "Version", Input: "text", Example: "exact version", match: func(q *query, version string) (string, error) {
		if q.selection["package"] == "" {
			return "", badSelection("version needs a package to go with it.")
		}
		return q.hasVersion(version, " "), nil
	}}
)

// searchPackages lets a search find a PyPI name in any spelling. A word that names a release finds
// that package alone, at that version or one below it: 1.2 finds 1.2.3, and not 1.20.
func searchPackages(q *query, word, inTexts string) string {
	if parts := release.FindStringSubmatch(word); parts != nil {
		return anyOf(allOf(q.isPackage(parts[1]), anyOf(q.hasVersion(parts[2], " "), q.hasVersion(parts[2], "."))),
			// Arguments may name another package than the one that is started.
			allOf(inTexts, anyOf("package_key = ''", q.like("search", "% "+literal(strings.ToLower(word))+" %"))))
	}
	// The texts hold the usual spelling too, so only another needs this.
	if usual := packageKey("pypi", word); usual != strings.ToLower(word) {
		return anyOf(inTexts, "registry = 'pypi' AND package_key = "+q.bind(usual))
	}
	return inTexts
}

// PackageIn returns the package and version that a selection asks for, by filter or by search.
func (s Selection) PackageIn() (name, version string) {
	for _, word := range strings.Fields(s["q"]) {
		if parts := release.FindStringSubmatch(word); parts != nil && s["package"] == "" {
			return parts[1], parts[2]
		}
	}
	return s["package"], s["version"]
}
