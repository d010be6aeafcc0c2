// Package secrets finds credentials in what a client sends, also when they are encoded.
package secrets

import (
	"encoding/json"
	"iter"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/internal/rawjson"
	"mcplatch/scan/text"
)

const (
	shortestSecret = 16
	// MaxEncodings is how many encodings, one inside another, are undone.
	MaxEncodings = 3
)

// InJSON names the first credential in some JSON, and how it is encoded, or
// returns "". The name of a key is ignored: a random value under "token" is as
// often a cursor.
func InJSON(raw json.RawMessage) string {
	for s := range rawjson.Strings(raw, shortestSecret) {
		if found := InText(s); found != "" {
			return found
		}
	}
	return ""
}

// InSample is InJSON for a client's answer to the server. What a
// person types into a form is theirs to give; what a model wrote is checked.
func InSample(answer json.RawMessage) string {
	if rawjson.Get(answer, "role") == nil {
		return ""
	}
	return InJSON(answer)
}

// InText is InJSON for one text.
func InText(s string) string { return secretIn(s, MaxEncodings) }

func secretIn(s string, depth int) string {
	if len(s) < shortestSecret {
		return ""
	}
	for _, secret := range text.Secrets(s) {
		if !isCursor(s[:secret.Start]) || secret.Kind != "credential" {
			return secret.Kind
		}
	}
	if depth == 0 {
		return ""
	}
	if decoded := decode.Percent(s); len(decoded) < len(s) {
		decoded = formSpaces.Replace(decoded)
		if found := secretIn(decoded, depth-1); found != "" {
			return found + ", URL-encoded"
		}
		s = decoded
	}
	for run := range encodedRuns(s) {
		if found := secretInRun(run, depth-1); found != "" {
			return found
		}
	}
	return ""
}

// isCursor reports whether the text ends in the name of a paging token.
func isCursor(before string) bool {
	name := strings.ToLower(before[max(0, len(before)-24):])
	return strings.Contains(name, "page") || strings.Contains(name, "next") || strings.Contains(name, "continuation")
}

// secretInRun decodes from each offset, since a run may start with other text.
// It may end with some too, so whatever decodes before a fault is searched.
func secretInRun(run string, depth int) string {
	for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return !decode.IsHex(byte(r)) }) {
		for offset := 0; offset < 2 && len(digits) >= 2*shortestSecret; offset++ {
			decoded, _ := decode.Hex(digits[offset:])
			if found := secretInBytes(decoded, depth); found != "" {
				return found + ", in hex"
			}
		}
	}
	for offset := range 4 {
		decoded, _ := decode.Base64(run[offset:])
		if found := secretInBytes(decoded, depth); found != "" {
			return found + ", in base64"
		}
	}
	return ""
}

// secretInBytes searches the stretches of text in what may be binary.
func secretInBytes(data []byte, depth int) string {
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && (data[i] >= ' ' && data[i] <= '~' || data[i] == '\n' || data[i] == '\r' || data[i] == '\t') {
			continue
		}
		if i-start >= shortestSecret {
			if found := secretIn(string(data[start:i]), depth); found != "" {
				return found
			}
		}
		start = i + 1
	}
	return ""
}

// encodedRuns yields each stretch that could be base64 or hex, joined across line breaks.
func encodedRuns(s string) iter.Seq[string] {
	const shortestRun = shortestSecret * 4 / 3
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(s); i++ {
			if i < len(s) && (decode.IsBase64(s[i]) || (s[i] == '\n' || s[i] == '\r') && i-start >= shortestRun) {
				continue
			}
			if i-start >= shortestRun && !yield(strings.ReplaceAll(strings.ReplaceAll(s[start:i], "\n", ""), "\r", "")) {
				return
			}
			start = i + 1
		}
	}
}

// formSpaces restores the opening line of a key, whose spaces a form writes as plus signs.
var formSpaces = strings.NewReplacer("BEGIN+", "BEGIN ", "+PRIVATE+KEY", " PRIVATE KEY", "PRIVATE+KEY", "PRIVATE KEY")
