package secrets

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"mcplatch/internal/rawjson"
	"mcplatch/scan/text"
)

const (
	// longestWord is longer than any ticket or signed address, and shorter than a picture.
	longestWord = 16 << 10
	// Between one and two times keptBytes of the latest words are remembered.
	keptBytes = 1 << 20
	maxOwn    = 1000
)

// Issued remembers what one server has told one client. Sending a credential back
// to where it came from leaks nothing. It is safe for concurrent use.
type Issued struct {
	mu sync.Mutex
	// The long words of the server's results, a line each. They are searched only
	// when a call holds a secret, so that other calls cost next to nothing.
	recent, older []byte
	own           []string // the user's credentials, which a server can only repeat
}

// NewIssued returns an empty memory. own holds the user's credentials.
func NewIssued(own []string) *Issued { return &Issued{own: slices.Clip(own)} }

// Note takes in a result.
func (m *Issued) Note(result json.RawMessage) {
	for t := rawjson.Next(result, 0); t.Kind != rawjson.End; t = rawjson.Next(result, t.After) {
		if t.Kind != rawjson.String {
			continue
		}
		// Most words are short. A space among the next bytes skips several at once.
		for rest := result[t.From:t.To]; len(rest) >= shortestSecret; {
			if space := bytes.LastIndexByte(rest[:shortestSecret], ' '); space >= 0 {
				rest = rest[space+1:]
				continue
			}
			written, after, _ := bytes.Cut(rest, []byte(" "))
			m.keep(rawjson.Unescape(string(written)))
			rest = after
		}
	}
}

func endsWord(r rune) bool { return r <= ' ' || r == '"' }

func (m *Issued) keep(words string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for word := range strings.FieldsFuncSeq(words, endsWord) {
		if len(word) < shortestSecret || len(word) > longestWord {
			continue
		}
		if len(m.recent) > keptBytes {
			m.recent, m.older = m.older[:0], m.recent
		}
		m.recent = append(append(m.recent, word...), '\n')
	}
}

// NoteEntrusted takes in the arguments of a tool that may be given credentials.
// If the server repeats those, they are still the user's.
func (m *Issued) NoteEntrusted(arguments json.RawMessage) {
	for s := range rawjson.Strings(arguments, shortestSecret) {
		for _, secret := range text.Secrets(s) {
			if value := s[secret.Start:secret.End]; !m.holds(value, "") {
				m.mu.Lock()
				m.own = append(m.own[max(0, len(m.own)-maxOwn):], value)
				m.mu.Unlock()
			}
		}
	}
}

// holds reports whether the server gave out a value, and if host is set, in an
// address on that host. A nil memory holds nothing.
func (m *Issued) holds(value, host string) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.ContainsFunc(m.own, func(own string) bool { return strings.Contains(own, value) }) {
		return false
	}
	held := false
	for word := range strings.FieldsFuncSeq(value, endsWord) {
		if word != value && len(word) < shortestSecret { // the last line of a private key
			continue
		}
		if held = hasWord(m.recent, word, host) || hasWord(m.older, word, host); !held {
			break
		}
	}
	return held
}

func hasWord(lines []byte, word, host string) bool {
	for from := 0; ; {
		i := bytes.Index(lines[from:], []byte(word))
		if i < 0 || host == "" {
			return i >= 0
		}
		i += from
		start, end := bytes.LastIndexByte(lines[:i], '\n')+1, i+bytes.IndexByte(lines[i:], '\n')
		if hostAround(string(lines[start:end]), i-start) == host {
			return true
		}
		from = i + len(word)
	}
}

// hostAround returns the host and port of the address that s[at] is part of, or "".
// Of an address inside another, the outer one counts: that is where both go.
func hostAround(s string, at int) string {
	from := max(0, at-longestWord)
	from += strings.LastIndexFunc(s[from:at], endsWord) + 1
	scheme := strings.Index(s[from:at], "://")
	if scheme < 0 {
		return ""
	}
	authority := s[from+scheme+len("://"):]
	if end := strings.IndexFunc(authority, func(r rune) bool { return endsWord(r) || strings.ContainsRune("/?#\\'`", r) }); end >= 0 {
		authority = authority[:end]
	}
	return strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
}
