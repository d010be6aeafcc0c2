package text

import (
	"slices"
	"strings"

	"mcplatch/internal/redact"
)

// Mask stands where a credential was. It keeps a URL valid.
const Mask = redact.Mask

// Redact replaces with [Mask] whatever [Secrets] finds, any literal value that
// its name or place marks as a credential, and the known values.
func Redact(s string, known ...string) string { return NewRedactor(known...).Redact(s) }

// shortestKnown is the length below which a known value is left alone, because
// masking it would also mask ordinary words.
const shortestKnown = 4

// A Redactor is [Redact] for many texts, at a cost that does not grow with the
// number of known values. The zero value knows none.
type Redactor struct {
	known redact.Known
}

// NewRedactor returns a Redactor that also takes out the known values.
func NewRedactor(known ...string) Redactor {
	return Redactor{redact.NewKnown(shortestKnown, known)}
}

// Redact returns s without its credentials.
func (r Redactor) Redact(s string) string {
	spans := r.known.Find(s)
	for _, secret := range (&finder{s: s, wary: true}).run() {
		spans = append(spans, redact.Span{Start: secret.Start, End: secret.End})
	}
	return redact.Apply(s, spans)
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
		case isNamed(args, i) && !isFlag(arg) && mayBeSecret(args[i-1], arg):
			redacted[i] = arg[:afterScheme(arg, 0)] + Mask
		case i > 0 && isUserFlag(args[i-1]):
			redacted[i] = strings.TrimPrefix(Redact(args[i-1]+" "+arg), args[i-1]+" ")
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

// isNamed reports whether the argument before args[i] names it: a flag, or the
// header in `--headers NAME VALUE`.
func isNamed(args []string, i int) bool {
	return i > 0 && isFlag(args[i-1]) || i > 1 && endsWithHeaderFlag(args[i-2]) && skip(args[i-1], 0, isWord) == len(args[i-1])
}

func endsWithHeaderFlag(s string) bool { return hasAnySuffix(s, "--header", "--headers", "-H") }

func isUserFlag(word string) bool { return word == "-u" || word == "--user" }
