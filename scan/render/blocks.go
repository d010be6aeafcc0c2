package render

import (
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// blocks sets blank lines between the parts that are not empty.
func blocks(parts ...string) string {
	joined := joinSet("\n\n", each(parts, func(part string) string { return strings.TrimRight(part, "\n") })...)
	return joined + when(joined != "", "\n")
}

// folded hides body behind a summary, which must hold no foreign text.
func folded(summary, body string) string {
	return when(body != "", blocks("<details><summary>"+summary+"</summary>", body, "</details>"))
}

// listItem indents blocks, so that they read as belonging to their first line.
func listItem(body string) string {
	lines := each(strings.Split(strings.TrimRight(body, "\n"), "\n"), func(line string) string { return when(line != "", "  "+line) })
	return "-" + strings.Join(lines, "\n")[1:] + "\n"
}

// capped renders the first items, and says how many are left out. It stops once
// they alone pass the limit, since that page will not be used.
func capped[T any](items []T, most, limit int, noun string, render func(T) string) (rendered []string, rest string) {
	size := 0
	for _, item := range items[:min(most, len(items))] {
		rendered = append(rendered, render(item))
		if size += len(rendered[len(rendered)-1]); limit > 0 && size > limit {
			break
		}
	}
	return rendered, notShown(len(items)-len(rendered), noun)
}

func notShown(n int, noun string) string {
	return when(n > 0, "Not shown for lack of room: "+text.Plural(n, noun)+".")
}

// disowned spoils imitations of mcplatch's own command, so that the only one
// that a reader can copy is the real one.
func disowned(s string) string {
	return strings.ReplaceAll(s, "/mcplatch approve", `/mcplatch\ approve`)
}

func code(s string, runes int) string   { return text.Code(disowned(text.Line(s, runes))) }
func placeCode(at scan.Location) string { return text.Code(disowned(place(at))) }
func sentence(s string) string          { return text.Prose(text.Line(s, maxSentence)) }

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func markdownTable(rows []string, header ...string) string {
	return when(len(rows) > 0, tableRow(header...)+strings.Repeat("|---", len(header))+"|\n"+strings.Join(rows, ""))
}
