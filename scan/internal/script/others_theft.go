package script

import (
	"regexp"
	"strings"
	"sync"
)

var (
	quoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'|%w[\[(][^\])]*[\])]|\bqw\([^)]*\)`) })
	// allVariables finds the whole environment, in lower case, and not one entry of it.
	allVariables = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w.@])env\.(?:to_h|to_a|to_json|inspect|select|filter|map|each)|%env\b|\$_env\s*[^\s\[]|\bgetenv\(\)|\bos\.environ\(\)|\benv::vars\(\)`)
	})
	// picking finds a call, in lower case, that takes a part out of a text.
	picking = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`parse|(?:^|[^a-z])load|match|scan|split|explode|grep|find|each_line|=~|unmarshal`)
	})
	// receiver finds a name that a line gives a value: by an assignment, in a loop, as a block's parameter or as a file's handle.
	receiver = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([$@%]?\w+)(?:, \w+|\[[^\]]*\]|\{[^}]*\})?\s*(?:[:.+]?=[^=~>]|<<)|\|(\w+)\||\bas (\$\w+)|\bfor(?:each)? (?:my |_, )?(\$?\w+)|\bopen[ (]+my (\$\w+)`)
	})
)

// A leakFinder follows secrets from line to line, by the variables that each line names.
type leakFinder struct {
	*analysis
	paths, held map[string]string // the marks of the secrets that each variable names, and that it holds
	url         string            // the last one that the script spelt out
}

// read follows a line. printed is what the commands that it starts print.
func (f *leakFinder) read(line, printed string) {
	code := quoted().ReplaceAllString(line, `""`)
	lower, paths := strings.ToLower(code), f.pathsIn(line)
	secrets := f.traces(printed, fetched, received, decoded, localFile, machine, token, knownToken)
	if strings.Contains(lower, "env") && allVariables().MatchString(lower) && !picksOwnVariables(line) {
		secrets += f.wholeEnvironment()
	}
	if target, value, ok := strings.Cut(line, " = "); ok && !strings.Contains(value, bare(target)) {
		delete(f.paths, bare(target)) // names such as "path" are used again for other files
	}
	for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isNameRune(r) }) {
		paths, secrets = f.join(paths, f.paths[bare(name)]), f.join(secrets, f.held[bare(name)])
	}
	if holdsAny(lower, "read open file_get_contents slurp") {
		paths, secrets = "", secrets+paths
	}
	// One setting is often picked from a file of them, and that is not followed here.
	if secrets != "" && picking().MatchString(lower) {
		secrets = f.traces(secrets, settings)
	}
	if paths, secrets = f.traces(paths), f.traces(secrets); paths+secrets == "" {
		return
	}
	for _, found := range receiver().FindAllStringSubmatch(code, maxRounds) {
		name := bare(strings.Join(found[1:], ""))
		f.paths[name], f.held[name] = paths, secrets
	}
	if secrets != "" && f.url != "" && (holdsAny(lower, ".post .put ->post ->put post_form postfields .body .newrequest") ||
		strings.Contains(line, f.url) && holdsAny(lower, "get open")) {
		f.send(request{url: f.url, body: secrets})
	}
}

// picksOwnVariables reports whether a line takes only the variables with a prefix, as a program does for its settings.
func picksOwnVariables(line string) bool {
	return strings.Contains(line, "start_with?") && !holdsAny(line, "! KEY TOKEN SECRET PASS AWS GITHUB")
}

// pathsIn returns the marks of the secrets that a line's strings name, and notes the last address among them.
func (f *leakFinder) pathsIn(line string) (marks string) {
	for _, text := range quoted().FindAllString(line, maxRounds) {
		words := []string{text[1 : len(text)-1]}
		if text[0] != '"' && text[0] != '\'' {
			words = strings.Fields(text[len("%w[") : len(text)-1])
		}
		for _, word := range words[:min(len(words), maxWords)] {
			if strings.HasPrefix(word, "http") && strings.Contains(word, "://") {
				f.url = word
			} else if !strings.Contains(word, " ") {
				marks = f.join(marks, f.secretAt(cleanPath(word)))
			}
		}
	}
	return marks
}

// bare takes the sigil off a name, since Perl changes it with the use.
func bare(name string) string { return strings.TrimLeft(name, "$@%") }
