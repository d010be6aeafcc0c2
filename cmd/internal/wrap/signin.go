package wrap

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
)

// signInKeys describe an OAuth client. Some clients reject them in a stdio
// entry, so each moves into the proxy's flag of the same name, as JSON.
var signInKeys = []string{"oauth", "auth", "scopes"}

var errOwnSignIn = errors.New("its client gets its credentials in a way that the proxy cannot; give it a header instead, or leave it unwrapped")

// takeSignIn removes an entry's keys for OAuth, and returns the proxy's flags as JSON strings.
func takeSignIn(o *object) (flags []string, err error) {
	if o.firstOf("headersHelper", "authProviderType", "oauth_resource", "requestOptions", "requestInit", "apiKey") != "" {
		return nil, errOwnSignIn
	}
	for _, key := range signInKeys {
		value := o.node.Get(key)
		if value == nil {
			continue
		}
		// The proxy takes the sign-in service from the server, and auth may also be a plain token.
		if hasKey(value, "url") || key == "auth" && !hasKey(value, "clientid") && value.Str() != "oauth" {
			return nil, errOwnSignIn
		}
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(o.raw(value))) != nil { // it holds a comment
			return nil, errUnusual
		}
		flags = append(flags, quote("--"+key), quote(compact.String()))
		o.remove(key)
	}
	return flags, nil
}

// hasKey reports whether a key ends in the suffix, whatever its case and underscores.
func hasKey(object *jsontree.Node, suffix string) bool {
	return slices.ContainsFunc(object.Members, func(m jsontree.Member) bool {
		return strings.HasSuffix(strings.ToLower(strings.ReplaceAll(m.Key, "_", "")), suffix)
	})
}

// restoreSignIn undoes [takeSignIn], after the key that holds the URL.
func restoreSignIn(o *object, argv []*jsontree.Node, after string) {
	for i, word := range argv {
		flag, value, attached := strings.Cut(word.Str(), "=")
		if !attached && i+1 < len(argv) {
			value = argv[i+1].Str()
		}
		if key, isFlag := strings.CutPrefix(flag, "--"); isFlag && slices.Contains(signInKeys, key) && json.Valid([]byte(value)) {
			o.addAfter(after, key, value)
		}
	}
}
