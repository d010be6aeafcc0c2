// Package artifact compares the names and versions of published packages the
// way their registries do.
package artifact

import (
	"cmp"
	"strings"

	"golang.org/x/mod/semver"

	"mcplatch/scan"
)

// Name returns the one spelling of a package's name.
func Name(registry, name string) string {
	name = strings.ToLower(name)
	switch registry {
	case "pypi":
		name, _, _ = strings.Cut(name, "[")
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	case "oci":
		for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
			name = strings.TrimPrefix(name, implied)
		}
	}
	return name
}

// Exact returns the version of a package that names a single release, and
// false for none, a moving tag or a range.
func Exact(p scan.Package) (string, bool) {
	version := strings.TrimLeft(p.Version, "=@: ")
	if strings.Contains(version, "sha256:") || len(version) >= 7 && p.Registry != "npm" && strings.Trim(version, "0123456789abcdef") == "" {
		return version, true
	}
	version = strings.TrimPrefix(version, "v")
	if version == "" || version[0] < '0' || version[0] > '9' || strings.ContainsAny(version, "*|, <>") {
		return "", false
	}
	// Only on PyPI is 1.2 a release; elsewhere it follows 1.2.x.
	return version, p.Registry == "pypi" || strings.Count(version, ".") >= 2 && !strings.Contains(strings.ToLower(version)+".", ".x.")
}

// Compare orders two exact versions, and reports false if it cannot.
func Compare(a, b string) (int, bool) {
	a, b = "v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v")
	if a == b {
		return 0, true
	}
	return semver.Compare(a, b), semver.IsValid(a) && semver.IsValid(b)
}

// Former returns the version of a subject's package that the base starts, or
// else the one that a trusted pin holds. It is nil if there is neither.
func Former(subject *scan.Subject) (former *scan.Package, inBase bool) {
	pkg := subject.Ref.Launch.Package
	if pkg == nil {
		return nil, false
	}
	if before := subject.Before; before != nil && before.Live() && before.Launch.Package != nil && Same(*before.Launch.Package, *pkg) {
		return before.Launch.Package, true
	}
	if pin := cmp.Or(subject.Pin, subject.OldPin); pin != nil && pin.Package != nil {
		if pinned := (scan.Package{Registry: pin.Package.Registry, Name: pin.Package.Name, Version: pin.Package.Version}); Same(pinned, *pkg) {
			return &pinned, false
		}
	}
	return nil, false
}
