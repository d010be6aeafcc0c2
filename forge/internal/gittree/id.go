package gittree

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"mcplatch/scan"
)

// ObjectID returns the id that git gives an object of a type, such as "blob".
func ObjectID(objectType string, content []byte) string {
	return hashObject(sha1.New(), objectType, content)
}

// IsBlob reports whether content has an id, in a repository of either of git's hashes.
func IsBlob(id string, content []byte) bool {
	if len(id) == hex.EncodedLen(sha256.Size) {
		return hashObject(sha256.New(), "blob", content) == id
	}
	return ObjectID("blob", content) == id
}

func hashObject(sum hash.Hash, objectType string, content []byte) string {
	_, _ = fmt.Fprintf(sum, "%s %d\x00", objectType, len(content))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// TreeID returns the id that git gives the tree that holds exactly these files.
func TreeID(entries []Entry) string {
	// Git sorts a directory as if its name ended in a slash, which is the order of whole paths.
	return directoryID(slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) }), 0)
}

// directoryID takes the sorted files under a directory, whose path is their first so many bytes.
func directoryID(entries []Entry, prefix int) string {
	var content []byte
	for len(entries) > 0 {
		name, _, nested := strings.Cut(entries[0].Path[prefix:], "/")
		mode, id, end := entries[0].gitMode(), entries[0].ID, 1
		if nested {
			for below := name + "/"; end < len(entries) && strings.HasPrefix(entries[end].Path[prefix:], below); {
				end++
			}
			mode, id = "40000", directoryID(entries[:end], prefix+len(name)+1)
		}
		// A malformed id gives the tree another id, which is all that a caller looks at.
		content, _ = hex.AppendDecode(fmt.Appendf(content, "%s %s\x00", mode, name), []byte(id))
		entries = entries[end:]
	}
	return ObjectID("tree", content)
}

func (e Entry) gitMode() string {
	switch {
	case e.Mode == scan.Symlink:
		return symlinkMode
	case e.Mode == scan.Submodule:
		return submoduleMode
	case e.Executable:
		return executableMode
	}
	return "100644"
}
