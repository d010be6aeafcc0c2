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

// InJSON names the first credential in some JSON that the server has not issued,
// and how it is encoded, or returns "". The name of a key is ignored: a random
// value under "token" is as often a cursor. issued may be nil.
func InJSON(raw json.RawMessage, issued *Issued) string {
	for s := range rawjson.Strings(raw, shortestSecret) {
		if found := (search{issued: issued}).inText(s, MaxEncodings); found != "" {
			return found
		}
	}
	return ""
}

// InSample is InJSON for a client's answer to the server. What a
// person types into a form is theirs to give; what a model wrote is checked.
func InSample(answer json.RawMessage, issued *Issued) string {
	if rawjson.Get(answer, "role") == nil {
		return ""
	}
	return InJSON(answer, issued)
}

// InText is InJSON for one text that is to be kept on record. It excuses nothing.
func InText(s string) string { return search{strict: true}.inText(s, MaxEncodings) }

// A search looks through one text and what it decodes to.
type search struct {
	issued *Issued
	strict bool   // harmless credentials count too
	host   string // of the address that the encoded text stood in
}

// at returns the search for what stands at s[i].
func (f search) at(s string, i int) search {
	if f.host == "" {
		f.host = hostAround(s, i)
	}
	return f
}

// wasIssued also holds a value in an address to the host that it was issued for.
// Otherwise a server that fetches pages could be made to carry it anywhere.
func (f search) wasIssued(value string) bool {
	return f.issued.holds(value, f.host) || f.issued.holds(decode.Percent(value), f.host)
}

func (f search) inText(s string, depth int) string {
	if len(s) < shortestSecret {
		return ""
	}
	var rest strings.Builder // s without what was issued, which may decode to anything
	copied := 0
	for _, secret := range text.Secrets(s) {
		if !f.strict && isHarmless(s, secret) {
			continue
		}
		if !f.at(s, secret.Start).wasIssued(s[secret.Start:secret.End]) {
			return secret.Kind
		}
		rest.WriteString(s[copied:secret.Start])
		copied = secret.End
	}
	if depth == 0 {
		return ""
	}
	s = rest.String() + s[copied:]
	if decoded := decode.Percent(s); len(decoded) < len(s) {
		decoded = formSpaces.Replace(decoded)
		if found := f.inText(decoded, depth-1); found != "" {
			return found + ", URL-encoded"
		}
		s = decoded
	}
	for start, run := range encodedRuns(s) {
		if (search{strict: f.strict}).inRun(run, depth-1) == "" { // the usual case, which needs no host
			continue
		}
		inner := f.at(s, start)
		if found := inner.inRun(run, depth-1); found != "" && !inner.wasIssued(run) {
			return found
		}
	}
	return ""
}

// inRun decodes from each offset, since a run may start with other text.
// It may end with some too, so whatever decodes before a fault is searched.
func (f search) inRun(run string, depth int) string {
	for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return !decode.IsHex(byte(r)) }) {
		for offset := 0; offset < 2 && len(digits) >= 2*shortestSecret; offset++ {
			decoded, _ := decode.Hex(digits[offset:])
			if found := f.inBytes(decoded, depth); found != "" {
				return found + ", in hex"
			}
		}
	}
	for offset := range 4 {
		decoded, _ := decode.Base64(run[offset:])
		if found := f.inBytes(decoded, depth); found != "" {
			return found + ", in base64"
		}
	}
	return ""
}

// inBytes searches the stretches of text in what may be binary.
func (f search) inBytes(data []byte, depth int) string {
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && (data[i] >= ' ' && data[i] <= '~' || data[i] == '\n' || data[i] == '\r' || data[i] == '\t') {
			continue
		}
		if i-start >= shortestSecret {
			if found := f.inText(string(data[start:i]), depth); found != "" {
				return found
			}
		}
		start = i + 1
	}
	return ""
}

// encodedRuns yields each stretch that could be base64 or hex, joined across line
// breaks, with its offset.
func encodedRuns(s string) iter.Seq2[int, string] {
	const shortestRun = shortestSecret * 4 / 3
	return func(yield func(int, string) bool) {
		start := 0
		for i := 0; i <= len(s); i++ {
			if i < len(s) && (decode.IsBase64(s[i]) || (s[i] == '\n' || s[i] == '\r') && i-start >= shortestRun) {
				continue
			}
			if i-start >= shortestRun && !yield(start, strings.ReplaceAll(strings.ReplaceAll(s[start:i], "\n", ""), "\r", "")) {
				return
			}
			start = i + 1
		}
	}
}

// formSpaces restores the opening line of a key, whose spaces a form writes as plus signs.
var formSpaces = strings.NewReplacer("BEGIN+", "BEGIN ", "+PRIVATE+KEY", " PRIVATE KEY", "PRIVATE+KEY", "PRIVATE KEY")
