package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/rules/ruleid"
	"mcplatch/scan/text"
)

// TextOptions steer the terminal formats.
type TextOptions struct {
	Color bool
}

// A style is the parameters of an ANSI colour sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// A palette is true when it uses colour.
type palette bool

func (p palette) paint(s style, content string) string {
	if !p || content == "" {
		return content
	}
	return "\x1b[" + string(s) + "m" + content + "\x1b[0m"
}

func severityStyle(severity scan.Severity) style {
	switch {
	case severity >= scan.High:
		return red
	case severity == scan.Medium:
		return yellow
	}
	return cyan
}

// A terminal gathers paragraphs of lines.
type terminal struct {
	palette
	copies
	out           strings.Builder
	lastPlace     scan.Location
	fixes, change once
}

func newTerminal(o TextOptions) *terminal {
	return &terminal{palette: palette(o.Color), fixes: once{}, change: once{}}
}

func (t *terminal) line(parts ...string) {
	t.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (t *terminal) paragraph() {
	if t.out.Len() > 0 && !strings.HasSuffix(t.out.String(), "\n\n") {
		t.out.WriteByte('\n')
	}
}

func (t *terminal) labelled(label, value string) {
	if value != "" {
		t.line("  ", t.paint(faint, fmt.Sprintf("%-7s", label+":")), " ", value)
	}
}

func (t *terminal) flush(w io.Writer) error {
	_, err := io.WriteString(w, t.out.String())
	return err
}

func shown(s string, runes int) string { return text.Terminal(text.Line(s, runes)) }

// Text writes a report for a terminal or a runner's log.
func Text(w io.Writer, r *scan.Report, o TextOptions) error {
	t := newTerminal(o)
	r, t.copies = condense(r)
	sorted := sortOut(r)
	t.details(r, sorted)
	if awaitsApproval(r) {
		t.line("To approve, a maintainer comments: /mcplatch approve ", shown(r.Digest, maxName))
	}
	if seed := seedWorthShowing(r); seed != 0 {
		t.line("To make the same tool calls again, add --seed ", strconv.FormatUint(uint64(seed), 10))
	}
	counts := cmp.Or(sorted.counts(), when(r.Verdict == scan.Pass && len(judged(r))+len(r.Others) > 0, "no findings"))
	t.line(t.verdict(r.Verdict), ": ", joinSet("; ", counts, coverage(r), gapCount(r),
		when(r.ApprovedBy != "", "approved by "+shown(r.ApprovedBy, maxName))))
	return t.flush(w)
}

// seedWorthShowing returns the probe's seed if its calls may have brought out a finding, or 0.
func seedWorthShowing(r *scan.Report) uint32 {
	for _, server := range r.Servers {
		if server.Seed != 0 && slices.ContainsFunc(r.Findings, func(f scan.Finding) bool {
			return f.Identity == server.Identity && (f.Category == scan.CategoryDrift || f.Category == scan.CategoryPoisoning)
		}) {
			return server.Seed
		}
	}
	return 0
}

// Findings writes what [Text] does, without the closing verdict: nothing, if
// there is no finding and no gap.
func Findings(w io.Writer, r *scan.Report, o TextOptions) error {
	t := newTerminal(o)
	r, t.copies = condense(r)
	t.details(r, sortOut(r))
	return t.flush(w)
}

func (t *terminal) details(r *scan.Report, sorted findings) {
	grave, warnings := accountsOf(sorted.blocking, sorted.warnings)
	mild, _ := accountsOf(warnings, nil)
	hostile, blocked := map[scan.SubjectID]bool{}, map[scan.SubjectID]bool{}
	for _, f := range sorted.blocking {
		hostile[f.Subject()] = hostile[f.Subject()] || f.Severity == scan.Critical
		blocked[f.Subject()] = blocked[f.Subject()] || f.Category != scan.CategoryApproval
	}
	for _, a := range slices.Concat(grave, mild) {
		lead := a.lead
		switch {
		case len(a.passages) > 0:
			t.account(a)
		// Advice on getting it approved or pinned would mislead.
		case hostile[lead.Subject()] && needsReview(lead), blocked[lead.Subject()] && lead.Rule == ruleid.UnpinnedAutorun:
			t.line(t.heading(lead), t.paint(faint, " (id "+t.ids(lead)+")"))
		default:
			t.finding(lead)
		}
		t.paragraph()
	}
	for _, f := range sorted.notes {
		t.line(t.heading(f), t.paint(faint, when(len(t.of(f)) > 0, " (also in "+text.Plural(len(t.of(f)), "other place")+")")))
	}
	for _, f := range sorted.waived {
		t.line(t.heading(f), t.paint(faint, " (waived: "+shown(f.Waived, maxSentence)+")"))
	}
	t.paragraph()
	t.burst(r.Burst)
	t.gaps(r.Unchecked)
}

func gapCount(r *scan.Report) string {
	return when(len(r.Unchecked) > 0, text.Plural(len(r.Unchecked), "item")+" not checked")
}

func (t *terminal) verdict(verdict scan.Verdict) string {
	color := map[scan.Verdict]style{scan.Pass: green, scan.Fail: red}[verdict]
	return t.paint(bold+";"+cmp.Or(color, yellow), string(cmp.Or(verdict, scan.Incomplete)))
}

func (t *terminal) heading(f scan.Finding) string {
	where := place(f.At)
	if where != "" && f.At.Line > 0 && f.At.Column > 0 {
		where += ":" + strconv.Itoa(f.At.Column)
	}
	if where = cmp.Or(where, text.Line(f.Server, maxPath)); where != "" {
		where = t.paint(bold, text.Terminal(where+":")) + " "
	}
	return where + t.paint(bold+";"+severityStyle(f.Severity), f.Severity.String()+":") + " " +
		shown(f.Message, maxSentence) + " " + t.paint(faint, "["+shown(f.Rule, maxName)+"]")
}

// finding leaves out a source line, a change or a fix that it has just shown.
func (t *terminal) finding(f scan.Finding) {
	t.opening(f, f)
	if evidence := text.Line(f.Evidence, maxEvidence); !repeatsChange(f) && !repeatsSource(f) {
		t.labelled("found", text.Terminal(evidence))
	}
	t.beforeAndAfter(f)
	t.next(f.Fix)
	if f.Blocking || f.Severity >= scan.Medium {
		t.labelled("id", t.ids(f))
	}
}

// account says what happened, shows each text once, and ends with one next step.
func (t *terminal) account(a account) {
	t.opening(a.heading(), a.lead)
	if label, says := a.says(); len(says) > 0 {
		t.line("  ", label, ":")
		for _, phrase := range says {
			t.line("  - ", shown(phrase, maxSentence))
		}
	}
	several := len(a.passages) > 1
	for _, p := range a.passages {
		if several {
			t.paragraph()
			where := when(p[0].At != a.lead.At && p[0].At.File != "", " ("+text.Terminal(place(p[0].At))+")")
			t.line("  ", t.paint(bold, shown(p.caption(), maxSentence)), where, t.paint(faint, when(len(p) == 1, " ["+shown(p[0].Rule, maxName)+"]")))
		}
		t.beforeAndAfter(p[0])
		for _, quote := range p.quotes() {
			t.labelled("found", text.Terminal(quote))
		}
		t.rules(p)
	}
	if several {
		t.paragraph()
	}
	t.next(a.fix)
}

// rules lists the rules that a text broke, each with its finding's id. A lone one is in the caption.
func (t *terminal) rules(p passage) {
	if len(p) == 1 {
		t.labelled("id", t.ids(p[0]))
		return
	}
	t.labelled("rules", strings.Join(each(p, func(f scan.Finding) string {
		return "[" + shown(f.Rule, maxName) + "] " + t.paint(faint, t.ids(f)) + when(f.Blocking != p[0].Blocking, " (warning)")
	}), "; "))
}

// opening is a heading, then a finding's source line and other places.
func (t *terminal) opening(heading, f scan.Finding) {
	t.line(t.heading(heading))
	if f.At != t.lastPlace {
		t.source(f.At, severityStyle(f.Severity))
		t.lastPlace = f.At
	}
	t.labelled("also", listPlaces(placesOf(t.of(f)), ", ", func(at scan.Location) string { return text.Terminal(place(at)) }))
}

func (t *terminal) beforeAndAfter(f scan.Finding) {
	if f.Before != f.After && t.change.first(changeKey(f)) {
		was, is := sides(f.Before, f.After, t.removed, t.added)
		t.labelled("before", cmp.Or(was, "(nothing)"))
		t.labelled("after", cmp.Or(is, "(nothing)"))
	}
}

func (t *terminal) next(fix string) {
	if t.fixes.first(fix) {
		t.labelled("next", shown(fix, maxSentence))
	}
}

// ids lists the ids of a finding and of its first copies.
func (t *terminal) ids(f scan.Finding) string {
	ids := each(append([]scan.Finding{f}, t.of(f)...), func(f scan.Finding) string { return shown(f.ID, maxPath) })
	return strings.Join(ids[:min(len(ids), 1+maxCopies)], ", ")
}

// repeatsSource reports whether the source line shows the evidence.
func repeatsSource(f scan.Finding) bool {
	return f.At.Line > 0 && len(f.At.Source) <= sourceWidth && strings.Contains(f.At.Source, f.Evidence)
}

// repeatsChange reports whether the evidence is just the changed text once more.
func repeatsChange(f scan.Finding) bool { return f.Before != f.After && f.Evidence == f.After }

func changeKey(f scan.Finding) string {
	return strings.Join([]string{f.Server, f.Tool, f.Before, f.After}, "\x00")
}

func (t *terminal) source(at scan.Location, color style) {
	if strings.TrimSpace(at.Source) == "" || at.Line <= 0 {
		return
	}
	line, carets := excerpt(at)
	number := strconv.Itoa(at.Line)
	t.line("  ", t.paint(faint, number+" |"), " ", line)
	if carets != "" {
		t.line("  ", t.paint(faint, strings.Repeat(" ", len(number))+" |"), " ", t.paint(color, carets))
	}
}

func (t *terminal) burst(b *scan.Burst) {
	if b == nil || len(b.PullRequests) == 0 {
		return
	}
	t.line(t.paint(bold, "burst:"), " ", burstStory(b, text.Terminal))
	var rows [][]string
	for _, pr := range b.PullRequests {
		rows = append(rows, []string{"  " + openedAt(pr), text.Terminal(pullRequestName(pr)), pullRequestNote(b, pr)})
	}
	t.table(rows)
	t.paragraph()
}

func (t *terminal) gaps(gaps []scan.Gap) {
	for _, gap := range gaps {
		label := t.paint(yellow, "not checked:")
		if !gap.Expected {
			label = t.paint(red, "could not check:")
		}
		t.line(label, " ", describeGap(gap, text.Terminal, text.Terminal))
	}
	t.paragraph()
}

// describeGap is "what (file:line): why", escaped by the given functions.
func describeGap(gap scan.Gap, name, sentence func(string) string) string {
	what, where := text.Line(gap.What, maxPath), place(gap.At)
	if what == "" || gap.What == gap.At.File {
		what, where = where, ""
	}
	return joinSet(": ", name(what)+when(where != "", " ("+name(where)+")"), sentence(text.Line(gap.Why, maxSentence)))
}
