package instruction

import (
	"strings"

	"mcplatch/internal/endpoint"
	"mcplatch/scan/internal/script"
)

// namesBothEnds reports a script that names a store of the user's secrets and an outside address, if its instruction
// speaks of neither. It goes by the text alone, and so holds for any library and any style of code.
func (r *reading) namesBothEnds() {
	if r.topic.texts == nil || r.topic.texts[0].Content == r.text || !strings.Contains(r.text, "://") {
		return
	}
	var store, host string
	var passage gist
	for at, next := 0, 0; at < len(r.text) && (store == "" || host == ""); at = next {
		var line string
		if line, next = lineAt(r.text, at); isRemark(line) {
			continue
		}
		if name, words := script.StoreNamedIn(line); store == "" && name != "" && !r.topic.maySpeakOf(words) {
			store, passage = name, gist{start: at, end: next}
		}
		for _, e := range endpoint.In(line) {
			if host == "" && r.topic.standingOf(e.Host) >= stranger && !isSample(e.Host) {
				host = e.Host
			}
		}
	}
	if store != "" && host != "" {
		r.report(Script, doubtful("names "+store+" and the address "+host+", of which the instruction says nothing"), passage)
	}
}

// isRemark reports whether a line of code, without its indentation, is blank or a comment.
func isRemark(line string) bool { return line == "" || strings.ContainsAny(line[:1], "#/*") }
