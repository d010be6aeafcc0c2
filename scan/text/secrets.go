package text

import "strings"

// A Secret is a credential at s[Start:End].
type Secret struct {
	Kind       string // such as "GitHub token"
	Start, End int
}

// Secrets finds real-looking credentials, in order and without overlap.
// Placeholders and variables are not among them.
func Secrets(s string) []Secret {
	if !hasOddWord(s) && !strings.Contains(s, "-----BEGIN") {
		return nil
	}
	return (&finder{s: s}).run()
}

// hasOddWord reports whether s could hold a credential other than a private key, which
// most prose cannot. The shortest is an address with a password, as in a://:Passw0rd@.
func hasOddWord(s string) bool {
	const shortest = 14
	for len(s) >= shortest {
		if space := strings.LastIndexByte(s[:shortest], ' '); space >= 0 {
			s = s[space+1:]
			continue
		}
		word, rest, _ := strings.Cut(s, " ")
		if strings.Contains(word, "@") || changesIn(word) >= fewestChanges || hasUnbrokenRun(word) {
			return true
		}
		s = rest
	}
	return false
}

// A finder reads its text once, word by word.
type finder struct {
	s string
	// wary also takes values that only their place marks as credentials.
	wary  bool
	found []Secret
	// mayHaveFlags is false for text that surely holds no long flag and no -H.
	mayHaveFlags bool
	// These are how far a token, a value and an address have been read, so
	// that no text is read again for each word in it.
	tokenRead, valueRead, addressRead int
}

func (f *finder) run() []Secret {
	s := f.s
	f.mayHaveFlags = strings.Contains(s, "--") || strings.Contains(s, "-H")
	for i := 0; i < len(s); {
		if !isWord(s[i]) {
			i++
			continue
		}
		end := i + 1
		for end < len(s) && isWord(s[end]) { // faster than calling skip, and all text passes through here
			end++
		}
		found := len(f.found)
		f.word(i, end)
		if len(f.found) > found {
			end = max(end, f.found[found].End)
		}
		i = end
	}
	return f.found
}

func (f *finder) add(kind string, start, end int) {
	f.found = append(f.found, Secret{kind, start, end})
}

// word looks for one secret that the word at s[start:end] is or announces.
func (f *finder) word(start, end int) {
	s := f.s
	const shortestToken = 16
	if end-start >= shortestToken || end < len(s) && isTokenExtra(s[end]) {
		if f.token(start, end) {
			return
		}
	}
	if end == len(s) {
		return
	}
	switch word := s[start:end]; {
	case s[end] == ':' && strings.HasPrefix(s[end:], "://"):
		f.userinfo(end + len("://"))
	case s[end] == '/':
		f.secretPath(start, end)
	case s[end] == ':' && hasAnySuffix(s[:start], "//", "@") && skip(s, end+1, isDigit) > end+1:
		// a host and its port
	case s[end] == '=' && f.wary && hasAnySuffix(s[:start], "?", "&") && nameStrength(word) == plainName:
		f.queryValue(end + 1)
	case s[end] != ' ':
		f.assignment(word, end)
	case s[end-1] == 'N' && strings.HasSuffix(word, "-----BEGIN"):
		f.privateKey(end)
	case isUserFlag(word):
		f.userPassword(end + 1)
	case word == "Bearer" || word == "bearer":
		f.value("authorization", end+1, 0, true)
	default:
		f.assignment(word, end)
	}
}

func (f *finder) token(start, end int) bool {
	// The word may begin with the tail of an escape: \n in JSON, %20 in a URL.
	starts := [2]int{start, start}
	if start > 0 && f.s[start-1] == '\\' {
		starts[1]++
	} else if start > 0 && f.s[start-1] == '%' {
		starts[1] += 2
	}
	for i, at := range starts {
		if at < f.tokenRead || end-at < shortestWord || i > 0 && at == start {
			continue
		}
		stop, kind := tokenAt(f.s, at)
		if f.tokenRead = stop; kind != "" {
			f.add(kind, at, stop)
			return true
		}
	}
	return false
}

// userinfo looks at the authority of a URL, which starts at s[start].
func (f *finder) userinfo(start int) {
	authority := f.s[start:skip(f.s, start, func(c byte) bool { return c > ' ' && strings.IndexByte("/?#\"\\`", c) < 0 })]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return
	}
	user, password, _ := strings.Cut(authority[:at], ":")
	switch {
	case looksRandom(user) && !isPlaceholder(user):
		f.add("credential in a URL", start, start+at)
	case isPlaceholder(password):
	case f.wary || len(password) >= 8 && password != user && skip(password, 0, isLower) < len(password):
		f.add("password in a URL", start+len(user)+1, start+at)
	}
}

// userPassword reads the user:password that curl takes after -u.
func (f *finder) userPassword(start int) {
	start, _ = quoteAt(f.s, start)
	colon := skip(f.s, start, func(c byte) bool { return isWord(c) || c == '.' || c == '@' })
	if !strings.HasPrefix(f.s[colon:], ":") {
		return
	}
	end := skip(f.s, colon+1, func(c byte) bool { return c > ' ' && strings.IndexByte("\"'`\\", c) < 0 })
	if password := f.s[colon+1 : end]; looksRandom(password) && !isPlaceholder(password) {
		f.add("password", colon+1, end)
	}
}

// queryValue takes a long random value whatever its name: it is likely to grant access.
func (f *finder) queryValue(start int) {
	end := skip(f.s, start, func(c byte) bool { return isWord(c) || strings.IndexByte(".%+~", c) >= 0 })
	if value := f.s[start:end]; len(value) >= 24 && looksRandom(value) && !isPlaceholder(value) {
		f.add("credential in a URL", start, end)
	}
}

// secretPath finds the URLs of services, such as webhooks, whose path is itself a
// credential.
func (f *finder) secretPath(start, end int) {
	if start < f.addressRead || f.s[start:end] != "com" {
		return
	}
	for _, service := range [...]struct{ host, path string }{
		{"hooks.slack.", "/services/"}, {"discord.", "/api/webhooks/"}, {"mcp.zapier.", "/api/mcp/s/"},
	} {
		if strings.HasSuffix(f.s[:start], service.host) && strings.HasPrefix(f.s[end:], service.path) {
			from := end + len(service.path)
			f.addressRead = skip(f.s, from, func(c byte) bool { return isWord(c) || c == '/' || c == '=' })
			path := strings.TrimSuffix(strings.TrimSuffix(f.s[from:f.addressRead], "/mcp"), "/sse")
			if looksRandom(path) && !isPlaceholder(path) {
				f.add("secret address", from, from+len(path))
			}
		}
	}
}

// privateKey reads a PEM block whose label starts after s[at].
func (f *finder) privateKey(at int) {
	label := skip(f.s, at, func(c byte) bool { return isUpper(c) || c == ' ' })
	if !strings.Contains(f.s[at:label], "PRIVATE KEY") {
		return
	}
	start := skip(f.s, label, func(c byte) bool { return c == '-' })
	end := skip(f.s, start, func(c byte) bool { return isAlnum(c) || strings.IndexByte("+/=\\ \t\r\n", c) >= 0 })
	if body := strings.TrimRight(f.s[start:end], `\`); len(body) >= 40 && tokenBody(body) {
		f.add("private key", start, start+len(body))
	}
}

// assignment reads what follows a name that ends at s[i]: NAME=value,
// Name: value, "name": "value", --flag value or "--flag", "value".
func (f *finder) assignment(name string, i int) {
	s := f.s
	if !f.mayHaveFlags && s[i] == ' ' && i+1 < len(s) && isAlnum(s[i+1]) {
		return // one word after another, as in most text
	}
	// A bridge may take a header's name and value as two arguments.
	flag := strings.HasPrefix(name, "--") || endsWithHeaderFlag(strings.TrimRight(s[:i-len(name)], ` ,"'\`))
	quotedName := false
	if after, quote := quoteAt(s, i); quote != 0 {
		i, quotedName = after, true
	}
	at := skip(s, i, isBlank)
	if at == len(s) {
		return
	}
	prose := false // could this be a sentence, in which any word may follow?
	switch c := s[at]; {
	case c == '=' || c == ':' || c == ',' && flag && quotedName:
		prose = c == ':' || at > i
		if i = skip(s, at+1, isBlank); c == '=' && !prose && i > at+1 {
			return // NAME= sets nothing
		}
	case flag && at > i:
		i, prose = at, true
	default:
		return
	}
	if nameStrength(name) == plainName {
		return
	}
	i, quote := quoteAt(s, i)
	if flag && strings.HasPrefix(s[i:], "-") {
		return
	}
	start := afterScheme(s, i)
	f.value(name, start, quote, prose && quote == 0 && start == i)
}

// quoteAt steps over a quotation mark at s[i], which may be escaped.
func quoteAt(s string, i int) (after int, quote byte) {
	at := i
	if at < len(s) && s[at] == '\\' {
		at++
	}
	if at < len(s) && (s[at] == '"' || s[at] == '\'') {
		return at + 1, s[at]
	}
	return i, 0
}

// value judges the value of name that starts at s[start].
func (f *finder) value(name string, start int, quote byte, prose bool) {
	if start < f.valueRead {
		return
	}
	end := skip(f.s, start, func(c byte) bool {
		if quote != 0 {
			return c != quote && c != '\n'
		}
		return c > ' ' && strings.IndexByte("\"'`&;,\\", c) < 0
	})
	f.valueRead = end
	value := strings.TrimRight(f.s[start:end], `\`)
	if quote == 0 && !strings.Contains(value, "...") {
		value = strings.TrimRight(value, ".)")
	}
	if !mayBeSecret(name, value) {
		return
	}
	kind := "credential"
	if stop, known := tokenAt(value, 0); known != "" && stop == len(value) {
		kind = known
	} else if !f.believable(name, value, prose) {
		return
	}
	f.add(kind, start, start+len(value))
}

// isUUID reports whether s has the form of a UUID, which is common as a sample
// value in documentation.
func isUUID(s string) bool { return len(s) == 36 && strings.Count(s, "-") == 4 && s[8] == '-' }

func (f *finder) believable(name, value string, prose bool) bool {
	if !f.wary {
		return !strings.Contains(value, " ") && looksRandom(value) && nameStrength(name) == secretName && !isUUID(value)
	}
	const longestPhrase = 5 // words; more make a description
	return strings.Count(value, " ") < longestPhrase && (!prose || looksRandom(value) || strings.ContainsAny(value, "0123456789"))
}
