package store

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
)

// These keep a row within what an index can hold. npm's names end at 214 bytes.
const maxPackageKey, maxVersionKeys = 250, 250

func packageKey(registry, name string) string {
	return clip(artifact.Name(registry, withoutRegistry(name)), maxPackageKey)
}

// versionKey drops what a registry ignores in a version. On PyPI 1.2 and 1.2.0 are one release.
func versionKey(registry, version string) string {
	version = strings.TrimLeft(strings.ToLower(strings.Join(strings.Fields(version), "")), "=@:")
	if len(version) > 1 && version[0] == 'v' && version[1] >= '0' && version[1] <= '9' {
		version = version[1:]
	}
	if registry == "pypi" {
		return artifact.PythonVersion(version)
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
	versioned = regexp.MustCompile(`^@?[\w./\[\],-]+(\s*[@=<>~!]|:[\w.-]+(@|$))`)
	// bounded matches NAME<VERSION and the like, as advisories have.
	bounded = regexp.MustCompile(`^(@?[\w./\[\],-]+)@?(?:[<>]=?|[~!]=)v?\d`)
	// several matches a list of names, or a pattern.
	several = regexp.MustCompile(`^[\w@./-]*([,\s]+[\w@]|\*)`)
	// withRegistry matches a package URL, as advisories and the CycloneDX export have, and npm:NAME.
	withRegistry = regexp.MustCompile(`(?i)^(?:pkg:oci/.*[?&]repository_url=([^&#]+)|(?:pkg:[a-z]+/|npm:|pypi:|oci:)([^?#]+))`)

	byPackage = Filter{Name: "package", Label: "Package", Input: "text", Example: "exact name", match: func(q *query, name string) (string, error) {
		if name = withoutRegistry(name); versioned.MatchString(name) {
			return "", badSelection("package takes a name alone. Give the version as version.")
		} else if several.MatchString(name) {
			return "", badSelection("package takes one whole name. To find a part of a name, use q.")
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

func withoutRegistry(word string) string {
	if parts := withRegistry.FindStringSubmatch(word); parts != nil {
		if name, err := url.PathUnescape(parts[1] + parts[2]); err == nil {
			return name
		}
	}
	return word
}

// searchPackages lets a search find a PyPI name in any spelling. A word that names a release finds
// that package alone, at that version or one below it: 1.2 finds 1.2.3, and not 1.20.
func searchPackages(q *query, word, inTexts string) string {
	name := withoutRegistry(word)
	if parts := release.FindStringSubmatch(name); parts != nil {
		return anyOf(allOf(q.isPackage(parts[1]), anyOf(q.hasVersion(parts[2], " "), q.hasVersion(parts[2], "."))),
			// Arguments may name another package than the one that is started.
			allOf(inTexts, anyOf("package_key = ''", q.like("search", "% "+literal(strings.ToLower(word))+" %"))))
	}
	// Every version is listed for a range, since finding none would read as an all-clear.
	if parts := bounded.FindStringSubmatch(name); parts != nil {
		name = parts[1]
	}
	if name != word {
		return anyOf(inTexts, q.isPackage(name))
	}
	// The texts hold the usual spelling too, so only another needs this.
	if usual := packageKey("pypi", word); usual != strings.ToLower(word) {
		return anyOf(inTexts, "registry = 'pypi' AND package_key = "+q.bind(usual))
	}
	return inTexts
}

var joinedName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z\d]*([-_.][a-zA-Z\d]+)+$`)

// anySpellingIn finds a PyPI name in a column that holds commands, for lists that keep no package apart.
func anySpellingIn(column string) func(q *query, word, inTexts string) string {
	return func(q *query, word, inTexts string) string {
		if !joinedName.MatchString(word) {
			return inTexts
		}
		usual := packageKey("pypi", word)
		// The first test is the cheap one: its _ stands for any character.
		return anyOf(inTexts, allOf(q.likeAnyCase(column, "%"+strings.ReplaceAll(usual, "-", "_")+"%"),
			q.likeAnyCase("REPLACE(REPLACE("+column+", '_', '-'), '.', '-')", "%"+usual+"%")))
	}
}

// PackageIn returns the package and version that a selection asks for, by filter or by search.
func (s Selection) PackageIn() (name, version string) {
	for _, word := range wordsOf(s["q"]) {
		if parts := release.FindStringSubmatch(withoutRegistry(word)); parts != nil && s["package"] == "" {
			return parts[1], parts[2]
		}
	}
	return s["package"], s["version"]
}
