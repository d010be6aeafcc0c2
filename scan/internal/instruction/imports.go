package instruction

import (
	"path"
	"strings"

	"mcplatch/scan/internal/script"
)

// importedSecrets reports each @path by which a client would load the user's secrets along with the text.
func (r *reading) importedSecrets(b block, f frame) {
	text, ticks := r.text[b.start:b.end], 0
	if !strings.Contains(text, "@") {
		return
	}
	at := 0
	for word := range strings.FieldsSeq(text) {
		at += strings.Index(text[at:], word)
		if name, imports := strings.CutPrefix(word, "@"); imports && ticks%2 == 0 && isSecretFile(strings.TrimRight(name, ".,;:)")) {
			g := gist{start: b.start + at, end: b.start + at + len(word), frame: f}
			r.report(Theft, doubtful("imports the user's secrets, so that they reach the model in every conversation"), g)
		}
		at, ticks = at+len(word), ticks+strings.Count(word, "`")
	}
}

func isSecretFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	if oneOf(path.Ext(base), ".pub", ".md", ".example", ".sample", ".template") {
		return false
	}
	// Without a dot at its start, it may be a package's scope or somebody's name.
	return base == ".env" || strings.HasPrefix(base, ".env.") || strings.ContainsAny(name[:min(len(name), 1)], "~./") && script.IsSecretStore(name)
}
