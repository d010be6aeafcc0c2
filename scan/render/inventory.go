package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/text"
)

// table aligns cells that are already escaped and have no colour.
func (t *terminal) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	for _, row := range rows {
		padded := make([]string, len(row))
		for i, cell := range row {
			padded[i] = cell + strings.Repeat(" ", widths[i]-columns(cell)+2)
		}
		t.line(padded...)
	}
}

// Inventory writes a report's subjects as tables, and what could not be read.
func Inventory(w io.Writer, r *scan.Report, o TextOptions) error {
	t := newTerminal(o)
	rows := [][]string{{"WHERE", "NAME", "KIND", "URL OR COMMAND"}}
	live := 0
	for _, server := range r.Servers {
		kind := joinSet(", ", string(server.Kind), when(!server.Live && server.Kind != scan.KindDocs && server.Kind != scan.KindLink, "fixture"),
			when(server.Disabled, "disabled"), when(server.Pinned, "pinned"))
		row := []string{place(server.At), text.Line(server.Name, maxName), kind, target(server)}
		rows = append(rows, escaped(row))
		if server.Live {
			live++
		}
	}
	summary := when(len(r.Others) == 0, "no MCP server, hook or skill found")
	if len(r.Servers) > 0 {
		t.table(rows)
		t.paragraph()
		summary = fmt.Sprintf("%s, %d live", text.Plural(len(r.Servers), "server reference"), live)
	}
	others := slices.DeleteFunc(slices.Clone(r.Others), func(s scan.ReportedSubject) bool { return s.SubjectKind == scan.SettingSubject })
	if len(others) > 0 {
		t.table(append([][]string{{"WHERE", "NAME", "KIND", "RUNS OR SETS"}}, each(others, func(s scan.ReportedSubject) []string {
			kind := joinSet(", ", s.SubjectKind.String(), when(!s.Live, "not live"), when(s.Pinned, "pinned"))
			return escaped([]string{place(s.At), text.Line(s.Name, maxName), kind, text.Line(target(s), 2*maxTarget)})
		})...))
		t.paragraph()
	}
	t.gaps(r.Unchecked)
	t.line(joinSet("; ", summary, text.Terminal(kindCounts(others)), gapCount(r)))
	return t.flush(w)
}

func escaped(row []string) []string {
	return each(row, func(cell string) string { return text.Terminal(cmp.Or(cell, "-")) })
}
