package pin

import (
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// Redact returns the definitions without the known values and without anything
// shaped like a credential, and whether it found any.
//
// [Diff] sees through the removal of what is recognised by its shape. Whoever
// holds known values redacts a server's answers before comparing them with a pin.
func Redact(definitions []scan.Definition, known ...string) (_ []scan.Definition, found bool) {
	known = slices.SortedFunc(slices.Values(known), func(a, b string) int { return len(b) - len(a) })
	clean := func(s string) string {
		for _, secret := range known {
			if secret != "" {
				s = strings.ReplaceAll(s, secret, text.Mask)
			}
		}
		return withoutSecrets(s, func(string) bool { return true })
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

func withoutSecrets(s string, wanted func(secret string) bool) string {
	var out strings.Builder
	done := 0
	for _, secret := range text.Secrets(s) {
		if wanted(s[secret.Start:secret.End]) {
			out.WriteString(s[done:secret.Start] + text.Mask)
			done = secret.End
		}
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// withoutTokens makes text comparable with a lock file's. A secret with room
// for a sentence, such as a key block, stays and counts as a change.
func withoutTokens(s string) string {
	if !strings.ContainsAny(s, "0123456789") {
		return s // spares most text the search
	}
	return withoutSecrets(s, func(secret string) bool { return len(secret) <= 256 && !strings.ContainsAny(secret, " \t\r\n") })
}
