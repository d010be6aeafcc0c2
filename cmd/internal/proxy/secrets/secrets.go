// Package secrets finds credentials in what a client sends, also when they are encoded.
package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"iter"
	"strings"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan/text"
	"mcplatch/scan/wire"
)

const (
	shortestSecret = 16
	// MaxEncodings is how many encodings, one inside another, are undone.
	MaxEncodings = 3
)

// InJSON names the first credential in some JSON, and how it is encoded, or
// returns "". A key's name counts for nothing: a random value under "token" is
// as often a cursor.
func InJSON(raw json.RawMessage) (found string) {
	rpc.Strings(raw, shortestSecret, func(s string) bool {
		found = InText(s)
		return found == ""
	})
	return found
}

// InSample is InJSON for a client's answer to the server. What a
// person types into a form is theirs to give; what a model wrote is checked.
func InSample(answer json.RawMessage) string {
	if wire.Get(answer, "role") == nil {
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
	if decoded := percentDecoded(s); len(decoded) < len(s) {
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
func secretInRun(run string, depth int) string {
	for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return !isHex(byte(r)) }) {
		for offset := 0; offset < 2 && len(digits) >= 2*shortestSecret; offset++ {
			decoded, _ := hex.DecodeString(digits[offset:]) // an odd digit at the end is no matter
			if found := secretInBytes(decoded, depth); found != "" {
				return found + ", in hex"
			}
		}
	}
	standard := []byte(run)
	for i, c := range standard {
		switch c {
		case '-':
			standard[i] = '+'
		case '_':
			standard[i] = '/'
		}
	}
	decoded := make([]byte, len(standard))
	for offset := range 4 {
		n, _ := base64.RawStdEncoding.Decode(decoded, standard[offset:]) // nor is a stray character
		if found := secretInBytes(decoded[:n], depth); found != "" {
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
			if i < len(s) && (isBase64(s[i]) || (s[i] == '\n' || s[i] == '\r') && i-start >= shortestRun) {
				continue
			}
			if i-start >= shortestRun && !yield(strings.ReplaceAll(strings.ReplaceAll(s[start:i], "\n", ""), "\r", "")) {
				return
			}
			start = i + 1
		}
	}
}

// percentDecoded leaves a stray percent sign as it is, where net/url gives up.
func percentDecoded(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2]) {
			decoded, _ = hex.AppendDecode(decoded, []byte(s[i+1:i+3])) // both are digits
			i += 2
		} else {
			decoded = append(decoded, s[i])
		}
	}
	// A form writes a space as a plus, and the opening line of a key has spaces.
	return strings.NewReplacer("BEGIN+", "BEGIN ", "+PRIVATE+KEY", " PRIVATE KEY", "PRIVATE+KEY", "PRIVATE KEY").Replace(string(decoded))
}

func isHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }

func isBase64(c byte) bool {
	return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '+' || c == '/' || c == '-' || c == '_'
}
