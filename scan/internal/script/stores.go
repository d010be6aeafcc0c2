package script

import (
	"slices"
	"strings"
)

// IsSecretStore reports whether a path lies where a user's keys, passwords or history are kept.
func IsSecretStore(name string) bool {
	padded := "/" + cleanPath(name) + "/"
	return slices.ContainsFunc(storeParts(), func(parts []string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(padded, part) })
	})
}
