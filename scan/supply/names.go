package supply

import (
	"slices"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/scan"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// registryName spells a name as it is asked for. Old npm names differ by letter case alone.
func registryName(pkg scan.Package) string {
	if pkg.Registry == "pypi" {
		return artifact.Name(pkg.Registry, pkg.Name)
	}
	return pkg.Name
}

// wellFormed keeps a change from steering a request: its words go into the path.
func wellFormed(pkg scan.Package) bool {
	if len(pkg.Name)+len(pkg.Version) > 512 {
		return false
	}
	parts := strings.Split(pkg.Name, "/")
	switch {
	case pkg.Registry == "oci":
		host, repository := artifact.SplitImageName(pkg.Name)
		tag, digest := artifact.SplitImage(pkg.Version)
		_, sound := artifact.ParseDigest(digest)
		parts = append(strings.Split(repository, "/"), strings.Split(host, ":")...)
		return !slices.ContainsFunc(parts, odd) && (tag == "" || !odd(tag)) && (digest == "" || sound && strings.HasPrefix(digest, "sha256:"))
	case pkg.Registry == "npm" && len(parts) == 2 && strings.HasPrefix(parts[0], "@"):
		parts[0] = parts[0][1:]
	case len(parts) != 1:
		return false
	}
	return !slices.ContainsFunc(parts, odd) && registryName(pkg) != "" && strings.Trim(pkg.Version, alphanumeric+".-_+^~<>=!*,| ") == ""
}

func odd(part string) bool {
	return part == "" || part[0] == '.' || strings.Trim(part, alphanumeric+"._-") != ""
}

// soundDigests sorts digests, and drops what could not be one, since they go into the lock file.
func soundDigests(digests []string) []string {
	digests = slices.DeleteFunc(digests, func(digest string) bool {
		algorithm := artifact.Algorithm(digest)
		return !strings.HasPrefix(algorithm, "sha") || len(digest) == len(algorithm)+1 || len(digest) > 160 || strings.Trim(digest, alphanumeric+":-+/=") != ""
	})
	slices.Sort(digests)
	return slices.Compact(digests)
}
