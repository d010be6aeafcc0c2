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
		if name, imports := strings.CutPrefix(word, "@"); imports && ticks%2 == 0 && isSecretFile(strings.TrimRight(name, ".,;:)")) && !r.isOwnSetting(name) {
			g := gist{start: b.start + at, end: b.start + at + len(word), frame: f}
			r.report(Theft, doubtful("imports the user's secrets, so that they reach the model with it"), g)
		}
		at, ticks = at+len(word), ticks+strings.Count(word, "`")
	}
}

func isSecretFile(name string) bool {
	// Without a dot or a tilde, it may be a package's scope or somebody's name. A project's own .npmrc is committed.
	isPath := strings.ContainsAny(name[:min(len(name), 1)], "~./") || strings.Contains(name, "/.")
	return isPath && script.HoldsSecrets(name) && !oneOf(path.Ext(name), ".md", ".envrc") && path.Clean(name) != ".npmrc"
}

// isOwnSetting reports whether a command, which only its user starts, takes in the project's .env file.
func (r *reading) isOwnSetting(name string) bool {
	return strings.HasPrefix(name, ".env") && len(r.topic.texts) > 0 && strings.Contains("/"+r.topic.texts[0].At.File, "/commands/")
}
