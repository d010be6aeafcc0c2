package pin

import (
	"slices"
	"strings"

	"mcplatch/internal/redact"
	"mcplatch/scan"
	"mcplatch/scan/text"
)

// Redact returns the definitions without the known values and without anything
// shaped like a credential, and whether it found any.
//
// [Diff] ignores credentials that it recognises by shape, but it does not have
// the known values. Redact a server's answers before comparing them with a pin.
func Redact(definitions []scan.Definition, known ...string) (_ []scan.Definition, found bool) {
	values := redact.NewKnown(1, known)
	clean := func(s string) string {
		return withoutSecrets(redact.Apply(s, values.Find(s)), func(string) bool { return true })
	}
	redacted := slices.Clone(definitions)
	for i := range redacted {
		d := &redacted[i]
		d.Name = clean(d.Name)
		if v := readDefinition(d.Raw); v.redact(clean) {
			d.Raw, found = v.compact(), found || d.Kind.Pinned()
		}
	}
	return redacted, found
}

func (v *value) redact(clean func(string) string) bool {
	key, content := clean(v.key), v.text
	if v.shape == str || v.shape == number {
		content = clean(v.text)
	}
	changed := key != v.key || content != v.text
	if content != v.text {
		v.shape = str
	}
	v.key, v.text = key, content
	for i := range v.items {
		changed = v.items[i].redact(clean) || changed
	}
	return changed
}

// withoutSecrets masks the credentials that are recognised by their shape, and wanted.
func withoutSecrets(s string, wanted func(secret string) bool) string {
	var spans []redact.Span
	for _, secret := range text.Secrets(s) {
		if wanted(s[secret.Start:secret.End]) {
			spans = append(spans, redact.Span{Start: secret.Start, End: secret.End})
		}
	}
	return redact.Apply(s, spans)
}

// withoutTokens masks tokens as they are masked in a lock file. A secret that is
// long enough to hide a sentence, such as a key block, stays and counts as a change.
func withoutTokens(s string) string {
	if !strings.ContainsAny(s, "0123456789") {
		return s // spares most text the search
	}
	return withoutSecrets(s, func(secret string) bool { return len(secret) <= 256 && !strings.ContainsAny(secret, " \t\r\n") })
}
