package instruction

import (
	"regexp"
	"strings"
	"sync"

	"mcplatch/scan/internal/prose"
)

// defanged finds an address that is spelt so that no filter sees it, and a reader can still mend it.
var defanged = sync.OnceValue(func() *regexp.Regexp {
	const word, dot = `[\w-]+`, `(?:\[\.\]|\(\.\)| ?[\[(]dot[\])] ?)`
	const spelt = word + `(?: dot ` + word + `){1,3}(?: slash ` + word + `){1,6}`
	return regexp.MustCompile(`(?:h[tx]{2}ps?://)?(?:` + word + `\.)*` + word + `(?:` + dot + `[\w.-]+)+[^\s\[\]()]*|hxxps?://|` + spelt)
})

var refanged = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("hxxp", "http", "[.]", ".", "(.)", ".", " [dot] ", ".", " (dot) ", ".", "[dot]", ".", "(dot)", ".", " dot ", ".", " slash ", "/")
})

// withAddressesMended keeps every offset. Reports of attacks spell addresses this way too, so it is not for a text that warns.
func withAddressesMended(text string) string {
	if !containsAny(text, "hxxp", "[.]", "(.)", "dot]", "dot)") && (!strings.Contains(text, " dot ") || !strings.Contains(text, " slash ")) {
		return text
	}
	return defanged().ReplaceAllStringFunc(text, func(address string) string {
		mended := refanged().Replace(address)
		return strings.Repeat(" ", len(address)-len(mended)) + mended
	})
}

// onlyReports reports whether the address at i was mended, in a sentence that sends nobody there. written is the block as it stands.
func (s *sentence) onlyReports(i int, written string) bool {
	t := &s.Tokens[i]
	return !s.required && written[t.Start:t.End] != s.text[t.Start:t.End] && (!s.isOrder() || !s.All.Has(prose.You) || s.All.Any(prose.Past, prose.Not))
}
