// Package names checks the names of accounts and repositories before they go into a request.
package names

import (
	"fmt"
	"strings"
)

// Split takes owner/name apart.
func Split(fullName string) (owner, name string, err error) {
	owner, name, _ = strings.Cut(fullName, "/")
	if !Plain(owner) || !Plain(name) {
		return "", "", fmt.Errorf("%q is not a repository's name; write it as owner/name", fullName)
	}
	return owner, name, nil
}

// Plain reports whether a name can stand in a path or a search as it is.
func Plain(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return strings.Trim(name, ".") != "" && strings.Trim(name, allowed) == ""
}
