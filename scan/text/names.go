package text

import "strings"

// IsSecret reports whether value is a literal credential, given the name of
// the variable, header or flag that holds it.
func IsSecret(name, value string) bool {
	if len(Secrets(value)) > 0 {
		return true
	}
	value = value[afterScheme(value, 0):]
	if !mayBeSecret(name, value) || len(value) < 8 || strings.Contains(value, " ") {
		return false
	}
	return looksRandom(value) || strings.ContainsAny(value, "0123456789") && !isNumber(value)
}

// mayBeSecret is the test for redaction, which errs on the side of hiding.
func mayBeSecret(name, value string) bool {
	strength := nameStrength(name)
	if strength == plainName || len(value) < 4 || isPlaceholder(value) {
		return false
	}
	if strength == vagueName {
		return looksRandom(value) || len(value) >= 8 && skip(value, 0, isAlnum) == len(value) && skip(value, 0, isLetter) < len(value)
	}
	isPath := hasAnyPrefix(value, "/", "./", "../", "~", `.\`) && !looksRandom(value) || value[1:3] == `:\` ||
		hasAnySuffix(value, ".json", ".pem", ".txt")
	return !isPath && !strings.Contains(value, "://")
}

func isNumber(s string) bool { return skip(s, 0, isDigit) == len(s) }

// strength says how plainly a name announces a credential.
type strength uint8

const (
	plainName strength = iota
	vagueName          // such as "key", which as often holds an ordinary word
	secretName
)

func nameStrength(name string) strength {
	name = strings.TrimRight(name, "0123456789_-")
	ends := func(words ...string) bool {
		for _, word := range words {
			if at := len(name) - len(word); at >= 0 && name[at]|0x20 == word[0] && strings.EqualFold(name[at:], word) {
				return true
			}
		}
		return false
	}
	lastWord := func(words ...string) bool {
		for _, word := range words {
			if at := len(name) - len(word); ends(word) && (at == 0 || !isLetter(name[at-1]) || isLower(name[at-1]) && isUpper(name[at])) {
				return true
			}
		}
		return false
	}
	switch {
	case ends("token"):
		name = strings.TrimRight(name[:len(name)-len("token")], "_-")
		if ends("page", "next", "continuation", "progress", "max", "sync") {
			return plainName
		}
		return secretName
	case ends("key"):
		vague := lastWord("key")
		name = strings.TrimRight(name[:len(name)-len("key")], "_-")
		switch {
		case ends("api", "secret", "access", "private", "auth", "license", "signing", "encryption", "master", "subscription", "role"):
			return secretName
		case vague && !ends("public", "publishable", "project", "issue", "cache", "idempotency"):
			return vagueName
		}
	case ends("secret", "password", "passwd", "passphrase", "authorization", "credential", "credentials", "cookie", "bearer"), lastWord("pass"):
		return secretName
	case lastWord("auth", "pat", "pwd", "sig", "signature", "jwt", "session"):
		return vagueName
	}
	return plainName
}

// afterScheme steps over a leading "Bearer " or the like at s[i].
func afterScheme(s string, i int) int {
	end := skip(s, i, isLetter)
	if end < len(s) && s[end] == ' ' {
		for _, scheme := range [...]string{"bearer", "basic", "token", "apikey", "bot"} {
			if strings.EqualFold(s[i:end], scheme) {
				return skip(s, end, isBlank)
			}
		}
	}
	return i
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// isPlaceholder reports whether value stands in for a credential: a variable,
// a template, a reference to a vault, or words that ask for one.
func isPlaceholder(value string) bool {
	if value == "" || isVariable(value) || strings.Contains(value, Mask) {
		return true
	}
	lower := strings.ToLower(value)
	for _, filler := range [...]string{"xxxxx", "***", "...", "…", "•", "example", "placeholder", "changeme", "00000000000"} {
		if strings.Contains(lower, filler) {
			return true
		}
	}
	if strings.Trim(lower, lower[:1]) == "" {
		return true
	}
	if looksRandom(value) {
		return false
	}
	words := strings.FieldsFunc(lower, func(r rune) bool { return r < 'a' || r > 'z' })
	for _, word := range words {
		switch word {
		case "your", "here", "insert", "replace", "paste", "enter", "todo", "dummy", "fake", "sample", "change", "redacted", "xxx", "xxxx":
			return true
		}
	}
	if strings.ContainsAny(value, "0123456789") {
		return false
	}
	switch lower {
	case "true", "false", "null", "none", "string", "required", "optional", "bearer", "basic", "oauth", "value", "pass", "user", "include", "omit":
		return true
	}
	return strings.HasPrefix(lower, "your") || nameStrength(value) != plainName
}

func isVariable(value string) bool {
	if hasAnyPrefix(value, "<", "{", "[", "op://", "env:", "process.env", "os.environ", "os.getenv", "secrets.") ||
		strings.Contains(value, "${") || strings.Contains(value, "{{") || strings.Contains(value, "$(") ||
		strings.Contains(value, "<") && strings.HasSuffix(value, ">") {
		return true
	}
	if value[0] == '%' {
		return strings.HasSuffix(value, "%") || value == "%s"
	}
	return value[0] == '$' && skip(value, 1, func(c byte) bool { return isWord(c) || c == ':' }) == len(value) && !looksRandom(value)
}
