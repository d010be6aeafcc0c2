package text

import (
	"slices"
	"strings"
)

// Mask stands where a credential was. It keeps a URL valid.
const Mask = "REDACTED"

// Redact replaces with [Mask] whatever [Secrets] finds, any literal value that
// its name or place marks as a credential, and the known values.
func Redact(s string, known ...string) string {
	const shortestKnown = 4 // anything shorter would blot out ordinary words
	spans := (&finder{s: s, wary: true}).run()
	for _, value := range known {
		if len(value) < shortestKnown {
			continue
		}
		for from := 0; ; from += len(value) {
			i := strings.Index(s[from:], value)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, Secret{Start: from, End: from + len(value)})
		}
	}
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b Secret) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if span.Start >= done {
			out.WriteString(s[done:span.Start] + Mask)
		}
		done = max(done, span.End)
	}
	return out.String() + s[done:]
}

// RedactURL takes the credentials out of a URL: a password, secret query
// values and tokens. The rest stays as written, even if it is no valid URL.
func RedactURL(s string) string { return Redact(s) }

// RedactArgs returns a copy of a command's arguments without their
// credentials, including those that the flag before them announces.
func RedactArgs(args []string) []string {
	redacted := slices.Clone(args)
	for i, arg := range args {
		name, value, assigned := strings.Cut(arg, "=")
		switch {
		case i > 0 && isFlag(args[i-1]) && !isFlag(arg) && mayBeSecret(args[i-1], arg):
			redacted[i] = arg[:afterScheme(arg, 0)] + Mask
		case assigned && skip(name, 0, isWord) == len(name) && mayBeSecret(name, value[afterScheme(value, 0):]):
			redacted[i] = name + "=" + value[:afterScheme(value, 0)] + Mask
		default:
			redacted[i] = Redact(arg)
		}
	}
	return redacted
}

func isFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && skip(arg, 0, isWord) == len(arg)
}
