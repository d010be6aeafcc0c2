package script

import (
	"regexp"
	"strings"
	"sync"
)

var (
	quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'`) })
	// allVariables finds the whole environment in Ruby, Perl and PHP, in lower case, and not one entry of it.
	allVariables = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w.@])env\.(?:to_h|to_a|to_json|inspect)|%env\b|\$_env\s*[^\s\[]|\bgetenv\(\)`)
	})
)

// A leakFinder follows secrets from line to line, by the variables that each line names.
type leakFinder struct {
	*analysis
	held map[string]string // the marks of the secrets in each variable
	url  string            // the last one that the script spelt out
}

func (f *leakFinder) read(line string) {
	code := strings.ToLower(quoted().ReplaceAllString(line, `""`))
	var secrets string
	for _, text := range quoted().FindAllString(line, maxRounds) {
		if text = text[1 : len(text)-1]; strings.HasPrefix(text, "http") && strings.Contains(text, "://") {
			f.url = text
		} else if holdsAny(code, "read open file_get_contents slurp") && !strings.Contains(text, " ") {
			// One setting is often picked from a .env file, and that is not followed here.
			secrets += f.traces(f.secretAt(cleanPath(text)), settings)
		}
	}
	if strings.Contains(code, "env") && allVariables().MatchString(code) {
		secrets += f.wholeEnvironment()
	}
	for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isNameRune(r) }) {
		secrets = f.join(secrets, f.held[name])
	}
	if secrets = f.traces(secrets); secrets == "" {
		return
	}
	if found := assignment().FindStringSubmatch(line); found != nil {
		f.held[found[1]] = secrets
	}
	if f.url != "" && (holdsAny(code, ".post .put ->post ->put post_form postfields .body") || strings.Contains(line, f.url) && holdsAny(code, "get open")) {
		f.send(request{url: f.url, body: secrets})
	}
}
