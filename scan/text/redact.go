package text

import (
	"slices"
	"strings"
)

// Mask stands where a credential was. It keeps a URL valid.
const Mask = "REDACTED"

// Redact replaces with [Mask] whatever [Secrets] finds, any literal value that
// its name or place marks as a credential, and the known values.
func Redact(s string, known ...string) string { return NewRedactor(known...).Redact(s) }

// shortestKnown is the least that a known value must have: anything shorter
// would blot out ordinary words.
const shortestKnown = 4

// A Redactor is [Redact] for many texts, at a cost that does not grow with the
// number of known values. The zero value knows none.
type Redactor struct {
	known   map[string]bool
	lengths map[string][]int // of the values that start with each key
}

// NewRedactor returns a Redactor that also takes out the known values.
func NewRedactor(known ...string) Redactor {
	if len(known) == 0 {
		return Redactor{}
	}
	r := Redactor{map[string]bool{}, map[string][]int{}}
	for _, value := range known {
		if len(value) < shortestKnown {
			continue
		}
		r.known[value] = true
		if start := value[:shortestKnown]; !slices.Contains(r.lengths[start], len(value)) {
			r.lengths[start] = append(r.lengths[start], len(value))
		}
	}
	return r
}

// Redact returns s without its credentials.
func (r Redactor) Redact(s string) string {
	spans := (&finder{s: s, wary: true}).run()
	for i := 0; len(r.known) > 0 && i+shortestKnown <= len(s); i++ {
		longest := 0
		for _, length := range r.lengths[s[i:i+shortestKnown]] {
			if length > longest && i+length <= len(s) && r.known[s[i:i+length]] {
				longest = length
			}
		}
		if longest > 0 {
			spans = append(spans, Secret{Start: i, End: i + longest})
			i += longest - 1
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
