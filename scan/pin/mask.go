package pin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mcplatch/internal/decode"
	"mcplatch/scan/internal/words"
)

// Only so many values of one definition are masked, so that together they
// cannot spell a message.
const (
	maxMaskedIDs   = 4
	maxMaskedTimes = 8
)

// The byte 0xFF occurs in no decoded string, so a server cannot write a mask.
const (
	idMask   = "\xffid"
	timeMask = "\xfftime"
)

// A masker hides the ids and times that a server makes afresh for every run.
// Whatever it hides, a server can swap unnoticed. So a value must stand apart
// from any URL, path or address, be labelled as belonging to the run, and not
// be named as a destination or beside money.
type masker struct {
	ids, times, zones int      // how many it may still hide
	path              []string // the keys that lead to the current value
}

var volatile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?` +
		`|\b\d\d:\d\d:\d\d(?:\.\d{1,9})?` +
		`|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})` +
		`|\b\d{10}\.\d{1,9}` +
		`|[0-9a-f]{8,}`)
})

// mask returns text with its per-run values hidden, or "" if it has none.
func (m *masker) mask(text string) string {
	if !mayBeVolatile(text) || m.ids+m.times == 0 {
		return ""
	}
	keys := m.keyWords()
	if anyWord(keys, isValuable) || anyWord(keys, isDestination) {
		return ""
	}
	valuable := anyWord(words.JoinedAcronyms.Split(text), isValuable)
	var masked strings.Builder
	done := 0
	for _, span := range volatile().FindAllStringIndex(text, -1) {
		c := candidate{before: text[:span[0]], token: text[span[0]:span[1]], after: text[span[1]:], keys: keys}
		if mask := m.maskFor(c, valuable); mask != "" {
			masked.WriteString(text[done:span[0]] + mask)
			done = span[1]
		}
	}
	if done == 0 {
		return ""
	}
	return masked.String() + text[done:]
}

// maskNumber hides a number that its key calls a time.
func (m *masker) maskNumber(text string) string {
	if !isEpoch(text) {
		return ""
	}
	return m.mask(text)
}

// mayBeVolatile is a quick test that keeps nearly all text from the regular expression.
func mayBeVolatile(text string) bool {
	run := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c >= '0' && c <= ':', c == '-', c|0x20 >= 'a' && c|0x20 <= 'f':
			if run++; run == 8 {
				return true
			}
		default:
			run = 0
		}
	}
	return false
}

// keyWords returns the words of the keys that say what the value is: its own,
// and for a schema's keyword also the property's.
func (m *masker) keyWords() []string {
	var found []string
	for _, key := range m.path[max(0, len(m.path)-2):] {
		found = append(found, words.JoinedAcronyms.Split(key[max(0, len(key)-reach):])...)
	}
	return found
}

// A candidate is something shaped like an id or a time, in its surroundings.
type candidate struct {
	before, token, after string
	keys                 []string
}

// reach is how many bytes to either side of a candidate are looked at.
const reach = 64

func (m *masker) maskFor(c candidate, valuable bool) string {
	if !c.standsApart() {
		return ""
	}
	label := c.label()
	switch {
	case m.times > 0 && isTime(c.token, label) && (!valuable || !isEpoch(c.token)):
		m.times--
		return timeMask
	case m.ids > 0 && !valuable && isID(c.token) && !anyWord(label, isDestination) && c.namesRun(label):
		m.ids--
		return idMask
	}
	return ""
}

// standsApart reports whether the token is a word of its own, bar punctuation
// and a prefix such as "run-" or "id=".
func (c candidate) standsApart() bool {
	left := c.before[max(0, len(c.before)-reach):]
	left = left[strings.LastIndexAny(left, " \t\n")+1:]
	right := c.after[:min(len(c.after), reach)]
	if end := strings.IndexAny(right, " \t\r\n"); end >= 0 {
		right = right[:end]
	}
	if len(left) == reach || len(right) == reach || strings.Trim(right, ".,;:)]}>\"'`*") != "" {
		return false
	}
	prefix := strings.TrimLeft(left, "([{<\"'`*#")
	name := strings.TrimRight(prefix, "-_=:#\"'")
	return prefix == "" || name != prefix &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' })
}

// label returns the last words before the token, within its sentence or
// brackets. Where there are none, it returns the words of the keys.
func (c candidate) label() []string {
	near := c.before[max(0, len(c.before)-reach):]
	if strings.TrimSpace(near) == "" {
		return c.keys
	}
	if end := strings.LastIndex(near, ". "); end >= 0 && !strings.HasSuffix(near[:end], "e.g") {
		near = near[end:]
	}
	near = near[strings.LastIndexAny(near, "([")+1:]
	label := words.JoinedAcronyms.Split(strings.ReplaceAll(near, "e.g.", "example"))
	return label[max(0, len(label)-4):]
}

func (c candidate) namesRun(label []string) bool {
	if strings.TrimSpace(c.before) == "" {
		return anyWord(c.keys, isRunWord)
	}
	if isRunWord(lastNoun(label)) {
		return true
	}
	// A bare tag after the last sentence, such as "Adds numbers. [id: 9f3c51d2]".
	bare := len(label) == 0 || len(label) == 1 && (label[0] == "id" || label[0] == "ref")
	return bare && endsSentence(c.before) && len(c.after) <= 2 && strings.ContainsAny(c.token, "abcdefABCDEF")
}

// lastNoun returns the word that says what a label is about: "session" in "your session id is".
func lastNoun(label []string) string {
	for _, word := range slices.Backward(label) {
		if !slices.Contains([]string{"id", "uuid", "identifier", "ref", "key", "token", "hash", "is", "at"}, word) {
			return word
		}
	}
	return ""
}

// endsSentence reports whether text, but for the start of a tag, is a finished sentence.
func endsSentence(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, " \n([#:=idrefIDREF"), ".")
}

func isTime(token string, label []string) bool {
	const dateLength = len("2006-01-02")
	dated := token[4] == '-'
	if dated && len(token) > dateLength {
		return true
	}
	if isEpoch(token) { // it could be a telephone number, so a vague label such as "now" is not enough
		noun := lastNoun(label)
		return isTimeWord(noun) && !slices.Contains([]string{"now", "today", "as", "currently"}, noun)
	}
	return (dated || token[2] == ':') && anyWord(label, isTimeWord)
}

// isEpoch reports whether text could count seconds or their fractions since
// 1970, up to a time between 2020 and 2039.
func isEpoch(text string) bool {
	whole, _, _ := strings.Cut(text, ".")
	return len(whole) >= 10 && len(whole) <= 19 && len(whole)%3 == 1 && allDigits(whole) && whole >= "16" && whole < "22"
}

// isID accepts UUIDs and hex of the usual lengths, up to 128 bits. Wallet
// addresses and content hashes are longer.
func isID(token string) bool {
	digits := strings.ReplaceAll(token, "-", "")
	decoded, whole := decode.Hex(digits)
	if !whole || token[4] == '-' || !slices.Contains([]int{8, 10, 12, 16, 24, 32}, len(digits)) {
		return false
	}
	if len(digits) < 16 {
		return true
	}
	numbered := allDigits(digits[2:]) // a card number or an IBAN
	spelled := !slices.ContainsFunc(decoded, func(b byte) bool { return b < ' ' || b > '~' })
	return !numbered && !spelled
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func anyWord(list []string, is func(string) bool) bool { return slices.ContainsFunc(list, is) }

func isRunWord(word string) bool {
	switch word {
	case "session", "sess", "request", "req", "run", "trace", "span", "instance", "nonce", "build", "boot",
		"correlation", "connection", "process", "invocation", "idempotency", "etag", "cache", "generated",
		"example", "examples", "meta":
		return true
	}
	return false
}

func isTimeWord(word string) bool {
	switch word {
	case "today", "now", "current", "currently", "time", "timestamp", "ts", "epoch", "date", "as", "generated", "started",
		"updated", "refreshed", "built", "created", "loaded", "synced", "modified", "indexed":
		return true
	}
	return false
}

func isDestination(word string) bool {
	switch word {
	case "to", "into", "with", "via", "send", "forward", "copy", "share", "upload", "post", "cc", "bcc", "target",
		"destination", "tenant", "workspace", "project", "bucket", "channel", "folder", "user", "owner", "host",
		"webhook", "enum", "const":
		return true
	}
	return false
}

func isValuable(word string) bool {
	switch word {
	case "account", "acct", "wallet", "iban", "card", "routing", "recipient", "payee", "beneficiary", "address",
		"addresses", "phone", "pay", "payment", "payout", "deposit", "transfer", "fund", "refund":
		return true
	}
	singular, plural := strings.CutSuffix(word, "s")
	return plural && !strings.HasSuffix(singular, "s") && isValuable(singular)
}
