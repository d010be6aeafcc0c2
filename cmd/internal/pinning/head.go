package pinning

import (
	"reflect"
	"slices"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// The head of a pin tells a reviewer what it is of: a package, and the files that declare it.

func (it *item) places() []string {
	var files []string
	for _, server := range it.servers {
		files = append(files, server.Ref.At.File)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// pinnedPackage names the release that the entry starts. Without a lineage the
// package comes from an address or an alias, which may hold a secret.
func (it *item) pinnedPackage() *scan.PinnedPackage {
	ref := it.ref()
	pkg := ref.Launch.Package
	switch {
	case pkg == nil || ref.Lineage == "":
		return nil
	case it.servers[0].Supply.Pinned() != nil:
		return it.servers[0].Supply.Pinned()
	case it.old != nil && it.old.Package != nil && !it.entryChanged():
		return it.old.Package // it may hold what a registry said on an earlier run
	}
	return &scan.PinnedPackage{Registry: pkg.Registry, Name: text.Redact(pkg.Name), Version: text.Redact(pkg.Version)}
}

// headChanged leaves alone a pin that never had a head, so that a lock file of
// the first release is not rewritten for that alone.
func (it *item) headChanged() bool {
	old, next := it.old, it.pin
	if len(old.Places) == 0 && (next.Package == nil || len(next.Package.Digests) == 0) {
		return false
	}
	return !slices.Equal(old.Places, next.Places) || !reflect.DeepEqual(old.Package, next.Package)
}

// bumped reports whether the version of its package is all that changed in the entry.
func (it *item) bumped() bool {
	return it.entryChanged() && it.old.Lineage != "" && it.old.Lineage == it.ref().Lineage
}
