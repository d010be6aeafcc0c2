package forge

import (
	"strings"
)

// HasCommand reports whether a comment or review holds an approval command, so that the Action
// and the App can skip all others without a request.
func HasCommand(body string) bool { return len(approvedDigests(body)) > 0 }

// approvedDigests returns the digest of each `/mcplatch approve DIGEST` that
// stands on its own line and that readers see as its author's own words.
// Wherever Markdown leaves a doubt, the line does not count.
func approvedDigests(body string) []string {
	if strings.HasPrefix(body, markerStart) {
		return nil // our own text shows the command, and a person's token may have posted it
	}
	var digests []string
	var q quoting
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(body, "\r\n", "\n"), "\r", "\n")) {
		quoted := q.next(line)
		words := strings.Fields(line)
		if !quoted && (len(words) == 2 || len(words) == 3) && strings.EqualFold(words[0], "/mcplatch") && strings.EqualFold(words[1], "approve") {
			digests = append(digests, strings.Join(words[2:], "")) // empty if missing, so that the report can say so
		}
	}
	return digests
}

// quoting follows the Markdown that quotes or hides text, line by line.
type quoting struct {
	fence   string         // the open code fence
	quote   bool           // a block quote, which runs on to the next blank line
	span    int            // the backticks that opened a code span
	comment bool           // an HTML comment
	tags    map[string]int // open HTML elements
}

// next takes a line and reports whether it is quoted or hidden.
func (q *quoting) next(line string) bool {
	words := strings.TrimSpace(line)
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	indented := len(indent) > 3 || strings.Contains(indent, "\t")
	if q.fence != "" {
		if !indented && strings.HasPrefix(words, q.fence) && strings.Trim(words, q.fence[:1]) == "" {
			q.fence = ""
		}
		return true
	}
	if words == "" {
		q.quote, q.span = false, 0
		return true
	}
	content := strings.TrimLeft(words, "-+*0123456789.) \t") // past list markers
	if fence := fenceOf(content); fence != "" && !q.comment && !indented {
		q.fence, q.span = fence, 0
		return true
	}
	q.quote = q.quote || strings.HasPrefix(content, ">")
	quoted := indented || q.quote || q.span > 0 || q.comment || len(q.tags) > 0
	q.inline(strings.ToLower(words))
	return quoted
}

func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if n := len(line) - len(info); n >= 3 && (mark == "~" || !strings.Contains(info, mark)) {
			return line[:n]
		}
	}
	return ""
}

// inline notes the code spans, comments and elements that a line leaves open.
func (q *quoting) inline(line string) {
	for i := 0; i < len(line); i++ {
		rest := line[i:]
		switch {
		case q.comment:
			q.comment = !strings.HasPrefix(rest, "-->")
		case rest[0] == '`':
			n := len(rest) - len(strings.TrimLeft(rest, "`"))
			if i += n - 1; q.span == 0 {
				q.span = n
			} else if q.span == n {
				q.span = 0
			}
		case q.span > 0:
		case strings.HasPrefix(rest, "<!--"):
			q.comment = true
		case rest[0] == '<':
			q.tag(rest[1:])
		}
	}
}

func (q *quoting) tag(rest string) {
	rest, closing := strings.CutPrefix(rest, "/")
	switch name := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))]; name {
	case "blockquote", "q", "pre", "code", "samp", "tt", "kbd", "details", "del", "s", "strike":
		if q.tags == nil {
			q.tags = map[string]int{}
		}
		if !closing {
			q.tags[name]++
		} else if q.tags[name]--; q.tags[name] <= 0 {
			delete(q.tags, name)
		}
	}
}
