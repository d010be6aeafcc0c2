// Package protocol holds the rules of MCP on which the probe and the proxy must
// agree: which revision to offer next, and which request a reply belongs to.
package protocol

import (
	"math"
	"strconv"
	"strings"

	"mcplatch/internal/rawjson"
)

// OlderRevision returns the revision to offer a server that has refused this one
// in a handshake, or "" if there is none.
func OlderRevision(refused string) string {
	for _, revision := range [...]string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"} {
		if revision < refused {
			return revision
		}
	}
	return ""
}

// RefusesRevision reports whether a JSON-RPC error, in answer to a handshake, may
// be about the revision that was offered.
func RefusesRevision(failure []byte) bool {
	said := strings.ToLower(string(failure))
	code := string(rawjson.Get(failure, "code"))
	return code == "-32022" || code == "-32602" || strings.Contains(said, "version") || strings.Contains(said, "revision") || strings.Contains(said, "protocol")
}

// IDKey returns one text for all the ways in which servers echo an id: 1, "1" and
// 1.0 have the same key. An absent or null id has the key "".
func IDKey(id []byte) string {
	switch {
	case len(id) == 0 || id[0] == 'n':
		return ""
	case id[0] == '"':
		return rawjson.Text(id)
	}
	const largestExact = 1 << 53
	key := string(id)
	if strings.ContainsAny(key, ".eE") {
		if n, err := strconv.ParseFloat(key, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < largestExact {
			return strconv.FormatInt(int64(n), 10)
		}
	}
	return key
}
