// Package render writes a report for terminals, programs and forges. Every
// string of a report may be foreign, and comes out as inert text.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// The most characters shown of each kind of text. JSON has no such limits.
const (
	maxName     = 60
	maxPath     = 200
	maxTarget   = 100
	maxSentence = 500
	maxEvidence = 600
	maxChange   = 1500
)

// findings sorts a report's findings by what they ask of the reader.
type findings struct {
	blocking, warnings, notes, waived []scan.Finding
}

func sortOut(r *scan.Report) findings {
	var sorted findings
	for _, f := range r.Findings {
		switch {
		case f.Blocking:
			sorted.blocking = append(sorted.blocking, f)
		case f.Waived != "":
			sorted.waived = append(sorted.waived, f)
		case f.Severity > scan.Info:
			sorted.warnings = append(sorted.warnings, f)
		default:
			sorted.notes = append(sorted.notes, f)
		}
	}
	return sorted
}

// counts is a phrase such as "1 blocking finding, 2 warnings"; empty for none.
func (f findings) counts() string {
	return joinSet(", ", count(len(f.blocking), "blocking finding"), count(len(f.warnings), "warning"),
		count(len(f.notes), "note"), count(len(f.waived), "waived finding"))
}

func count(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return text.Plural(n, noun)
}

// joinSet joins the parts that are not empty.
func joinSet(separator string, parts ...string) string {
	var set []string
	for _, part := range parts {
		if part != "" {
			set = append(set, part)
		}
	}
	return strings.Join(set, separator)
}

// judged leaves out the servers that a change does not touch.
func judged(r *scan.Report) []scan.ReportedServer {
	var servers []scan.ReportedServer
	for _, server := range r.Servers {
		if server.Status != scan.Unchanged {
			servers = append(servers, server)
		}
	}
	return servers
}

// coverage says how much was seen, so that a pass claims no more than that.
func coverage(r *scan.Report) string {
	others := when(len(r.Others) > 0, kindCounts(r.Others)+" read")
	if slices.ContainsFunc(r.Findings, func(f scan.Finding) bool { return f.Rule == ruleid.OutsidePlugin }) {
		others = joinSet("; ", others, "outside plugins not read")
	}
	if others != "" && len(judged(r)) == 0 {
		return others
	}
	return joinSet("; ", serverCoverage(r), others)
}

func serverCoverage(r *scan.Report) string {
	servers := judged(r)
	probed, tools := 0, 0
	for _, server := range servers {
		if server.Probed {
			probed, tools = probed+1, tools+server.Tools
		}
	}
	all := text.Plural(len(servers), "server")
	switch {
	case len(servers) == 0 && r.Verdict == scan.Incomplete:
		return "no " + when(r.Change, "new or changed ") + "MCP server in what could be read"
	case len(servers) == 0 && r.ServersOnly:
		return "no " + when(r.Change, "new or changed ") + "MCP server found; the policy leaves hooks and skills out"
	case len(servers) == 0 && r.Change:
		return "no new or changed MCP server, hook or skill found"
	case len(servers) == 0:
		return "no MCP server, hook or skill found"
	case probed == 0:
		return all + " found, no tools read"
	case probed < len(servers):
		all = fmt.Sprintf("%d of %s", probed, all)
	}
	return text.Plural(tools, "tool") + " read from " + all
}

// place is "file:line", still to be escaped.
func place(at scan.Location) string {
	file := text.Truncate(at.File, maxPath)
	if file == "" || at.Line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(at.Line)
}

// target is what a subject reaches, runs or sets, still to be escaped.
func target(s scan.ReportedSubject) string {
	command := joinSet(" ", s.Command, strings.Join(s.Args, " "))
	if s.URL != "" && !strings.Contains(command, s.URL) {
		// Clients differ in which of the two they take. A bridge's command only repeats the URL.
		return joinSet(", or ", text.Truncate(s.URL, maxTarget), text.Truncate(command, maxTarget))
	}
	var pkg string
	if s.Package != nil {
		pkg = s.Package.Registry + ":" + joinSet("@", s.Package.Name, s.Package.Version)
	}
	return text.Truncate(cmp.Or(s.URL, command, s.Value, pkg), maxTarget)
}

// traits lists what sets a server apart from a plain live one.
func traits(server scan.ReportedServer) string {
	var kind string
	switch {
	case server.Kind == scan.KindDocs, server.Kind == scan.KindLink:
		kind = "in docs only"
	case !server.Live && server.Kind != "":
		kind = "test fixture"
	}
	return joinSet(", ", kind, when(server.Disabled, "disabled"), when(server.Pinned, "pinned"))
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

// Wrap breaks a line between words, and inside only those that are too long.
func Wrap(line string, width int) []string {
	var lines []string
	var current []rune
	used := 0
	for word := range strings.FieldsSeq(line) {
		if used > 0 && used+1+columns(word) > width {
			lines, current, used = append(lines, string(current)), nil, 0
		} else if used > 0 {
			current, used = append(current, ' '), used+1
		}
		for _, r := range word {
			if used >= width {
				lines, current, used = append(lines, string(current)), nil, 0
			}
			current, used = append(current, r), used+runeColumns(r)
		}
	}
	if len(current) > 0 {
		lines = append(lines, string(current))
	}
	return lines
}

// once tells whether a text is shown for the first time.
type once map[string]bool

func (o once) first(s string) bool {
	seen := o[s]
	o[s] = true
	return s != "" && !seen
}

func awaitsApproval(r *scan.Report) bool {
	return r.Digest != "" && r.ApprovedBy == "" && r.Verdict != scan.Pass
}
